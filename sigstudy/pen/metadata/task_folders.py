"""The folders of an upload that name a task, and so are neither a subject nor a session."""

import re
from collections import defaultdict
from collections.abc import Collection, Set

from sigstudy.pen.metadata.task_words import (
    Vocabulary,
    is_ordinary,
    is_task_word,
    is_vague,
    looks_like_session,
    numbered_task,
    words_of,
)
from sigstudy.pen.tasks import SIGNATURE, tidy_task

Folders = tuple[str, ...]

_INDEX = re.compile(r"^[0-9]{1,2}[ ._-]+")  # as in 02_spiral
_NUMBERED = re.compile(r"task[ _-]?[0-9]+", re.IGNORECASE)
_PIECE = re.compile(r"[ _-]*([^\W\d_]+)")


class TaskFolders:
    def __init__(self, paths: Collection[Folders], vocabulary: Vocabulary, numbered: Set[str]) -> None:
        """`numbered` are the names such as "task 2" that count as tasks in this upload."""
        self._vocabulary, self._numbered = vocabulary, numbered
        names = {name for path in paths for name in path}
        self._tasks = {name: task for name in names if (task := self.plain_task(name))}
        unknown = self._unknown_tasks(paths)
        self._tasks |= {name: tidy_task(" ".join(words_of(name))) for name in unknown}
        self.vague = {self._tasks[name] for name in unknown if not _is_a_word(name)}  # to be asked about
        self._mixed_names = self._mixed_tasks(paths)

    def take_out(self, path: Folders) -> tuple[str, Folders]:
        """The task that the innermost such folder names, or "", and the other folders."""
        task, rest = "", []
        for place, name in enumerate(path):
            if name in self._tasks:
                task = self._tasks[name]
            elif name in self._mixed_names and place >= len(path) - 2:
                task, left = self._mixed_names[name]
                rest.append(left)
            else:
                rest.append(name)
        return task, tuple(rest)

    def names_task(self, name: str | None) -> bool:
        return name in self._tasks

    def plain_task(self, name: str) -> str:
        """The task of a folder whose name says nothing else."""
        if _NUMBERED.fullmatch(name):
            return task if (task := numbered_task(name)) in self._numbered else ""
        bare = _NUMBERED.sub("", _INDEX.sub("", name))
        if any(map(str.isdigit, bare)) or looks_like_session(bare):
            return ""
        said = self._vocabulary.read(words_of(bare))
        return "" if said.others else said.task

    def _mixed_tasks(self, paths: Collection[Folders]) -> dict[str, tuple[str, str]]:
        """CUBE01 is somebody's code. P01_spiral is cut only if the same rest occurs with another task."""
        places = {(path[:at], path[at]) for path in paths for at in range(max(len(path) - 2, 0), len(path))}
        inner = {name for _, name in places} - self._tasks.keys()
        mixed = {name: found for name in inner if (found := self._mixed(name))}
        by_rest = defaultdict[str, set[str]](set)
        for above, name in places:
            if name in mixed:
                task, rest = mixed[name]
                by_rest[rest] |= {task, SIGNATURE} if (above, rest) in places else {task}
        paired = {task for tasks in by_rest.values() if len(tasks) > 1 for task in tasks}
        # A folder such as visit2_spiral is nobody's code, so it gives its task even where it stays whole.
        return {
            name: (task, rest if task in paired else name)
            for name, (task, rest) in mixed.items()
            if task in paired or (task != SIGNATURE and looks_like_session(" ".join(words_of(rest))))
        }

    def _mixed(self, name: str) -> tuple[str, str] | None:
        """The task in a name such as P01_spiral or visit2_spiral, and the rest of that name."""
        task = self._vocabulary.read(words_of(name)).task
        rest = _PIECE.sub(lambda piece: "" if is_task_word(piece[1]) else piece[0], name).strip(" _-")
        is_place = any(map(str.isdigit, rest)) or looks_like_session(rest)
        return (task, rest) if task and is_place and rest != name else None

    def _unknown_tasks(self, paths: Collection[Folders]) -> set[str]:
        """Words that stand where a task's folder does, or side by side in several subjects' sessions."""
        siblings = defaultdict[tuple[Folders, Folders], set[str]](set)
        for path in paths:
            for place in range(max(len(path) - 3, 0), len(path)):
                if path[place] in self._tasks or _is_a_word(path[place]) or _is_vague(path[place]):
                    siblings[path[:place], path[place + 1 :]].add(path[place])
        found, owners = set[str](), defaultdict[str, set[str]](set)
        for (above, below), names in siblings.items():
            if len(names) < 2 or not (above or below):
                continue
            if any(name in self._tasks for name in names):
                found |= names
            elif (owner := _subject_around(above, below)) and any(map(_is_a_word, names)):
                for name in names:
                    owners[name].add(owner)
        found |= {name for name, subjects in owners.items() if len(subjects) > 1}
        return found - self._tasks.keys()


def _is_a_word(name: str) -> bool:
    bare = _INDEX.sub("", name)
    has_digits = any(map(str.isdigit, bare))
    return not has_digits and not looks_like_session(bare) and not all(map(is_ordinary, words_of(bare)))


def _is_vague(name: str) -> bool:
    return is_vague(bare := _INDEX.sub("", name)) and bare.isalpha()


def _subject_around(above: Folders, below: Folders) -> str:
    """The subject, if the folders around a word are plainly a subject's code and then a session."""
    if len(below) > 1 or len(around := (above + below)[-2:]) < 2:
        return ""
    subject, session = around
    is_code = any(map(str.isdigit, subject)) and (not below or not looks_like_session(subject))
    return subject if is_code and looks_like_session(session) else ""
