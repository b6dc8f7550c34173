"""Time `distance` and `align` side by side with dtaidistance's C code.

    uv run --extra benchmark python benchmarks/alignment.py SVC2004-Task2.zip

Times are CPU times on one core, through the public functions, with the kernels already compiled.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
from dtaidistance import dtw_ndim

from sigstudy.pen import Signature
from sigstudy.pen.collection import read_collection
from verification.methods import align, distance

Pair = tuple[np.ndarray, np.ndarray]
PAIRS, ROUNDS = 400, 5


def series(signature: Signature, channels: int) -> np.ndarray:
    """Standardised x and y, then pressure and altitude, then the first and second differences of all four."""
    base = np.column_stack([signature.x, signature.y, signature.pressure, signature.altitude])
    slope = np.gradient(base, axis=0)
    values = np.hstack([base, slope, np.gradient(slope, axis=0)])[signature.pen_down, :channels]
    return np.ascontiguousarray((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9))


def fastest(functions: list[Callable[..., object]], pairs: list[Pair]) -> np.ndarray:
    """Each function's best time in seconds. They take turns, so that a busy moment slows them alike."""
    times = np.empty((ROUNDS, len(functions)))
    for turn, place in np.ndindex(times.shape):
        start = time.process_time()
        for pair in pairs:
            functions[place](*pair)
        times[turn, place] = time.process_time() - start
    return times.min(axis=0)


def compare(signatures: list[Pair], channels: int) -> None:
    pairs = [(series(a, channels), series(b, channels)) for a, b in signatures]
    cells = sum(len(a) * len(b) for a, b in pairs)
    gap = max(abs(distance(*pair) / dtw_ndim.distance_fast(*pair) ** 2 - 1) for pair in pairs)
    peers = {distance: dtw_ndim.distance_fast, align: partial(dtw_ndim.warping_path, use_c=True)}
    for ours, theirs in peers.items():
        own, peer = fastest([ours, theirs], pairs) / cells * 1e9
        print(
            f"{ours.__name__:8} {channels:2} channels: {own:.2f} ns/cell, peer {peer:.2f}: {peer / own:.1f}×"
        )
    print(f"  the costs differ by at most {gap:.0e} of their size")


def long_pair(channels: int) -> None:
    a, b = np.random.default_rng(0).normal(size=(2, 13_000, channels)).cumsum(axis=1)
    tracemalloc.start()
    start = time.process_time()
    align(a, b)
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"align two series of 13,000 points, {channels} channels: {seconds:.2f} s, {peak / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path")
    writers: dict[str | None, list] = {}
    for entry in read_collection(parser.parse_args().path):
        writers.setdefault(entry.identity.subject, []).append(entry.signature)
    rng, groups = np.random.default_rng(0), list(writers.values())
    signatures = [rng.choice(groups[place % len(groups)], 2, replace=False) for place in range(PAIRS)]
    print(
        f"{PAIRS} pairs, each of one writer; median length {np.median([len(a.t) for a, _ in signatures]):.0f}"
    )
    for channels in (2, 12):
        compare(signatures, channels)
        long_pair(channels)


if __name__ == "__main__":
    main()
