"""The preview's forms about tables: what becomes of each column, and whom each code means."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from django import forms

from sigstudy.pen.metadata.entered import ColumnReport, Match
from sigstudy.pen.metadata.table_answers import APART, TableAnswers
from sigstudy.pen.variables import Kind

_DROP, _TAKE = "drop", "take"


class ColumnsForm(forms.Form):
    """Only an admin may keep a column that looks as if it identifies someone."""

    def __init__(
        self, data: Any, columns: Sequence[ColumnReport], answers: TableAnswers, is_admin: bool
    ) -> None:
        super().__init__(data)
        self.columns, self.answers = columns, answers
        for column in columns:
            name = column["name"]
            if not column["kind"] or (column["identifying"] and not is_admin):
                continue
            choices = (
                [(_TAKE, column["kind"])] if column["known"] else [(kind.value, kind.value) for kind in Kind]
            )
            taken = _TAKE if column["known"] else column["kind"]
            held_out = name in answers.drop or (column["identifying"] and name not in answers.keep)
            self.fields[name] = forms.ChoiceField(
                choices=[*choices, *[(APART, "separate variables")] * column["wide"], (_DROP, "leave out")],
                initial=_DROP if held_out else taken,
                required=False,
                widget=forms.Select({"aria-label": f"Take {column['label']} as"}),
            )
            if column["has_codes"] and is_admin and not column["identifying"]:
                self.fields[f"{name}-codes"] = forms.BooleanField(
                    initial=name in answers.keep, required=False
                )

    def rows(self) -> Iterator[tuple[ColumnReport, forms.BoundField | None, forms.BoundField | None]]:
        for column in self.columns:
            kind, codes = (
                self[n] if n in self.fields else None for n in (column["name"], f"{column['name']}-codes")
            )
            yield column, kind, codes

    def answered(self) -> TableAnswers:
        keep, drop, types = set(self.answers.keep), set(self.answers.drop), dict(self.answers.types)
        for column in self.columns:
            name = column["name"]
            if not (choice := self.cleaned_data.get(name)):
                continue
            drop = drop | {name} if choice == _DROP else drop - {name}
            if column["identifying"] or f"{name}-codes" in self.fields:
                kept = choice != _DROP if column["identifying"] else self.cleaned_data[f"{name}-codes"]
                keep = keep | {name} if kept else keep - {name}
            if choice == APART:  # the name goes with the variable, so no other answer may use it
                keep.discard(name)
            if choice not in (_DROP, _TAKE) and name in self.changed_data:
                types[name] = choice
        return replace(self.answers, keep=sorted(keep), drop=sorted(drop), types=types)


class CodesForm(forms.Form):
    def __init__(self, data: Any, matches: Sequence[Match], answers: TableAnswers) -> None:
        super().__init__(data)
        self.matches, self.answers = matches, answers
        for match in matches:
            code = match["code"]
            subjects = dict.fromkeys(
                each for each in (*match["candidates"], match["subject"]) if each != code
            )
            self.fields[f"code-{code}"] = forms.ChoiceField(
                label=f"{code} is",
                choices=[*((each, each or "—") for each in sorted(subjects)), (code, "someone else")],
                initial=match["subject"],
                required=False,
            )

    def answered(self) -> TableAnswers:
        changed = {name.removeprefix("code-"): self.cleaned_data[name] for name in self.changed_data}
        same = {**self.answers.same, **{code: subject for code, subject in changed.items() if subject}}
        return replace(self.answers, same=same)
