"""Levenberg-Marquardt refinement of all strokes at once, in time and memory linear in their number.

t0, mu and sigma trade off almost freely, so a stroke is held here as a row of better-determined `shapes`:
median time, ln width (width = sigma e^mu), ln sigma, ln D, middle direction and turn.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from ageing.methods.cleaning import Complexes, Indices
from sigstudy.pen.signature import Floats

MEDIAN, LOG_WIDTH, LOG_SIGMA, LOG_LENGTH, DIRECTION, TURN = range(6)

_kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")

_REACH = 3.3  # standard deviations of log time over which a stroke counts while it is refined
_LOG_SIGMA_RANGE = (math.log(0.05), math.log(0.7))
_MAX_LOG_WIDTH = math.log(0.5)
_MAX_STEP = (1.0, 0.5, 0.5, 1.0, 0.7, 1.5)  # that of the median is in widths


class Priors(NamedTuple):
    """Weights of the penalties, in the units of the misfit: seconds at the signature's mean square speed."""

    sigma: float
    pooling: float
    mu: float
    turn: float
    length: float
    log_sigma_centre: float
    mu_centre: float
    min_log_width: float
    damping: float
    tolerance: float
    width: float
    energy: float
    floor: float
    min_damping: float


@_kernel
def _supports(shapes: Floats, time: Floats, reach: float, start: Indices, offset: Indices) -> None:
    """Stroke i moves during `offset[i + 1] - offset[i]` samples from `start[i]` on."""
    k = 0
    offset[0] = 0
    for i in range(len(shapes)):
        sigma = math.exp(shapes[i, LOG_SIGMA])
        delay = math.exp(shapes[i, LOG_WIDTH]) / sigma
        spread = math.exp(reach * sigma)
        begin, end = shapes[i, MEDIAN] + delay * (1 / spread - 1), shapes[i, MEDIAN] + delay * (spread - 1)
        while k > 0 and time[k - 1] > begin:
            k -= 1
        while k < len(time) and time[k] <= begin:
            k += 1
        stop = k
        while stop < len(time) and time[stop] < end:
            stop += 1
        start[i], offset[i + 1] = k, offset[i] + stop - k


@_kernel
def linearise(
    shapes: Floats, time: Floats, weight: Floats, signal: Floats, reach: float
) -> tuple[Floats, Floats, Indices, Indices]:
    """The weighted residual, (2n,) with x and y interleaved like `signal`, and the model's Jacobian.

    Stroke i's rows of the Jacobian, `2 offset[i]:2 offset[i + 1]`, belong to the samples from `start[i]` on.
    """
    start, offset = np.empty(len(shapes), np.int64), np.empty(len(shapes) + 1, np.int64)
    _supports(shapes, time, reach, start, offset)
    residual, jacobian = np.empty(len(signal)), np.empty((2 * offset[-1], 6))
    for k in range(len(signal)):
        residual[k] = signal[k] * weight[k // 2]
    for i in range(len(shapes)):
        rate, sigma = math.exp(-shapes[i, LOG_WIDTH]), math.exp(shapes[i, LOG_SIGMA])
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
            for axis in range(2):
                along, across = (vy, vx) if axis else (vx, -vy)
                by_z = across * turn * density - along * (z + sigma)
                residual[2 * k + axis] -= along
                jacobian[row + axis, MEDIAN] = -by_z * rate * shrink
                jacobian[row + axis, LOG_WIDTH] = -by_z * lag * shrink - along
                jacobian[row + axis, LOG_SIGMA] = by_z * (lag * shrink - z) - along * sigma * z
                jacobian[row + axis, LOG_LENGTH] = along
                jacobian[row + axis, DIRECTION] = across
                jacobian[row + axis, TURN] = across * progress
    return residual, jacobian, start, offset


@_kernel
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


@_kernel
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


@_kernel
def _centres(shapes: Floats, priors: Priors) -> tuple[float, float]:
    log_sigma = log_width = 0.0
    for i in range(len(shapes)):
        log_sigma += shapes[i, LOG_SIGMA] / len(shapes)
        log_width += shapes[i, LOG_WIDTH] / len(shapes)
    return priors.pooling * log_sigma + (1 - priors.pooling) * priors.log_sigma_centre, log_width


@_kernel
def _cost(shapes: Floats, residual: Floats, priors: Priors) -> float:
    total = 0.0
    for k in range(len(residual)):
        total += residual[k] * residual[k]
    log_sigma, log_width = _centres(shapes, priors)
    for i in range(len(shapes)):
        own = shapes[i, LOG_SIGMA]
        mu = shapes[i, LOG_WIDTH] - own - priors.mu_centre
        width = shapes[i, LOG_WIDTH] - log_width
        total += priors.sigma * (own - log_sigma) * (own - priors.log_sigma_centre)
        total += (
            priors.mu * mu * mu
            + priors.width * width * width
            + priors.turn * shapes[i, TURN] * shapes[i, TURN]
        )
        total += 2 * priors.length * math.exp(shapes[i, LOG_LENGTH])
        total += priors.energy * math.exp(2 * shapes[i, LOG_LENGTH] - shapes[i, LOG_WIDTH])
    return total


@_kernel
def _step(
    shapes: Floats, band: Floats, base: Indices, first: Indices, step: Floats, priors: Priors, damping: float
) -> Floats:
    log_sigma, log_width = _centres(shapes, priors)
    shared = np.empty(len(step))
    for i in range(len(shapes)):
        r = 6 * i
        length, rate = math.exp(shapes[i, LOG_LENGTH]), math.exp(-shapes[i, LOG_WIDTH])
        mu = shapes[i, LOG_WIDTH] - shapes[i, LOG_SIGMA] - priors.mu_centre
        energy = priors.energy * length * length * rate
        step[r + LOG_WIDTH] -= priors.mu * mu + priors.width * (shapes[i, LOG_WIDTH] - log_width) - energy / 2
        step[r + LOG_SIGMA] -= priors.sigma * (shapes[i, LOG_SIGMA] - log_sigma) - priors.mu * mu
        step[r + LOG_LENGTH] -= priors.length * length + energy
        step[r + TURN] -= priors.turn * shapes[i, TURN]
        band[base[r + LOG_SIGMA] + r + LOG_WIDTH] -= priors.mu
        curvature = (
            0.0,
            priors.mu + priors.width + energy / 2,
            priors.mu + priors.sigma,
            priors.length * length + 2 * energy,
            0.0,
            priors.turn,
        )
        for p in range(6):
            unit = (rate if p == MEDIAN else 1.0) / _MAX_STEP[p]
            band[base[r + p] + r + p] += curvature[p] + damping * unit * unit * (
                length * length * rate + priors.floor
            )
            shared[r + p] = p == LOG_SIGMA
    _solve(band, base, first, step, shared)
    along = norm = 0.0
    for r in range(LOG_SIGMA, len(step), 6):
        along += step[r]
        norm += shared[r]
    coupling = priors.sigma * priors.pooling / len(shapes)
    gain = coupling * along / (1 - coupling * norm)
    moved = np.empty((len(shapes), 6))
    for i in range(len(shapes)):
        for p in range(6):
            limit = _MAX_STEP[p] * (math.exp(shapes[i, LOG_WIDTH]) if p == MEDIAN else 1.0)
            moved[i, p] = shapes[i, p] + min(max(step[6 * i + p] + gain * shared[6 * i + p], -limit), limit)
        moved[i, LOG_WIDTH] = min(max(moved[i, LOG_WIDTH], priors.min_log_width), _MAX_LOG_WIDTH)
        moved[i, LOG_SIGMA] = min(max(moved[i, LOG_SIGMA], _LOG_SIGMA_RANGE[0]), _LOG_SIGMA_RANGE[1])
    return moved


@_kernel
def refine(
    shapes: Floats, time: Floats, weight: Floats, signal: Floats, priors: Priors, iterations: int
) -> tuple[Floats, int]:
    """Lower the misfit plus the penalties. `shapes` should be in order of time, or the band is wide."""
    residual, jacobian, start, offset = linearise(shapes, time, weight, signal, _REACH)
    cost, damping = _cost(shapes, residual, priors), priors.damping
    for it in range(iterations):
        band, base, first, gradient = _normal_equations(residual, jacobian, start, offset)
        moved = _step(shapes, band, base, first, gradient, priors, damping)
        trial = linearise(moved, time, weight, signal, _REACH)
        gain = cost - _cost(moved, trial[0], priors)
        if gain > 0:
            shapes, cost, damping = moved, cost - gain, max(damping / 3, priors.min_damping)
            residual, jacobian, start, offset = trial
            if gain < priors.tolerance * cost:
                break
        else:
            damping *= 5
    return shapes, it + 1
