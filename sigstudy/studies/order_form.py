"""Asking for the order of sessions, in an upload's preview and in a study."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from django import forms

MOST_LABELS = 200
EXPLANATION = (
    "Number the sessions from the earliest. This orders sessions that have no dates; dates always come first."
)


class OrderForm(forms.Form):
    """A place for each label. Those in `known` start with their own, and the others empty."""

    def __init__(self, data: Any, known: Sequence[str], unordered: Sequence[str]) -> None:
        super().__init__(data, label_suffix="")
        self._labels = {
            f"place-{quote(label, safe='')}": label
            for label in list(dict.fromkeys([*known, *unordered]))[:MOST_LABELS]
        }
        places = {label: place for place, label in enumerate(known, start=1)}
        for name, label in self._labels.items():
            self.fields[name] = forms.IntegerField(
                label=f"Session {label}", initial=places.get(label), min_value=0
            )

    def clean(self) -> None:
        if len(set(self.cleaned_data.values())) < len(self.cleaned_data):
            raise forms.ValidationError("Give each session a number of its own.")

    @property
    def order(self) -> list[str]:
        return [self._labels[name] for name in sorted(self._labels, key=self.cleaned_data.__getitem__)]
