"""How often the analysis finds a change planted in real signatures, and how often one that was not.

    OPENBLAS_NUM_THREADS=1 python benchmarks/findings.py SVC2004-Task2.zip [--studies 200]

Each study draws 29 writers, and four of their signatures S11 to S20 for each of two sessions. The second
session is changed. It holds either four other signatures, as in life, or the same four, which leaves so
little noise that the least bias shows. The studies share these 400 signatures, so they are not independent.
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from planted import STEP, rebuilt, widened
from recordings import WRITERS, svc2004
from rerecording import shrunk, slowed

from ageing.methods import PARAMETERS, FitSettings, analyse
from ageing.methods.outcome import try_fit
from ageing.methods.parameters import KINEMATIC
from sigstudy.cores import map_on_cores, worker_count
from sigstudy.pen import Signature

NUMBERS, SUBJECTS, SIGNATURES = range(11, 21), 29, 4
SPEEDS = {"mean_speed", "peak_speed"}
OF_TIME = {"mu", "stroke_width", "delta_t0", "peak_interval", "strokes_per_s", "duration", "in_air_time"}
OF_LENGTH = {"size", "width", "height", "path_length", "in_air_path", "spiral_spacing"}
# Strokes that overlap more make another path, at other speeds.
OF_PATH = set(KINEMATIC) - {"duration", "in_air_time", "in_air_share", "pen_lifts", "mean_pressure"}


class Planting(NamedTuple):
    before: Callable[[Signature], Signature]
    after: Callable[[Signature], Signature]
    planted: str
    follow: set[str]  # the other measures that truly change


def reshaped(signature: Signature, key: str, step: float, with_residual: bool) -> Signature:
    return widened(rebuilt(signature, with_residual), key, step)


def unchanged(signature: Signature) -> Signature:
    return signature


def rerecorded(signature: Signature, factor: float) -> Signature:
    """On a tablet's steady clock, whose phase is drawn from the recording and the factor."""
    return slowed(
        signature, factor, clock=np.random.default_rng([int(signature.digest[:8], 16), round(100 * factor)])
    )


PLANTINGS = {
    f"slowed from {before} to {after}": Planting(
        *(partial(rerecorded, factor=factor) for factor in (before, after)),
        "mu",
        OF_TIME | SPEEDS | {"tremor_frequency"},
    )
    for before, after in [(1, 1.1), (1, 1.4), (1, 0.6), (3, 3.9)]
}
PLANTINGS["shrunk to 0.85"] = Planting(unchanged, partial(shrunk, factor=0.85), "size", OF_LENGTH | SPEEDS)
PLANTINGS |= {
    f"{key} alone{', residual kept' * residual}": Planting(
        *(partial(reshaped, key=key, step=step, with_residual=residual) for step in (0, STEP)),
        key,
        OF_PATH - {"pressure_variation"} | {"stroke_width"},
    )
    for residual in (False, True)
    for key in ("mu", "sigma")
}


def simulate(name: str, path: str, studies: int) -> dict[tuple[str, str], dict[str, object]]:
    planting, signatures = PLANTINGS[name], svc2004(path)
    real = [signatures[writer, number] for writer in WRITERS for number in NUMBERS]
    before, after = (
        pd.DataFrame([try_fit(one, FitSettings()).measures for one in map(change, real)])
        for change in planting[:2]
    )
    steady = [key for key in PARAMETERS if key not in {planting.planted, *planting.follow}]
    rng, rows = np.random.default_rng(0), {}
    for design, second in {"other": slice(SIGNATURES, 2 * SIGNATURES), "same": slice(SIGNATURES)}.items():
        found = pd.DataFrame([_study(before, after, second, rng) for _ in range(studies)])
        false = found[steady].mean()
        rows[name, design] = {
            "planted found": found[planting.planted].mean(),
            "width found": found.stroke_width.mean(),
            "any false": found[steady].any(axis=1).mean(),
            "commonest false": false.max(),
            "which": false.idxmax() if false.max() else "",
        }
    return rows


def _study(before: pd.DataFrame, after: pd.DataFrame, second: slice, rng: np.random.Generator) -> pd.Series:
    """Whether each measure has a finding, in any table."""
    writers = rng.choice(len(WRITERS), SUBJECTS, replace=False)
    drawn = np.array([writer * len(NUMBERS) + rng.permutation(len(NUMBERS)) for writer in writers])
    subject = np.repeat(writers, SIGNATURES).astype(str)
    sessions = [
        before.iloc[drawn[:, :SIGNATURES].ravel()].assign(subject=subject, session="1", day=0),
        after.iloc[drawn[:, second].ravel()].assign(subject=subject, session="2", day=365),
    ]
    tests = pd.concat(analyse(pd.concat(sessions, ignore_index=True)).tests.values())
    return tests.groupby("parameter").finding.any().reindex(PARAMETERS, fill_value=False).astype(bool)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", help="SVC2004 Task 2")
    parser.add_argument("--studies", type=int, default=200)
    arguments = parser.parse_args()
    work = partial(simulate, path=arguments.zip, studies=arguments.studies)
    rows = {
        row: shares for part in map_on_cores(work, PLANTINGS, worker_count()) for row, shares in part.items()
    }
    print(pd.DataFrame.from_dict(rows, "index").to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main()
