"""Running a user's matcher, which may raise, hang, change its arguments or return anything."""

import ctypes
import inspect
import math
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sigstudy.pen.signature import Floats, Signature
from verification.methods.workspace import Workspace

_MOST_HANGS = 3  # for one subject
_SHAPES = (
    "a function of the references and a questioned signature, or an object with enrol(references) and "
    "score(template, questioned)"
)

Scorer = Callable[[Signature], Any]


class MatcherError(ValueError):
    """A matcher can't be loaded, or can't go on."""


def enrolling(matcher: Any) -> Callable[[list[Signature]], Scorer]:
    """From references to what scores against them. Raises MatcherError if it has neither shape."""
    enrol = getattr(matcher, "enrol", None) or getattr(matcher, "enroll", None)
    if enrol:
        return lambda references: _scorer_of(enrol(references), matcher)
    if _takes(matcher, 2):
        return lambda references: lambda questioned: matcher([*map(_copy, references)], questioned)
    raise MatcherError(f"A matcher is {_SHAPES}; this {type(matcher).__name__} is neither.")


def _scorer_of(template: Any, matcher: Any) -> Scorer:
    """`enrol` may return a template for `score`, keep it in the matcher, or return what scores."""
    if (score := getattr(matcher, "score", None)) is None:
        if not callable(score := getattr(template, "score", template)):
            raise TypeError("the matcher has no method score")
        return score
    is_kept = template is None or template is matcher
    return score if not _takes(score, 2) or (is_kept and _takes(score, 1)) else partial(score, template)


def _copy(signature: Signature) -> Signature:
    """`deepcopy` would take longer than a quick matcher."""
    arrays: dict[str, Any] = {
        name: each.copy() for name, each in vars(signature).items() if isinstance(each, np.ndarray)
    }
    return Signature(**arrays, recording=signature.recording)


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # compiled code need not say
        pass
    return True


def describe_error(error: BaseException) -> tuple[str, ...]:
    """Its type and place; and apart from that its message, if it has one, which may quote the ink."""
    frames = [each for each in traceback.extract_tb(error.__traceback__) if "<" not in each.filename]
    outside = [each for each in frames if Path(each.filename).parent != Path(__file__).parent]
    own = [
        each
        for each in outside
        if Path(each.filename).name not in ("pkgutil.py", "pathlib.py", "__init__.py")
    ]
    place = f" ({Path(own[0].filename).name}, line {own[0].lineno})" if own else ""
    return type(error).__name__ + place, *filter(None, [str(error)[:200].rstrip(".")])


class Guarded:
    """One subject's use of a matcher. A score that it fails to give is NaN, and `causes` says why."""

    def __init__(self, name: str, matcher: Any, time_limit: float) -> None:
        self.name, self._enrol, self._time_limit = name, enrolling(matcher), time_limit
        self.causes: dict[tuple[str, ...], None] = {}
        self._hung_on: set[int] = set()
        self._has_scored = False

    def scores(self, workspace: Workspace, references: Sequence[int], questioned: Sequence[int]) -> Floats:
        found = np.full(len(questioned), np.nan)
        waiting = [(place, id) for place, id in enumerate(questioned) if id not in self._hung_on][::-1]
        while waiting:
            shift = _Shift(partial(self._work, workspace, references, waiting, found))
            if shift.outlasts(self._time_limit):
                self._note_hang(shift.questioned)
        return found

    def _work(
        self,
        workspace: Workspace,
        references: Sequence[int],
        waiting: list[tuple[int, int]],
        found: Floats,
        shift: "_Shift",
    ) -> None:
        try:
            scorer = self._enrol([_copy(workspace.signature(id)) for id in references])
        except BaseException as error:
            if not shift.dismissed:
                self.causes[_raised("enrolling", error)] = None
                waiting.clear()
            return
        while waiting and not shift.dismissed:
            place, shift.questioned = waiting.pop()
            shift.since = time.monotonic()
            try:
                value, cause = _as_score(scorer(_copy(workspace.signature(shift.questioned))))
            except BaseException as error:
                value, cause = math.nan, _raised("it", error)
            if not shift.dismissed:
                found[place], self._has_scored = value, self._has_scored or not cause
                self.causes.update(dict.fromkeys([cause] * bool(cause)))

    def _note_hang(self, questioned: int | None) -> None:
        cause = (
            f"it took over {self._time_limit:g} s for one {'enrolment' if questioned is None else 'score'}"
        )
        if questioned is None or not self._has_scored or len(self._hung_on) + 1 >= _MOST_HANGS:
            raise MatcherError(
                f"The matcher {self.name} was stopped, since {cause}. If it is only slow, raise --time-limit "
                "(in Python, time_limit=…)."
            )
        self._hung_on.add(questioned)
        self.causes[(cause,)] = None


def _raised(who: str, error: BaseException) -> tuple[str, ...]:
    kind, *message = describe_error(error)
    return f"{who} raised {kind}", *message


def _as_score(value: Any) -> tuple[float, tuple[str, ...]]:
    """Or NaN, and why it is none."""
    if np.ma.is_masked(value):
        return math.nan, ("it returned a masked value",)
    try:
        number = float(value.item() if hasattr(value, "item") else value + 0)
    except (TypeError, ValueError, RuntimeError):
        return math.nan, (f"it returned {type(value).__name__}, not one number",)
    return (number, ()) if math.isfinite(number) else (math.nan, (f"it returned {number}",))


class _Shift(threading.Thread):
    """A thread, since a notebook's function can't be sent to a process that could be killed."""

    def __init__(self, work: Callable[["_Shift"], None]) -> None:
        super().__init__(target=work, args=[self], daemon=True)
        self.since, self.dismissed = time.monotonic(), False
        self.questioned: int | None = None

    def outlasts(self, time_limit: float) -> bool:
        """Runs it to its end, or until one of its steps has taken that many seconds."""
        self.start()
        try:
            while self.is_alive() and time.monotonic() - self.since < time_limit:
                self.join(min(time_limit / 4, 0.25))
        finally:
            if self.is_alive():  # this ends a loop in Python; compiled code is left to itself
                self.dismissed = True
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self.ident or 0), ctypes.py_object(SystemExit)
                )
        return self.dismissed
