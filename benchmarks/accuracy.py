"""Measure the matchers' error rates on SVC2004 Task 2, as docs/fusion.md reports them.

    python benchmarks/accuracy.py SVC2004-Task2.zip [protocols] [halves] [tablets] [components]
        [ageing] [features]

Figures are in per cent. A pair is the mean over the seeds and, in brackets, the worst seed.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline

from sigstudy.pen import Signature
from sigstudy.pen.collection import read_collection
from verification.methods import Design, Kind, Pairs, Record, Scores, curve, plan, score_task, template_ageing
from verification.methods.catalogue import MATCHERS
from verification.methods.components import COMPONENTS
from verification.methods.fusion import fusion
from verification.methods.workspace import Workspace

SEEDS = range(10)
DESIGNS = {
    "cross-session": Design(),
    "mixed": Design("mixed"),
    "first": Design("first"),
    "cross-session, x, y and time only": Design(xy_only=True),
    "cross-session, one reference": Design(references=1),
}
Load = Callable[[int], Signature]


def eers(scores: Scores) -> list[float]:
    """Skilled with one threshold, skilled with per-writer thresholds, and random with one threshold."""

    def eer(own: Scores, kind: Kind) -> float:
        return 100 * curve(own.of(Kind.GENUINE), own.of(kind)).eer

    per_writer = np.mean([eer(own, Kind.SKILLED) for own in scores.by_subject.values()])
    return [eer(scores, Kind.SKILLED), per_writer, eer(scores, Kind.RANDOM)]


class Bench:
    def __init__(self, records: list[Record], load: Load) -> None:
        self.records, self.load = records, load
        self.pairs: dict[str, Pairs] = defaultdict(Pairs)

    def row(self, label: str, matcher: str, design: Design, seeds: range = SEEDS) -> None:
        found = []
        for seed in seeds:
            tasks = plan(self.records, replace(design, seed=seed)).tasks
            parts = (score_task(task, self.load, [matcher], self.pairs[task.subject]) for task in tasks)
            found.append(eers(Scores.combine(part[matcher] for part in parts)))
        cells = [f"{np.mean(values):.2f} ({max(values):.2f})" for values in zip(*found, strict=True)]
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


def protocols(records: list[Record], signatures: list[Signature]) -> None:
    bench = Bench(records, signatures.__getitem__)
    for matcher in MATCHERS:
        for label, design in DESIGNS.items():
            bench.row(f"`{matcher}` | {label}", matcher, design)


def halves(records: list[Record], signatures: list[Signature]) -> None:
    """Fusion's figures as under `protocols`, for the odd-numbered and the even-numbered writers apart."""
    for half, remainder in {"odd": 1, "even": 0}.items():
        own = [record for record in records if int(record.subject.removeprefix("U")) % 2 == remainder]
        bench = Bench(own, signatures.__getitem__)
        for label, design in DESIGNS.items():
            bench.row(f"{half} | {label}", "fusion", design)


def rerecorded(signature: Signature, rate: float, grid_mm: float, jitter: float = 0) -> Signature:
    """As another tablet might have recorded it; `jitter` is the clock's error in seconds."""
    rng, rows = np.random.default_rng(len(signature.t)), []
    azimuth = np.unwrap(signature.azimuth, period=360)
    channels = np.column_stack([signature.x, signature.y, signature.pressure, azimuth, signature.altitude])
    for stroke in signature.pen_strokes:
        t = signature.t[stroke]
        times = np.arange(t[0], t[-1] + 1e-6, 1 / rate)
        values = CubicSpline(t, channels[stroke])(times) if len(t) > 1 else channels[stroke]
        times[1:-1] += rng.uniform(-jitter, jitter, len(times[1:-1]))
        rows += [np.column_stack([times, np.ones(len(times)), values]), [times[-1] + 1e-4, 0, *values[-1]]]
    t, down, x, y, *pen = np.vstack(rows[:-1]).T
    return Signature(t, np.round(x / grid_mm), np.round(y / grid_mm), down > 0, *pen)


def tablets(records: list[Record], signatures: list[Signature]) -> None:
    def new_tablet(id: int) -> Signature:
        if records[id].genuine and records[id].session == 1:
            return signatures[id]
        signature = rerecorded(signatures[id], 133, 0.005)
        return replace(signature, pressure=signature.pressure * 8)

    def phone(id: int) -> Signature:
        return replace(
            rerecorded(signatures[id], 60, 0.15, 0.002), pressure=None, azimuth=None, altitude=None
        )

    loads: dict[str, Load] = {
        "200 Hz": lambda id: rerecorded(signatures[id], 200, 0.01),
        "no pen angles": lambda id: replace(signatures[id], azimuth=None, altitude=None),
        "tested on a new tablet: 133 Hz, eight times the pressure range": new_tablet,
        "a phone: 60 Hz, ±2 ms clock error, 0.15 mm pixels, x, y and time only": phone,
    }
    for label, load in loads.items():
        recorded = [load(id) for id in range(len(signatures))]
        Bench(records, recorded.__getitem__).row(label, "fusion", Design(), range(3))


def components(records: list[Record], signatures: list[Signature]) -> None:
    """Fusion's cross-session skilled EER with one threshold, from each component alone and without it."""
    parts, genuine = defaultdict(list), []
    for task in plan(records, Design()).tasks:
        workspace = Workspace(signatures.__getitem__)
        for template, own in task.trials:
            genuine += [True] * len(own) + [False] * len(task.skilled)
            for name, values in fusion(workspace, template.references, own + task.skilled).items():
                parts[name] += values.tolist()
    is_genuine, whole = np.array(genuine), np.sum(list(parts.values()), axis=0)
    for name, part in parts.items():
        alone, without = (curve(s[is_genuine], s[~is_genuine]).eer for s in (np.array(part), whole - part))
        print(f"| {COMPONENTS[name].label} | {100 * alone:.1f} | {100 * without:.1f} |")


def ageing(records: list[Record], signatures: list[Signature]) -> None:
    """Fusion's skilled EER, and its FNMR at the frozen threshold, by template and session."""
    tasks = plan(records, Design(trials=1, ageing=True)).tasks
    scores = Scores.combine(score_task(task, signatures.__getitem__)["fusion"] for task in tasks)
    for step in template_ageing(scores, MATCHERS["fusion"].threshold).steps:
        print(f"| {step.policy} | {step.step + 1} | {100 * step.eer:.1f} | {100 * step.fnmr:.1f} |")


def features(records: list[Record], signatures: list[Signature]) -> None:
    """Eigenspace with global features, local ones and both, and then with subspaces of other sizes."""
    bench = Bench(records, signatures.__getitem__)
    for protocol in "cross-session", "mixed":
        for matcher in "eigenspace-global", "eigenspace-local", "eigenspace":
            bench.row(f"`{matcher}` | {protocol}", matcher, Design(protocol), range(3))
    for dimensions in 1, 4:
        bench.row(
            f"`eigenspace` | cross-session, L = {dimensions}",
            "eigenspace",
            Design(dimensions=dimensions),
            range(3),
        )


def main() -> None:
    parts = {part.__name__: part for part in (protocols, halves, tablets, components, ageing, features)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path")
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    entries = list(read_collection(options.path))
    identities = enumerate(entry.identity for entry in entries)
    records = [Record(id, i.subject, i.genuine, int(i.session or 0), i.number) for id, i in identities]
    for name in options.parts:
        print(f"\n{name}: {parts[name].__doc__ or eers.__doc__}")
        parts[name](records, [entry.signature for entry in entries])


if __name__ == "__main__":
    main()
