"""SCUT-MMSIG: no count line; `x y t_ms button` from a phone, `x y button` from a tablet."""

from dataclasses import replace

from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, folders_of, grid_of, svc2004
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source


def matches(source: Source) -> bool:
    grid = source.grid
    if grid is None or grid.header or grid.width not in (3, 4):
        return False
    button = grid.values[:, -1]
    return svc2004.marks_starts(button) and bool(((button == 0) | (button == 1)).all())


def read(source: Source) -> Samples:
    x, y, *t, button = grid_of(source, 3, 4).values.T
    if t:
        return Samples(x, y, t[0] / 1000, starts=button == 0, y_down=True, unit="px", fixed_rate=False)
    return Samples(x, y, starts=button == 0, y_down=True)


def identify(name: str) -> Identity | None:
    """Each writer has the same file names on every device, so the tablet's sessions are kept apart."""
    identity = svc2004.identify(name)
    if identity and identity.session and "tablet" in folders_of(name):
        return replace(identity, session=f"tablet-{identity.session}")
    return identity


LAYOUT = Layout("scut", "SCUT-MMSIG", matches, read, identify)
