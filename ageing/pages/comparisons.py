"""The page that compares by a variable."""

from typing import TypedDict

import pandas as pd

from ageing.figures.comparisons import Picture, group_boxes, scatter
from ageing.methods.statistics.confounds import COLUMN_OF, FACTORS
from ageing.methods.statistics.covariates import values_of
from ageing.pages.panels import Member, Panel, make_panel, members_of
from ageing.results import COMPARING, Results
from ageing.wording import format_tests
from sigstudy.pen.walking import natural_order


class Group(TypedDict):
    level: str
    members: list[Member]


class ComparedVariable(TypedDict):
    name: str
    label: str
    is_number: bool
    reference: str
    groups: list[Group]
    no_value: int
    no_covariate: int
    adjusted_for: list[str]  # labels
    first_only: bool  # between people, only first sessions are compared
    per: str  # the unit of time
    confounds: list[str]
    unadjusted: list[tuple[str, str]]  # the name and label of each confounding factor that could be


class ComparePage(TypedDict):
    variables: list[ComparedVariable]


def compare_page(results: Results) -> ComparePage | None:
    return {"variables": [_compared(results, name) for name in results.compared]} if results.keys else None


def _compared(results: Results, name: str) -> ComparedVariable:
    members, confounds = _members(results, name), results.confounds("variable", name)
    tests = [
        test
        for table in COMPARING.values()
        for key in results.keys
        for test in results.tests(table, key, name)
    ]
    adjusted = list(filter(None, next((test["adjusted_for"] for test in tests), "").split(", ")))
    factors = {COLUMN_OF[found["factor"]]: FACTORS[found["factor"]] for found in confounds}
    return {
        "name": name,
        "label": results.label_of(name),
        "is_number": bool(members.value.notna().any()),
        "reference": next((test["reference"] for test in tests), ""),
        "groups": [
            {"level": level, "members": members_of(results, members.subject[members.level == level])}
            for level in _levels(members.level, tests[0]["reference"] if tests else "")
        ],
        "no_value": results.tables["sessions"].subject.nunique() - len(members),
        "no_covariate": int((~members.has_covariates.astype(bool)).sum()),
        "adjusted_for": [results.label_of(each) for each in adjusted],
        "first_only": any(test["sessions_used"] == "first" for test in tests),
        "per": next((test["per"] for test in tests if "per" in test), ""),
        "confounds": [
            found["statement"] + " This is adjusted for." * (COLUMN_OF[found["factor"]] in adjusted)
            for found in confounds
        ],
        "unadjusted": [factor for factor in factors.items() if factor[0] not in (*adjusted, "unit")],
    }


def comparison_panel(results: Results, key: str, name: str, question: str) -> Panel:
    tests = results.tests(COMPARING[question], key, name)
    label, variable = results.analysis.parameter(key).label, results.label_of(name)
    if question == "within":
        points = _within(results, key, name)
        title, y_title = (
            f"{label} with {variable}, within people",
            results.with_unit("From own mean", key),
        )
    else:
        members = _members(results, name)
        members = members[members.has_covariates.astype(bool)]
        points = members[["subject"]].assign(
            x=members.value if members.value.notna().any() else members.level
        )
        if question == "between":
            points["y"] = members[key]
            title, y_title = f"{label} by {variable}", results.with_unit("Mean", key)
        else:
            slopes = {row["subject"]: row["estimate"] for row in results.rows("individual_changes", key)}
            points["y"], title = (
                points.subject.map(slopes).astype(float),
                f"{label}: each person’s slope, by {variable}",
            )
            y_title = results.with_unit(f"Change per {tests[0]['per']}", key)
    is_number = not tests[0]["level"]
    x_title = variable + ", from own mean" * (is_number and question == "within")
    warning = results.comparison_warning(name, tests[0]["adjusted_for"])
    picture = Picture(f"{question}-{name}-{key}", title, x_title, y_title, warning, points.dropna())
    if is_number:
        return make_panel(results, key, scatter(results, picture, tests[0]), format_tests("Per unit", tests))
    chart = group_boxes(results, picture, _levels(picture.points.x, tests[0]["reference"]))
    return make_panel(results, key, chart, format_tests("{level} − {reference}", tests))


def _within(results: Results, key: str, name: str) -> pd.DataFrame:
    visits = results.followed
    points = visits[["subject"]].assign(x=values_of(visits, name), y=results.trajectories[key]).dropna()
    points = points[points.groupby("subject").x.transform("nunique") > 1]
    centred = ["y", "x"] if points.x.dtype.kind == "f" else ["y"]
    return points.assign(
        **{axis: points[axis] - points.groupby("subject")[axis].transform("mean") for axis in centred}
    )


def _members(results: Results, name: str) -> pd.DataFrame:
    members = results.tables["compared_subjects"]
    return members[members.variable == name]


def _levels(levels: pd.Series, reference: str) -> list[str]:
    return sorted(set(levels) - {""}, key=lambda level: (level != reference, natural_order(level)))
