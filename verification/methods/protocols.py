"""Plan an evaluation from light metadata: who is enrolled with what, and what is tested against it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from sigstudy.pen.tasks import SIGNATURE
from verification.methods.catalogue import (
    ALL_PROTOCOLS,
    CHOSEN_SESSIONS,
    GROWTH_CAP,
    LISTED,
    PROTOCOLS,
    VERSION,
    Kind,
    counted,
)

RANDOM_FORGERIES = 20
MAX_REFERENCES = 50
MAX_TRIALS = 100


class Record(NamedTuple):
    """What planning needs to know of a signature. A forgery belongs to the subject whom it imitates."""

    id: int
    subject: str
    genuine: bool = True
    session: int = 0  # the session's place in the study's order
    number: int = 0  # the order of signing within the session
    day: float | None = None  # of the session, from any origin that is the same for the subject
    enrols: bool = False  # these two say what its session was chosen for
    tests: bool = False


@dataclass(frozen=True)
class Design:
    protocol: str = "cross-session"
    references: int = 5
    trials: int = 10
    seed: int = 0
    xy_only: bool = False  # ignore pressure and pen angles
    fixed_frame: bool = True  # everyone signed in a frame of one size, so sizes may be compared
    ageing: bool = False  # also score the templates that show template ageing
    # Whose recordings take part. Not in the repr, which keys stored scores: the ids there already say it.
    task: str = field(default=SIGNATURE, repr=False)
    dimensions: int = 2  # of each eigenspace: the paper's L
    enrol: tuple[str, ...] = ()  # the labels of chosen sessions. Empty: each subject's first
    test: tuple[str, ...] = ()  # likewise. Empty: all the others

    def __post_init__(self) -> None:
        if (self.protocol == CHOSEN_SESSIONS) != bool(self.enrol or self.test):
            raise ValueError("Sessions are chosen with --enrol and --test, which take no other protocol.")
        if not 1 <= self.dimensions < MAX_REFERENCES:
            raise ValueError(f"The number of dimensions must be from 1 to {MAX_REFERENCES - 1}.")
        if self.protocol not in ALL_PROTOCOLS:
            raise ValueError(f"Unknown protocol {self.protocol!r}: choose from {', '.join(PROTOCOLS)}.")
        if not 1 <= self.references <= MAX_REFERENCES:
            raise ValueError(f"The number of references must be from 1 to {MAX_REFERENCES}.")
        if not 1 <= self.trials <= MAX_TRIALS:
            raise ValueError(f"The number of trials must be from 1 to {MAX_TRIALS}.")
        if self.seed < 0:
            raise ValueError("The seed must not be negative.")

    @property
    def description(self) -> str:
        """The protocol in words, as it must accompany every rate."""
        if self.protocol == CHOSEN_SESSIONS:
            enrol = f"session {' and '.join(self.enrol)}" if self.enrol else "the first session"
            test = f"session {' and '.join(self.test)}" if self.test else "the others"
            parts = [f"protocol of {enrol} against {test}"]
        else:
            parts = [f"{ALL_PROTOCOLS[self.protocol].label.lower()} protocol"]
        parts += [counted(self.references, "reference")]
        parts += [counted(self.trials, "trial")] * (self.protocol not in ("first", LISTED))
        parts += [f"L = {self.dimensions}"] * (self.dimensions != Design.dimensions)
        parts += ["x, y and time only"] * self.xy_only + ["size ignored"] * (not self.fixed_frame)
        parts += [f"task {self.task}"] * (self.task != SIGNATURE)
        return ", ".join(parts)

    @property
    def options(self) -> dict[str, Any]:
        """Those that change the score of a pair of signatures, as `Workspace` takes them."""
        return {"xy_only": self.xy_only, "fixed_frame": self.fixed_frame, "dimensions": self.dimensions}


class Template(NamedTuple):
    """One set of references: a trial of the protocol or, with a `policy`, a step of template ageing."""

    subject: str
    references: tuple[int, ...]
    trial: int = 0  # from 1
    policy: str = ""
    step: int = 0  # sessions from enrolment to the tested session
    days: float | None = None  # likewise


class Trial(NamedTuple):
    template: Template
    genuine: tuple[int, ...]


class Listed(NamedTuple):
    """A trial that has forgeries of its own."""

    template: Template
    genuine: tuple[int, ...]
    skilled: tuple[int, ...]
    random: tuple[int, ...]


@dataclass(frozen=True)
class Task:
    """All the work on one subject."""

    subject: str
    design: Design
    genuine: tuple[Record, ...]  # the subject's own, in the order of signing
    skilled: tuple[int, ...]
    random: tuple[int, ...]
    listed: tuple[Listed, ...] = ()  # in place of those three, by trial

    @cached_property
    def trials(self) -> tuple[Trial, ...]:
        """Drawn when first asked for, since a plan's unchanged tasks never need them."""
        if self.listed:
            return tuple(Trial(each.template, each.genuine) for each in self.listed)
        ageing = (
            _ageing_trials(self.subject, self.genuine, self.design.references) if self.design.ageing else ()
        )
        return *_protocol_trials(self.subject, self.genuine, self.design), *ageing

    @property
    def own(self) -> dict[int, Kind]:
        """The subject's genuine signatures, in the order of signing, and then their skilled forgeries."""
        genuine = [
            *_ids(self.genuine),
            *(id for t in self.listed for id in (*t.template.references, *t.genuine)),
        ]
        skilled = [*self.skilled, *(id for trial in self.listed for id in trial.skilled)]
        return dict.fromkeys(genuine, Kind.GENUINE) | dict.fromkeys(skilled, Kind.SKILLED)

    @property
    def ids_in_order(self) -> list[int]:
        return [*self.own, *self.random, *(id for trial in self.listed for id in trial.random)]

    @property
    def ids(self) -> set[int]:
        """The signatures that the task may read."""
        return set(self.ids_in_order)

    def tested(self, trial: Trial) -> dict[Kind, tuple[int, ...]]:
        """Template ageing reports only the hardest forgeries, so it is spared the others."""
        forged = self.listed[trial.template.trial - 1] if self.listed else self
        random = () if trial.template.policy and forged.skilled else forged.random
        return {Kind.GENUINE: trial.genuine, Kind.SKILLED: forged.skilled, Kind.RANDOM: random}

    @property
    def key(self) -> str:
        """Tasks with equal keys give equal scores, so a stored result can stand in for the work."""
        return hashlib.sha256(f"{VERSION}{self!r}".encode()).hexdigest()


@dataclass(frozen=True)
class Plan:
    design: Design
    tasks: list[Task]
    not_enrolled: dict[str, str]  # subject -> why

    @property
    def why_nobody(self) -> str:
        """For one without tasks."""
        example = "".join(
            f": {subject}, for one, {why}" for subject, why in list(self.not_enrolled.items())[:1]
        )
        return f"Nobody could be enrolled under the {self.design.protocol} protocol{example}."


def plan(records: Iterable[Record], design: Design) -> Plan:
    """Draws depend on the seed and the subject's code, so a later session changes only its subject's task."""
    genuine, skilled = _by_subject(records)
    ring = sorted((s for s in genuine if genuine[s]), key=lambda subject: _hash(design.seed, subject))
    places = {subject: place for place, subject in enumerate(ring)}
    first_sessions = [_first_session(genuine[subject]) for subject in ring]
    tasks, not_enrolled = [], {}
    for subject, own in genuine.items():
        if reason := _why_not_enrolled(own, design):
            not_enrolled[subject] = reason
            continue
        following = range(places[subject] + 1, places[subject] + min(len(ring), RANDOM_FORGERIES + 1))
        others = [first_sessions[place % len(ring)] for place in following]
        random = _random_forgeries(subject, others, design.seed)
        tasks.append(Task(subject, design, tuple(own), _ids(skilled[subject]), random))
    return Plan(design, tasks, not_enrolled)


def default_design(
    records: Iterable[Record],
    protocol: str | None = None,
    enrol: tuple[str, ...] = (),
    test: tuple[str, ...] = (),
) -> Design:
    """Cross-session where a third of the subjects came back, with five references or as many as most have."""
    subjects = [own for own in _by_subject(records)[0].values() if len(own) > 1]
    returning = [own for own in subjects if own[0].session != own[-1].session]
    protocol = protocol or ("cross-session" if returning and 3 * len(returning) >= len(subjects) else "mixed")
    if protocol == "cross-session":
        available = [len(_first_session(own)) for own in returning]
    elif protocol == CHOSEN_SESSIONS:
        available = [count for own in subjects if (count := _most_references(own)) > 0]
    else:
        available = [len(own) - 1 for own in subjects]
    return Design(
        protocol, references=min(5, median_low(available or [1])), ageing=True, enrol=enrol, test=test
    )


def _by_subject(records: Iterable[Record]) -> tuple[dict[str, list[Record]], dict[str, list[Record]]]:
    """Each subject's genuine signatures and skilled forgeries, in the order of signing."""
    genuine: dict[str, list[Record]] = {}
    skilled: dict[str, list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda r: (r.subject, r.session, r.number, r.id)):
        own = genuine.setdefault(record.subject, [])
        (own if record.genuine else skilled[record.subject]).append(record)
    return genuine, skilled


def _why_not_enrolled(own: list[Record], design: Design) -> str:
    wanted, first = design.references, len(_first_session(own))
    if len(own) <= wanted:
        return f"needs {wanted + 1} genuine signatures ({wanted} to enrol, 1 to test) and has {len(own)}"
    if design.protocol == CHOSEN_SESSIONS and not any(record.tests for record in own):
        return "has no genuine signature in the sessions chosen for testing"
    if design.protocol == CHOSEN_SESSIONS and (spare := _most_references(own)) < wanted:
        return (
            f"needs {wanted} genuine signatures to enrol with in the chosen sessions and has {max(spare, 0)}"
        )
    if design.protocol == "cross-session" and first == len(own):
        return "has genuine signatures from only one session"
    if design.protocol == "cross-session" and first < wanted:
        return f"needs {wanted} genuine signatures in the first session and has {first}"
    return ""


def _most_references(own: Sequence[Record]) -> int:
    """Under chosen sessions. One must be left to test."""
    return sum(record.enrols for record in own) - all(record.enrols for record in own if record.tests)


def _protocol_trials(subject: str, own: Sequence[Record], design: Design) -> Iterator[Trial]:
    wanted, first = design.references, _first_session(own)
    pool, tested = {
        "cross-session": (first, own[len(first) :]),
        "first": (own[:wanted], own),
        CHOSEN_SESSIONS: ([each for each in own if each.enrols], [each for each in own if each.tests]),
    }.get(design.protocol, (own, own))
    for trial in range(1, 2 if design.protocol == "first" else design.trials + 1):
        lots = np.random.default_rng(_hash(design.seed, subject, trial)).random(len(pool))
        references = _ids(pool[place] for place in sorted(lots.argsort()[:wanted]))
        yield Trial(Template(subject, references, trial), _ids(r for r in tested if r.id not in references))


def _ageing_trials(subject: str, own: Sequence[Record], wanted: int) -> Iterator[Trial]:
    """Enrol on the first signatures, then test session by session. Updates come from earlier sessions."""
    enrolment = own[wanted - 1]
    references = dict.fromkeys(["fixed", "growing", "sliding"], _ids(own[:wanted]))
    for session, records in groupby(own[wanted:], attrgetter("session")):
        tested = list(records)
        day = tested[0].day
        days = None if day is None or enrolment.day is None else day - enrolment.day
        step = session - enrolment.session
        for policy, ids in references.items():
            yield Trial(Template(subject, ids, 0, policy, step, days), _ids(tested))
        references["sliding"] = (references["sliding"] + _ids(tested))[-wanted:]
        references["growing"] = grown(references["growing"], wanted, _ids(tested[-wanted:]))


def grown(references: tuple[int, ...], enrolled: int, new: tuple[int, ...]) -> tuple[int, ...]:
    """It keeps those from enrolment, and the latest additions up to the cap."""
    return references[:enrolled] + (references[enrolled:] + new)[-(GROWTH_CAP - 1) * enrolled :]


def _random_forgeries(subject: str, others: list[list[Record]], seed: int) -> tuple[int, ...]:
    """One signature of each other writer or, where there are few writers, several."""
    chosen = []
    for other in others:
        lots = np.random.default_rng(_hash(seed, subject, other[0].subject)).random(len(other))
        chosen += [other[place] for place in lots.argsort()[: RANDOM_FORGERIES // len(others)]]
    return _ids(chosen)


def _first_session(own: Sequence[Record]) -> list[Record]:
    return [record for record in own if record.session == own[0].session]


def _ids(records: Iterable[Record]) -> tuple[int, ...]:
    return tuple(record.id for record in records)


def _hash(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest())
