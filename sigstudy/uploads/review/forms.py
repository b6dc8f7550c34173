from typing import Any

from django import forms

from sigstudy.pen.metadata.roster import LONGEST_LABEL
from sigstudy.studies.forms import TidyField
from sigstudy.uploads.forms import ConfirmingForm


class DecisionForm(ConfirmingForm):
    """`action` is the button that was pressed."""

    action = forms.ChoiceField(choices=[(each, each) for each in ("keep", "flag", "exclude", "refile")])
    reason = forms.CharField(max_length=300, required=False)
    subject = TidyField(max_length=LONGEST_LABEL, required=False)
    session = TidyField(max_length=LONGEST_LABEL, required=False)
    kind = forms.TypedChoiceField(
        choices=[("", "As it is"), ("genuine", "Genuine"), ("forgery", "Skilled forgery")],
        coerce=lambda choice: choice == "genuine",
        empty_value=None,
        required=False,
    )

    def clean(self) -> dict[str, Any]:
        asked = self.cleaned_data
        if asked.get("action") == "exclude" and not asked.get("reason") and "reason" not in self.errors:
            self.add_error("reason", "Analyses list each exclusion with its reason.")
        changes = asked.get("subject") or asked.get("session") or asked.get("kind") is not None
        if asked.get("action") == "refile" and not changes and not self.errors:
            raise forms.ValidationError("Give the subject, the session or the kind that they should have.")
        if asked.get("action") != "refile" and changes:
            raise forms.ValidationError(
                "Press Refile to give them that subject, session or kind, or clear it."
            )
        return asked
