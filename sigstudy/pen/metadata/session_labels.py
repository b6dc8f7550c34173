"""Finding the session that a heading such as `mmse_v2`, or an event such as `visit_2`, speaks of."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from sigstudy.pen.headings import plain
from sigstudy.pen.metadata.naming import look_alike_key

_NUMBERED = re.compile(r"(?:v|vis|visit|s|ses|session|t|tp|time|timepoint|w|wave)?([0-9]{1,4})")
_MONTHS = re.compile(r"(?:m|months?)([0-9]{1,3})|([0-9]{1,3})(?:m|mo|months?)")
_SHORT = {"bl": "baseline", "fu": "followup"}


def session_number(label: str) -> int | None:
    """2 for `2`, `v2` and `Visit 02`."""
    match = _NUMBERED.fullmatch(plain(label))
    return int(match[1]) if match else None


def is_visit_title(title: str) -> bool:
    """Of a sheet. `S1` or `2021` may be anything."""
    return bool(re.fullmatch(r"(?:v|visit|session|timepoint|wave)[0-9]{1,3}", plain(title)))


def is_a_time(text: str) -> bool:
    """Such as `v2`, `6m` or `baseline`, whatever sessions there are."""
    named = plain(text) in (*_SHORT, *_SHORT.values()) or _MONTHS.fullmatch(plain(text))
    return bool(named) or (session_number(text) is not None and not text.isdecimal())


def session_key(label: str) -> str:
    """Equal for labels that probably mean the same."""
    if (number := session_number(label)) is not None:
        return str(number)
    if months := _MONTHS.fullmatch(plain(label)):
        return f"{int(months[1] or months[2])} months"
    return _SHORT.get(plain(label)) or look_alike_key(label)


class SessionLabels:
    def __init__(self, labels: Iterable[str], told: Mapping[str, str] | None = None) -> None:
        self.labels = set(labels)
        self._told = {session_key(text): label for text, label in (told or {}).items()}
        self._alike = defaultdict[str, list[str]](list)
        for label in sorted(self.labels):
            self._alike[session_key(label)].append(label)

    def find(self, text: str) -> str | None:
        """None unless one label alone fits."""
        if told := self._told.get(session_key(text)):
            return told
        alike = self._alike.get(session_key(text), [])
        spelt_so = [label for label in alike if plain(label) == plain(text)] or alike
        return text if text in self.labels else spelt_so[0] if len(spelt_so) == 1 else None

    def match(self, texts: Iterable[str]) -> dict[str, str]:
        """The label for each of these that has one. Later numbers get new labels like the known ones."""
        wanted = list(dict.fromkeys(texts))
        found = {text: label for text in wanted if (label := self.find(text))}
        untold = [text for text in wanted if session_key(text) not in self._told]
        numbers = {text: number for text in untold if (number := session_number(text)) is not None}
        if not (known := [text for text in numbers if text in found]):
            return found
        first = min(known, key=numbers.__getitem__)
        # Beside sessions 1 and 2, t1 may well be the second if there is a t0.
        if min(numbers.values()) == 0 < numbers[first] and plain(first) != plain(found[first]):
            return {text: label for text, label in found.items() if text not in numbers}
        for text, number in numbers.items():
            if str(number) not in self._alike:
                found[text] = _renumbered(found[first], number)
        return found


def _renumbered(label: str, number: int) -> str:
    return re.sub(
        "[0-9]+", lambda old: str(number).zfill(len(old[0]) * old[0].startswith("0")), label, count=1
    )
