"""OpenHandWrite's .txyp and Eye and Pen's .eptxyp: a table `T X Y P` in ms, with y down."""

import re
from dataclasses import replace

from sigstudy.pen.layouts import Layout, table
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source

_MARK = re.compile(r'(?<![^\r\n])"?![^\r\n]*')  # of a trial
_HEADER = re.compile(r"(?<![^\r\n])\W{0,9}t\W{1,9}x\W{1,9}y\W{1,9}p\b", re.IGNORECASE)


def matches(source: Source) -> bool:
    """Any table may have these headings, so it takes their very spelling, the extension or a trial's mark."""
    opening = source.text[:1000]
    if opening.startswith("T\tX\tY\tP") and not opening[7:8].isalpha():
        return True
    return (source.name.lower().endswith("txyp") or "!TRIAL_" in opening) and bool(_HEADER.search(opening))


def read(source: Source) -> Samples:
    unmarked = Source(_MARK.sub("", source.text).encode(), source.name, source.options)
    return replace(table.read(unmarked), y_down=True, fixed_rate=True)


LAYOUT = Layout("txyp", "OpenHandWrite, Eye and Pen", matches, read)
