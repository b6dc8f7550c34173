"""Measure how much of a planted change the extractor keeps, and where the rest goes.

    python benchmarks/planted.py SVC2004-Task2.zip

Each stroke's mu or ln sigma is moved up and down by 0.15, with its peak time held. The first table gives the
change of each measure over that planted. The second gives it over the change of the measure's `Cause`, beside
the range that the tests allow for.
"""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from recordings import WRITERS, svc2004

from ageing.methods import fit, model
from ageing.methods.parameters import LOGNORMAL
from ageing.methods.statistics.angles import differences
from ageing.methods.statistics.leaks import change_of
from ageing.methods.summary import lognormal_measures
from ageing.methods.synthesis.hands import Hand
from ageing.methods.synthesis.writing import plan_movement, record
from sigstudy.pen import Signature

Source = tuple[np.ndarray, Callable[[np.ndarray], Signature]]  # strokes, and how any strokes are recorded
SEEDS = range(1000, 1100)
T0, MU, SIGMA = 0, 4, 5
STEP = 0.15


def mixed(seed: int, interval: float, count: int = 16, noise: float = 1.0, lifts: int = 0) -> Source:
    """Strokes of very unequal shapes, in any direction, at 100 Hz."""
    rng = np.random.default_rng(seed)
    mu, sigma = rng.uniform(-2.0, -1.2, count), rng.uniform(0.15, 0.35, count)
    t0 = np.cumsum(interval * rng.uniform(0.7, 1.3, count)) - np.exp(mu - sigma**2)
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


def widened(source: Source, key: str, step: float) -> Signature:
    """With `step` added to each stroke's mu, or to its ln sigma."""
    strokes, tablet = source
    changed = strokes.copy()
    if key == "mu":
        changed[:, MU] += step
    else:
        changed[:, SIGMA] *= np.exp(step)
    changed[:, T0] += model.peak_times(strokes) - model.peak_times(changed)
    return tablet(changed)


def measures(signatures: Iterable[Signature]) -> pd.DataFrame:
    return pd.DataFrame([lognormal_measures(signature, fit(signature)) for signature in signatures])


def response(sources: list[Source], planted: str) -> tuple[dict[str, float], dict[str, float]]:
    """Each measure's change for a unit of the planted one, and for a unit of its own cause."""
    down, up = (measures(widened(source, planted, step) for source in sources) for step in (-STEP, STEP))
    level, change = (down.mean() + up.mean()) / 2, differences(up, down).mean()
    change /= [LOGNORMAL[key].yardstick(level[key]) for key in change.index]
    leaks = {
        key: change[key] / change_of(parameter.leaks[0].cause, change)
        for key, parameter in LOGNORMAL.items()
        if parameter.leaks and key != planted
    }
    return dict(change / (2 * STEP)), leaks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", help="SVC2004 Task 2")
    signatures = svc2004(parser.parse_args().zip)
    real = [signatures[writer, number] for writer in WRITERS for number in (11, 12, 13)]
    hands = {
        "sparse": partial(mixed, interval=0.22),
        "dense": partial(mixed, interval=0.12, lifts=2),
        "noisy": partial(mixed, interval=0.15, noise=4),
    }
    kinds = {label: [hand(seed) for seed in SEEDS] for label, hand in (hands | {"cohort": cohort}).items()}
    kinds["real strokes"] = [rebuilt(signature, False) for signature in real]
    kinds["real strokes and residual"] = [rebuilt(signature, True) for signature in real]
    responses = {(label, key): response(kinds[label], key) for label in kinds for key in ("mu", "sigma")}
    shares, leaks = (pd.DataFrame({row: both[i] for row, both in responses.items()}).T for i in (0, 1))
    for end in ("low", "high"):
        leaks.loc[("allowed", end), :] = [getattr(LOGNORMAL[key].leaks[0], end) for key in leaks]
    for table in (shares, leaks):
        print(table.to_string(float_format="%.2f", na_rep="–"), end="\n\n")

    for label, hand in hands.items():
        changes = [{}, {"count": 20}, {"count": 20, "interval": 0.8 * hand.keywords["interval"]}]
        made = ([hand(seed, **change) for seed in SEEDS] for change in changes)
        base, longer, denser = (
            measures(tablet(strokes) for strokes, tablet in sources).n_strokes.mean() for sources in made
        )
        shown = f"{(longer - base) / 4:.2f} in a longer signature, {(denser - base) / 4:.2f} in the same time"
        print(f"{label}, share of 4 more strokes: {shown}")


if __name__ == "__main__":
    main()
