"""Which points are ink and where pen strokes start, from a pen column, a count of pen strokes or pressure."""

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.samples import Samples
from sigstudy.pen.signature import Floats

Flags = NDArray[np.bool_]


def set_pen_state(
    samples: Samples, pen: Floats | None, meaning: str = "down", stroke: Floats | None = None
) -> None:
    """`meaning` is a key of PEN_MEANINGS. If nothing ever shows a lift, gaps in time will."""
    pressed = None if samples.pressure is None or not samples.pressure.any() else samples.pressure > 0
    if meaning == "stroke" and pen is not None:
        pen, stroke = None, pen
    samples.ink = pressed
    if pen is not None and (pen.any() or meaning != "down"):
        marked = pen != 0
        match _true_meaning(pen, meaning, pressed):
            case "start":
                samples.ink, samples.starts = None, ~marked
            case "first":
                samples.starts = marked
            case "last":
                samples.starts = np.roll(marked, 1)
            case "down" | "up":
                samples.ink = marked == (meaning == "down")
    if stroke is not None and are_single(changes := np.diff(stroke, prepend=np.nan) != 0):
        samples.starts = changes  # and not a count of rows
    # A file that records its lifts may also pause with the pen down.
    if samples.starts is None and samples.ink is not None:
        lifts = np.count_nonzero(samples.ink[:-1] & ~samples.ink[1:]) - (not samples.ink[-1])
        samples.starts = np.zeros_like(samples.ink) if lifts > 0 else None


def are_single(marks: Flags) -> bool:
    """Whether they stand alone, as marks of first or last points do, and not in runs, as states do."""
    return bool(np.count_nonzero(marks[1:] & marks[:-1]) <= np.count_nonzero(marks) / 2)


def marks_starts(button: Floats) -> bool:
    """Whether 0 marks first points, as in SVC2004, as opposed to a pen in the air or a low pressure."""
    return bool(button[0] in (0, 2, 4) and 0 < button.max() <= 5 and are_single(button == 0))


def _true_meaning(pen: Floats, meaning: str, pressed: Flags | None) -> str:
    """A column headed as a state may mark only events. Empty where pressure is the better guide."""
    if meaning == "down" and pressed is not None and marks_starts(pen) and pressed[pen == 0].all():
        return "start"
    marked = pen != 0
    if meaning not in ("down", "up") or not (0 < marked.mean() < 0.4 and are_single(marked)):
        return meaning
    ink = np.ones_like(marked) if pressed is None else pressed
    first, last = marked[ink][[0, -1]]
    if meaning == "up":
        return "last" if (last if pressed is None else pressed[marked].all()) else meaning
    if np.count_nonzero(ink & ~marked) < np.count_nonzero(marked):  # they really are dots
        return meaning
    return "first" if first else "last" if last else meaning if pressed is None else ""
