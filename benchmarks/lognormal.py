"""Measure the sigma-lognormal extractor with its default settings.

    python benchmarks/lognormal.py SVC2004-Task2.zip [PART ...] [--spirals UCI-spirals.zip]

Times are CPU times on one core, with the kernels already compiled.
"""

import argparse
import dataclasses
import time
import tracemalloc
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd
from recordings import WRITERS, svc2004, uci_spirals
from rerecording import slowed
from scipy.integrate import cumulative_trapezoid

from ageing.methods import PARAMETERS, FitError, FitResult, fit, model, summarise
from sigstudy.pen import Signature

Signatures = dict[tuple[int, int], Signature]  # by writer and the number in the file's name
REPEATED = ("d_norm", "peak_interval", "mu", "sigma", "delta_t0", "n_strokes", "snr_budget_db")
REPEATED += ("stroke_width", "theta_d", "theta_f")


def timed(signature: Signature) -> tuple[FitResult, float]:
    start = time.process_time()
    return fit(signature), time.process_time() - start


def decibels(signal: np.ndarray, error: np.ndarray) -> float:
    return 10 * np.log10(np.sum(signal**2) / np.sum(error**2))


def icc(values: np.ndarray) -> float:
    """ICC(1) of a (writers, repetitions) table."""
    repetitions = values.shape[1]
    between, within = repetitions * values.mean(axis=1).var(ddof=1), values.var(axis=1, ddof=1).mean()
    return (between - within) / (between + (repetitions - 1) * within)


def repeatability(key: str, values: np.ndarray) -> float:
    """Angles count as unit vectors, as in the product's own tables."""
    return icc(np.exp(1j * values) if PARAMETERS[key].circular else values)


def path_snrs(signature: Signature, result: FitResult) -> dict[str, float]:
    """The rebuilt path against the filtered and the raw path, with each pen stroke's offset removed."""

    def centred(pieces: list[np.ndarray]) -> np.ndarray:
        return np.concatenate([piece - piece.mean(axis=0) for piece in pieces])

    runs = [slice(*ends) for ends in pairwise(result.bounds)]
    filtered = centred(
        [cumulative_trapezoid(result.velocity[s], result.time[s], axis=0, initial=0) for s in runs]
    )
    rebuilt = centred([model.position(result.strokes, result.time[s]) for s in runs])
    ink = [np.column_stack([signature.x[s], signature.y[s]]) for s in signature.pen_strokes]
    missed = centred(ink) - centred(
        [model.position(result.strokes, signature.t[s]) for s in signature.pen_strokes]
    )
    smoothed = [
        np.column_stack([np.interp(signature.t[points], result.time[run], axis) for axis in filtered[run].T])
        for points, run in zip(signature.pen_strokes, runs, strict=True)
    ]
    return {
        "path_filtered": decibels(filtered, filtered - rebuilt),
        "path_raw": decibels(centred([np.concatenate(ink)]), missed),
        "path_raw_by_pen_stroke": decibels(centred(ink), missed),
        "filter_alone_by_pen_stroke": decibels(centred(ink), centred(ink) - centred(smoothed)),
    }


def fits(signatures: Signatures) -> None:
    rows = {}
    for key, signature in signatures.items():
        result, seconds = timed(signature)
        residual = result.velocity - model.velocity(result.strokes, result.time)
        length = sum(
            np.hypot(np.diff(signature.x[s]), np.diff(signature.y[s])).sum() for s in signature.pen_strokes
        )
        energy, left_over = (
            np.add.reduceat(np.sum(v**2, axis=1), result.bounds[:-1]) for v in (result.velocity, residual)
        )
        rows[key] = summarise(signature, result) | {
            "ms": seconds * 1e3,
            "snr_db": decibels(result.velocity, residual),
            "length_ratio": result.strokes[:, 1].sum() / length,
            **path_snrs(signature, result),
            "pen_strokes": len(signature.pen_strokes),
            "dropped": sum(
                np.abs(result.time - signature.t[s][0]).min() > 1e-6 for s in signature.pen_strokes
            ),
            "missed": np.sum((energy > 1e-9 * energy.sum()) & (left_over > energy / 2)),
            "poor": result.poor,
        }

    def table(name: str, numbers: range = range(1, 41)) -> np.ndarray:
        return np.array([[rows[writer, number][name] for number in numbers] for writer in WRITERS])

    print(f"time: median {np.median(table('ms')):.2f} ms, longest {table('ms').max():.1f} ms")
    print(f"reach 25 dB: {(table('snr_db') >= 25).sum()} of {len(rows)}; poor: {table('poor').sum()}")
    print(
        f"of {table('pen_strokes').sum()} pen strokes, {table('dropped').sum()} are not in the fitted signal "
        f"and {table('missed').sum()} move but are less than half explained"
    )
    for label, numbers in {
        "S1-S3": range(1, 4),
        "S11-S20": range(11, 21),
        "forgeries": range(21, 41),
    }.items():
        names = ("n_strokes", "snr_db", "snr_budget_db", "length_ratio", "mu", "sigma")
        names += ("path_filtered", "path_raw", "path_raw_by_pen_stroke", "filter_alone_by_pen_stroke")
        print(f"{label}:", ", ".join(f"{name} {table(name, numbers).mean():.3f}" for name in names))
    for numbers in (range(1, 4), range(1, 11), range(11, 14), range(11, 21)):
        values = ", ".join(f"{name} {repeatability(name, table(name, numbers)):.2f}" for name in REPEATED)
        print(f"ICC(1) of S{numbers[0]}-S{numbers[-1]}: {values}")
    mu, sigma = (table(name, range(1, 21)).ravel() for name in ("mu", "sigma"))
    correlation = np.corrcoef(mu, sigma)[0, 1]
    print(f"genuine: SD of mu {mu.std():.3f}, of sigma {sigma.std():.3f}; r = {correlation:.2f}")


def synthetic(
    seed: int, mu: float, sigma: float, interval: float, noise: float = 1.0
) -> tuple[np.ndarray, Signature]:
    """Strokes of 400 to 1,500 tablet units, at 100 Hz, with Gaussian noise, rounded to whole units."""
    rng, count = np.random.default_rng([2013, seed]), 16
    t0 = np.cumsum(interval * rng.uniform(0.75, 1.25, count))
    direction, turn = np.cumsum(rng.uniform(1.2, 2 * np.pi - 1.2, count)), rng.normal(0, 0.7, count)
    mus, sigmas = rng.normal(mu, 0.1, count), sigma * rng.lognormal(0, 0.12, count)
    strokes = np.column_stack(
        [t0, rng.uniform(400, 1500, count), direction - turn / 2, direction + turn / 2, mus, sigmas]
    )
    strokes[:, 0] -= t0[0] + np.exp(mus[0] - 2.5 * sigmas[0])
    t = np.arange(0, strokes[-1, 0] + np.exp(mus[-1] + 2.5 * sigmas[-1]), 0.01)
    x, y = np.round(model.position(strokes, t) + rng.normal(0, noise, (len(t), 2))).T
    return strokes, Signature(t, x, y, np.ones(len(t), dtype=bool))


def recovery(_: Signatures) -> None:
    def means(**hand: float) -> np.ndarray:
        """True, then fitted, means of mu, sigma and N."""
        pairs = [
            (strokes, fit(signature).strokes)
            for strokes, signature in (synthetic(s, **hand) for s in range(100))
        ]
        return np.mean([[[*side[:, 4:].mean(axis=0), len(side)] for side in pair] for pair in pairs], axis=0)

    hands = {
        "slow": {"mu": -1.5, "sigma": 0.25, "interval": 0.2},
        "medium": {"mu": -1.6, "sigma": 0.25, "interval": 0.14},
        "quick": {"mu": -1.8, "sigma": 0.22, "interval": 0.11},
        "medium, noise of 4 units": {"mu": -1.6, "sigma": 0.25, "interval": 0.14, "noise": 4},
    }
    for label, hand in hands.items():
        base = means(**hand)
        print(
            f"{label}: true mu, sigma, N {base[0].round(3)}, fitted {base[1].round(3)}; {stroke_errors(hand)}"
        )


def stroke_errors(hand: dict[str, float]) -> str:
    """Median errors of single strokes, each true one being matched to the fitted one that peaks nearest."""
    errors = []
    for seed in range(100):
        true, signature = synthetic(seed, **hand)
        found = fit(signature).strokes
        lag = model.peak_times(found) - model.peak_times(true)[:, None]
        found = found[np.abs(lag).argmin(axis=1)]
        swing = np.angle(np.exp(1j * (found - true)[:, 2:4].mean(axis=1) * 2)) / 2
        columns = [
            np.abs(lag).min(axis=1) * 1e3,
            (found - true)[:, 0] * 1e3,
            100 * (found[:, 1] / true[:, 1] - 1),
        ]
        errors.append(np.column_stack([*columns, np.degrees(swing), (found - true)[:, 4:]]))
    text = "peak {:.1f} ms, t0 {:.0f} ms, D {:.1f}%, direction {:.1f} deg, mu {:.2f}, sigma {:.3f}"
    return "stroke errors: " + text.format(*np.median(np.abs(np.concatenate(errors)), axis=0))


def transformed(signature: Signature, factor: complex, shift: complex = 0) -> Signature:
    points = (signature.x + 1j * signature.y) * factor + shift
    return dataclasses.replace(signature, x=points.real, y=points.imag)


def invariance(signatures: Signatures) -> None:
    names = ("n_strokes", "mu", "sigma", "d_norm")
    chosen = [signatures[writer, number] for writer in WRITERS for number in (11, 12, 13)]

    def values(change: Callable[[Signature], Signature]) -> np.ndarray:
        summaries = [summarise(signature, fit(signature)) for signature in map(change, chosen)]
        return np.array([[summary[name] for name in names] for summary in summaries])

    base = values(lambda signature: signature)
    for label, change in {
        "moved, turned and scaled": lambda signature: transformed(signature, 37 * np.exp(2j), 5000 - 300j),
        "133 Hz": lambda signature: slowed(signature, 1, 133),
        "200 Hz": lambda signature: slowed(signature, 1, 200),
    }.items():
        other = values(change)
        shifts = ", ".join(
            f"{n} {v:+.2%}" for n, v in zip(names, other.mean(0) / base.mean(0) - 1, strict=True)
        )
        off = np.abs(other / base - 1)[:, 0]
        print(f"{label}: means {shifts}; own N within 5% for {np.mean(off <= 0.05):.0%}")


def tempo(signatures: Signatures) -> None:
    """The same signatures written k times as slowly, and recorded anew at 100 Hz in both ways."""
    chosen = [signatures[writer, number] for writer in WRITERS for number in range(11, 21)]

    def means(factor: float, clock: np.random.Generator | None) -> np.ndarray:
        fits = (fit(slowed(signature, factor, clock=clock)).strokes for signature in chosen)
        return np.mean([[*strokes[:, 4:].mean(axis=0), len(strokes)] for strokes in fits], axis=0)

    for label, clock in {"ends kept": None, "steady clock": np.random.default_rng(0)}.items():
        base = means(1, clock)
        for k in (0.6, 0.7, 0.9, 1.1, 1.3, 1.4, 3):
            mu, sigma, count = means(k, clock) - base
            print(
                f"{label}, {k}: mu {mu / np.log(k):.1%} of ln k; sigma {sigma:+.4f}; N {count / base[2]:+.1%}"
            )


def spirals(path: str) -> None:
    rows = []
    for (subject, task), recording in uci_spirals(path).items():
        try:
            result, seconds = timed(recording)
        except FitError as error:
            print(f"{subject}, task {task}: {error}")
            continue
        row = {"task": task, "control": subject.startswith("C"), "poor": result.poor, "ms": seconds * 1e3}
        row |= {"seconds": recording.duration, "N": len(result.strokes), "snr_db": result.snr_db}
        row |= {"length_ratio": result.length_ratio, "cutoff_hz": result.cutoff_hz}
        rows.append(row | {"path_raw": path_snrs(recording, result)["path_raw"]})
    groups = pd.DataFrame(rows).groupby(["task", "control"])
    print(groups.median().assign(poor=groups.poor.sum(), fits=groups.size()).to_string(float_format="%.2f"))


def page(signatures: Signatures) -> None:
    """Signatures written one after another."""
    ordered = [signatures[writer, number] for number in range(1, 21) for writer in WRITERS]
    starts = np.cumsum([0] + [signature.duration + 0.3 for signature in ordered])
    rows = [
        np.column_stack([np.r_[s.t + start, stop - 0.1], np.r_[s.x, 0], np.r_[s.y, 0], np.r_[s.pen_down, 0]])
        for s, (start, stop) in zip(ordered, pairwise(starts), strict=True)
    ]
    for points in (12_500, 25_000, 50_000, 100_000):
        t, x, y, down = np.concatenate(rows)[:points].T
        signature = Signature(t, x, y, down > 0)
        result, seconds = timed(signature)
        tracemalloc.start()  # sees the arrays of NumPy and of numba
        fit(signature)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"{points} points: {seconds:.2f} s, {megabytes:.0f} MB, {result.snr_db:.1f} dB")


def main() -> None:
    parts = {part.__name__: part for part in (fits, tempo, recovery, invariance, page)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", help="SVC2004 Task 2")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--spirals", help="the UCI spirals, to fit as well")
    arguments = parser.parse_args()
    signatures = svc2004(arguments.zip)
    fit(signatures[1, 1])
    for name in arguments.parts or parts:
        print(f"\n== {name}")
        parts[name](signatures)
    if arguments.spirals:
        print("\n== spirals")
        spirals(arguments.spirals)


if __name__ == "__main__":
    main()
