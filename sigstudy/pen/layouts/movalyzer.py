"""MovAlyzeR with tilt: `x y pressure azimuth altitude`, without a header or a clock."""

import numpy as np

from sigstudy.pen.angles import in_degrees
from sigstudy.pen.layouts import Layout, grid_of, rises
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source


def matches(source: Source) -> bool:
    grid = source.grid
    if grid is None or grid.header or grid.width != 5:
        return False
    x, y, pressure, azimuth, altitude = grid.values.T
    if rises(pressure) or any(np.ptp(angle) and rises(angle) for angle in (azimuth, altitude)):
        return False  # one of them is a clock
    if abs(azimuth).max() > 3600 or not 15 <= np.median(abs(altitude)) <= 900:
        return False
    # Without its extension, the first two columns could be a clock and x.
    return source.name.lower().endswith(".hwr") or bool(pressure.min() == 0 and not rises(x) and not rises(y))


def read(source: Source) -> Samples:
    x, y, pressure, azimuth, altitude = grid_of(source, 5).values.T
    return Samples(x, y, None, pressure > 0, None, pressure, *in_degrees(azimuth, altitude))


LAYOUT = Layout("movalyzer", "MovAlyzeR with tilt", matches, read)
