"""Which of the labels that tell a session's files apart are tasks, judged over a whole upload."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from string import digits
from typing import Literal, NamedTuple

from sigstudy.pen.errors import first_few
from sigstudy.pen.metadata.task_words import is_ordinary, is_vague
from sigstudy.pen.tasks import SIGNATURE, tidy_task, usual_task

Meaning = Literal["", "tasks", "repeats"]  # of the labels that are unclear


class Clue(NamedTuple):
    """What one file's path says."""

    task: str = ""  # that it plainly names
    words: tuple[str, ...] = ()  # others, which may name one
    counted: bool = False  # the only word is a label with a number, such as hw2
    apart: bool = False  # a word is that of a folder beside a task's
    visit: str = ""  # such as v2, which matters only where one session has several

    @property
    def label(self) -> str:
        return tidy_task(" ".join([self.visit, *self.words, self.task]))


class Sighting(NamedTuple):
    """Of a genuine file."""

    subject: str
    session: str
    clue: Clue
    number: int | None


_Session = dict[Clue, list[int | None]]  # the numbers of each stem's files


@dataclass
class Labels:
    """The task that each clue stands for. One that is not here stands for what it plainly names."""

    sure: dict[Clue, str] = field(default_factory=dict)
    unclear: dict[Clue, str] = field(default_factory=dict)


def judge(files: Iterable[Sighting], known: Iterable[str] = ()) -> Labels:
    """`known` are the study's tasks: where hw2 is one, hw3 may be another."""
    sightings = list(files)
    clues = {each.clue for each in sightings}
    # A word in every name, such as the project's, tells nothing apart.
    everywhere = _common(clues)
    own = {
        clue: clue._replace(words=tuple(word for word in clue.words if word not in everywhere), visit="")
        for clue in clues
    }
    sessions = defaultdict[tuple[str, str], _Session](lambda: defaultdict(list))
    visits, subjects = defaultdict[tuple[str, str], set[str]](set), defaultdict[str, set[Clue]](set)
    for subject, session, clue, number in sightings:
        sessions[subject, session][own[clue]].append(number)
        subjects[subject].add(own[clue])
        if clue.visit:
            visits[subject, session].add(clue.visit)

    beside_others, plainly = defaultdict[Clue, set[str]](set), defaultdict[Clue, set[str]](set)
    suspect = {stem for stems in subjects.values() for stem in _strangers(stems)}
    for (subject, _), found in sessions.items():
        for stem, is_suspect, is_plain in _rivals(found):
            beside_others[stem].add(subject)
            if is_suspect:
                suspect.add(stem)
            if is_plain:
                plainly[stem].add(subject)

    labels, numbers_differ = Labels(), any(stem.counted for stem in beside_others)
    series = {task.rstrip(digits) for task in known}
    for clue, stem in own.items():
        if clue.counted:
            if numbers_differ or clue.label.rstrip(digits) in series:
                labels.unclear[clue] = clue.label
        elif len(plainly.get(stem, ())) >= max(2, len(subjects) / 2):
            labels.sure[clue] = stem.label
        elif clue.apart or stem in suspect or len(beside_others.get(stem, ())) >= max(2, len(subjects) / 10):
            labels.unclear[clue] = stem.label or clue.label
    for subject, session, clue, _ in sightings:
        if clue.visit and len(visits[subject, session]) > 1:
            labels.unclear[clue] = own[clue]._replace(visit=clue.visit).label
    return labels


def _common(clues: Iterable[Clue]) -> set[str]:
    words = [set(clue.words) for clue in clues]
    return set.intersection(*words) if words else set()


def _rivals(session: _Session) -> Iterator[tuple[Clue, bool, bool]]:
    """Each stem that may be a task beside the others; whether this session is reason enough to ask about it;
    and whether it looks plainly like one here."""
    common, kinds = _common(session), Counter(stem.task for stem in session)
    worded = {stem for stem in session if not common.issuperset(stem.words)}
    bare = {stem.task for stem in session if stem not in worded}
    repeating = Counter(stem.task for stem, numbers in session.items() if len(numbers) > 1)
    spelled = (stem for stem in worded if stem.task or len(stem.label) > 1)  # a1 and b1 may only be counting
    taken = Counter((stem.task, n) for stem in spelled for n in set(session[stem]) if n is not None)
    beside_usual = any(usual_task(task.rpartition(" ")[2]) for task in kinds)
    for stem in worded:
        task, numbers = stem.task, session[stem]
        beside_named = not task and len(kinds) > 1
        if kinds[task] < 2 and not beside_named:
            continue
        is_suspect = (
            beside_named
            or task not in ("", SIGNATURE)
            or (len(numbers) > 1 and repeating[task] > 1)
            or any(taken[task, number] > 1 for number in numbers if number is not None)
        )
        # 1_corrected beside 1 is not plain, nor anna_1 beside bert_1, nor a signature written fast.
        stands_out = task != SIGNATURE if task else beside_usual and (kinds[""] == 1 or SIGNATURE in kinds)
        yield stem, is_suspect, stands_out and task not in bare and all(map(_is_telling, stem.words))


def _strangers(stems: set[Clue]) -> Iterator[Clue]:
    """Those of one subject that may be another task than their signatures, in whichever session."""
    common, has_named = _common(stems), any(stem.task == SIGNATURE for stem in stems)
    for stem in stems:
        words = () if stem.task else set(stem.words) - common
        if any(is_vague(word) or (has_named and _is_telling(word)) for word in words):
            yield stem


def _is_telling(word: str) -> bool:
    return word.isalpha() and not is_ordinary(word)


def ask_about(labels: list[str]) -> str:
    return (
        f"Are the files named {first_few(labels)} of different tasks, or repeats of one? Give --labels tasks "
        "or --labels repeats (in Python, labels=…). If they are of different sessions, give --pattern."
    )
