"""Recordings of movements that are known exactly. Points are complex."""

from dataclasses import replace

import numpy as np
import pytest

from tests.ageing.methods.lognormals import path

at_each_rate = pytest.mark.parametrize("rate", [60, 100, 200])


def recorded(position, seconds, rate, step=0.0, lifts=(), pressure=None):
    """Rounded to `step`. The pen hovers within each (from, to) of `lifts`."""
    t = np.arange(round(seconds * rate) + 1) / rate
    points = np.round(position(t) / step) * step if step else position(t)
    down = np.ones(len(t), bool)
    for lift, landing in lifts:
        down[(t > lift + 1e-9) & (t < landing - 1e-9)] = False
    return replace(path(t, points, down), pressure=pressure and pressure(t) * down)


def minimum_jerk(t, start=0.0, seconds=1.0):
    """From 0 to 1."""
    u = np.clip((t - start) / seconds, 0, 1)
    return u**3 * (10 - 15 * u + 6 * u**2)


def spiral(t, seconds=12.0, turns=3.0, spacing=60.0):
    turned = turns * t / seconds
    return 500 + 300j + spacing * turned * np.exp(2j * np.pi * turned)


def shaking(t, hz, amplitude):
    return amplitude * np.exp(0.5j) * np.sin(2 * np.pi * hz * t)


def loops(t):
    """Like quick joined writing, in mm."""
    x = 15 * t + 3 * np.sin(2 * np.pi * 3.7 * t) + np.sin(2 * np.pi * 1.3 * t)
    return x + 1j * (5 * np.sin(2 * np.pi * 3.1 * t + 1) + 2 * np.sin(2 * np.pi * 5.3 * t))


def writing(rate=100, slower=1.0, scale=1.0):
    """Three pen strokes of `loops`, with hover and pressure."""
    return recorded(
        lambda t: scale * loops(t / slower),
        3 * slower,
        rate,
        step=0.01,
        lifts=slower * np.array([(1.0, 1.5), (2.0, 2.5)]),
        pressure=lambda t: np.round(500 + 150 * np.sin(7 * t / slower)),
    )
