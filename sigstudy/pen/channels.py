"""From channels that have names, in a table or in JSON, to samples."""

import numpy as np

from sigstudy.pen.angles import POINTER_AZIMUTH, from_tilt, in_degrees
from sigstudy.pen.clock import seconds_per_tick
from sigstudy.pen.options import DEGREES, MILLIMETRES, SECONDS, Columns
from sigstudy.pen.pen_state import set_pen_state
from sigstudy.pen.samples import Samples
from sigstudy.pen.signature import Floats


def samples_of(found: dict[str, Floats], columns: Columns) -> Samples:
    """`found` has the values of `columns`, by channel."""
    scale = MILLIMETRES.get(columns.length_unit, 1.0)
    samples = Samples(found["x"] * scale, found["y"] * scale, pressure=found.get("pressure"), fixed_rate=None)
    samples.unit = "mm" if columns.length_unit in MILLIMETRES else columns.length_unit or "device"
    samples.y_down = columns.y_down
    samples.t = _seconds(found.get("t"), columns.time_unit)
    set_pen_state(samples, found.get("pen"), columns.pen_means, found.get("stroke"))
    if "azimuth" in found and "altitude" in found and (found["azimuth"].any() or found["altitude"].any()):
        azimuth, samples.altitude = in_degrees(found["azimuth"], found["altitude"], columns.angle_unit)
        samples.azimuth = azimuth + POINTER_AZIMUTH * columns.pointer_azimuth
    elif "tilt_x" in found and "tilt_y" in found:
        factor = DEGREES[columns.angle_unit or "deg"]
        samples.azimuth, samples.altitude = from_tilt(found["tilt_x"] * factor, found["tilt_y"] * factor)
    return samples


def _seconds(t: Floats | None, unit: str) -> Floats | None:
    if t is None or len(t) < 2 or not np.ptp(t):
        return None
    if unit:
        return t * SECONDS[unit]
    is_row_number = t[1] - t[0] == 1 and (np.diff(t) == 1).all()
    return None if is_row_number else t * seconds_per_tick(t)
