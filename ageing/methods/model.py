"""The sigma-lognormal model of Plamondon and Djioua: a movement is a vector sum of lognormal strokes.

`strokes` is always (N, 6) with the columns of `COLUMNS`: t0 in seconds, D in the units of x and y, the start
and end directions in radians (their difference is the stroke's whole turn, so it is not wrapped), and mu and
sigma in log-seconds. `time` is (n,) seconds in rising order.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from sigstudy.pen.signature import Floats

COLUMNS = ("t0", "D", "theta_s", "theta_e", "mu", "sigma")

_REACH = 7.0  # standard deviations of log time; a stroke has 3e-12 of its length outside them


def velocity(strokes: Floats, time: Floats) -> Floats:
    """The summed velocity, (n, 2), in units per second."""
    total = np.zeros(len(time), dtype=complex)
    for (t0, length, theta_s, theta_e, _, sigma), during, z in _active(strokes, time):
        speed = length * np.exp(-z * z / 2) / (sigma * np.sqrt(2 * np.pi) * (time[during] - t0))
        total[during] += speed * np.exp(1j * (theta_s + (theta_e - theta_s) * ndtr(z)))
    return np.column_stack([total.real, total.imag])


def position(strokes: Floats, time: Floats) -> Floats:
    """The exact integral of `velocity`, (n, 2), from (0, 0) before the first stroke."""
    under_way = np.zeros(len(time), dtype=complex)
    finished = np.zeros(len(time) + 1, dtype=complex)
    for (_, length, theta_s, theta_e, _, _), during, z in _active(strokes, time):
        under_way[during] += _chord(length, theta_s, theta_e, ndtr(z))
        finished[during.stop] += _chord(length, theta_s, theta_e, 1.0)
    total = under_way + np.cumsum(finished[:-1])
    return np.column_stack([total.real, total.imag])


def action_plan(strokes: Floats, points: int = 16) -> Floats:
    """The strokes' whole arcs laid end to end from (0, 0), (N, points, 2). Each ends at a virtual target."""
    length, theta_s, theta_e = strokes.T[1:4, :, None]
    arcs = _chord(length, theta_s, theta_e, np.linspace(0, 1, points))
    arcs += np.cumsum(arcs[:, -1:], axis=0) - arcs[:, -1:]
    return np.stack([arcs.real, arcs.imag], axis=-1)


def peak_times(strokes: Floats) -> Floats:
    """When each stroke is fastest, (N,) seconds."""
    return strokes[:, 0] + np.exp(strokes[:, 4] - strokes[:, 5] ** 2)


def _active(strokes: Floats, time: Floats) -> Iterator[tuple[Floats, slice, Floats]]:
    """Each stroke, the samples during which it moves, and their standardised log time."""
    for stroke in np.asarray(strokes, dtype=float):
        t0, mu, sigma = stroke[0], stroke[4], stroke[5]
        limits = t0 + np.exp([mu - _REACH * sigma, mu + _REACH * sigma])
        during = slice(*np.searchsorted(time, limits, side="right"))
        yield stroke, during, (np.log(time[during] - t0) - mu) / sigma


def _chord(length: Floats, theta_s: Floats, theta_e: Floats, share: Floats | float) -> np.ndarray:
    """The displacement, as x + iy, after `share` of a stroke's circular arc."""
    half_turn = (theta_e - theta_s) * share / 2
    return length * share * np.sinc(half_turn / np.pi) * np.exp(1j * (theta_s + half_turn))
