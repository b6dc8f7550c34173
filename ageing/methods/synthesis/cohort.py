"""Who signs, when, and how often."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import IntEnum

import numpy as np

from sigstudy.pen.signature import Floats, Signature
from sigstudy.pen.tasks import SIGNATURE

from .hands import Hand
from .spirals import SPIRAL, USUAL_SCORE, Drawer, plan_spiral
from .writing import plan_movement, record

PAPER_MONTHS = (0, 2, 4, 6, 12, 15)
YOUNG, MIDDLE, OLDER = (18.0, 21.5), (23.0, 57.0), (59.0, 71.5)  # ages at the first session
WEAR_PER_YEAR_OF_AGE = 1 / 44
WEAR_PER_YEAR_OF_STUDY = 0.3  # far more than in life, so that 15 months show it
CONTROL, PATIENT = "control", "patient"
SPIRALS_PER_SESSION = 2
_BEST_SCORE = 30
_STEADY_WEAR = 0.4  # of everyone in a cohort without ageing
_START = date(2021, 3, 1)
_YEAR = 365.25


class _Stream(IntEnum):
    """Each draw has a random stream of its own, so that a larger cohort contains every smaller one."""

    PERSON = 0
    HAND = 1
    DRIFT = 2
    DATE = 3
    SESSION = 4
    GENUINE = 5
    FORGER = 6
    FORGERY = 7
    SCORE = 8
    DRAWER = 9


@dataclass(frozen=True)
class Subject:
    index: int
    code: str
    birth_date: date
    sex: str
    hand: str
    dates: tuple[date, ...]  # of the sessions
    wear: tuple[float, ...]  # at each session
    group: str = ""  # this and the scores only in a clinical cohort
    scores: tuple[int, ...] = ()  # at each session


@dataclass(frozen=True)
class Sample:
    """A recording and its truth. `session` and `number` start at 1; `strokes` is (N, 6), in mm and s."""

    subject: str
    session: int
    number: int
    genuine: bool
    signature: Signature
    strokes: Floats
    task: str = SIGNATURE

    @property
    def name(self) -> str:
        kind = "genuine" if self.genuine else "forgery"
        stem = kind if self.task == SIGNATURE else self.task
        return f"{self.subject}/{self.session}/{stem}-{self.number:02}.csv"


@dataclass(frozen=True)
class Cohort:
    """A synthetic study; iterate over it for its samples.

    Without `subjects` it has the ageing paper's design: 29 subjects at every session, and 28 young and 23
    older subjects at the first alone. With it, everyone attends every session, and young, older and
    middle-aged subjects take turns. `signatures` counts per session and `forgeries` per subject.

    `clinical` adds spirals, a group and a score, and changes no signature.
    """

    subjects: int | None = None
    sessions: int = len(PAPER_MONTHS)
    signatures: int = 8
    forgeries: int = 8
    seed: int = 0
    ageing: bool = True
    clinical: bool = False

    def __post_init__(self) -> None:
        for name, least in {"subjects": 1, "sessions": 1, "signatures": 1, "forgeries": 0, "seed": 0}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise ValueError(f"{name} must be at least {least}, not {value}")

    def __iter__(self) -> Iterator[Sample]:
        for subject in self.people():
            yield from self.samples(subject)

    def people(self) -> list[Subject]:
        if self.subjects is None:
            design = [(MIDDLE, self.sessions)] * 29 + [(YOUNG, 1)] * 28 + [(OLDER, 1)] * 23
        else:
            design = [((YOUNG, OLDER, MIDDLE)[index % 3], self.sessions) for index in range(self.subjects)]
        people = [self._person(index, ages, sessions) for index, (ages, sessions) in enumerate(design)]
        if not self.clinical:
            return people
        return [
            replace(person, group=group, scores=self._scores(person))
            for person, group in zip(people, _balanced_groups(people), strict=True)
        ]

    def samples(self, subject: Subject) -> Iterator[Sample]:
        """Genuine signatures by session, the forgeries, which belong to the first, and any spirals."""
        habit = Hand.invent(self._random(_Stream.HAND, subject.index), subject.hand == "left")
        steadiness = self._random(_Stream.HAND, subject.index, 1).lognormal(0, 0.18)
        for session, wear in enumerate(subject.wear, 1):
            # The same step each time, only longer: the shape drifts steadily away from its first form.
            drift = 1.2 * (wear - subject.wear[0])
            hand = habit.varied(self._random(_Stream.DRIFT, subject.index), moves=drift, style=0)
            hand = hand.varied(self._random(_Stream.SESSION, subject.index, session), moves=0.5, style=0.8)
            for number in range(1, self.signatures + 1):
                rng = self._random(_Stream.GENUINE, subject.index, session, number)
                movement = plan_movement(hand.varied(rng, steadiness, steadiness), wear)
                yield Sample(subject.code, session, number, True, record(movement, rng), movement.strokes)
        for number in range(1, self.forgeries + 1):
            forger = habit.imitated(self._random(_Stream.FORGER, subject.index, (number - 1) // 2))
            rng = self._random(_Stream.FORGERY, subject.index, number)
            movement = plan_movement(forger.varied(rng, 1.2, 1.2), subject.wear[0] + rng.uniform(0.1, 0.7))
            yield Sample(subject.code, 1, number, False, record(movement, rng), movement.strokes)
        if self.clinical:
            yield from self.spirals(subject)

    def spirals(self, subject: Subject) -> Iterator[Sample]:
        """Wear does not reach them, so they do not depend on age."""
        habit = Drawer.invent(self._random(_Stream.DRAWER, subject.index), subject.hand == "left")
        for session, (day, score) in enumerate(zip(subject.dates, subject.scores, strict=True), 1):
            drawer = habit.varied(self._random(_Stream.DRAWER, subject.index, session))
            if self.ageing:
                drawer = drawer.scoring(score)
                if subject.group == PATIENT:
                    drawer = drawer.ill((day - subject.dates[0]).days / _YEAR)
            for number in range(1, SPIRALS_PER_SESSION + 1):
                rng = self._random(_Stream.DRAWER, subject.index, session, number)
                movement = plan_spiral(drawer.varied(rng), rng)
                yield Sample(
                    subject.code, session, number, True, record(movement, rng), movement.strokes, SPIRAL
                )

    def _scores(self, subject: Subject) -> tuple[int, ...]:
        """A level of the subject's own, and noise about it: nothing of their group, their age or time."""
        rng = self._random(_Stream.SCORE, subject.index)
        scores = rng.normal(rng.normal(USUAL_SCORE, 2.5), 1.6, len(subject.dates))
        return tuple(scores.round().clip(0, _BEST_SCORE).astype(int).tolist())

    def _person(self, index: int, ages: tuple[float, float], sessions: int) -> Subject:
        rng = self._random(_Stream.PERSON, index)
        first, age = _START + timedelta(int(rng.integers(28))), rng.uniform(*ages)
        days = [0] + [
            round(_month(session) * _YEAR / 12 + self._random(_Stream.DATE, index, session).uniform(-4, 4))
            for session in range(1, sessions)
        ]
        frailty, speed = rng.normal(0.1, 0.07), rng.lognormal(-0.045, 0.3)
        at_first = frailty + (age - 20) * WEAR_PER_YEAR_OF_AGE
        wear = [at_first + speed * WEAR_PER_YEAR_OF_STUDY * day / _YEAR for day in days]
        return Subject(
            index=index,
            code=f"SYN{index + 1:03}",
            birth_date=first - timedelta(int(age * _YEAR) + 2),
            sex="female" if rng.random() < 0.5 else "male",
            hand="left" if rng.random() < 0.12 else "right",
            dates=tuple(first + timedelta(day) for day in days),
            wear=tuple(wear) if self.ageing else (_STEADY_WEAR,) * sessions,
        )

    def _random(self, *key: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))


def _balanced_groups(people: list[Subject]) -> Iterator[str]:
    """Each joins the group that has fewer like them so far, so that later subjects change nobody's group."""
    surplus: Counter[tuple[int | None, str | None]] = Counter()  # of patients, by decade of age and by sex
    for person in people:
        decade = int((person.dates[0] - person.birth_date).days / _YEAR / 10)
        alike = [(decade, person.sex), (decade, None), (None, person.sex), (None, None)]
        is_patient = sum(surplus[key] for key in alike) < 0
        surplus.update(dict.fromkeys(alike, 1 if is_patient else -1))
        yield PATIENT if is_patient else CONTROL


def _month(session: int) -> int:
    """When a session, counted from 0, is due: as in the paper, then every three months."""
    last = len(PAPER_MONTHS) - 1
    return PAPER_MONTHS[min(session, last)] + 3 * max(session - last, 0)
