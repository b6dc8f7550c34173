"""Checks that point a person to signatures worth a second look."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.signature import Signature

FEWEST_TO_COMPARE = 5
_MOST_REPAIRED = 0.05  # a tablet's clock stutters at up to half as many points, and the repair is exact
_MOST_SATURATED = 1 / 3
_OUTLINE_POINTS = 24
_UNLIKE_RATIO = 2.0
UNLIKE_FLOOR = 0.4  # a distance below which two outlines are alike
_MOST_COMPARED = 200


def faults_of(signature: Signature) -> list[str]:
    """Those of the recording itself that could change a result, each as "Name: sentence."."""
    repairs, points, strokes = signature.recording.clock_repairs, len(signature.t), signature.pen_down
    count = np.count_nonzero(strokes[1:] > strokes[:-1]) + 1
    saturated = saturated_share(signature)
    found = {
        f"Clock: it was repaired at {repairs:,} of {points:,} points.": repairs
        >= max(5, _MOST_REPAIRED * points),
        f"Pressure: {saturated:.0%} of the ink is at the top of its range.": saturated >= _MOST_SATURATED,
        "Dots: its pen strokes have under three points each, so its pen state may be misread.": (
            count >= 5 and np.count_nonzero(strokes) < 3 * count
        ),
    }
    return [text for text, applies in found.items() if applies]


def saturated_share(signature: Signature) -> float:
    """Of the ink, at the top of the pressure range."""
    if signature.pressure is None:
        return 0.0
    pressure = signature.pressure[signature.pen_down]
    if (at_top := np.count_nonzero(pressure == pressure.max())) < 5:
        return 0.0
    # A coarse sensor repeats every level, so the top must also stand out from the level below it.
    below = np.count_nonzero(pressure == pressure[pressure < pressure.max()].max(initial=-1))
    return float(at_top / len(pressure)) if at_top >= 2 * below else 0.0


def fingerprint(signature: Signature) -> str:
    """The same for the same ink, whatever its file's layout, name, unit, origin, rate or y direction."""
    ink = np.array([signature.x, signature.y])[:, signature.pen_down]
    steps = abs(ink[:, 1:] - ink[:, :-1])
    # The odd scale keeps whole-numbered coordinates away from the edges of the rounding.
    coarse = np.rint(steps * (1000 * np.pi / steps.max())).astype("<u2")
    return hashlib.blake2b(coarse.tobytes(), digest_size=16).hexdigest()


def outline(signature: Signature) -> NDArray[np.float32]:
    """The shape at evenly spaced points along the ink, free of position and size, and the pace.

    Shape (2 * 24 + 1,). The distance between two outlines is small for two signatures of one person.
    """
    ink = (signature.x + 1j * signature.y)[signature.pen_down]
    along = np.concatenate([[0.0], abs(ink[1:] - ink[:-1]).cumsum()])
    points = np.interp(np.linspace(0, along[-1], 4 * _OUTLINE_POINTS), along, ink)
    points = points.reshape(-1, 4).mean(axis=1)
    points -= points.mean()
    points /= np.linalg.norm(points) or 1
    return np.concatenate([points.real, points.imag, [0.5 * np.log(signature.duration)]], dtype=np.float32)


def unlike_the_others(outlines: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Of one person's outlines, shape (n, d), those much further from the rest than is usual for them.

    Medians, so that a whole misfiled session can't vouch for itself.
    """
    if len(outlines) < FEWEST_TO_COMPARE:
        return np.zeros(len(outlines), dtype=bool)
    distance = distances(outlines, outlines)
    return distance > max(_UNLIKE_RATIO * float(np.median(distance)), UNLIKE_FLOOR)


def distances(outlines: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float32]:
    """The median distance from each of the outlines to the others."""
    others = others[:: 1 + len(others) // _MOST_COMPARED]
    squared = (outlines**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * outlines @ others.T
    return np.median(np.sqrt(squared.clip(0)), axis=1)
