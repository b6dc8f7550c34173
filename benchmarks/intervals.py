"""How often do the 95% intervals of a paired difference, and of a group's error rate, cover the truth?

    python benchmarks/intervals.py SVC2004-Task2.zip

SVC2004's 40 writers are the population, so its figures are the truth. Each study draws writers from it, with
replacement. Figures are in per cent.
"""

import sys

import numpy as np

from sigstudy.pen import load
from verification.methods import curve, evaluate
from verification.methods.groups import share_interval
from verification.methods.paired import paired_interval, resampled

STUDIES = 400
SIZES = (5, 10, 20, 40)


def by_writer(dataset, matcher, **options):
    """Their genuine scores, and their skilled forgeries', each of shape (writers, scores)."""
    scores = evaluate(dataset, matcher, trials=5, **options).tables["scores"]
    sides = (scores[scores.kind == kind].groupby("subject").score for kind in ("genuine", "skilled"))
    return [np.array([own for _, own in side]) for side in sides]


def draws(size):
    return np.random.default_rng(size).integers(0, 40, (STUDIES, size))


def paired_coverage(a, b, size):
    truth, covered = curve(a[0].flat, a[1].flat).eer - curve(b[0].flat, b[1].flat).eer, []
    for drawn in draws(size):
        low, high = paired_interval(*(resampled([*each[0][drawn]], [*each[1][drawn]]) for each in (a, b)))
        covered.append(low <= truth <= high)
    return np.mean(covered)


def group_coverage(wrong, size):
    ends = (share_interval(wrong[drawn].sum(axis=1), np.full(size, wrong.shape[1])) for drawn in draws(size))
    return np.mean([low <= wrong.mean() <= high for low, high in ends])


def row(label, coverage, *arguments):
    print(
        f"| {label} | {' | '.join(f'{100 * coverage(*arguments, size):.0f}' for size in SIZES)} |", flush=True
    )


def main():
    dataset = load(sys.argv[1])
    found = {name: by_writer(dataset, name) for name in ("fusion", "dtw", "eigenspace")}
    found["fusion with x, y and time only"] = by_writer(dataset, "fusion", xy_only=True)
    print(f"| Writers in a study | {' | '.join(map(str, SIZES))} |")
    for a, b in ("fusion", "dtw"), ("dtw", "eigenspace"), ("fusion", "fusion with x, y and time only"):
        row(f"{a} less {b}", paired_coverage, found[a], found[b])
    for name in "fusion", "dtw":
        genuine, forged = found[name]
        threshold = curve(genuine.flat, forged.flat).equal_error.threshold
        row(f"a group's FNMR, {name}", group_coverage, genuine < threshold)
        row(f"a group's FMR, {name}", group_coverage, forged >= threshold)


if __name__ == "__main__":
    main()
