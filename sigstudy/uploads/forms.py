from collections.abc import Sequence
from typing import Any

from django import forms

from sigstudy.pen import limits
from sigstudy.pen.layouts import all_layouts
from sigstudy.pen.metadata.naming import compile_pattern
from sigstudy.pen.metadata.roster import LONGEST_LABEL
from sigstudy.pen.options import MILLIMETRES, PEN_MEANINGS, TURNS
from sigstudy.pen.roles import Role
from sigstudy.pen.samples import RATES_HZ
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.studies.forms import TidyField
from sigstudy.studies.task_field import TaskField
from sigstudy.uploads.models import Status

_CHANNELS = {
    "x": "x",
    "y": "y",
    "t": "Time",
    "pressure": "Pressure",
    "pen": "Pen state",
    "azimuth": "Azimuth",
    "altitude": "Altitude",
    "tilt_x": "Tilt to the right",
    "tilt_y": "Tilt downwards",
    "stroke": "Pen stroke’s number",
}
_LENGTH_UNITS = [("", "The device’s own"), ("px", "pixels"), *((unit, unit) for unit in MILLIMETRES)]
_TURNS = ["No", "A quarter turn clockwise", "A half turn", "A quarter turn anticlockwise"]


def _layout_choices() -> list[tuple[str, str]]:
    return [("", "As recognised"), *((key, layout.label) for key, layout in all_layouts().items())]


def _label_field(label: str, help_text: str = "", required: bool = False) -> forms.CharField:
    return TidyField(label=label, max_length=LONGEST_LABEL, required=required, help_text=help_text)


class ReadingForm(forms.Form):
    """The fields of ReadOptions."""

    rate_hz = forms.FloatField(
        label="Sampling rate (Hz)",
        required=False,
        min_value=RATES_HZ[0],
        max_value=RATES_HZ[1],
        help_text="For files without a clock. The tablet’s data sheet calls it the report rate.",
    )
    replace_clock = forms.BooleanField(label="Use this rate even where a file has a clock", required=False)
    flip_y = forms.BooleanField(label="The writing is upside down, as in a mirror below it", required=False)
    turn = forms.TypedChoiceField(
        label="Turn the writing",
        choices=list(zip(TURNS, _TURNS, strict=True)),
        coerce=int,
        empty_value=None,
        required=False,
        help_text="For a sheet that lay sideways on the tablet.",
    )
    length_unit = forms.ChoiceField(
        label="Unit of x and y", choices=_LENGTH_UNITS, required=False, help_text="For files that state none."
    )
    layout = forms.ChoiceField(choices=_layout_choices, required=False)

    def clean_turn(self) -> int:
        return self.cleaned_data["turn"] or 0

    def clean(self) -> None:
        if self.cleaned_data.get("replace_clock") and not self.cleaned_data.get("rate_hz"):
            self.add_error("rate_hz", "Give the rate that is to replace the clock.")


class ColumnsForm(forms.Form):
    """The fields of Columns."""

    time_unit = forms.ChoiceField(
        label="Unit of time",
        required=False,
        choices=[("", "Work it out"), ("s", "s"), ("ms", "ms"), ("us", "µs"), ("ns", "ns")],
    )
    length_unit = forms.ChoiceField(
        label="Unit of x and y",
        required=False,
        choices=_LENGTH_UNITS,
    )
    angle_unit = forms.ChoiceField(
        label="Unit of angles",
        required=False,
        choices=[("", "Work it out"), ("deg", "degrees"), ("0.1 deg", "0.1°"), ("rad", "radians")],
    )
    pen_means = forms.ChoiceField(label="The pen state is", choices=list(PEN_MEANINGS.items()))
    y_down = forms.BooleanField(label="y grows downwards, as on a screen", required=False)
    pointer_azimuth = forms.BooleanField(
        label="Azimuth counts from 3 o’clock, as in browsers", required=False
    )

    def __init__(self, data: Any, headings: list[str], initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        choices = [("", "—"), *enumerate(headings)]
        for name, label in _CHANNELS.items():
            self.fields[name] = forms.TypedChoiceField(
                label=label, choices=choices, coerce=int, empty_value=None, required=name in ("x", "y")
            )
        self.order_fields(_CHANNELS)

    def clean(self) -> None:
        used = [index for name in _CHANNELS if (index := self.cleaned_data.get(name)) is not None]
        if len(set(used)) < len(used):
            raise forms.ValidationError("A column can hold only one of these.")


class PatternForm(forms.Form):
    pattern = forms.CharField(
        max_length=200,
        required=False,
        help_text="Use <code>{subject}</code>, <code>{session}</code>, <code>{number}</code>, "
        "<code>{task}</code>, <code>{kind}</code>, and <code>*</code> for anything else. "
        "<code>{subject}_visit{session}_{number}</code> reads P07_visit2_03.csv, and "
        "<code>{session}/{subject}/*</code> reads folders the other way round. "
        "Leave it empty to go by each layout’s own names, or by subject/session/file.",
    )

    def clean_pattern(self) -> str:
        if pattern := self.cleaned_data["pattern"]:
            try:
                compile_pattern(pattern)
            except ValueError as error:
                raise forms.ValidationError(f"{error}.") from error
        return pattern


class AssignForm(forms.Form):
    subject = _label_field("Subject")
    session = _label_field("Session")
    task = TaskField(required=False)
    kind = forms.ChoiceField(
        required=False, choices=[("", "As it is"), ("genuine", "Genuine"), ("forgery", "Skilled forgery")]
    )
    status = forms.ChoiceField(
        label="In this upload",
        required=False,
        choices=[("", "As it is"), (Status.LEFT_OUT, "Leave out"), (Status.READY, "Take in")],
    )
    role = forms.ChoiceField(
        label="Read as",
        required=False,
        choices=[
            ("", "As it is"),
            (Role.RECORDING.value, "A recording"),
            (Role.TABLE.value, "A table of subjects"),
            (Role.NONE.value, "Nothing: pass over"),
        ],
    )

    def __init__(self, data: Any, tasks: Sequence[str]) -> None:
        super().__init__(data)
        self.fields["task"] = TaskField(tasks, required=False)

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.values()):
            raise forms.ValidationError("Fill in what is to change.")
        if self.cleaned_data.get("role") and self.changes:
            raise forms.ValidationError(
                "Change what they are read as first, and the rest once they have been read."
            )

    @property
    def changes(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value and name != "role"}
        if "kind" in given:
            given["genuine"] = given.pop("kind") == "genuine"
        return given


class ConfirmingForm(forms.Form):
    """Of a move. Each of these fields shows once the move has asked for it."""

    create = forms.BooleanField(label="No: create it as I typed it", required=False, widget=forms.HiddenInput)
    destroy = forms.BooleanField(label="Remove that work too", required=False, widget=forms.HiddenInput)

    def ask(self, field: str, question: str) -> None:
        if field:
            self.fields[field].widget = forms.CheckboxInput()
        self.add_error(None, question)


class MoveForm(ConfirmingForm):
    source = forms.ChoiceField(label="Move")
    subject = _label_field("To subject", "A code that is not in the study yet becomes a new subject.", True)
    session = _label_field("To session", "Leave it empty to keep each signature’s session label.")

    def __init__(self, data: Any, sources: list[tuple[str, str]]) -> None:
        super().__init__(data)
        self.fields["source"] = forms.ChoiceField(label=self.fields["source"].label, choices=sources)
        self.order_fields(["source", "subject", "session"])


class CaptureForm(forms.Form):
    file = forms.FileField(
        widget=forms.FileInput({"hidden": True}),
        error_messages={"required": "Sign on the pad first. A dot is not a signature."},
    )
    forgery = forms.BooleanField(label="This is a skilled forgery, signed by someone else", required=False)
    new_task = TaskField(required=False, help_text="Such as spiral or sentence.")

    use_required_attribute = False

    def __init__(self, data: Any, files: Any, tasks: Sequence[str]) -> None:
        super().__init__(data, files)
        self.fields["task"] = TaskField(
            required=False, widget=forms.Select(choices=[(each, each) for each in tasks])
        )

    @property
    def chosen_task(self) -> str:
        return self.cleaned_data["new_task"] or self.cleaned_data["task"] or SIGNATURE

    def clean_file(self) -> bytes:
        return self.cleaned_data["file"].read(limits.BYTES_PER_FILE + 1)
