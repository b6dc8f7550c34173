import re
from dataclasses import asdict
from itertools import pairwise
from typing import Any

from django import forms

from ageing.methods.statistics.options import NO_AGE_LIMIT, AgeGroup, Options
from sigstudy.studies.models import Subject

MOST_GROUPS = 20
_GROUP = re.compile(r"([0-9]{1,3})\s*(?:(?:[-–—]|to)\s*([0-9]{1,3})|(\+))?")


class ChoicesForm(forms.Form):
    baseline = forms.ChoiceField(required=False)
    groups = forms.CharField(label="Age groups", max_length=300, help_text="Such as 18-21, 40-49, 60+")
    sex = forms.ChoiceField(required=False, choices=[("", "Any"), *Subject.Sex.choices])
    hand = forms.ChoiceField(required=False, choices=[("", "Any"), *Subject.Hand.choices])
    device = forms.ChoiceField(required=False)
    min_age = forms.IntegerField(
        label="Youngest",
        required=False,
        min_value=0,
        max_value=NO_AGE_LIMIT,
        help_text="Age at first session",
    )
    max_age = forms.IntegerField(label="Oldest", required=False, min_value=0, max_value=NO_AGE_LIMIT)
    include_poor_fits = forms.BooleanField(required=False, help_text="In the lognormal measures")

    def __init__(self, data: Any, options: Options, sessions: list[str], devices: list[str]) -> None:
        super().__init__(
            data, initial=asdict(options) | {"groups": ", ".join(g.label for g in options.groups)}
        )
        self._offer("baseline", "First session", sessions)
        self._offer("device", "Any", devices)

    def _offer(self, name: str, blank: str, values: list[str]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        offered = dict.fromkeys([*values, self.initial[name]])
        field.choices = [("", blank), *((value, value) for value in offered if value)]

    def clean_groups(self) -> tuple[AgeGroup, ...]:
        typed = [part.strip() for part in re.split("[,;]", self.cleaned_data["groups"])]
        groups = sorted(_read_group(part) for part in typed if part)
        if not 1 <= len(groups) <= MOST_GROUPS:
            raise forms.ValidationError(f"Give between 1 and {MOST_GROUPS} groups.")
        for younger, older in pairwise(groups):
            if older.youngest <= younger.oldest:
                raise forms.ValidationError(f"{younger.label} and {older.label} overlap.")
        return tuple(groups)

    def clean(self) -> None:
        youngest, oldest = self.cleaned_data.get("min_age"), self.cleaned_data.get("max_age")
        if youngest is not None and oldest is not None and youngest > oldest:
            self.add_error("max_age", "This is below the youngest age.")


def _read_group(text: str) -> AgeGroup:
    if match := _GROUP.fullmatch(text):
        youngest, oldest, open_ended = match.groups()
        group = AgeGroup(int(youngest), NO_AGE_LIMIT if open_ended else int(oldest or youngest))
        if group.youngest <= group.oldest <= NO_AGE_LIMIT:
            return group
    raise forms.ValidationError(f"“{text}” is not a range of ages. Write 18-21 or 60+, with commas between.")
