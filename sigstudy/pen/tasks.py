"""A task is what was asked for: a signature, a spiral, a sentence. Pages import this, so it stays light."""

import unicodedata
from collections.abc import Iterable, Mapping

from sigstudy.pen.headings import plain

SIGNATURE = "signature"  # where nothing names a task
LONGEST_TASK = 64
OTHER_TASK = "another task"  # why an analysis leaves a recording out

# Only words that mean nothing else in a name. Others, such as "word" or "line", must recur to count.
_SPELLINGS = {
    SIGNATURE: "signature signatures sig sigs sign signing autograph firma firmas firme unterschrift "
    "unterschriften assinatura handtekening podpis imza",
    "spiral": "spiral spirals spirale spiralen spirali spirala espiral espirales spiraal archimedes",
    "sentence": "sentence sentences frase frases satz",
    "meander": "meander meanders",
    "circle": "circle circles circulo kreis cercle",
    "loops": "loop loops",
    "clock": "clock clocks cdt reloj",
    "pentagon": "pentagon pentagons",
    "cube": "cube cubes",
    "tmt": "tmt",
}
_TASKS = {word: task for task, words in _SPELLINGS.items() for word in words.split()}


def usual_task(word: str) -> str:
    """The well-known task that this spells, or ""."""
    return _TASKS.get(plain(word), "")


def tidy_task(text: str) -> str:
    """A task's name as it is stored, wherever it comes from: Spiral, spirals and Spirale are one task."""
    shown = "".join(each if each.isprintable() else " " for each in unicodedata.normalize("NFKC", text))
    name = " ".join(shown.lower().replace("_", " ").split())[:LONGEST_TASK].rstrip(". ")
    return f"task {int(name)}" if name.isdecimal() and len(name) < 10 else usual_task(name) or name


def renamed(names: Mapping[str, str], further: Mapping[str, str]) -> dict[str, str]:
    """The new name of each task after one renaming and then another."""
    return {old: further.get(new, new) for old, new in names.items()} | dict(further)


def in_task_order(tasks: Iterable[str]) -> list[str]:
    """Each once: signatures first, then by name."""
    return sorted(set(tasks), key=lambda task: (task != SIGNATURE, task))
