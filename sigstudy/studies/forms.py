from datetime import date
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone

from sigstudy.pages import DateInput
from sigstudy.pen.metadata.ages import is_possible, to_a_tenth
from sigstudy.pen.metadata.dates import check_session_date
from sigstudy.pen.text import tidy_text
from sigstudy.studies.models import Invitation, Membership, Session, StoredSignature, Study, Subject
from sigstudy.studies.variable_forms import ValuesForm


class TidyField(forms.CharField):
    """A code, label or device, spelt as uploads spell it."""

    def to_python(self, value: Any) -> str:
        return tidy_text(super().to_python(value) or "")


def _check_age(subject: Subject, day: date, occasion: str) -> None:
    """It gives no age, since an uploader may be asking."""
    if not is_possible(subject.birth, day):
        raise ValidationError(
            f"The subject would be too young or too old to sign {occasion}. Check the dates."
        )


class StudyForm(forms.ModelForm):
    class Meta:
        model = Study
        fields = ["name", "description", "start_date"]
        widgets = {"start_date": DateInput, "description": forms.Textarea({"rows": 3})}


class SubjectForm(ValuesForm):
    class Meta:
        model = Subject
        fields = ["code", "birth_date", "birth_year", "age", "sex", "hand"]
        field_classes = {"code": TidyField}
        widgets = {"birth_date": DateInput}

    def clean_age(self) -> float | None:
        return self.cleaned_data["age"] and to_a_tenth(self.cleaned_data["age"])

    def clean_code(self) -> str:
        code = self.cleaned_data["code"]
        if self.instance.study.subjects.filter(code=code).exclude(pk=self.instance.pk).exists():
            raise ValidationError("Another subject of this study has this code.")
        return code

    def clean(self) -> None:
        born, year = self.cleaned_data.get("birth_date"), self.cleaned_data.get("birth_year")
        if born and year and born.year != year:
            raise ValidationError("The birth date and the birth year disagree. One of them is enough.")
        if (born and born > timezone.localdate()) or (year and year > timezone.localdate().year):
            raise ValidationError("The birth lies in the future.")
        for session in self.instance.sessions.exclude(date=None) if self.instance.pk else []:
            _check_age(Subject(birth_date=born, birth_year=year), session.date, f"at session {session}")


class SessionForm(ValuesForm):
    class Meta:
        model = Session
        fields = ["label", "date", "offset_days", "device", "age"]
        field_classes = {"label": TidyField, "device": TidyField}
        widgets = {"date": DateInput}

    clean_age = SubjectForm.clean_age

    def clean_label(self) -> str:
        label = self.cleaned_data["label"]
        if self.instance.subject.sessions.filter(label=label).exclude(pk=self.instance.pk).exists():
            raise ValidationError("This subject has another session with this label.")
        return label

    def clean_date(self) -> date | None:
        if day := self.cleaned_data["date"]:
            _check_age(self.instance.subject, day, "on this date")
        if day and "date" in self.changed_data:
            try:
                check_session_date(day, bool(self.instance.pk) and self.instance.signatures.exists())
            except ValueError as error:
                raise ValidationError("This date lies in the future.") from error
        return day


class SignatureForm(forms.ModelForm):
    session = forms.ModelChoiceField(Session.objects.none(), empty_label=None)
    genuine = forms.TypedChoiceField(
        label="Kind",
        choices=[(True, "Genuine"), (False, "Skilled forgery")],
        coerce=lambda choice: str(choice) == "True",
    )

    class Meta:
        model = StoredSignature
        fields = ["session", "genuine", "number"]
        labels = {"number": "Order of signing"}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["session"].queryset = self.instance.session.subject.sessions.order_by("label")  # type: ignore[attr-defined]

    def clean_session(self) -> Session:
        session = self.cleaned_data["session"]
        if session.signatures.filter(digest=self.instance.digest).exclude(pk=self.instance.pk).exists():
            raise ValidationError("That session already holds this recording.")
        return session


class ExclusionForm(forms.Form):
    reason = forms.CharField(max_length=300)


class TypeToConfirmForm(forms.Form):
    confirmation = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, data: Any, expected: str) -> None:
        super().__init__(data)
        self.expected = expected
        self.fields["confirmation"].label = f"Type “{expected}” to confirm"

    def clean_confirmation(self) -> str:
        if self.cleaned_data["confirmation"] != self.expected.strip():
            raise ValidationError("This does not match.")
        return self.expected


class MembershipForm(forms.ModelForm):
    class Meta:
        model = Membership
        fields = ["role", "sees_ink", "last_day"]
        widgets = {"last_day": DateInput}

    def clean_last_day(self) -> date | None:
        day = self.cleaned_data["last_day"]
        if day and day < timezone.localdate() and "last_day" in self.changed_data:
            raise ValidationError("This day has passed.")
        return day


class InvitationForm(MembershipForm):
    class Meta:
        model = Invitation
        fields = ["note", *MembershipForm.Meta.fields]
        widgets = MembershipForm.Meta.widgets
