"""What `sigstudy evaluate` writes and prints."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import Any

from sigstudy import __version__
from sigstudy.results.tables import write_csv
from verification.management.corpus import Corpus
from verification.methods import Kind, Scores, error_rates
from verification.methods.catalogue import SCORE_DIRECTION
from verification.methods.protocols import Plan
from verification.methods.summary import Rates, SubjectRates

_KINDS = {kind: kind.name.lower() for kind in Kind}


def write_report(out: Path, corpus: Corpus, plan: Plan, matcher: str, scores: Scores) -> str:
    """Returns the summary as text."""
    found = {
        _KINDS[kind]: error_rates(scores, kind, plan.design.seed) for kind in (Kind.SKILLED, Kind.RANDOM)
    }
    rates = {kind: own for kind, own in found.items() if own}
    _write_scores(out, corpus.names, scores)
    _write(
        out / "per_subject.csv",
        ["forgeries", *(column.name for column in fields(SubjectRates))],
        ([kind, *astuple(subject)] for kind, own in rates.items() for subject in own.subjects),
    )
    _write(
        out / "det.csv",
        ["forgeries", "threshold", "fmr", "fnmr"],
        ([kind, *point] for kind, own in rates.items() for point in zip(*astuple(own.curve), strict=True)),
    )
    summary = {
        "version": __version__,
        "matcher": matcher,
        **{name: value for name, value in asdict(plan.design).items() if name != "ageing"},
        "trials": len(plan.tasks[0].trials),
        "synthetic": corpus.synthetic,
        "scores": SCORE_DIRECTION,
        "rates": "Error rates are fractions from 0 to 1.",
        "signatures": len(corpus.names),
        "enrolled": len(plan.tasks),
        **{kind: own and _headline(own) for kind, own in found.items()},
        "not_enrolled": plan.not_enrolled,
        "skipped": corpus.skipped,
    }
    text = "\n".join(_lines(summary, found))
    (out / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
    (out / "summary.txt").write_text(text + "\n", encoding="utf-8")
    return text


def _write_scores(out: Path, names: list[str], scores: Scores) -> None:
    _write(
        out / "scores.csv",
        ["trial", "subject", "file", "kind", "score"],
        ((t.trial, t.subject, names[id], _KINDS[kind], score) for t, id, kind, score in scores),
    )
    _write(
        out / "references.csv",
        ["trial", "subject", "file"],
        ((t.trial, t.subject, names[id]) for t in scores.templates for id in t.references),
    )
    for kind, name in _KINDS.items():
        (out / f"{name}.txt").write_text("".join(f"{score}\n" for score in scores.of(kind).tolist()))


def _write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_csv(stream, columns, rows)


def _headline(rates: Rates) -> dict[str, Any]:
    names = ("eer", "threshold", "interval", "per_writer_eer", "n_genuine", "n_forged")
    at_fmr = {target: point._asdict() for target, point in rates.at_fmr.items()}
    return {name: getattr(rates, name) for name in names} | {"at_fmr": at_fmr}


def _lines(summary: dict[str, Any], found: dict[str, Rates | None]) -> Iterator[str]:
    if summary["synthetic"]:
        yield "Synthetic data: these are not real signatures."
    design = "Matcher {matcher}, {protocol} protocol; references {references}, trials {trials}, seed {seed}"
    yield design.format(**summary) + ("; x, y and time only" if summary["xy_only"] else "")
    yield (
        f"Signatures read: {summary['signatures']:,}; files skipped: {len(summary['skipped']):,}; "
        f"subjects enrolled: {summary['enrolled']:,}; not enrolled: {len(summary['not_enrolled']):,}"
    )
    yield SCORE_DIRECTION
    for kind, rates in found.items():
        if rates is None:
            yield f"\nThere are no {kind} forgeries, so no error rates against them."
            continue
        interval = " (95% interval {:.2%} to {:.2%})".format(*rates.interval) if rates.interval else ""
        yield f"\n{kind.title()} forgeries ({rates.n_genuine:,} genuine, {rates.n_forged:,} forgery scores)"
        yield f"  EER {rates.eer:.2%}{interval} with one threshold, {rates.threshold:.3f}"
        yield f"  EER {rates.per_writer_eer:.2%} with per-writer thresholds, chosen after seeing the scores"
        for target, point in rates.at_fmr.items():
            yield f"  FNMR {point.fnmr:.2%} at FMR {target:.1%}, threshold {point.threshold:.3f}"
    if summary["not_enrolled"]:
        yield "\nNot enrolled"
        yield from (f"  {subject} {why}" for subject, why in summary["not_enrolled"].items())
