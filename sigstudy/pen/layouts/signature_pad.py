"""signature_pad JSON: a list of pen strokes with their `points`.

This product's own signing pad writes the same list as `{"device": …, "strokes": […]}`, and adds the pen's
`azimuth` and `altitude` to each point, in degrees as Pointer Events counts them.
"""

from dataclasses import replace

import numpy as np

from sigstudy.pen.channels import samples_of
from sigstudy.pen.errors import ReadError
from sigstudy.pen.json_strokes import channels_in
from sigstudy.pen.layouts import Layout
from sigstudy.pen.markup import parse_json
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source

_SMALLEST_PX = 5


def read(source: Source) -> Samples:
    document = parse_json(source.text)
    found, columns = channels_in(document, source.options)
    columns = replace(
        columns, length_unit="px", time_unit=columns.time_unit or "ms", y_down=True, pointer_azimuth=True
    )
    samples = samples_of(found, columns)
    if np.hypot(samples.x - samples.x[0], samples.y - samples.y[0]).max() < _SMALLEST_PX:
        raise ReadError("it is a dot, not a signature")  # a pen held still trembles a little
    samples.fixed_rate = False
    if "pen" not in found:  # its pressure may be 0 in ink
        samples.ink = None
    device = document.get("device", "") if isinstance(document, dict) else ""
    samples.device = "".join(filter(str.isprintable, str(device)[:100]))
    return samples


def matches(source: Source) -> bool:
    if source.markup != "json":
        return False
    opening = "".join(source.text[:2000].split())
    in_pen_strokes = "[[{" in opening or opening.find('"points":[{') > opening.find("[{") >= 0
    return in_pen_strokes and '"time":' in opening


LAYOUT = Layout("signature_pad", "signature_pad JSON", matches, read)
