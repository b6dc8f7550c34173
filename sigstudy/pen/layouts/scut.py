"""SCUT-MMSIG: no count line; `x y t_ms button` from a phone, `x y button` from a tablet, `x y` in the air."""

from dataclasses import replace

from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, Misfit, folders_of, grid_of, svc2004
from sigstudy.pen.pen_state import are_single
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source, parse_numbers


def matches(source: Source) -> bool:
    if source.grid is None:
        return _is_in_the_air(source) and bool(svc2004.identify(source.name))
    return _has_buttons(source) and source.grid.values[0, -1] == 0


def misfit(source: Source) -> Misfit | None:
    if _is_in_the_air(source):
        return Misfit("it is not named as U01S1.txt is", harmless=True)
    return Misfit("its first button is not 0", harmless=True) if _has_buttons(source) else None


def _has_buttons(source: Source) -> bool:
    if (grid := source.grid) is None or grid.header or grid.width not in (3, 4):
        return False
    button = grid.values[:, -1]
    return bool(((button == 0) | (button == 1)).all() and button.any() and are_single(button == 0))


def _is_in_the_air(source: Source) -> bool:
    rows = [line.split() for line in source.text[:100].strip().splitlines()[:3]]
    return len(rows) == 3 and all(len(row) == 2 and row[0].lstrip("-")[:1].isdigit() for row in rows)


def read(source: Source) -> Samples:
    if _is_in_the_air(source):
        x, y = parse_numbers(source.lines, 1).T
        return Samples(x, y, y_down=True)
    x, y, *t, button = grid_of(source, 3, 4).values.T
    if t:
        return Samples(x, y, t[0] / 1000, starts=button == 0, y_down=True, unit="px", fixed_rate=False)
    return Samples(x, y, starts=button == 0, y_down=True)


def identify(name: str) -> Identity | None:
    """Each writer has the same file names on every device, so all but the phone's sessions are kept apart."""
    identity = svc2004.identify(name)
    folders = {folder.replace("-", "").replace("_", "") for folder in folders_of(name)}
    if identity and identity.session and (device := min(folders & {"tablet", "inair"}, default="")):
        return replace(identity, session=f"{device}-{identity.session}")
    return identity


LAYOUT = Layout("scut", "SCUT-MMSIG", matches, read, identify, misfit=misfit)
