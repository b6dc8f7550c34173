"""One export's stand-ins for codes, labels and ages. They are never stored. Needs no Django."""

import math
import re
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from sigstudy.pen.tasks import SIGNATURE
from sigstudy.pen.variables import Variable
from sigstudy.results.sharing.rules import COUNTED, EVERYONE, Holds
from sigstudy.results.sharing.variables import harmless_levels, names_people_or_places, treatment

OLDEST = 90
REMOVED = "(removed)"
INPUT_COLUMNS = ["subject", "session", "session_order", "compared_as", "wave", "task", "device", "age"]

_LETTERS, _CODE_LENGTH = "BCDFGHJKLMNPQRSTVWXZ", 6  # they spell no word, and no number
_BUILT_IN = {
    **{"age": Holds.AGE, "rate_hz": Holds.NUMBER, "device": Holds.DEVICE},
    **dict.fromkeys(["sex", "hand"], Holds.TERM),
}

_Number = float | int | np.floating | np.integer
Inputs = Mapping[str, Sequence[Any]]  # a run's recordings, by column


class Disguise:
    def __init__(self, inputs: Iterable[Inputs], variables: Mapping[str, Variable]) -> None:
        """`inputs` have `INPUT_COLUMNS` and the variables, as far as each run does."""
        tables = list(inputs)

        def distinct(*names: str) -> set[tuple[Any, ...]]:
            having = (table for table in tables if table.keys() >= set(names))
            rows = (row for table in having for row in zip(*map(table.__getitem__, names), strict=True))
            return {row for row in rows if row[-1] not in (None, "")}

        subjects = {code for (code,) in distinct("subject")}
        self._codes = dict(zip(subjects, _fresh_codes(len(subjects)), strict=True))
        self._waves, self._sessions = _numbered_sessions(
            distinct("subject", "session", "session_order", "compared_as", "wave")
        )
        # A short code, such as 1, is also an ordinary level.
        has_code = _finder(code for code in subjects if len(code) > 2)

        def stand_ins(name: str, word: str, readable: bool = True) -> dict[str, str]:
            held = {(code, str(level)) for code, level in distinct("subject", name)}
            kept = {level for level in harmless_levels(held) if readable and not has_code(level)}
            return _stand_ins({level for _, level in held}, kept, word)

        self._tasks = stand_ins("task", "task") | {SIGNATURE: SIGNATURE}
        self._devices = stand_ins("device", "device", readable=False)
        treatments = {
            name: None if has_code(name) else treatment(variable, {value for (value,) in distinct(name)})
            for name, variable in variables.items()
        }
        self.variables = _BUILT_IN | {name: holds for name, holds in treatments.items() if holds}
        ages = [name for name, holds in self.variables.items() if holds is Holds.AGE]
        aged = [(code, name, age) for name in ages for code, age in distinct("subject", name)]
        self._over_oldest = {code for code, _, age in aged if age >= OLDEST + 1}
        self._their_ages = {(name, age) for code, name, age in aged if code in self._over_oldest}
        self.withheld_variables = [name for name, holds in treatments.items() if not holds]
        self._levels = {
            name: stand_ins(name, "level", not names_people_or_places(variables[name]))
            for name, holds in treatments.items()
            if holds is Holds.LEVEL
        }
        recoded = [self._tasks, self._devices, *self._levels.values()]
        private = [old for new_of in recoded for old, new in new_of.items() if old != new]
        private += [str(value) for name in self.withheld_variables for (value,) in distinct(name)]
        private += [*subjects, *(label for _, label in self._sessions), *self.withheld_variables]
        self._quotes = _finder(text for text in private if len(text) > 3 or not text.isdecimal())

    def cell(self, holds: Holds, value: Any, subject: str = "", variable: str = "") -> Any:
        """As shared, in a row about that subject and variable. None for a value of an unexpected type."""
        if holds is Holds.NUMBER:
            return value if isinstance(value, _Number | np.bool_) else None
        if holds is Holds.AGE:
            return self._age(value, subject, variable) if isinstance(value, _Number) else None
        if not isinstance(value, str) or not value:
            return None
        match holds:
            case Holds.TERM:
                return value
            case Holds.PHRASE:
                return REMOVED if self._quotes(value) else value
            case Holds.SUBJECT:
                return self._codes.get(value)
            case Holds.SESSION:
                return self._sessions.get((subject, value)) or self._waves.get(value)
            case Holds.TASK:
                return self._tasks.get(value)
            case Holds.DEVICE:
                return self._devices.get(value)
            case Holds.AGE_GROUP:
                return _capped_group(value)
            case Holds.GROUP if variable in ("", "age"):
                return value if value == EVERYONE else _capped_group(value)
            case Holds.CHARACTERISTIC if value in COUNTED:
                return value
            case Holds.VARIABLE | Holds.CHARACTERISTIC:
                return value if value in self.variables else None
            case Holds.VARIABLES:
                return ", ".join(
                    name if name in self.variables else REMOVED for name in re.split(", *", value)
                )
            case Holds.LEVEL | Holds.GROUP if variable in self._levels:
                return self._levels[variable].get(value)
            case Holds.LEVEL | Holds.GROUP if self.variables.get(variable) in (Holds.TERM, Holds.DEVICE):
                return self.cell(self.variables[variable], value)
        return None

    def contrast(self, text: str, test: str) -> str | None:
        """`test` is the file that holds the contrast's own row."""
        if test.endswith("comparisons"):
            variable, _, text = text.partition(" ")
            sides = [
                self.cell(Holds.LEVEL, side, variable=variable) for side in text.split(" against ") if side
            ]
            shared = variable in self.variables and all(sides)
            return f"{variable} {' against '.join(sides)}".strip() if shared else REMOVED
        holds = {"drift": Holds.SESSION, "age_groups": Holds.AGE_GROUP}.get(test, Holds.PHRASE)
        sides = [self.cell(holds, side) for side in text.split(" against ") if side]
        return " against ".join(sides) if all(sides) else REMOVED

    def _age(self, age: _Number, subject: str, variable: str) -> int | None:
        """For someone over the cap, an earlier age and the time since would add up to their true age."""
        if not math.isfinite(age):
            return None
        if age < OLDEST and subject in self._over_oldest:
            return OLDEST if variable in ("", "age") else None
        if age < OLDEST and not subject and (variable, age) in self._their_ages:  # as a group's highest
            return None
        return min(math.floor(age), OLDEST)


def _fresh_codes(count: int) -> list[str]:
    codes: dict[str, None] = {}
    while len(codes) < count:
        codes["".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))] = None
    return list(codes)


def _stand_ins(texts: set[str], kept: set[str], word: str) -> dict[str, str]:
    hidden = list(texts - kept)
    secrets.SystemRandom().shuffle(hidden)
    free = (new for number in range(1, len(texts) + 1) if (new := f"{word}-{number}") not in kept)
    return {text: text for text in kept} | dict(zip(hidden, free, strict=False))


def _numbered_sessions(sessions: set[tuple[Any, ...]]) -> tuple[dict[str, str], dict[tuple[str, str], str]]:
    """New labels, by the label under which sessions are compared, and by subject and their own label.

    Only sessions of subjects who return are counted. The others' labels may be dates, whose order among the
    subjects would then show.
    """
    signed = Counter(subject for subject, *_, wave in sessions if wave >= 0)
    compared = sorted(
        {(wave, label) for subject, *_, label, wave in sessions if wave >= 0 and signed[subject] > 1}
    )
    waves = {label: str(number) for number, (_, label) in enumerate(compared, 1)}
    own = {
        (subject, label): waves.get(compared_as) or f"{'other-' if waves else ''}{order + 1}"
        for subject, label, order, compared_as, _ in sessions
    }
    return waves, own


def _capped_group(label: str) -> str | None:
    if not (ends := re.fullmatch(r"(\d+)(?:–(\d+)|\+)", label)):
        return None
    return label if ends[2] and int(ends[2]) < OLDEST else f"{min(int(ends[1]), OLDEST)}+"


def _finder(texts: Iterable[str]) -> Callable[[str], bool]:
    """Whether a text holds one of these, other than inside a longer word."""
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, set(texts))) or '(?!)'})(?![^\W_])")
    return cache(lambda text: bool(pattern.search(text)))
