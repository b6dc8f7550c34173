"""UCI's spiral drawings: no header; `X;Y;Z;pressure;grip angle;t_ms;test`; one file for each subject."""

import re
from itertools import pairwise

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, file_name, folders_of
from sigstudy.pen.parts import Part, check_count
from sigstudy.pen.samples import FEWEST_INK_POINTS, Samples
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import Source, parse_numbers, too_many_points

TASKS = ("static spiral", "dynamic spiral", "stability")  # by the number of the test

# A spreadsheet may have saved it again, with other separators, quotes or decimal points.
_CELL = rb' *"?(-?\d[\d.eE+]{0,20})"? *'
_ROW = re.compile(rb"[;,\t]".join([_CELL] * 7) + rb"[;,\t]?")
_PUNCTUATION = str.maketrans(';,"', "   ")
_NAME = file_name(r"((?:C_|P_|H_P)\d[\d-]*)")
_GROUPS = (["control"], ["parkinson"])
_RESTART_MS = 15  # its clock never stutters: it runs back only where the test began again


def matches(source: Source) -> bool:
    """Seven columns could be anything, so the sixth must tick as its clock does."""
    lines = source.data[:1500].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n").splitlines()
    if not lines or not lines[0].lstrip(b'"-')[:1].isdigit() or not any(map(_ROW.fullmatch, lines[:2])):
        return False
    try:
        rows = np.array([[*map(float, row.groups())] for row in map(_ROW.fullmatch, lines[:12]) if row])
    except ValueError:
        return False
    steps = np.diff(rows[:, 5])
    ticks = np.count_nonzero((steps >= 2) & (steps <= 20))
    return bool(ticks >= max(4, 0.7 * len(steps)) and np.isin(rows[:, 6], range(len(TASKS))).all())


def read(source: Source) -> Samples:
    x, y, _, pressure, _, ms, _ = _values(source).T
    return Samples(x, y, ms / 1000, pressure > 0, pressure=pressure, y_down=True, unit="px")


def _spaced_lines(source: Source) -> list[str]:
    return "\n".join(source.lines).translate(_PUNCTUATION).split("\n")


def _values(source: Source) -> Floats:
    lines = _spaced_lines(source)
    start = next((index for index, line in enumerate(lines) if line.strip()), None)
    if start is None or len(lines[start].split()) != 7:
        raise ReadError("this layout has 7 numbers on each line")
    values = parse_numbers(lines[start:], start + 1)
    if len(values) > limits.POINTS_PER_FILE:
        raise too_many_points()
    return values


def split(source: Source) -> list[Part]:
    if not matches(source):
        return []
    values = _values(source)
    rows = [index for index, line in enumerate(_spaced_lines(source)) if line.strip()]
    tests = values[:, 6]
    if len(unknown := np.flatnonzero(~np.isin(tests, range(len(TASKS))))):
        raise ReadError(f"the test is {tests[unknown[0]]:g}, and not 0, 1 or 2", rows[unknown[0]] + 1)
    parts: list[Part] = []
    for test in _between(np.diff(tests) != 0, 0):
        attempts = _between(np.diff(values[test, 5]) < -_RESTART_MS, test.start)
        # The pen hovers before many a test. No recording keeps what comes before its first ink.
        inked = [each for each in attempts if (values[each, 3] > 0).any()] or attempts[-1:]
        taken = ([each for each in inked if _is_drawn(values[each])] or inked)[-1]
        for each in inked:
            data = "\n".join([*(source.lines[index] for index in rows[each]), ""]).encode()
            problem = "" if _is_drawn(values[each]) else "nothing was drawn in this test"
            if each != taken:
                problem = "the test was started again, and its last drawing is taken"
            parts.append(Part(TASKS[int(tests[each.start])], data, rows[each.start], problem))
        check_count(len(parts))
    return parts


def _between(breaks: np.ndarray, start: int) -> list[slice]:
    """The runs of rows from `start`, given which of the steps between them end one."""
    edges = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(breaks) + 1]
    return [slice(start + first, start + last) for first, last in pairwise(edges)]


def _is_drawn(values: Floats) -> bool:
    ink = values[values[:, 3] > 0, :2]
    return len(ink) >= FEWEST_INK_POINTS and bool(np.ptp(ink, axis=0).any())


def identify(name: str) -> Identity | None:
    if match := _NAME(name):
        return Identity(match[1], "1", True)
    if folders_of(name)[-1:] in _GROUPS and name.lower().endswith(".txt"):
        return Identity(name.rpartition("/")[2][: -len(".txt")], "1", True)
    return None


LAYOUT = Layout("uci_spirals", "UCI spirals", matches, read, identify, split=split)
