"""signature_pad JSON: a list of pen strokes with their `points`.

This product's own signing pad writes the same list as `{"device": …, "strokes": […]}`, and adds the pen's
`azimuth` and `altitude` to each point.
"""

import json
from typing import Any

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.layouts import Layout
from sigstudy.pen.samples import Samples, first_points
from sigstudy.pen.source import Source, too_many_points

_OPTIONAL = ("pressure", "azimuth", "altitude")
_SMALLEST_PX = 5


def _parse(text: str) -> Any:
    if text.count("{") + text.count("[") + text.count(",") > 10 * limits.POINTS_PER_FILE:
        raise too_many_points()
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ReadError(f"it is not valid JSON ({error.msg})", error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise ReadError("its JSON is nested too deeply or holds an absurd number") from error


def read(source: Source) -> Samples:
    document = _parse(source.text)
    wrapper = document if isinstance(document, dict) else {"strokes": document}
    try:
        strokes = [each["points"] if isinstance(each, dict) else each for each in wrapper["strokes"]]
        rows = [
            (point["x"], point["y"], point["time"], *(point.get(key) or 0 for key in _OPTIONAL))
            for stroke in strokes
            for point in stroke
        ]
        x, y, t, *optional = np.array(rows, dtype=float).reshape(len(rows), 6).T
        starts = first_points([len(stroke) for stroke in strokes])
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise ReadError(
            "it is JSON, but not a list of pen strokes whose points have x, y and time"
        ) from error
    if len(x) and np.hypot(x - x[0], y - y[0]).max() < _SMALLEST_PX:  # a pen held still trembles a little
        raise ReadError("it is a dot, not a signature")
    samples = Samples(x, y, t / 1000, None, starts, y_down=True, unit="px", fixed_rate=False)
    samples.pressure, samples.azimuth, samples.altitude = optional
    samples.device = "".join(filter(str.isprintable, str(wrapper.get("device", ""))[:100]))
    return samples


def matches(source: Source) -> bool:
    return source.is_markup and not source.text.lstrip().startswith("<")


LAYOUT = Layout("signature_pad", "signature_pad JSON", matches, read)
