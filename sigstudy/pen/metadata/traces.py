"""Whether a table with a column such as `ID` or `Participant` is a recording, and not about subjects."""

import re
from itertools import islice, pairwise

import numpy as np

from sigstudy.pen.sheet import Sheet, is_blank

_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]{1,2})?")
_ROWS = 400  # a pen may rest for a while


def is_trace(sheet: Sheet, header: int, columns: dict[str, int]) -> bool:
    """Positions and a clock move smoothly from row to row, as no facts about people do."""
    rows = [cells for _, cells in islice(sheet.rows(header + 1), _ROWS) if not is_blank(cells)]
    cells = list(zip(*rows, strict=False))
    facts = [columns[key] for key in columns.keys() & {"birth", "birth_year", "age", "sex", "file"}]
    if any(len(set(cells[index])) > 1 for index in facts if index < len(cells)):
        return False
    smooth = turning = 0
    for column in (each for index, each in enumerate(cells) if index not in columns.values()):
        if not all(map(_NUMBER.fullmatch, column)):
            if sum(a != b for a, b in pairwise(column)) > len(column) / 4:
                return False
        elif len(set(column)) > 4:
            values = np.array([float(cell[:30].replace(",", ".")) for cell in column])
            if np.mean((steps := np.diff(values)) ** 2) < 0.3 * values.var():
                smooth, turning = smooth + 1, turning + (steps.min() < 0 < steps.max())
    owner = columns.get("subject", columns.get("record", columns.get("session", 0)))
    codes = list(cells[owner]) if owner < len(cells) else []
    if len(set(codes)) == 1:
        return smooth >= 2
    counts_points = codes in ([str(n) for n in range(start, start + len(codes))] for start in (0, 1))
    # Under any other codes, a table may be sorted by a score, and have running numbers too.
    return smooth >= 2 if counts_points else smooth >= 3 and turning > 0
