"""The table of error rates, which the dashboard, the comparison and the report share."""

from itertools import product

from verification.results import FORGERIES, Evaluation, Json


def rate_table(evaluations: list[Evaluation]) -> Json:
    """A group of matchers for each kind of forgery and run, and a column for each FMR that any can
    measure."""
    groups: list[Json] = []
    for kind, evaluation in product(FORGERIES, evaluations):
        headlines = {matcher: evaluation.headline(matcher) for matcher in evaluation.matchers}
        if rows := [
            rates[kind] | {"matcher": matcher} for matcher, rates in headlines.items() if kind in rates
        ]:
            groups.append({"kind": kind, "evaluation": evaluation, "rows": rows})
    every_row = [row for group in groups for row in group["rows"]]
    targets = sorted({point["target"] for row in every_row for point in row["at_fmr"]}, reverse=True)
    for row in every_row:
        measured = {point["target"]: point["fnmr"] for point in row["at_fmr"]}
        row["fnmrs"] = [measured.get(target) for target in targets]
    return {"groups": groups, "targets": [f"{100 * t:g}%" for t in targets], "several": len(evaluations) > 1}
