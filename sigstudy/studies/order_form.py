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
    """A place for each label. The `known` start with their own, and only the `optional` may stay empty."""

    def __init__(
        self, data: Any, known: Sequence[str], unordered: Sequence[str], optional: Sequence[str] = ()
    ) -> None:
        super().__init__(data, label_suffix="")
        labels = list(dict.fromkeys([*known, *unordered, *optional]))[:MOST_LABELS]
        self._labels = {f"place-{quote(label, safe='')}": label for label in labels}
        places = {label: place for place, label in enumerate(known, start=1)}
        for name, label in self._labels.items():
            self.fields[name] = forms.IntegerField(
                label=f"Session {label}",
                initial=places.get(label),
                min_value=0,
                required=label in places or label in unordered,
            )

    def clean(self) -> None:
        if len(set(self._places.values())) < len(self._places):
            raise forms.ValidationError("Give each session a number of its own.")

    @property
    def order(self) -> list[str]:
        return sorted(self._places, key=self._places.__getitem__)

    @property
    def _places(self) -> dict[str, int]:
        return {self._labels[name]: place for name, place in self.cleaned_data.items() if place is not None}
