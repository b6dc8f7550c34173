"""The summary that `sigstudy evaluate` prints and writes."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from sigstudy import __version__
from sigstudy.pen.dataset import Dataset
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.results.charts import jsonable
from sigstudy.results.tables import TextFile
from verification.methods.catalogue import FORGERIES, SCORE_DIRECTION
from verification.methods.evaluation import Evaluated
from verification.methods.summary import FIXED_FMRS


def summary_files(dataset: Dataset, matchers: list[str], result: Evaluated) -> tuple[TextFile, TextFile]:
    """As text, and as JSON."""
    tables = result.tables
    rates: dict[str, dict[str, Any]] = {name: dict.fromkeys(FORGERIES) for name in matchers}
    costs = {(row["matcher"], row["forgeries"]): row["cllr"] for row in _records(result, "calibration")}
    for row in _records(result, "verification_rates"):
        rates[row["matcher"]][row["forgeries"]] = _rates(row) | {
            "cllr": costs.get((row["matcher"], row["forgeries"]))
        }
    summary = {
        "version": __version__,
        "matcher": matchers[0],
        **asdict(result.design),
        "trials": int(tables["references"].trial.max()),
        "synthetic": bool(dataset.table.synthetic.any()),
        "scores": SCORE_DIRECTION,
        "rates": "Error rates are fractions from 0 to 1.",
        "signatures": len(dataset.table),
        "of_other_tasks": int((dataset.table.task != result.design.task).sum()),
        "enrolled": tables["references"].subject.nunique(),
        **rates.pop(matchers[0]),
        "other_matchers": rates,
        "differences": _records(result, "matcher_differences"),
        "missing_scores": _records(result, "missing_scores"),
        "not_enrolled": dict(tables["verification_not_enrolled"][["subject", "reason"]].to_numpy()),
        "skipped": [str(problem) for problem in dataset.problems],
    }
    description = "The settings, error rates, subjects not enrolled and files left out."
    return (
        TextFile("summary.txt", description, list(_lines(summary))),
        TextFile("summary.json", description, [json.dumps(summary, indent=2)]),
    )


def _records(result: Evaluated, table: str) -> list[dict[str, Any]]:
    return jsonable(result.tables[table].drop(columns="task").to_dict("records"))


def _rates(row: dict[str, Any]) -> dict[str, Any]:
    points = {
        target: {name: row[f"{name}_at_fmr_{target:g}"] for name in ("threshold", "fmr", "fnmr")}
        for target in FIXED_FMRS
    }
    return {
        name: row[name]
        for name in ("eer", "threshold", "per_writer_eer", "n_genuine", "n_forged", "n_missing")
    } | {
        "interval": None if row["eer_ci_low"] is None else [row["eer_ci_low"], row["eer_ci_high"]],
        "at_fmr": {target: point for target, point in points.items() if point["fnmr"] is not None},
    }


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    if summary["synthetic"]:
        yield "Synthetic data: these are not real signatures."
    design = "Matcher {matcher}, {protocol} protocol; references {references}, trials {trials}, seed {seed}"
    yield design.format(**summary) + ("; x, y and time only" if summary["xy_only"] else "")
    yield (
        f"Signatures read: {summary['signatures']:,}; files skipped: {len(summary['skipped']):,}; "
        f"subjects enrolled: {summary['enrolled']:,}; not enrolled: {len(summary['not_enrolled']):,}"
    )
    for name, usual in ("enrol", "each subject's first"), ("test", "all the others"):
        if summary["enrol"] or summary["test"]:
            yield f"Sessions to {name}: {', '.join(summary[name]) or usual}"
    if summary["of_other_tasks"] or summary["task"] != SIGNATURE:
        yield f"Task: {summary['task']}; left out for being of another task: {summary['of_other_tasks']:,}"
    yield SCORE_DIRECTION
    yield from _rate_lines(summary)
    for name, rates in summary["other_matchers"].items():
        yield f"\nMatcher {name}"
        yield from _rate_lines(rates)
    if summary["differences"]:
        yield "\nDifferences in EER, in percentage points; below 0, the first is the better"
    for each in summary["differences"]:
        ends = (
            ""
            if each["ci_low"] is None
            else f" (95% interval {100 * each['ci_low']:+.2f} to {100 * each['ci_high']:+.2f})"
        )
        pair = "{matcher} less {versus}, {forgeries}".format(**each)
        yield f"  {pair}: {100 * each['eer_difference']:+.2f}{ends}"
    if missing := summary["missing_scores"]:
        yield "\nMissing scores, which count as rejections"
        yield from (
            "  {matcher}, {subject}: {n_missing:,} of {n_scores:,}; {cause}".format(**each)
            for each in missing[:10]
        )
        yield from ["  and more in missing_scores.csv"] * (len(missing) > 10)
    if summary["not_enrolled"]:
        yield "\nNot enrolled"
        yield from (f"  {subject} {why}" for subject, why in summary["not_enrolled"].items())


def _rate_lines(by_kind: dict[str, Any]) -> Iterator[str]:
    for kind in FORGERIES:
        if (rates := by_kind[kind]) is None:
            yield f"\nThere are no {kind} forgeries beside genuine tests, so no error rates against them."
            continue
        interval = " (95% interval {:.2%} to {:.2%})".format(*rates["interval"]) if rates["interval"] else ""
        counts = f"{rates['n_genuine']:,} genuine, {rates['n_forged']:,} forgery scores"
        yield f"\n{kind.title()} forgeries ({counts})"
        yield f"  EER {rates['eer']:.2%}{interval} with one threshold, {rates['threshold']:.4g}"
        if (per_writer := rates["per_writer_eer"]) is not None:
            yield f"  EER {per_writer:.2%} with per-writer thresholds, chosen after seeing the scores"
        for target, point in rates["at_fmr"].items():
            yield f"  FNMR {point['fnmr']:.2%} at FMR {target:.1%}, threshold {point['threshold']:.4g}"
        if rates["cllr"] is not None:
            yield f"  Cllr {rates['cllr']:.3f}, calibrated on other writers"
        if rates["eer"] > 0.5:
            yield "  That is worse than chance. If the scores are distances, negate them."
