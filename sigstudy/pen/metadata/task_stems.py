"""A file's stem is what is left of its name without whose it is, its date, its kind and its number."""

import re
from typing import NamedTuple

from sigstudy.pen.metadata.task_words import is_idle, is_task_word, numbered_task, without_codes, words_of
from sigstudy.pen.tasks import SIGNATURE, usual_task

_COPY = re.compile(r"^copy of |(?:(?<=[0-9])[ _-]+| - | )copy(?: [0-9]+| \([0-9]+\))?$", re.IGNORECASE)
_TIME = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}[._-]?[01][0-9][._-]?[0-3][0-9](?:[Tt _-][0-9:.-]{2,}[Zz]?)?")
_RANDOM = re.compile(r"(?<![a-z0-9])[0-9]*(?:[a-z]+[0-9]+){2,}[a-z]*(?![a-z0-9])")
_TASK_NUMBER = re.compile(r"(?<![a-z])task[ _-]?[0-9]{1,4}(?![0-9])")
_VISIT = re.compile(
    r"(?<![^\W_])(?:(?:visit|session|sess?)[ _-]?[0-9]{1,2}(?![0-9])|v[0-9]{1,2}(?=[ _-])"
    r"|s[0-9]{1,2}(?=[ _-].*(?<![^\W_])[0-9]{1,3}$))"
)
_LABEL = re.compile(r"(?<![^\W_])([^\W\d_]+)0*([0-9]{1,2})(?=[ _-]+[0-9]{1,3}$)")  # the T2 of T2_1
_LEADING_CODE = re.compile(r"([a-z]+)[0-9]+(?=[ _-])")  # likely the subject, where nothing else gives one
_NUMBER = re.compile(r"(?<![0-9])([0-9]{1,3})[^0-9]*$")
_FOR_TASKS = ("t", "test")
_HANDS = ("l", "r")


class Stem(NamedTuple):
    words: tuple[str, ...]
    visit: str  # such as v2
    number: int | None


def stem_of(name: str, subject: str, session: str) -> Stem:
    """`name` has neither folders nor an extension."""
    text = _TIME.sub(" ", _without(_without(_COPY.sub("", name), subject), session))
    text = _RANDOM.sub(" ", without_codes(text)).strip(" _-")
    if not subject and (code := _LEADING_CODE.match(text)) and code[1] not in (*_FOR_TASKS, "task"):
        text = text if is_task_word(code[1]) else text[code.end() :]
    visit = _VISIT.search(text) if subject else None
    labels = [task] if (task := numbered_task(text)) else []
    text = _TASK_NUMBER.sub(" ", _VISIT.sub(" ", text))
    label = _LABEL.search(text)
    if label and (label[1] in _FOR_TASKS or not (is_idle(label[1]) or is_task_word(label[1]))):
        labels.append(label[1] + label[2])
        text = text[: label.start()] + text[label.end() :]
    theirs = {word for word in words_of(f"{subject} {session}") if not usual_task(word)}
    words = [word for word in words_of(text) if word not in theirs and not is_idle(word)]
    if _ends_in_a_counter(text, words):
        words.pop()
    number = _NUMBER.search(text)
    return Stem(
        tuple(dict.fromkeys(words + labels)),
        re.sub("[ _-]", "", visit[0]) if visit else "",
        int(number[1]) if number else None,
    )


def _without(text: str, code: str) -> str:
    """A code that is only a number stays, since it may as well be the file's own."""
    before, found, after = text.lower().partition(code.lower()) if words_of(code) else ("", "", "")
    is_whole = not before[-1:].isalpha() and not (
        after[:1].isdigit() if code[-1:].isdigit() else after[:1].isalpha()
    )
    return f"{text[: len(before)]} {text[len(before + found) :]}" if found and is_whole else text


def _ends_in_a_counter(text: str, words: list[str]) -> bool:
    """As scan_b and sig_b do. The letter of spiral_L or TMT_B may say more."""
    if not words or len(last := words[-1]) > 1 or not last.isascii():
        return False
    if re.search(rf"(?<![a-z]){last}(?![a-z])[^0-9]*[0-9]", text):  # the number counts, as in b_1
        return False
    return last not in _HANDS and all(usual_task(word) in ("", SIGNATURE) for word in words)
