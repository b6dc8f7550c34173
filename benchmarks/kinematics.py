"""Measure the kinematic measures, and compare them with handwriting-features.

    python benchmarks/kinematics.py SVC2004-Task2.zip UCI-spirals.zip [PART ...] [--peer-python PATH]

handwriting-features needs pandas below 3, so it runs in a process and an environment of its own, which uv
makes unless one is named. Times are CPU times on one core, with the kernels already compiled.
"""

import argparse
import os
import pickle
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in a worker; idle threads would count as CPU time

import numpy as np
import pandas as pd
from lognormal import icc
from recordings import WRITERS, svc2004, uci_spirals
from rerecording import shrunk, slowed
from scipy.stats import mannwhitneyu

from ageing.methods.kinematics.movement import Movement, kinematics
from ageing.methods.parameters import KINEMATIC, Scale
from sigstudy.pen import Signature

UV_PEER = "uv run --isolated --no-project --with handwriting-features==1.0.9 --with pandas<3 python"
SHARED = ("duration", "in_air_time", "mean_speed", "peak_speed", "width", "height", "path_length")
SHARED += ("pen_lifts", "mean_pressure", "pressure_variation")
POWER_OF_TIME = {"duration": 1, "in_air_time": 1, "mean_speed": -1, "peak_speed": -1}
REPEATS = 3  # the quickest counts, on both sides

# The peer's clock starts once it has read a recording and split it into pen strokes, though ours includes the
# splitting. Jerk, stops and changes of speed are defined otherwise there, so neither side computes them.
PEER = """
import pickle, sys, time
from handwriting_features.features import HandwritingFeatures
from handwriting_sample import HandwritingSample

def measures(features):
    duration, speed = features.writing_duration_overall()[0], features.velocity()
    pressure, variation = features.pressure(statistics=("mean", "cv_parametric"))
    return {
        "duration": duration,
        "in_air_time": duration - features.writing_duration()[0],
        "mean_speed": speed.mean(),
        "peak_speed": speed.max(),
        "width": features.writing_width()[0],
        "height": features.writing_height()[0],
        "path_length": features.stroke_length().sum(),
        "pen_lifts": features.number_of_interruptions()[0] / 2,
        "mean_pressure": pressure,
        "pressure_variation": variation,
    }

with open(sys.argv[1], "rb") as file:
    recordings, repeats = pickle.load(file)
rows = []
for channels in recordings:
    seconds, splitting = [], []
    for _ in range(repeats):
        sample = HandwritingSample.from_list(channels, validate=False)
        start = time.process_time()
        features = HandwritingFeatures.from_sample(sample)
        split = time.process_time()
        values = measures(features)
        seconds.append(time.process_time() - split)
        splitting.append(split - start)
    values |= {"seconds": min(seconds), "splitting": min(splitting)}
    rows.append({name: float(value) for name, value in values.items()})
with open(sys.argv[1], "wb") as file:
    pickle.dump(rows, file)
"""


def by_peer(recordings: Sequence[Signature], python: list[str]) -> pd.DataFrame:
    def channels(signature: Signature) -> list[list[float]]:
        unused = np.zeros(len(signature.t))  # azimuth and tilt
        columns = signature.x, signature.y, signature.t, signature.pen_down * 1, unused, unused
        return [column.tolist() for column in (*columns, signature.pressure)]

    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "exchange.pickle")
        exchange.write_bytes(pickle.dumps((list(map(channels, recordings)), REPEATS)))
        subprocess.run([*python, "-c", PEER, str(exchange)], check=True, stdout=subprocess.DEVNULL)
        return pd.DataFrame(pickle.loads(exchange.read_bytes()))


def shared_measures(signature: Signature) -> dict[str, float]:
    movement = Movement(signature)
    return {name: float(KINEMATIC[name].value(movement)) for name in SHARED}


def median_ms(work: Callable[[Signature], object], recordings: Sequence[Signature]) -> float:
    def once(signature: Signature) -> float:
        start = time.process_time()
        work(signature)
        return time.process_time() - start

    return 1e3 * np.median([min(once(signature) for _ in range(REPEATS)) for signature in recordings])


def table(recordings: dict, change: Callable[[Signature], Signature] = lambda same: same) -> pd.DataFrame:
    rows = [kinematics(change(signature)) for signature in recordings.values()]
    return pd.DataFrame(rows, pd.MultiIndex.from_tuples(recordings))


def second_session(signatures: dict) -> dict:
    return {(writer, number): signatures[writer, number] for writer in WRITERS for number in range(11, 21)}


def page_of(signatures: Sequence[Signature], points: int) -> Signature:
    """Signatures side by side, eight to a line, up to the last ink within this many points."""
    rows, start = [], 0.0
    for place, each in enumerate(signatures):
        x, y = each.x + 100 * (place % 8), each.y - 60 * (place // 8)
        rows.append(np.column_stack([each.t + start, x, y, each.pen_down, each.pressure]))
        rows.append([[start + each.duration + 0.15, x[-1], y[-1], 0, 0]])
        start += each.duration + 0.3
    kept = np.concatenate(rows)[:points]
    t, x, y, down, pressure = kept[: np.flatnonzero(kept[:, 3])[-1] + 1].T.copy()
    return replace(signatures[0], t=t, x=x, y=y, pen_down=down > 0, pressure=pressure)


def peer(signatures: dict, _: dict, python: list[str]) -> None:
    every = list(signatures.values())
    sets = {"signatures": every} | {f"{n:,} points": [page_of(every, n)] for n in (20_000, 50_000, 100_000)}
    theirs = {label: by_peer(recordings, python) for label, recordings in sets.items()}
    for label, recordings in sets.items():
        ours, other = median_ms(shared_measures, recordings), 1e3 * theirs[label].seconds.median()
        print(
            f"{label}: {len(SHARED)} shared measures {ours:.3f} ms, handwriting-features {other:.3f} ms, "
            f"{other / ours:.1f} times (its splitting takes {1e3 * theirs[label].splitting.median():.1f} ms "
            f"more); all {len(KINEMATIC)} of ours {median_ms(kinematics, recordings):.3f} ms"
        )
    mine, other = pd.DataFrame(map(shared_measures, every)), theirs["signatures"][list(SHARED)]
    excess = 100 * (mine / other - 1).where(other > 1e-9)
    spread = {f"{share:.0%} quantile of excess, %": excess.quantile(share) for share in (0.05, 0.5, 0.95)}
    print(pd.DataFrame({"r": mine.corrwith(other), **spread}).round(3).to_string())


def repeatability(signatures: dict, _: dict) -> None:
    for name, values in table(second_session(signatures)).items():
        complete = values.unstack().dropna().to_numpy()
        figure = f"{icc(complete):.2f}, of {len(complete)} writers" if len(complete) > 1 else "none"
        print(f"{name}: ICC(1) {figure}; {values.count()} of {len(values)} have a value")


def invariance(signatures: dict, _: dict) -> None:
    """The error left once the planted change is divided out."""
    chosen = second_session(signatures)
    base = table(chosen).dropna(axis=1, thresh=len(WRITERS))
    of_time = np.array([POWER_OF_TIME.get(name, 0) for name in base])
    of_length = np.array([KINEMATIC[name].scale is Scale.LENGTH for name in base])
    changes = {f"time × {k}": (partial(slowed, factor=k), k**of_time) for k in (0.6, 0.7, 0.9, 1.1, 1.4)}
    changes |= {f"size × {k}": (partial(shrunk, factor=k), k**of_length) for k in (0.6, 0.9)}
    changes |= {f"{hz} Hz": (partial(slowed, factor=1, rate_hz=hz), 1) for hz in (60, 200)}
    shifts = {
        label: (table(chosen, change)[base.columns] / planted - base).groupby(level=0).mean().round(10)
        for label, (change, planted) in changes.items()
    }
    within = base.groupby(level=0).var().mean() ** 0.5
    for title, divisor in {
        "in per cent": lambda _: base.mean().abs() / 100,
        "over the SD of one writer's signatures": lambda _: within,
        "over the SD of the writers' paired differences (dz; 0.32 is p = 0.05)": lambda shift: shift.std(),
    }.items():
        columns = {label: shift.mean() / divisor(shift) for label, shift in shifts.items()}
        print(f"mean shift {title}\n{pd.DataFrame(columns).fillna(0).round(3).to_string()}")


def spirals(signatures: dict, drawings: dict) -> None:
    values = table(drawings)
    found = values.spiral_spacing.groupby(level=1).agg(["count", "size"])
    for task, label in enumerate(("static spirals", "dynamic spirals", "circles")):
        print(f"{label}: {found['count'][task]} of {found['size'][task]} count as spirals")
    print(f"signatures: {table(signatures).spiral_spacing.count()} of {len(signatures)} count as spirals")
    static = values.xs(0, level=1)
    slower = table({key: drawings[key] for key in drawings if key[1] == 0}, partial(slowed, factor=1.4))
    kept = ["spiral_spacing", "spiral_deviation", "path_length", "jerk", "speed_peaks", "pauses"]
    shift = 100 * (slower[kept].mean() / static[kept].mean() - 1)
    print("static spiral, time × 1.4:", ", ".join(f"{name} {shift[name]:+.1f}%" for name in kept))
    control = static.index.str.startswith("C")
    print(f"static spiral, medians of {control.sum()} controls and {(~control).sum()} patients:")
    for name, column in static.dropna(axis=1, how="all").items():
        controls, patients = column[control].dropna(), column[~control].dropna()
        test = mannwhitneyu(patients, controls)
        print(
            f"  {name}: {controls.median():.3g} and {patients.median():.3g}; AUC "
            f"{test.statistic / len(controls) / len(patients):.2f}, p {test.pvalue:.2g}; n {column.count()}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("svc2004", help="SVC2004 Task 2")
    parser.add_argument("uci", help="the UCI spirals")
    parser.add_argument("parts", nargs="*", help="peer, repeatability, invariance, spirals; all by default")
    parser.add_argument("--peer-python", help="a Python that has handwriting-features 1.0.9")
    arguments = parser.parse_args()
    python = [arguments.peer_python] if arguments.peer_python else UV_PEER.split()
    parts = {"peer": partial(peer, python=python)}
    parts |= {part.__name__: part for part in (repeatability, invariance, spirals)}
    signatures, drawings = svc2004(arguments.svc2004), uci_spirals(arguments.uci)
    kinematics(signatures[1, 1])
    for name in arguments.parts or parts:
        print(f"\n== {name}")
        parts[name](signatures, drawings)


if __name__ == "__main__":
    main()
