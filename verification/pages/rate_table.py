"""The table of error rates, which the dashboard, the comparison and the report share."""

from itertools import product
from typing import NamedTuple

from verification.methods.catalogue import FORGERIES
from verification.results import Evaluation, Headline


class Row(Headline):
    matcher: str
    fnmrs: list[float | None]  # at each of the table's targets


class Group(NamedTuple):
    kind: str
    evaluation: Evaluation
    rows: list[Row]


class RateTable(NamedTuple):
    groups: list[Group]  # one for each kind of forgery and run
    targets: list[str]  # each FMR that any matcher can measure
    several: bool


def rate_table(evaluations: list[Evaluation]) -> RateTable:
    every = [
        rates for each in evaluations for name in each.matchers for rates in each.headline(name).values()
    ]
    targets = sorted({point["target"] for rates in every for point in rates["at_fmr"]}, reverse=True)
    groups = []
    for kind, evaluation in product(FORGERIES, evaluations):
        headlines = {matcher: evaluation.headline(matcher).get(kind) for matcher in evaluation.matchers}
        if rows := [_row(matcher, rates, targets) for matcher, rates in headlines.items() if rates]:
            groups.append(Group(kind, evaluation, rows))
    return RateTable(groups, [f"{100 * target:g}%" for target in targets], len(evaluations) > 1)


def _row(matcher: str, rates: Headline, targets: list[float]) -> Row:
    measured = {point["target"]: point["fnmr"] for point in rates["at_fmr"]}
    return {**rates, "matcher": matcher, "fnmrs": [measured.get(target) for target in targets]}
