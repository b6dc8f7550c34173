"""Levenberg-Marquardt refinement of all strokes at once, in time and memory linear in their number.

t0, mu and sigma trade off almost freely, so a stroke is held here as a row of `shapes`: median time,
ln width = ln sigma + mu, skew = ln sigma - mu, ln D, middle direction and turn. Only the skew is weakly
determined. Velocities are flat arrays with x and y interleaved, in units of the signature's RMS speed.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from ageing.methods.cleaning import Indices
from ageing.methods.kernels import helper, kernel
from sigstudy.pen.signature import Floats

MEDIAN, LOG_WIDTH, SKEW, LOG_LENGTH, DIRECTION, TURN = range(6)

_REACH = 3.3  # standard deviations of log time over which a stroke counts while it is refined
_MAX_STEP = (1.0, 0.5, 1.0, 1.0, 0.7, 1.5)  # the median's is in widths
_LOG_WIDTH_RANGE = (math.log(0.008), math.log(0.5))
_LOG_SIGMA_RANGE = (math.log(0.04), math.log(0.7))


class Priors(NamedTuple):
    """Weights of the penalties that are added to the time integral of the squared misfit."""

    width: float  # on each (ln width - width_centre)²
    skew: float  # on each (skew - the signature's mean skew)²
    mean_skew: float  # on (that mean - skew_centre)², once for each stroke
    turn: float  # on each turn²
    length: float  # on each 2 D
    width_centre: float = 0.0
    skew_centre: float = 0.0

    def scaled(self, factor: float) -> "Priors":
        *weights, width_centre, skew_centre = self
        return Priors._make([*(weight * factor for weight in weights), width_centre, skew_centre])


@kernel
def linearise(
    shapes: Floats, time: Floats, weight: Floats, velocity: Floats, reach: float, derive: bool
) -> tuple[Floats, Floats, Indices, Indices]:
    """The weighted residual and, if `derive`, the model's Jacobian.

    Stroke i's rows of the Jacobian, `2 offset[i]:2 offset[i + 1]`, belong to the samples from `start[i]` on.
    """
    return _linearised(shapes, time, weight, velocity, reach, derive)


@helper
def _linearised(
    shapes: Floats, time: Floats, weight: Floats, velocity: Floats, reach: float, derive: bool
) -> tuple[Floats, Floats, Indices, Indices]:
    start, offset = np.empty(len(shapes), np.int64), np.empty(len(shapes) + 1, np.int64)
    offset[0] = k = 0
    for i in range(len(shapes)):
        delay = math.exp((shapes[i, LOG_WIDTH] - shapes[i, SKEW]) / 2)
        spread = math.exp(reach * math.exp(shapes[i, LOG_WIDTH]) / delay)
        t0 = shapes[i, MEDIAN] - delay
        while k > 0 and time[k - 1] > t0 + delay / spread:
            k -= 1
        while k < len(time) and time[k] <= t0 + delay / spread:
            k += 1
        stop = k
        while stop < len(time) and time[stop] < t0 + delay * spread:
            stop += 1
        start[i], offset[i + 1] = k, offset[i] + stop - k

    residual, jacobian = np.empty(len(velocity)), np.empty((2 * offset[-1] if derive else 0, 6))
    for k in range(len(velocity)):
        residual[k] = velocity[k] * weight[k // 2]
    for i in range(len(shapes)):
        rate, sigma = math.exp(-shapes[i, LOG_WIDTH]), math.exp((shapes[i, LOG_WIDTH] + shapes[i, SKEW]) / 2)
        height, turn = math.exp(shapes[i, LOG_LENGTH]) * rate, shapes[i, TURN]
        east, north = math.cos(shapes[i, DIRECTION]), math.sin(shapes[i, DIRECTION])
        for n in range(offset[i + 1] - offset[i]):
            k, row = start[i] + n, 2 * (offset[i] + n)
            lag = (time[k] - shapes[i, MEDIAN]) * rate
            shrink = 1 / (1 + sigma * lag)
            z = -math.log(shrink) / sigma
            density = math.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)
            progress = _progress(z, density)
            cos, sin = _cos_sin(turn * progress)
            speed = weight[k] * height * density * shrink
            vx, vy = speed * (cos * east - sin * north), speed * (cos * north + sin * east)
            residual[2 * k] -= vx
            residual[2 * k + 1] -= vy
            for axis in range(2 if derive else 0):
                along, across = (vy, vx) if axis else (vx, -vy)
                by_z = across * turn * density - along * (z + sigma)
                by_skew = (by_z * (lag * shrink - z) - along * sigma * z) / 2
                jacobian[row + axis, MEDIAN] = -by_z * rate * shrink
                jacobian[row + axis, LOG_WIDTH] = by_skew - by_z * lag * shrink - along
                jacobian[row + axis, SKEW] = by_skew
                jacobian[row + axis, LOG_LENGTH] = along
                jacobian[row + axis, DIRECTION] = across
                jacobian[row + axis, TURN] = across * progress
    return residual, jacobian, start, offset


@helper
def _progress(z: float, density: float) -> float:
    """Φ(z) - 1/2 to within 1e-7 (Abramowitz and Stegun 26.2.17), reusing the density in place of `erf`."""
    t = 1 / (1 + 0.2316419 * abs(z))
    tail = t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))))
    return math.copysign(0.5 - density * tail, z)


@helper
def _cos_sin(angle: float) -> tuple[float, float]:
    """Within 2e-6 for an angle of at most π, and several times quicker than the library's."""
    x = angle / 4
    s = x * x
    cos, sin = (
        1 - s / 2 * (1 - s / 12 * (1 - s / 30 * (1 - s / 56))),
        x * (1 - s / 6 * (1 - s / 20 * (1 - s / 42))),
    )
    cos, sin = cos * cos - sin * sin, 2 * sin * cos
    return cos * cos - sin * sin, 2 * sin * cos


@njit(
    fastmath={"contract"}, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
)  # too short to gain by vectorising
def _dot(a: Floats, a_row: int, b: Floats, b_row: int, column: int, rows: int) -> tuple[float, ...]:
    """`a[a_row:][:rows].T @ b[b_row:][:rows, column]`, for an `a` of six columns."""
    s0 = s1 = s2 = s3 = s4 = s5 = 0.0
    for k in range(rows):
        i, x = np.uint64(a_row + k), b[np.uint64(b_row + k), column]  # unsigned, so not tested for wrapping
        s0, s1, s2 = s0 + a[i, 0] * x, s1 + a[i, 1] * x, s2 + a[i, 2] * x
        s3, s4, s5 = s3 + a[i, 3] * x, s4 + a[i, 4] * x, s5 + a[i, 5] * x
    return s0, s1, s2, s3, s4, s5


@helper
def _normal_equations(
    residual: Floats, jacobian: Floats, start: Indices, offset: Indices
) -> tuple[Floats, Indices, Indices, Floats]:
    """J'J and J'r. Only strokes that overlap interact, so J'J is a band of varying width.

    Its entry (6 i + p, c) is `band[base[i] + c, p]`, for c from `first[i]` up to 6 i + 5.
    """
    count, size = len(start), 0
    base, first, reached = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    for i in range(count):
        reached[i] = max(start[i] + offset[i + 1] - offset[i], reached[i - 1] if i else 0)
        j = i
        while j > 0 and reached[j - 1] > start[i]:
            j -= 1
        base[i], first[i] = size - 6 * j, 6 * j
        size += 6 * (i - j + 1)
    band, gradient = np.empty((size, 6)), np.empty(6 * count)
    for i in range(count):
        for p in range(6):
            total = 0.0
            for k in range(2 * (offset[i + 1] - offset[i])):
                total += jacobian[2 * offset[i] + k, p] * residual[2 * start[i] + k]
            gradient[6 * i + p] = total
        for j in range(first[i] // 6, i + 1):
            own, other = offset[i] + max(start[j] - start[i], 0), offset[j] + max(start[i] - start[j], 0)
            overlap = min(offset[i + 1] - own, offset[j + 1] - other)
            for q in range(6):
                sums = _dot(jacobian, 2 * own, jacobian, 2 * other, q, 2 * overlap)
                for p in range(6):
                    band[base[i] + 6 * j + q, p] = sums[p]
    return band, base, first, gradient


@helper
def _solve(band: Floats, base: Indices, first: Indices, a: Floats, b: Floats) -> None:
    """Solve for two right-hand sides in place, by a Cholesky factorisation that overwrites the band."""
    reciprocal = np.empty(len(a))  # of the factor's diagonal
    for i in range(len(base)):
        for c in range(first[i], 6 * i + 6):
            j, q, row = c // 6, c % 6, base[i] + c
            low = max(first[i], first[j])
            sums = _dot(band, base[i] + low, band, base[j] + low, q, c - low)
            if j == i:
                reciprocal[c] = 1 / math.sqrt(max(band[row, q] - sums[q], 1e-12))
                a[c], b[c] = a[c] * reciprocal[c], b[c] * reciprocal[c]
            for p in range(q + 1 if j == i else 0, 6):
                band[row, p] = entry = (band[row, p] - sums[p]) * reciprocal[c]
                a[6 * i + p] -= entry * a[c]
                b[6 * i + p] -= entry * b[c]
    for r in range(len(a) - 1, -1, -1):
        i, p = r // 6, r % 6
        a[r], b[r] = a[r] * reciprocal[r], b[r] * reciprocal[r]
        for c in range(first[i], r):
            a[c] -= band[base[i] + c, p] * a[r]
            b[c] -= band[base[i] + c, p] * b[r]


@helper
def _cost(shapes: Floats, residual: Floats, priors: Priors) -> tuple[float, float]:
    """The misfit plus the penalties, and the one value that both skew penalties pull each stroke toward."""
    total = mean_skew = 0.0
    for k in range(len(residual)):
        total += residual[k] * residual[k]
    for i in range(len(shapes)):
        mean_skew += shapes[i, SKEW] / len(shapes)
    off_centre = mean_skew - priors.skew_centre
    for i in range(len(shapes)):
        width, skew = shapes[i, LOG_WIDTH] - priors.width_centre, shapes[i, SKEW] - mean_skew
        total += priors.width * width * width + priors.turn * shapes[i, TURN] * shapes[i, TURN]
        total += priors.skew * skew * skew + priors.mean_skew * off_centre * off_centre
        total += 2 * priors.length * math.exp(shapes[i, LOG_LENGTH])
    return total, mean_skew - priors.mean_skew / priors.skew * off_centre


@kernel
def refine(
    shapes: Floats,
    time: Floats,
    weight: Floats,
    velocity: Floats,
    priors: Priors,
    steps: int,
    tolerance: float,
) -> Floats:
    """Lower the cost until a step gains less than `tolerance` of it. Sorted shapes keep the band narrow."""
    count, damping = len(shapes), 0.01
    linear = _linearised(shapes, time, weight, velocity, _REACH, np.bool_(True))
    cost, skew = _cost(shapes, linear[0], priors)
    for _ in range(steps):
        band, base, first, step = _normal_equations(linear[0], linear[1], linear[2], linear[3])
        shared, limit = np.empty(6 * count), np.empty(6 * count)
        for i in range(count):
            r, length, width = 6 * i, math.exp(shapes[i, LOG_LENGTH]), math.exp(shapes[i, LOG_WIDTH])
            weights = (0.0, priors.width, priors.skew, priors.length * length, 0.0, priors.turn)
            excess = (
                0.0,
                shapes[i, LOG_WIDTH] - priors.width_centre,
                shapes[i, SKEW] - skew,
                1.0,
                0.0,
                shapes[i, TURN],
            )
            stiffness = damping * (length * length / width + 0.01)
            for p in range(6):
                limit[r + p], shared[r + p] = _MAX_STEP[p] * (width if p == MEDIAN else 1.0), p == SKEW
                band[base[i] + r + p, p] += weights[p] + stiffness / (limit[r + p] * limit[r + p])
                step[r + p] -= weights[p] * excess[p]
        _solve(band, base, first, step, shared)

        # The mean skew couples all strokes: a rank-one term, added by the Sherman-Morrison formula.
        coupling, along, norm = (priors.skew - priors.mean_skew) / count, 0.0, 0.0
        for i in range(count):
            along += coupling * step[6 * i + SKEW]
            norm += coupling * shared[6 * i + SKEW]
        moved = np.empty((count, 6))
        for i in range(count):
            for p in range(6):
                r = 6 * i + p
                moved[i, p] = shapes[i, p] + _clip(
                    step[r] + shared[r] * along / (1 - norm), -limit[r], limit[r]
                )
            moved[i, TURN] = _clip(moved[i, TURN], -2 * math.pi, 2 * math.pi)
            moved[i, LOG_WIDTH] = own = _clip(moved[i, LOG_WIDTH], *_LOG_WIDTH_RANGE)
            moved[i, SKEW] = 2 * _clip((moved[i, SKEW] + own) / 2, *_LOG_SIGMA_RANGE) - own

        trial = _linearised(moved, time, weight, velocity, _REACH, np.bool_(True))
        outcome = _cost(moved, trial[0], priors)
        if outcome[0] < cost:
            settled = cost - outcome[0] < tolerance * cost
            shapes, linear, damping = moved, trial, max(damping / 3, 1e-4)
            cost, skew = outcome
            if settled:
                break
        else:
            damping *= 5
    return shapes


@helper
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
