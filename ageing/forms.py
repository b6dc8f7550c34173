import re
from dataclasses import asdict
from itertools import pairwise
from typing import Any

from django import forms
from django.utils.html import format_html

from ageing.methods.columns import BUILT_IN
from ageing.methods.statistics.choices import MOST_LEVELS, ChoiceError, Offered, read_condition
from ageing.methods.statistics.options import NO_AGE_LIMIT, AgeGroup, Options
from sigstudy.studies.models import Subject

MOST_GROUPS, MOST_COMPARED, MOST_COVARIATES = 20, 8, 12
_MOST_BOXES = 12
_GROUP = re.compile(r"([0-9]{1,3})\s*(?:(?:[-–—]|to)\s*([0-9]{1,3})|(\+))?")


class _OfAnAnalysis(forms.Form):
    """Each field is one of `Options`. `about` says what the analysis on show had to choose from."""

    def __init__(self, data: Any, options: Options, about: dict[str, Any]) -> None:
        groups, where = ", ".join(about["age_groups"]), "; ".join(options.where)
        super().__init__(data, initial=asdict(options) | {"groups": groups, "where": where})
        self.options = options
        self.offered = {name: Offered(label, levels) for name, label, levels in about["offered"]}

    def _offer(self, name: str, blank: str, values: list[str]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        offered = dict.fromkeys([*values, self.initial[name]])
        field.choices = [("", blank), *((value, value) for value in offered if value)]

    def _offer_variables(self, name: str, label: str, help_text: str = "") -> None:
        """Those that differ between recordings."""
        choices = [
            (key, each.label)
            for key, each in self.offered.items()
            if each.levels is None or 1 < len(each.levels) <= MOST_LEVELS or key in self.initial[name]
        ]
        widget = (
            forms.CheckboxSelectMultiple
            if len(choices) <= _MOST_BOXES
            else forms.SelectMultiple(attrs={"size": 8})
        )
        self.fields[name] = forms.MultipleChoiceField(
            choices=choices, label=label, help_text=help_text, widget=widget, required=False
        )


class CompareForm(_OfAnAnalysis):
    def __init__(self, data: Any, options: Options, about: dict[str, Any]) -> None:
        super().__init__(data, options, about)
        self._offer_variables("compare", "Compare by")
        self._offer_variables("adjust", "Adjust for", "Drift and age trends are adjusted too.")
        levels = [
            level
            for name in options.compare
            if name in self.offered
            for level in self.offered[name].levels or ()
        ]
        if levels:
            self.fields["reference"] = forms.ChoiceField(label="Reference group", required=False)
            self._offer("reference", "Controls, or else the largest", levels)

    def clean(self) -> None:
        compare = self.cleaned_data.get("compare", ())
        if len(compare) > MOST_COMPARED:
            self.add_error("compare", f"Choose up to {MOST_COMPARED} at a time.")
        elif len(self.cleaned_data.get("adjust", ())) > MOST_COVARIATES:
            self.add_error("adjust", f"Choose up to {MOST_COVARIATES}.")
        levels = [level for name in compare for level in self.offered[name].levels or ()]
        if self.cleaned_data.get("reference") not in levels:
            self.cleaned_data["reference"] = ""


class ChoicesForm(_OfAnAnalysis):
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

    def __init__(self, data: Any, options: Options, about: dict[str, Any]) -> None:
        super().__init__(data, options, about)
        self._offer("baseline", "First session", about["sessions"])
        self._offer("device", "Any", about["devices"])
        self._offer_variables("adjust", "Adjust for")
        if names := [name for name in self.offered if name not in BUILT_IN] or options.where:
            levels = self.offered[names[0]].levels if names[0] in self.offered else None
            example = f"{names[0]} = {levels[0]}" if levels else f"{names[0]} >= 1"
            help_text = format_html("Such as {}, with ; between conditions", example)
            self.fields["where"] = forms.CharField(
                label="Only where", required=False, max_length=500, help_text=help_text
            )

    def clean_where(self) -> list[str]:
        conditions = [text.strip() for text in self.cleaned_data["where"].split(";") if text.strip()]
        try:
            for text in conditions:
                read_condition(text, self.offered)
        except ChoiceError as error:
            raise forms.ValidationError(str(error)) from error
        return conditions

    def clean_groups(self) -> tuple[AgeGroup, ...]:
        if (
            self.cleaned_data["groups"] == self.initial["groups"]
        ):  # ones that were fitted go on following the cohort
            return self.options.groups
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
