"""The table of error rates, which the dashboard, the comparison and the report share."""

from verification.methods.catalogue import MATCHERS
from verification.results import FORGERIES, Evaluation, Json


def rate_table(evaluations: list[Evaluation]) -> Json:
    """A row for each kind of forgery, run and matcher; a column for each FMR that any of them can measure."""
    rows = [
        rates | {"kind": kind, "run": evaluation.run, "matcher": MATCHERS[matcher].label}
        for kind in FORGERIES
        for evaluation in evaluations
        for matcher in evaluation.matchers
        if (rates := evaluation.headline(matcher).get(kind))
    ]
    targets = sorted({point["target"] for row in rows for point in row["at_fmr"]}, reverse=True)
    for row in rows:
        measured = {point["target"]: point["fnmr"] for point in row["at_fmr"]}
        row["fnmrs"] = [measured.get(target) for target in targets]
    return {
        "rows": rows,
        "targets": [f"{100 * target:g}%" for target in targets],
        "evaluations": evaluations,
        "several": len(evaluations) > 1,
    }
