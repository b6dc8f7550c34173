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
from sigstudy.pen.signature import Floats

MEDIAN, LOG_WIDTH, SKEW, LOG_LENGTH, DIRECTION, TURN = range(6)

_kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
# Helpers that Python never calls need no wrappers, which would take a third of the time to compile.
_helper = njit(fastmath=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)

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


@_kernel
def linearise(
    shapes: Floats, time: Floats, weight: Floats, velocity: Floats, reach: float, derive: bool
) -> tuple[Floats, Floats, Indices, Indices]:
    """The weighted residual and, if `derive`, the model's Jacobian.

    Stroke i's rows of the Jacobian, `2 offset[i]:2 offset[i + 1]`, belong to the samples from `start[i]` on.
    """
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
        for n in range(offset[i + 1] - offset[i]):
            k, row = start[i] + n, 2 * (offset[i] + n)
            lag = (time[k] - shapes[i, MEDIAN]) * rate
            shrink = 1 / (1 + sigma * lag)
            z = -math.log(shrink) / sigma
            density = math.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)
            progress = 0.5 * math.erf(z / math.sqrt(2))
            angle = shapes[i, DIRECTION] + turn * progress
            speed = weight[k] * height * density * shrink
            vx, vy = speed * math.cos(angle), speed * math.sin(angle)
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


@_helper
def _normal_equations(
    residual: Floats, jacobian: Floats, start: Indices, offset: Indices
) -> tuple[Floats, Indices, Indices, Floats]:
    """J'J and J'r. Only strokes that overlap interact, so J'J is a band of varying width.

    Its entry (r, c) is `band[base[r] + c]`, for c from `first[r]` up to r.
    """
    count = len(start)
    base, first = np.empty(6 * count, np.int64), np.empty(6 * count, np.int64)
    reached = np.empty(count, np.int64)
    size = 0
    for i in range(count):
        reached[i] = max(start[i] + offset[i + 1] - offset[i], reached[i - 1] if i else 0)
        j = i
        while j > 0 and reached[j - 1] > start[i]:
            j -= 1
        for r in range(6 * i, 6 * i + 6):
            base[r], first[r] = size - 6 * j, 6 * j
            size += 6 * (i - j + 1)
    band, gradient = np.empty(size), np.empty(6 * count)
    for i in range(count):
        own, misfit = jacobian[2 * offset[i] : 2 * offset[i + 1]], residual[2 * start[i] :]
        for p in range(6):
            total = 0.0
            for k in range(len(own)):
                total += own[k, p] * misfit[k]
            gradient[6 * i + p] = total
        for j in range(first[6 * i] // 6, i + 1):
            shift = 2 * (start[i] - start[j])
            a, b = own[max(-shift, 0) :], jacobian[2 * offset[j] + max(shift, 0) : 2 * offset[j + 1]]
            for p in range(6):
                s0 = s1 = s2 = s3 = s4 = s5 = 0.0
                for k in range(min(len(a), len(b))):
                    s0 += a[k, p] * b[k, 0]
                    s1 += a[k, p] * b[k, 1]
                    s2 += a[k, p] * b[k, 2]
                    s3 += a[k, p] * b[k, 3]
                    s4 += a[k, p] * b[k, 4]
                    s5 += a[k, p] * b[k, 5]
                out = band[base[6 * i + p] + 6 * j :]
                out[0], out[1], out[2], out[3], out[4], out[5] = s0, s1, s2, s3, s4, s5
    return band, base, first, gradient


@_helper
def _solve(band: Floats, base: Indices, first: Indices, a: Floats, b: Floats) -> None:
    """Solve for two right-hand sides in place, by a Cholesky factorisation that overwrites the band."""
    for r in range(len(a)):
        for c in range(first[r], r + 1):
            low = max(first[r], first[c])
            u, v = np.uint64(base[r] + low), np.uint64(base[c] + low)
            total = band[base[r] + c]
            for k in range(np.uint64(c - low)):
                total -= band[u + k] * band[v + k]
            # The diagonal holds its reciprocal.
            band[base[r] + c] = total * band[base[c] + c] if c < r else 1 / math.sqrt(max(total, 1e-12))
            if c < r:
                a[r] -= band[base[r] + c] * a[c]
                b[r] -= band[base[r] + c] * b[c]
        a[r] *= band[base[r] + r]
        b[r] *= band[base[r] + r]
    for r in range(len(a) - 1, -1, -1):
        a[r] *= band[base[r] + r]
        b[r] *= band[base[r] + r]
        for c in range(first[r], r):
            a[c] -= band[base[r] + c] * a[r]
            b[c] -= band[base[r] + c] * b[r]


@_helper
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


@_kernel
def refine(
    shapes: Floats,
    time: Floats,
    weight: Floats,
    velocity: Floats,
    priors: Priors,
    steps: int,
    tolerance: float,
) -> Floats:
    """Lower the cost until a step gains less than `tolerance` of it. Shapes in order of time keep the band narrow."""
    count, damping = len(shapes), 0.01
    linear = linearise(shapes, time, weight, velocity, _REACH, np.bool_(True))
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
                band[base[r + p] + r + p] += weights[p] + stiffness / (limit[r + p] * limit[r + p])
                step[r + p] -= weights[p] * excess[p]
        _solve(band, base, first, step, shared)

        # The mean skew couples all strokes: a rank-one term that Sherman-Morrison adds to the banded solution.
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
            moved[i, LOG_WIDTH] = own = _clip(moved[i, LOG_WIDTH], *_LOG_WIDTH_RANGE)
            moved[i, SKEW] = 2 * _clip((moved[i, SKEW] + own) / 2, *_LOG_SIGMA_RANGE) - own

        trial = linearise(moved, time, weight, velocity, _REACH, np.bool_(True))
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


@_helper
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
