from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from sigstudy.pen import ReadError, ReadOptions, limits, read_bytes
from sigstudy.pen.samples import RATES_HZ
from sigstudy.studies.models import StoredSignature
from verification.decisions.thresholds import TARGETS
from verification.methods.catalogue import DEFAULT_MATCHER, MATCHERS
from verification.methods.protocols import MAX_REFERENCES

_MATCHERS = [(name, described.label) for name, described in MATCHERS.items()]


class EnrolmentForm(forms.Form):
    references = forms.ModelMultipleChoiceField(
        StoredSignature.objects.none(), error_messages={"required": "Choose at least one reference."}
    )

    def __init__(self, data: Any, signatures: QuerySet[StoredSignature]) -> None:
        super().__init__(data)
        self.fields["references"].queryset = signatures  # type: ignore[attr-defined]

    def clean_references(self) -> list[StoredSignature]:
        if len(self.cleaned_data["references"]) > MAX_REFERENCES:
            raise forms.ValidationError(f"Choose at most {MAX_REFERENCES} references.")
        return list(self.cleaned_data["references"])


class QuestionForm(forms.Form):
    """Once valid, `cleaned_data["signature"]` is the questioned signature."""

    file = forms.FileField(
        label="Questioned signature",
        help_text="A file in any layout that uploads take. It is not stored.",
        error_messages={"required": "Choose a file, or sign on the pad."},
    )
    target = forms.ChoiceField(
        label="Threshold for",
        required=False,
        choices=[("", "What suits this study"), *((name, target.label) for name, target in TARGETS.items())],
    )
    matcher = forms.ChoiceField(choices=_MATCHERS, initial=DEFAULT_MATCHER)
    rate_hz = forms.FloatField(
        label="Sampling rate (Hz)",
        required=False,
        min_value=RATES_HZ[0],
        max_value=RATES_HZ[1],
        help_text="Only for a file that holds no times.",
    )

    def clean(self) -> None:
        upload: UploadedFile | None = self.cleaned_data.get("file")
        if upload is None:
            return
        options = ReadOptions(rate_hz=self.cleaned_data.get("rate_hz"))
        try:
            signature = read_bytes(upload.read(limits.BYTES_PER_FILE + 1), upload.name or "", options)
        except ReadError as error:
            self.add_error("file", str(error))
            return
        if signature.recording.rate_unknown:
            self.add_error("rate_hz", "This file holds no times. Give the rate at which it was sampled.")
        self.cleaned_data["signature"] = signature
