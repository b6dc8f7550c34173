"""Forms for a variable, and for its values on a subject or a session."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from sigstudy.pages import DateInput
from sigstudy.pen.errors import first_few
from sigstudy.pen.variables import (
    LONGEST_LEVEL,
    LONGEST_TEXT,
    MOST_VARIABLES,
    SESSION,
    SUBJECT,
    Kind,
    Variable,
    level_key,
    name_for,
)
from sigstudy.studies.models import Session, StoredVariable, Study, Subject
from sigstudy.studies.roster import roster_of

PREFIX = "variable-"  # of a value's field
_MOST_SUGGESTED = 50


class LevelInput(forms.TextInput):
    """Suggests the levels that there are, and takes a new one too."""

    template_name = "studies/level_input.html"

    def __init__(self, levels: list[str]) -> None:
        super().__init__()
        self.levels = levels

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, value, {**(attrs or {}), "list": f"levels-{name}"})
        return context | {"levels": self.levels}


class LevelField(forms.CharField):
    def __init__(self, levels: set[str], **options: Any) -> None:
        super().__init__(
            max_length=LONGEST_LEVEL, widget=LevelInput(sorted(levels)[:_MOST_SUGGESTED]), **options
        )
        self.spellings = {level_key(level): level for level in sorted(levels)}

    def to_python(self, value: Any) -> str:
        text = " ".join((super().to_python(value) or "").split())
        return self.spellings.get(level_key(text), text)


class ValuesForm(forms.ModelForm):
    """Of a subject or a session. Only admins get the fields of `add_values`."""

    def add_values(self, study: Study) -> None:
        if not study.variables.exists():
            return
        record: Subject | Session = self.instance
        roster = roster_of(study, study.subjects.all())
        for name, variable in roster.variables.items():
            if isinstance(record, Session):
                asked, value = variable.of == SESSION, roster.value(name, record.subject.code, record.label)
            else:
                asked, value = (
                    variable.of == SUBJECT or name in record.values,
                    roster.value(name, record.code),
                )
            # A form that was opened before the variable came has nothing to say of it.
            if asked and not (self.is_bound and PREFIX + name not in self.data):
                levels = roster.levels(name) if variable.kind == Kind.CATEGORY else set()
                self.fields[PREFIX + name] = field = _field(variable, levels)
                self.initial[PREFIX + name] = _as_text(value) if isinstance(value, float) else value
                if isinstance(record, Subject) and variable.of == SESSION:
                    field.help_text = "For sessions that have no value of their own."

    @property
    def changed_values(self) -> dict[str, str]:
        """By variable, as they are kept. Empty for one that was cleared."""
        changed = [name for name in self.changed_data if name.startswith(PREFIX)]
        return {name.removeprefix(PREFIX): _as_text(self.cleaned_data[name]) for name in changed}


class NumberField(forms.FloatField):
    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(initial), data)


def _field(variable: Variable, levels: set[str]) -> forms.Field:
    options: dict[str, Any] = {"label": variable.label, "required": False}
    if variable.kind == Kind.NUMBER:
        return NumberField(**options)
    if variable.kind == Kind.DATE:
        return forms.DateField(widget=DateInput, **options)
    if variable.kind == Kind.CATEGORY:
        return LevelField(levels, **options)
    return forms.CharField(max_length=LONGEST_TEXT, **options)


def _as_text(value: object) -> str:
    return "" if value is None else str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class VariableForm(forms.ModelForm):
    class Meta:
        model = StoredVariable
        fields = ["label", "kind", "of"]
        help_texts = {"kind": "Analysts see numbers and categories. Dates and text are for admins alone."}

    def clean_label(self) -> str:
        """The name stays when the label changes, since tables, analyses and scripts go by it."""
        label, variables = self.cleaned_data["label"], self.instance.study.variables
        if self.instance.pk is None:
            self.instance.name = name_for(label)
            if variables.filter(name=self.instance.name).exists():
                raise ValidationError(f"The study has a variable {self.instance.name} already.")
            if variables.count() >= MOST_VARIABLES:
                raise ValidationError(f"A study has at most {MOST_VARIABLES} variables.")
        return label

    def clean(self) -> None:
        if self.instance.pk is None or self.errors:
            return
        study, name, kind = self.instance.study, self.instance.name, Kind(self.cleaned_data["kind"])
        roster = roster_of(study, study.subjects.all())
        misfits = [f"“{text[:40]}”" for text in sorted(roster.levels(name)) if kind.read(text) is None]
        if misfits and "kind" in self.changed_data:
            self.add_error(
                "kind", f"Correct the values that can’t be a {kind} first: {first_few(misfits, 5)}."
            )
        if "of" in self.changed_data and self.cleaned_data["of"] == SUBJECT and name in roster.varying():
            self.add_error("of", "Its values differ between the sessions of some subjects.")
