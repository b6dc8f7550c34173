"""Which of the labels that tell a session's files apart are tasks, judged over a whole upload."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sigstudy.pen.errors import first_few
from sigstudy.pen.tasks import SIGNATURE, tidy_task

Meaning = Literal["", "tasks", "repeats"]  # of the labels that are unclear


class Clue(NamedTuple):
    """What one file's path says."""

    task: str = ""  # that it plainly names
    words: tuple[str, ...] = ()  # others, which may name one
    counted: bool = False  # the only word is a label with a number, such as hw2


@dataclass
class Labels:
    """The task that each clue stands for. One that is not here stands for what it plainly names."""

    sure: dict[Clue, str] = field(default_factory=dict)
    unclear: dict[Clue, str] = field(default_factory=dict)


def judge(files: Iterable[tuple[str, str, Clue]]) -> Labels:
    """From the subject, session and clue of each genuine file."""
    sessions = defaultdict[tuple[str, str], Counter[Clue]](Counter)
    for subject, session, clue in files:
        sessions[subject, session][clue] += 1
    clues = {clue for found in sessions.values() for clue in found}
    # A word in every name, such as the project's, tells nothing apart.
    everywhere = set.intersection(*(set(clue.words) for clue in clues)) if clues else set()
    own = {clue: clue._replace(words=tuple(w for w in clue.words if w not in everywhere)) for clue in clues}

    beside_others, suspect = defaultdict[Clue, set[str]](set), set[Clue]()
    for (subject, _), found in sessions.items():
        kinds = Counter(clue.task for clue in {own[clue] for clue in found})
        repeated = sum(count > 1 and bool(own[clue].words) for clue, count in found.items())
        for clue, count in found.items():
            if own[clue].words and (kinds[clue.task] > 1 or (not clue.task and len(kinds) > 1)):
                beside_others[own[clue]].add(subject)
                if (not clue.task and len(kinds) > 1) or (count > 1 and repeated > 1):
                    suspect.add(own[clue])

    subjects, labels = len({subject for subject, _ in sessions}), Labels()
    numbers_differ = any(clue.counted for clue in beside_others)
    for clue, label in own.items():
        share, name = len(beside_others.get(label, ())), tidy_task(" ".join([*label.words, label.task]))
        if clue.counted:
            if numbers_differ:
                labels.unclear[clue] = clue.words[0]
        # A signature written fast, or with the other hand, may or may not be meant as a task of its own.
        elif share >= max(2, subjects / 2) and clue.task != SIGNATURE:
            labels.sure[clue] = name
        elif share >= max(2, subjects / 10) or label in suspect:
            labels.unclear[clue] = name
    return labels


def ask_about(labels: list[str]) -> str:
    return (
        f"Are the files named {first_few(labels)} of different tasks, or repeats of one? Give --labels tasks "
        "or --labels repeats (in Python, labels=…)."
    )
