"""The pen's angles in degrees. Azimuth runs clockwise from 12 o'clock, as on Wintab tablets."""

import numpy as np

from sigstudy.pen.options import DEGREES
from sigstudy.pen.signature import Floats

POINTER_AZIMUTH = 90.0  # add it to that of Pointer Events, which counts from 3 o'clock


def in_degrees(azimuth: Floats, altitude: Floats, unit: str = "") -> tuple[Floats, Floats]:
    """Without a unit: altitude can't pass 90°, and nobody writes with a pen 2° off the surface."""
    usual = abs(altitude).mean()
    factor = DEGREES[unit or ("0.1 deg" if usual > 90 else "rad" if abs(altitude).max() < 1.6 else "deg")]
    return azimuth * factor, altitude * factor


def from_tilt(right: Floats, down: Floats) -> tuple[Floats | None, Floats | None]:
    """Azimuth and altitude, from how far the pen leans to the right and toward the bottom of the sheet."""
    if not (right.any() or down.any()):  # what a device without the sensor reports
        return None, None
    east, north = np.tan(np.radians(right)), -np.tan(np.radians(down))
    return np.degrees(np.arctan2(east, north)), np.degrees(np.arctan2(1, np.hypot(east, north)))
