"""Measure how much of a planted change in mu, sigma or stroke count the extractor keeps.

    python benchmarks/planted.py SVC2004-Task2.zip

The share is the change in the fitted mean over the planted change. The leak is the change in the other of mu
and sigma, on the same scale: a step of 0.15 in mu widens a stroke as much as one of 0.0375 in sigma.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from lognormal import WRITERS, load

from ageing.methods import fit, model
from ageing.methods.synthesis.hands import Hand
from ageing.methods.synthesis.writing import plan_movement, record
from sigstudy.pen import Signature

Source = tuple[np.ndarray, Callable[[np.ndarray], Signature]]  # strokes, and how any strokes are recorded
SEEDS = range(1000, 1100)
T0, MU, SIGMA = 0, 4, 5
STEPS = {MU: 0.15, SIGMA: 0.0375}


def mixed(
    seed: int, interval: float, count: int = 16, noise: float = 1.0, lifts: int = 0, by_t0: bool = False
) -> Source:
    """Strokes of very unequal shapes, in any direction, spaced by their peaks or by t0, at 100 Hz."""
    rng = np.random.default_rng(seed)
    mu, sigma = rng.uniform(-2.0, -1.2, count), rng.uniform(0.15, 0.35, count)
    t0 = np.cumsum(interval * rng.uniform(0.7, 1.3, count)) - (0 if by_t0 else np.exp(mu - sigma**2))
    direction, turn = rng.uniform(-np.pi, np.pi, count), rng.uniform(-1.2, 1.2, count)
    columns = [t0, rng.uniform(300, 1500, count), direction - turn / 2, direction + turn / 2, mu, sigma]
    in_air = count * np.arange(1, lifts + 1) // (lifts + 1)

    def tablet(strokes: np.ndarray) -> Signature:
        ends = strokes[:, T0] + np.exp(strokes[:, MU] + [[-2.5], [2.5]] * strokes[:, SIGMA])
        t, peaks = np.arange(ends.min(), ends.max(), 0.01), np.sort(model.peak_times(strokes))
        jitter = np.random.default_rng([seed, 1]).normal(0, noise, (len(t), 2))
        x, y = np.round(model.position(strokes, t) + jitter).T
        return Signature(t - t[0], x, y, ~np.isin(np.searchsorted((peaks[1:] + peaks[:-1]) / 2, t), in_air))

    return np.column_stack(columns), tablet


def cohort(seed: int) -> Source:
    """A writer of the synthetic cohort, of any age."""
    rng = np.random.default_rng(seed)
    plan = plan_movement(Hand.invent(rng, left_handed=False), wear=rng.random())
    return plan.strokes, lambda strokes: record(replace(plan, strokes=strokes), np.random.default_rng(seed))


def rebuilt(signature: Signature, with_residual: bool) -> Source:
    """A real signature's fitted strokes on its own clock, plus either noise or all that the fit missed."""
    own = fit(signature).strokes
    rest = np.column_stack([signature.x, signature.y]) - model.position(own, signature.t)
    if not with_residual:
        rest = np.random.default_rng(0).normal(0, 0.01, rest.shape)

    def tablet(strokes: np.ndarray) -> Signature:
        x, y = np.round(model.position(strokes, signature.t) + rest, 2).T  # mm
        return replace(signature, x=x, y=y)

    return own, tablet


def with_t0_held(source: Source, column: int, step: float) -> Signature:
    strokes, tablet = source
    return tablet(strokes + step * np.eye(6)[column])


def with_peaks_held(source: Source, column: int, step: float) -> Signature:
    strokes, tablet = source
    changed = strokes + step * np.eye(6)[column]
    changed[:, T0] += model.peak_times(strokes) - model.peak_times(changed)
    return tablet(changed)


def slowed(source: Source, column: int, step: float) -> Signature:
    strokes, tablet = source
    return with_t0_held((strokes * [np.exp(step), 1, 1, 1, 1, 1], tablet), column, step)


def stretched(signature: Signature, _: int, step: float) -> Signature:
    return replace(signature, t=signature.t * np.exp(step))  # adds `step` to every mu


def fitted_means(signatures: list[Signature]) -> np.ndarray:
    """The mean of each column of the strokes, then N."""
    return np.mean([[*s.mean(axis=0), len(s)] for s in (fit(one).strokes for one in signatures)], axis=0)


def report(label: str, plant: Callable[..., Signature], sources: list, column: int) -> None:
    step, other = STEPS[column], MU + SIGMA - column
    down, base, up = (fitted_means([plant(s, column, k * step) for s in sources]) for k in (-1, 0, 1))
    print(
        f"{label}, {model.COLUMNS[column]} {plant.__name__}: share {(base - down)[column] / step:.2f} down, "
        f"{(up - base)[column] / step:.2f} up; leak {(up - down)[other] / (2 * STEPS[other]):+.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", help="SVC2004 Task 2")
    signatures = load(parser.parse_args().zip)
    real = [signatures[writer, number] for writer in WRITERS for number in (11, 12, 13)]
    hands = {
        "sparse": partial(mixed, interval=0.22),
        "dense, with lifts": partial(mixed, interval=0.12, lifts=2),
        "dense, spaced by t0": partial(mixed, interval=0.12, by_t0=True),
        "noisy": partial(mixed, interval=0.15, noise=4),
    }
    for label, hand in (hands | {"cohort": cohort}).items():
        sources = [hand(seed) for seed in SEEDS]
        for plant in (with_t0_held, with_peaks_held, slowed):
            report(label, plant, sources, MU)
        report(label, with_peaks_held, sources, SIGMA)
    for label, with_residual in {"real strokes": False, "real strokes and residual": True}.items():
        sources = [rebuilt(signature, with_residual) for signature in real]
        for column in STEPS:
            report(label, with_peaks_held, sources, column)
    report("real", stretched, real, MU)

    for label, hand in hands.items():
        changes = [{}, {"count": 20}, {"count": 20, "interval": 0.8 * hand.keywords["interval"]}]
        base, longer, denser = (
            fitted_means([tablet(strokes) for strokes, tablet in (hand(seed, **change) for seed in SEEDS)])[
                -1
            ]
            for change in changes
        )
        print(f"{label}, 4 more strokes: share {(longer - base) / 4:.2f}")
        print(f"{label}, 4 more in the same time: share {(denser - base) / 4:.2f}")


if __name__ == "__main__":
    main()
