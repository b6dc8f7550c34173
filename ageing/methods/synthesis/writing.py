"""From a hand to lognormal strokes, and from those to what a tablet records."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.signature import Floats, Recording, Signature

from ..model import peak_times, position
from .hands import MOVE_SPREAD, MU_CHANGE, SIZE_CHANGE, SPLIT_SHARE, STYLE_SPREAD, TREMOR_MM, Hand

RATE_HZ = 100
_INTERVAL = 0.114  # seconds between the speed peaks of two ordinary moves
_SPLIT_INTERVAL = 0.8  # each half of a split move takes this share of the whole move's time
_NOISE_MM = 0.012
_RECORDING = Recording(layout="synthetic", rate_hz=RATE_HZ, unit="mm", synthetic=True)


@dataclass(frozen=True)
class Movement:
    """The truth behind one signature: `strokes` is (N, 6) in mm and seconds, `grip` (N, 3) holds the
    pressure, azimuth and altitude at each speed peak, and `lifted` (N,) marks strokes made in the air."""

    strokes: Floats
    grip: Floats
    lifted: NDArray[np.bool_]
    tremor_mm: float
    slowness: float = 1.0  # stretches the time before the first speed peak and after the last


def plan_movement(hand: Hand, wear: float) -> Movement:
    move = dict(zip(MOVE_SPREAD, hand.moves[1:].T, strict=True))
    style = dict(zip(STYLE_SPREAD, hand.style, strict=True))
    advance, height = move["advance"], np.diff(hand.moves[:, 1])
    chord = advance * np.exp(style["aspect"]) + style["slant"] * height + 1j * height
    chord *= np.exp(style["size"] + SIZE_CHANGE * wear + 1j * style["rotation"])
    length = np.abs(chord) / np.sinc(move["turn"] / (2 * np.pi))

    # A split move follows the same arc in two halves. The longest stays whole, so that D/Dmax keeps its
    # scale.
    split = (move["firmness"] < SPLIT_SHARE * wear) & ~hand.lifted[1:] & (length < length.max())
    of = np.repeat(np.arange(len(split)), 1 + split)
    second_half = np.diff(of, prepend=-1) == 0
    parts = 1 + split[of]
    turn = move["turn"][of] / parts
    theta_s = (np.angle(chord) - move["turn"] / 2)[of] + turn * second_half

    shortening = np.log(_SPLIT_INTERVAL) * split[of]
    span = _INTERVAL * np.exp(style["pace"] + move["wait"][of] + shortening)
    mu = style["mu"] + style["pace"] + move["mu"][of] + MU_CHANGE * wear + 2 * shortening
    sigma = style["sigma"] + move["sigma"][of]
    t0 = np.cumsum(span) - span / 2 - np.exp(mu - sigma**2)
    grip = [np.exp(style["force"] + move["force"]), *(style[k] + move[k] for k in ("azimuth", "altitude"))]
    return Movement(
        strokes=np.column_stack([t0, length[of] / parts, theta_s, theta_s + turn, mu, sigma]),
        grip=np.column_stack(grip)[of],
        lifted=hand.lifted[1:][of],
        tremor_mm=TREMOR_MM * max(wear, 0.0),
    )


def record(movement: Movement, rng: np.random.Generator) -> Signature:
    """What a 100 Hz tablet records: 0.01 mm, 1,024 pressure levels, whole degrees, in-air points."""
    peaks = peak_times(movement.strokes)
    before, after = movement.slowness * rng.uniform(0.05, 0.07), movement.slowness * rng.uniform(0.07, 0.1)
    time = np.arange(peaks[0] - before, peaks[-1] + after, 1 / RATE_HZ)
    phase = 2 * np.pi * (rng.uniform(7, 9) * time[:, None] + rng.random(2))
    path = position(movement.strokes, time) + movement.tremor_mm * np.sin(phase)
    path += rng.normal((30, 40), 3) + rng.normal(0, _NOISE_MM, path.shape)

    pen_down = ~movement.lifted[np.searchsorted((peaks[1:] + peaks[:-1]) / 2, time)]
    force, azimuth, altitude = (np.interp(time, peaks, channel) for channel in movement.grip.T)
    # Pressure builds up after each landing and fades before each lift.
    contact = np.convolve(pen_down, np.hanning(11) / 5, mode="same")
    pressure = force * (2 * contact - 0.9).clip(0.1, 1) + rng.normal(0, 4, len(time))
    across = path[:, 0] - path[:, 0].mean()
    return Signature(
        t=np.arange(len(time)) / RATE_HZ,
        x=path[:, 0].round(2),
        y=path[:, 1].round(2),
        pen_down=pen_down,
        pressure=pressure.round().clip(1, 1023) * pen_down,
        azimuth=(azimuth + 0.2 * across).round() % 360,
        altitude=(altitude + 0.08 * across).round().clip(25, 90),
        recording=_RECORDING,
    )
