"""Starting an evaluation, and adding scores to one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from sigstudy.pen import ReadError, limits
from sigstudy.pen.arguments import items
from sigstudy.pen.reading import too_large
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.studies.models import Study
from verification.methods import Design
from verification.methods.catalogue import CHOSEN_SESSIONS, PROTOCOLS
from verification.methods.installed import NAME, all_matchers
from verification.methods.protocols import MAX_REFERENCES, MAX_TRIALS
from verification.results import Evaluation

_OF_DESIGN = "protocol", "references", "trials", "seed", "xy_only", "fixed_frame", "ageing"


def _named_bytes(upload: UploadedFile) -> tuple[str, bytes]:
    """Raises ReadError."""
    if len(data := upload.read(limits.BYTES_PER_FILE + 1)) > limits.BYTES_PER_FILE:
        raise too_large(upload.name or "")
    return upload.name or "", data


class EvaluationForm(forms.Form):
    """Once valid, `cleaned_data` has the `design`, and the comparisons that were `listed`."""

    matchers = forms.MultipleChoiceField(
        choices=lambda: [(name, each.label) for name, each in all_matchers().items()],
        widget=forms.CheckboxSelectMultiple,
    )
    protocol = forms.ChoiceField(choices=[(name, described.label) for name, described in PROTOCOLS.items()])
    references = forms.IntegerField(min_value=1, max_value=MAX_REFERENCES, help_text="Per subject.")
    trials = forms.IntegerField(min_value=1, max_value=MAX_TRIALS, help_text="Draws of the references.")
    seed = forms.IntegerField(min_value=0, max_value=2**31 - 1, help_text="The same seed draws the same.")
    dimensions = forms.IntegerField(
        label="Dimensions, L",
        min_value=1,
        max_value=MAX_REFERENCES - 1,
        required=False,
        help_text="Of each eigenspace.",
    )
    xy_only = forms.BooleanField(required=False, label="Use x, y and time only")
    fixed_frame = forms.BooleanField(
        required=False,
        label="Compare width and height",
        help_text="Untick if people signed in boxes of different sizes.",
    )
    ageing = forms.BooleanField(required=False, label="Also measure template ageing")
    enrol_sessions = forms.CharField(
        label="Enrol from sessions",
        required=False,
        max_length=500,
        help_text="Labels, as in 1, 2. Empty: the first.",
    )
    test_sessions = forms.CharField(
        label="Test on sessions", required=False, max_length=500, help_text="Empty: all the others."
    )
    comparisons = forms.FileField(
        label="List of comparisons",
        required=False,
        help_text="Lines of references, a questioned file and a label: 0 is genuine and 1 a forgery. "
        "Without a label, the study's own subjects and kinds tell.",
    )

    def __init__(
        self, data: Any, files: Any, study: Study, tasks: Sequence[str], initial: dict[str, Any]
    ) -> None:
        super().__init__(data, files, initial=initial)
        self._study = study
        self.fields["task"] = forms.ChoiceField(choices=[(task, task) for task in tasks], required=False)

    def clean(self) -> None:
        if self.errors:
            return
        asked = self.cleaned_data
        chosen: dict[str, Any] = {name: asked[name] for name in _OF_DESIGN} | {
            "task": asked["task"] or SIGNATURE
        }
        design = Design(**chosen, dimensions=asked["dimensions"] or Design.dimensions)
        enrol, test = (tuple(items(asked[name])) for name in ("enrol_sessions", "test_sessions"))
        asked["design"], asked["listed"] = design, []
        try:
            if asked["comparisons"] and (enrol or test):
                raise ValueError("Give either sessions or a list of comparisons.")
            if enrol or test:
                asked["design"] = replace(design, protocol=CHOSEN_SESSIONS, enrol=enrol, test=test)
            if enrol or test or asked["comparisons"]:
                self._try_on_the_data()
        except ValueError as error:
            self.add_error("comparisons" if asked["comparisons"] else "enrol_sessions", str(error))

    def _try_on_the_data(self) -> None:
        from sigstudy.studies.dataset import study_dataset
        from verification.lists import plan_in_study
        from verification.methods.list_files import read_list
        from verification.methods.planning import plan_for

        asked, table = self.cleaned_data, study_dataset(self._study).table
        if asked["comparisons"]:
            asked["listed"] = read_list(table, _named_bytes(asked["comparisons"]))
            asked["design"] = plan_in_study(table, asked["listed"], asked["design"])[0].design
        elif not (planned := plan_for(table, **vars(asked["design"]))).tasks:
            raise ValueError(planned.why_nobody)


class ScoresForm(forms.Form):
    """Once valid, `cleaned_data["scores"]` has them by comparison."""

    name = forms.RegexField(
        rf"^{NAME.pattern}$",
        label="Name of the matcher",
        strip=True,
        error_messages={"invalid": "Use up to 40 letters from A to Z, digits, dots, dashes and underscores."},
    )
    file = forms.FileField(
        label="Scores",
        help_text="A table with the columns comparison and score, or one score a line in the same order.",
    )
    is_distance = forms.BooleanField(
        required=False,
        label="Lower means more likely genuine",
        help_text="Such distances are shown with the opposite sign.",
    )

    def __init__(self, data: Any, files: Any, evaluation: Evaluation) -> None:
        super().__init__(data, files)
        self._evaluation = evaluation

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if name.lower() in map(str.lower, ["all", *all_matchers(), *self._evaluation.matchers]):
            raise forms.ValidationError("A matcher has that name already.")
        return name

    def clean_file(self) -> UploadedFile:
        from verification.own_scores import comparisons_of, read_scores

        upload = self.cleaned_data["file"]
        try:
            name, data = _named_bytes(upload)
            self.cleaned_data["scores"] = read_scores(data, name, comparisons_of(self._evaluation))
        except ReadError as error:
            error.name = upload.name
            raise forms.ValidationError(str(error)) from error
        return upload
