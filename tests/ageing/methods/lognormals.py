"""Slow, obvious twins of the model, and signatures with known strokes."""

import numpy as np
from scipy.stats import lognorm

from ageing.methods import model
from sigstudy.pen import Signature


def textbook_velocity(strokes, time):
    total = np.zeros((len(time), 2))
    for t0, length, theta_s, theta_e, mu, sigma in strokes:
        profile = sigma, t0, np.exp(mu)
        angle = theta_s + (theta_e - theta_s) * lognorm.cdf(time, *profile)
        total += (length * lognorm.pdf(time, *profile) * np.array([np.cos(angle), np.sin(angle)])).T
    return total


def decibels(signal, estimate):
    return 10 * np.log10(np.sum(signal**2) / np.sum((signal - estimate) ** 2))


def known_strokes(seed, count=14, mu=-1.6, sigma=0.25, interval=0.15):
    """In tablet units; the first starts to move at time 0."""
    rng = np.random.default_rng(seed)
    t0 = np.cumsum(interval * rng.uniform(0.8, 1.2, count))
    direction, turn = np.cumsum(rng.uniform(1.5, 4.8, count)), rng.normal(0, 0.7, count)
    columns = [t0 - t0[0] - np.exp(mu - 2.5 * sigma), rng.uniform(400, 1500, count)]
    columns += [direction - turn / 2, direction + turn / 2]
    return np.column_stack([*columns, rng.normal(mu, 0.08, count), rng.normal(sigma, 0.02, count)])


def clock(strokes, rate_hz=100):
    return np.arange(0, model.peak_times(strokes)[-1] + 0.15, 1 / rate_hz)


def written(strokes, time=None, lifts=(), noise=0.5):
    """As a tablet records it, with points in the air during each (from, to) of `lifts`."""
    time = clock(strokes) if time is None else time
    jitter = np.random.default_rng(0).normal(0, noise, (len(time), 2))
    x, y = np.round(model.position(strokes, time) + jitter).T
    down = np.ones(len(time), dtype=bool)
    for start, stop in lifts:
        down[(time > start) & (time < stop)] = False
    return Signature(time, x, y, down)


def path(time, points, pen_down=None):
    """From complex points."""
    points = np.asarray(points, dtype=complex)
    down = np.ones(len(time), dtype=bool) if pen_down is None else np.asarray(pen_down, dtype=bool)
    return Signature(np.asarray(time, dtype=float), points.real, points.imag, down)
