"""What the words in a file's or a folder's name say of its task."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from sigstudy.pen.headings import plain
from sigstudy.pen.tasks import SIGNATURE, usual_task

_VARIANTS = {"static", "dynamic", "left", "right", "non", "dominant", "nondominant", "guided", "free"}
_SESSION_WORDS = """
    session sessions sess ses visit visits wave day week month year time timepoint baseline base follow
    followup pre post before after initial final first second third fourth fifth last sesion visita sitzung
    morning afternoon evening spring summer autumn fall winter screening retest
"""
# These say of what kind, which attempt, or from when a file is, and nothing of what was written.
_IDLE_WORDS = """
    genuine genuines gen real true original originals orig authentic forgery forgeries forged forg for fake
    fakes false skilled random impostor impostors imitation disguised reference references ref refs
    questioned query probe enrol enroll enrolment enrollment train training test tests testing
    sample samples scan scans rec record recording recordings capture trial trials try attempt take rep
    repeat repetition run file files data dataset raw export exported output out pen pad ink
    online offline subject subj sub participant patient user writer signer person control new old extra more
    other again redo good bad late early clean cleaned fixed backup untitled synthetic syn and the with csv
    txt svc one two three four five six seven eight nine ten sixth seventh eighth ninth tenth iii vii viii
    jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august
    september october november december mon tue wed thu fri sat sun monday tuesday wednesday thursday friday
    saturday sunday utc gmt muestra prueba probe versuch essai initial final first second third fourth fifth
    last ii iv vi ix am pm at no nr of ok st th rd
"""
_TOOL_WORDS = "tablet phone mobile stylus finger mouse wacom ipad"
# These may be a task, or what a logger calls any file.
_VAGUE_WORDS = "task tasks drawing drawings draw trace stroke strokes wave copy template simple"
_SESSIONS = frozenset(_SESSION_WORDS.split())
_IDLE = frozenset(_IDLE_WORDS.split())
_VAGUE = frozenset(_VAGUE_WORDS.split())
_ORDINARY = _SESSIONS | _IDLE | _VAGUE | frozenset(_TOOL_WORDS.split())

_WORD = re.compile(r"[^\W\d_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CODE = re.compile(r"(?<![^\W_])(?=[a-f]*[0-9])[0-9a-f]{4,}(?![^\W_])", re.IGNORECASE)
_NUMBERED = re.compile(r"(?<![a-z])task[ _-]?0*([0-9]{1,4})(?![0-9])", re.IGNORECASE)
_SESSION_NUMBER = re.compile(r"[svtw]?[ _-]?[0-9]{1,2}|(?:19|20)[0-9]{2}[0-9._-]*", re.IGNORECASE)


class Said(NamedTuple):
    task: str = ""  # that the name plainly gives
    others: tuple[str, ...] = ()  # words that may or may not name one


def without_codes(text: str) -> str:
    """In lower case, with the words of camelCase apart."""
    return _CAMEL.sub(" ", _CODE.sub(" ", text)).lower()


def words_of(text: str) -> tuple[str, ...]:
    """In lower case. Digits, and codes such as 3fa9c1, are not words."""
    return tuple(_WORD.findall(without_codes(text)))


def numbered_task(text: str) -> str:
    match = _NUMBERED.search(text)
    return f"task {match[1]}" if match else ""


def is_ordinary(word: str) -> bool:
    return len(word) < 3 or plain(word) in _ORDINARY


def is_idle(word: str) -> bool:
    return plain(word) in _IDLE


def is_vague(word: str) -> bool:
    return plain(word) in _VAGUE


def looks_like_session(folder: str) -> bool:
    return bool(_SESSION_NUMBER.fullmatch(folder) or _SESSIONS.intersection(words_of(folder)))


def is_task_word(word: str) -> bool:
    return bool(usual_task(word)) or word.lower() in _VARIANTS


class Vocabulary:
    def __init__(self, known: Iterable[str] = ()) -> None:
        """`known` are the study's tasks, which need no more evidence."""
        # One with digits, such as hw2, is not told by its words alone.
        worded = (task for task in sorted(known) if not any(map(str.isdigit, task)))
        self._known = {frozenset(words_of(task)): task for task in worded if task != SIGNATURE}
        self.read = lru_cache(maxsize=4096)(self._read)

    def _read(self, words: tuple[str, ...]) -> Said:
        telling = tuple(word for word in dict.fromkeys(words) if not is_ordinary(word))
        for own in (words, telling):
            if own and (task := self._known.get(frozenset(own))):
                return Said(task)
        named = set(map(usual_task, telling)) - {""}
        others = tuple(word for word in telling if not usual_task(word))
        if len(named) > 1:  # as in sig_spiral_1, where "sig" is what the logger calls any file
            named.discard(SIGNATURE)
        if len(named) != 1:
            return Said("", telling if named else others)
        if (task := named.pop()) == SIGNATURE:
            return Said(task, others)
        variants = [word for word in others if word in _VARIANTS]
        return Said(" ".join([*variants, task]), tuple(word for word in others if word not in _VARIANTS))
