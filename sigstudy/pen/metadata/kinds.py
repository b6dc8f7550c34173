"""Whether a path says that its file is genuine or a forgery."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from sigstudy.pen.headings import plain
from sigstudy.pen.metadata.task_folders import Folders
from sigstudy.pen.metadata.task_words import is_ordinary, looks_like_session, words_of
from sigstudy.pen.tasks import SIGNATURE, usual_task

_KINDS = {
    **dict.fromkeys(["g", "v", "gen", "genuine", "real", "true", "original"], True),
    **dict.fromkeys(["f", "s", "for", "forg", "forged", "forgery", "forgeries", "skilled", "fake"], False),
    "skilled forgery": False,
}
_FORGED = re.compile(
    r"\w*forge(?:ry|ries|d)\w*|forge?|forgers?|skilled|imitat(?:ions?|ed)|fakes?|impost[oe]rs?|fa(?:e)?lschung(?:en)?|gefalscht|"
    r"falsificacion(?:es)?|falsas|vervalsing(?:en)?|padelky|подделки"
)
_ANY_KIND = re.compile("forg|skill|fa|impost|imitat|genuin|vervals|padel", re.IGNORECASE)
_DENIED = re.compile(r"(?<![a-z])(?:un|non|not|no|without)[ _-]?forge[a-z]*", re.IGNORECASE)
_GENUINE = re.compile(r"\w*genuin\w*")
_BESIDE_FORGERIES = re.compile(r"reals?|originals?|originales|authentic|auth|true|gen|org|echte?|reales")
_FORGERS_WAYS = {"random", "simple", "disguised"}
_PROJECT = {"study", "project", "detection", "verification", "research", "experiment", "database", "corpus"}
_TOPIC = re.compile(r"\w*forgery\w*|forger|forge")  # in the singular, it may name a project or a person
_PIECE = re.compile(r"[ _-]*([^\W\d_]+)(?![0-9])")


def is_genuine(word: str) -> bool | None:
    """What a word for a signature's kind means; None if it is no such word."""
    return _KINDS.get(word.casefold())


class _Said(NamedTuple):
    genuine: bool | None = None  # None: it says neither, or both
    rest: str = ""  # of a folder's name, such as the session1 of session1_forgeries
    loose: bool = False  # other words stand beside it, as in `forgeries by anna`
    topical: bool = False  # as `forgery_data`, which may hold genuine files too

    @property
    def is_plain(self) -> bool:
        return not self.loose and not self.topical


@lru_cache(maxsize=4096)
def _said(name: str) -> _Said:
    text = _DENIED.sub("genuine", name)
    words = [plain(word) for word in words_of(text)]
    forged, genuine = any(map(_FORGED.fullmatch, words)), any(map(_GENUINE.fullmatch, words))
    if forged == genuine or _PROJECT.intersection(words):
        return _Said()
    rest = _PIECE.sub(lambda piece: "" if _is_spent(piece[1]) else piece[0], text).strip(" _-()")
    others = [word for word in words if not _FORGED.fullmatch(word) and word not in _FORGERS_WAYS]
    topical = any(map(_TOPIC.fullmatch, words)) and (words == ["forger"] or bool(others and not rest))
    return _Said(genuine, rest, not all(map(is_ordinary, words_of(rest))), topical)


def _is_spent(piece: str) -> bool:
    """Whether it names a kind, or is a word such as `online` that tells no folders apart."""

    def says_nothing_else(word: str) -> bool:
        idle = len(word) > 2 and is_ordinary(word) and not looks_like_session(word)
        return bool(
            idle or usual_task(word) == SIGNATURE or _FORGED.fullmatch(word) or _GENUINE.fullmatch(word)
        )

    return all(says_nothing_else(plain(word)) for word in words_of(piece))


def _own(path: str) -> _Said:
    file = path.rpartition("/")[2]
    may_say = not file.isascii() or _ANY_KIND.search(file)  # most are turned away quickly
    return _said(file.rsplit(".", 1)[0]) if may_say else _Said()


def plainly_forged(path: str) -> bool:
    """Whatever else its upload holds."""
    said = (_said(folder) for folder in reversed(path.split("/")[:-1]))
    kinds = (_own(path).genuine, *(each.genuine for each in said if each.is_plain))
    return next((kind for kind in kinds if kind is not None), True) is False


class Kinds:
    """Of one upload. The innermost name that says a kind counts."""

    def __init__(self, paths: Collection[str]) -> None:
        named = [(folders_in(path), _own(path)) for path in paths]
        owns = {(folders, own.genuine) for folders, own in named}
        # As in ForgeryPilot_sig_1, when every file of several folders is called so.
        self._named_after_project = len(owns) > 1 and all(own.loose and not own.genuine for _, own in named)
        places = {folders[: depth + 1] for folders, _ in owns for depth in range(len(folders))}
        self._said = {place: said for place in places if (said := _said(place[-1])).genuine is not None}
        self._strangers: set[Folders] = set()
        self._read_siblings(places)
        # Around others that say a kind, a name such as `forgery pilot` is the project's.
        marked = [
            *(place[:-1] for place in self._said),
            *(folders for folders, own in owns if own is not None),
        ]
        for place in {each[:depth] for each in marked for depth in range(1, len(each) + 1)}:
            if not self._said.get(place, _Said()).is_plain:
                del self._said[place]
        genuine = {
            folders
            for folders, own in owns
            if (self._innermost(folders).genuine if own is None else own) is not False
        }
        self._genuine_names = {
            self._said.get(f[: i + 1], _Said(rest=f[i])).rest for f in genuine for i in range(len(f))
        }
        self.with_sessions = {p[:-1] for p, said in self._said.items() if looks_like_session(said.rest)}
        self.plain_folders = lru_cache(maxsize=None)(self._plain_folders)

    def _read_siblings(self, places: set[Folders]) -> None:
        """What a folder such as `real`, `001` or `disguised` means beside one that says its kind."""
        beside = {
            (place[:-1], said.genuine, said.rest) for place, said in self._said.items() if said.is_plain
        }
        with_forgeries = {parent for parent, genuine, _ in beside if not genuine}
        for place in places - self._said.keys():
            parent, name = place[:-1], place[-1]
            if parent in with_forgeries and _BESIDE_FORGERIES.fullmatch(plain(name)):
                self._said[place] = _Said(True)
            elif (parent, False, name) in beside:
                self._said[place] = _Said(True, name)
            elif (parent in with_forgeries and plain(name) in _FORGERS_WAYS) or (
                (parent, True, "") in beside and _is_a_mere_word(name)
            ):
                self._strangers.add(place)

    def genuine(self, path: str) -> bool | None:
        """None under a folder such as `forgery pilot`, which may mean its files or the whole project."""
        if (own := _own(path).genuine) is not None:
            return None if self._named_after_project else own
        folders = folders_in(path)
        if self._is_unclear(said := self._innermost(folders)):
            return None
        is_strange = self._strangers and any(folders[: i + 1] in self._strangers for i in range(len(folders)))
        return None if is_strange and said.genuine is None else said.genuine is not False

    def _is_unclear(self, said: _Said) -> bool:
        """Not so anna_forgeries beside anna."""
        return not said.is_plain and not said.genuine and said.rest not in self._genuine_names

    def in_a_folder_of_a_kind(self, path: str) -> bool:
        return self._innermost(folders_in(path)).genuine is not None

    def _innermost(self, folders: Folders) -> _Said:
        places = (folders[:depth] for depth in range(len(folders), 0, -1)) if self._said else ()
        return next((self._said[place] for place in places if place in self._said), _Said())

    def _plain_folders(self, folders: Folders) -> Folders:
        """Without what they say of kinds. Forgeries alone make no session."""
        kept = []
        for depth, name in enumerate(folders, 1):
            said = self._said.get(folders[:depth]) or _Said(rest=name)
            alone = said.genuine is False and said.rest not in self._genuine_names
            if folders[:depth] in self._strangers:
                continue
            if self._is_unclear(said):
                kept.append(name)
            elif said.rest and not (alone and len(said.rest) > 3 and looks_like_session(said.rest)):
                kept.append(said.rest)
        return tuple(kept)


def _is_a_mere_word(folder: str) -> bool:
    """And no code, session or task."""
    is_word = not any(map(str.isdigit, folder)) and not all(map(is_ordinary, words_of(folder)))
    return is_word and not looks_like_session(folder) and not any(map(usual_task, words_of(folder)))


def without_kind(name: str) -> str:
    """The 001 of a folder 001_forg."""
    said = _said(name)
    return said.rest if said.is_plain and said.rest else name


def folders_in(path: str) -> Folders:
    return tuple(path.split("/")[:-1])
