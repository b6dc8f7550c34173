"""The order of sessions, and the time between them. Nothing else decides which session comes first."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, cmp_to_key, lru_cache
from itertools import pairwise
from math import inf
from statistics import median
from typing import NamedTuple

from sigstudy.pen.headings import plain
from sigstudy.pen.walking import natural_order

DAYS_PER_YEAR = 365.25
DAYS_PER_MONTH = DAYS_PER_YEAR / 12
UNORDERED = "order of sessions unknown"  # why analyses leave a subject out

_NUMBER = re.compile(r"(?:(?<!\S)-)?[0-9]+")  # a hyphen inside a word is no minus sign
_YEAR_FIRST = re.compile(r"(?:19|20)\d\d(?:$|[01]\d)")


class SessionTime(NamedTuple):
    """What is known of when a session took place."""

    subject: str
    label: str
    date: datetime.date | None = None
    offset_days: float | None = None  # from the start of the study
    signed: bool = True  # it holds a genuine recording; the place of any other session changes no result


class Visit(NamedTuple):
    """A session in its place."""

    label: str
    date: datetime.date | None  # its own, or the one that its offset gives
    elapsed_days: float | None  # since the subject's first session
    signed: bool


class Wave(NamedTuple):
    """The sessions that are compared across subjects."""

    place: int
    label: str


class Schedule:
    """Two sessions of a subject are ordered by the first of these that tells them apart: their dates or
    offsets, the `order` of labels that someone stated, the numbers in their labels, and the dates of other
    subjects' sessions with those labels. Where none does, or they contradict each other, `unsettled` says so.
    """

    def __init__(
        self,
        sessions: Iterable[SessionTime],
        order: Sequence[str] = (),
        start_date: datetime.date | None = None,
    ) -> None:
        self._start_date = start_date
        self._stated = {label: place for place, label in enumerate(order)}
        self._sessions: defaultdict[str, list[SessionTime]] = defaultdict(list)
        for session in sessions:
            self._sessions[session.subject].append(session)
        self._visits: dict[str, list[Visit]] = {}
        self._dated_order: dict[tuple[str, str], int] = {}

    def visits(self, subject: str) -> list[Visit]:
        """Earliest first."""
        if subject not in self._visits:
            self._visits[subject] = self._place(subject)
        return self._visits[subject]

    def unsettled(self, subjects: Iterable[str] | None = None) -> dict[str, list[str]]:
        """Those whose sessions have no known order, each with the labels of these sessions."""
        found = {}
        for subject in list(self._sessions) if subjects is None else subjects:
            signed, days = self._signed(subject), self._times(subject)[1]
            steps = [*pairwise(signed), *pairwise(label for label in signed if label in self._stated)]
            if any((_compare(days[a], days[b]) or self._compare_labels(a, b)) >= 0 for a, b in steps):
                found[subject] = signed
        return found

    def unordered_labels(self, subjects: Iterable[str] | None = None) -> list[str]:
        """Those of the unsettled subjects' sessions, whose order someone has to state."""
        labels = {label for own in self.unsettled(subjects).values() for label in own}
        return sorted(labels, key=natural_order)

    @cached_property
    def labels(self) -> list[str]:
        """Every label, in the order that the fewest subjects contradict."""
        places, days = defaultdict[str, list[int]](list), defaultdict[str, list[float]](list)
        steps = Counter[tuple[str, str]]()
        for subject in list(self._sessions):
            steps.update(pairwise(self._signed(subject)))
            for place, visit in enumerate(self.visits(subject)):
                places[visit.label].append(place)
                days[visit.label] += [] if visit.elapsed_days is None else [visit.elapsed_days]

        def contradictions(labels: list[str]) -> int:
            rank = {label: place for place, label in enumerate(labels)}
            return sum(count for (a, b), count in steps.items() if rank[a] > rank[b])

        # Late joiners start their clock late, so the labels' own order goes before times and counts.
        named = sorted(places, key=lambda label: (self._stated.get(label, inf), natural_order(label)))
        timed = sorted(named, key=lambda label: median(days[label] or [inf]))
        counted = sorted(named, key=lambda label: median(places[label]))
        return min(named, timed, counted, key=contradictions)

    @cached_property
    def waves(self) -> dict[tuple[str, str], Wave]:
        """For each signed session, by subject and label. Where subjects share no labels, as when each label
        is a date, sessions are compared by their count: #1, #2, …
        """
        signed = {subject: self._signed(subject) for subject in list(self._sessions)}
        returning = [labels for labels in signed.values() if len(labels) > 1]
        uses = Counter(label for labels in returning for label in labels)
        shared = not returning or (
            max(uses.values()) > len(returning) / 2 and len(uses) < 2 * max(map(len, returning))
        )
        used = {label for labels in signed.values() for label in labels}
        rank = {label: place for place, label in enumerate(each for each in self.labels if each in used)}
        return {
            (subject, label): Wave(rank[label], label) if shared else Wave(count, f"#{count + 1}")
            for subject, labels in signed.items()
            for count, label in enumerate(labels)
        }

    def _signed(self, subject: str) -> list[str]:
        return [visit.label for visit in self.visits(subject) if visit.signed]

    def _place(self, subject: str) -> list[Visit]:
        dates, days = self._times(subject)
        signed = {session.label for session in self._sessions[subject] if session.signed}
        labels = sorted(days, key=natural_order)
        # The signed sessions are ordered once more among themselves, so that an empty one can't disturb them.
        in_order = iter(self._ordered([label for label in labels if label in signed], days))
        labels = [next(in_order) if label in signed else label for label in self._ordered(labels, days)]
        first = next((days[label] for label in labels if label in signed or days[label] is not None), None)
        return [
            Visit(
                label,
                dates[label],
                None if first is None or (day := days[label]) is None else day - first,
                label in signed,
            )
            for label in labels
        ]

    def _ordered(self, labels: list[str], days: dict[str, float | None]) -> list[str]:
        """By label; then those that have a day swap places until they are in its order."""
        labels = sorted(labels, key=cmp_to_key(self._compare_labels))
        known = {label: day for label in labels if (day := days[label]) is not None}
        timed = iter(sorted(known, key=known.__getitem__))
        return [next(timed) if label in known else label for label in labels]

    def _times(self, subject: str) -> tuple[dict[str, datetime.date | None], dict[str, float | None]]:
        """By label: the date, and a count of days from any origin."""
        sessions = self._sessions[subject]
        anchors = (
            each.date - datetime.timedelta(round(each.offset_days))
            for each in sorted(sessions, key=lambda each: each.date or datetime.date.max)
            if each.date and each.offset_days is not None
        )
        origin = next(anchors, self._start_date)
        dates = {
            each.label: origin + datetime.timedelta(round(each.offset_days))
            if origin and not each.date and each.offset_days is not None
            else each.date
            for each in sessions
        }
        days: dict[str, float | None] = {
            label: day.toordinal() if day else None for label, day in dates.items()
        }
        offsets = {each.label: each.offset_days for each in sessions}
        return dates, min(days, offsets, key=lambda times: list(times.values()).count(None))

    def _compare_labels(self, a: str, b: str) -> int:
        """Negative if `a` comes first, positive if `b` does, and 0 if nothing says."""
        return (
            _compare(self._stated.get(a), self._stated.get(b))
            or _compare_numbers(a, b)
            or self._compare_by_others(a, b)
        )

    def _compare_by_others(self, a: str, b: str) -> int:
        if (a, b) not in self._dated_order:
            first, second = self._days_by_label[a], self._days_by_label[b]
            signs = {_compare(first[who], second[who]) for who in first.keys() & second.keys()} - {0}
            self._dated_order[a, b] = signs.pop() if len(signs) == 1 else 0
        return self._dated_order[a, b]

    @cached_property
    def _days_by_label(self) -> defaultdict[str, dict[str, float | None]]:
        found: defaultdict[str, dict[str, float | None]] = defaultdict(dict)
        for subject in list(self._sessions):
            for label, day in self._times(subject)[1].items():
                found[label][subject] = day
        return found


def days_in(months: float | None) -> float | None:
    return None if months is None else months * DAYS_PER_MONTH


def _compare(a: float | None, b: float | None) -> int:
    return 0 if a is None or b is None else (a > b) - (a < b)


@lru_cache(maxsize=4096)
def _compare_numbers(a: str, b: str) -> int:
    """`v2` comes before `v10`. Dates sort only if they begin with the year."""
    words_a, words_b = _NUMBER.split(a), _NUMBER.split(b)
    if [*map(_gist, words_a)] != [*map(_gist, words_b)]:
        return 0
    pairs = list(zip(_NUMBER.findall(a), _NUMBER.findall(b), words_a, strict=False))
    if not (differing := [(x, y, before) for x, y, before in pairs if int(x) != int(y)]):
        return 0
    x, y, before = differing[0]
    if before in (".", ",") and len(x) != len(y):  # 0.25 comes before 0.5, but 1.25 after 1.5 in a numbering
        return 0
    year_first = all(_YEAR_FIRST.match(number) for number in pairs[0][:2])
    one_count = len(differing) == 1 and max(int(x), int(y)) < 1000  # a longer number may be a packed date
    return _compare(int(x), int(y)) if year_first or one_count else 0


def _gist(words: str) -> tuple[str, bool]:
    """Of the text before a number. A hyphen that only one label has there may be a minus, as in day-7."""
    return plain(words), words.endswith("-")
