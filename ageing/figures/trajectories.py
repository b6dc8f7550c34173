"""Each subject's path through time. Drawn by the page from cached values, so that it can pick out anyone."""

import math
from collections import defaultdict
from typing import TypedDict

from ageing.figures.parts import axes, evenly, line, linked_points
from sigstudy.results.charts import BLUE, GREY, INK, VERMILION, Chart, Plotly, make_chart, plain

MOST_SUBJECTS = 200


class Visits(TypedDict):
    """Each list has a value for each session of a returning subject."""

    subject: list[str]
    session: list[str]
    link: list[str]
    x: list[float]
    x_title: str
    x_column: str
    x_axis: Plotly


class Series(TypedDict):
    """One measure at those sessions."""

    key: str
    label: str
    y_title: str
    warning: str
    values: list[float]
    band: list[list[float]]  # the x and the three quartiles of each session
    slope: list[list[float]] | None  # the x and the y of its ends


def trajectory_chart(visits: Visits, series: Series, chosen: str) -> Chart:
    rows_of = defaultdict(list)
    for row, subject in enumerate(visits["subject"]):
        if not math.isnan(series["values"][row] + visits["x"][row]):
            rows_of[subject].append(row)
    codes = list(rows_of)
    others = [codes[index] for index in evenly(len(codes), MOST_SUBJECTS) if codes[index] != chosen]

    def paths(subjects: list[str], name: str, colour: str, opacity: float, width: float) -> list[Plotly]:
        rows = [row for subject in subjects for row in rows_of[subject]]
        # NaN lifts the pen between one subject and the next.
        x, y = (
            [
                value
                for subject in subjects
                for value in (*(values[row] for row in rows_of[subject]), math.nan)
            ]
            for values in (visits["x"], series["values"])
        )
        points = linked_points(
            (visits["x"][row] for row in rows),
            (series["values"][row] for row in rows),
            (plain(f"{visits['subject'][row]}, session {visits['session'][row]}") for row in rows),
            (visits["link"][row] for row in rows),
            color=colour,
            opacity=opacity + 0.2,
            size=3 + 2 * width,
        )
        return [line(x, y, name, color=colour, width=width) | {"opacity": opacity}, points]

    picked = [chosen] if chosen in rows_of else []
    traces = paths(others, "Subjects", GREY if picked else BLUE, 0.35, 1)
    if series["slope"]:
        ends, fitted = series["slope"]
        traces.append(line(ends, fitted, "Mean slope", color=INK, width=3, dash="dash"))
    if picked:
        traces += paths(picked, plain(chosen), VERMILION, 0.8, 2.5)
    drawn = others + picked
    return make_chart(
        f"trajectories-{series['key']}",
        f"{series['label']}: each subject’s session means (n = {len(codes):,})",
        traces,
        axes(
            visits["x_title"], series["y_title"], series["warning"], x=visits["x_axis"], y={"zeroline": False}
        ),
        columns=["subject", "session", visits["x_column"], series["key"]],
        rows=[
            (subject, visits["session"][row], visits["x"][row], series["values"][row])
            for subject in drawn
            for row in rows_of[subject]
        ],
        caption=f"{len(drawn)} subjects are drawn; all are in sessions.csv."
        if len(drawn) < len(codes)
        else "",
        height=440,
    )


def among_the_cohort(visits: Visits, series: Series, rows: list[int]) -> Chart:
    """A small chart of one subject's `rows`, over the middle half of everyone."""
    x, low, middle, high = series["band"]
    own = [row for row in rows if not math.isnan(series["values"][row] + visits["x"][row])]
    own_x, own_y = ([values[row] for row in own] for values in (visits["x"], series["values"]))
    texts = (plain(f"Session {visits['session'][row]}") for row in own)
    traces = [
        line(x, low, width=0),
        line(x, high, width=0) | {"fill": "tonexty", "fillcolor": f"{GREY}33"},
        line(x, middle, color=GREY, width=1.5),
        line(own_x, own_y, color=VERMILION, width=2),
        linked_points(own_x, own_y, texts, (visits["link"][row] for row in own), color=VERMILION, opacity=1),
    ]
    x_title = "Months" if visits["x_column"] == "months" else "Session"
    layout = axes(x_title, "", x=visits["x_axis"], y={"zeroline": False})
    layout["margin"] = {"l": 48, "r": 10, "t": 18, "b": 44}
    columns = [visits["x_column"], series["key"]]
    return make_chart(
        f"subject-{series['key']}",
        series["y_title"],
        traces,
        layout,
        columns=columns,
        rows=zip(own_x, own_y, strict=True),
        height=175,
    )
