"""The page on who changes most."""

import math
from statistics import median
from typing import TypedDict

from ageing.figures.parts import HEIGHT, MOST_POINTS, axes, error_bars, evenly, linked_points
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.options import ALPHA
from ageing.results import Results, Row
from ageing.wording import format_interval, format_number
from sigstudy.results.charts import GREY, VERMILION, Chart, make_chart, plain

_MOST_NAMED = 4


class Person(TypedDict):
    subject: str
    link: str
    sessions: int
    tested: int
    reliable: int
    beyond_chance: bool  # some change is reliable even after correcting for all of the person's measures
    largest: list[tuple[str, str]]  # of the reliable changes: the measure's key, and words


class PeoplePage(TypedDict):
    people: list[Person]  # ranked
    measures: list[tuple[str, int, int, float]]  # key, subjects tested, those who changed, and by chance
    per: str


class Change(TypedDict):
    subject: str
    link: str
    sessions: int
    slope: str
    interval: str
    change: str
    z: str
    reliable: bool


class Ranking(TypedDict):
    label: str
    unit: str
    chart: Chart | None
    rows: list[Change]
    notes: list[str]


def people_page(results: Results) -> PeoplePage | None:
    changes = results.tables.get("individual_changes")
    if changes is None or (changes := changes[changes.p.notna()]).empty:
        return None
    changes = changes.assign(size=changes.z.abs()).sort_values("size", ascending=False)
    by_subject = changes.groupby("subject")
    ranked = by_subject.agg(
        sessions=("sessions", "max"),
        tested=("z", "size"),
        reliable=("reliable", "sum"),
        size=("size", "mean"),
    )
    largest: dict[str, list[tuple[str, str]]] = {code: [] for code in ranked.index}
    top = changes[changes.reliable].groupby("subject").head(_MOST_NAMED)
    for code, key, z in top[["subject", "parameter", "z"]].to_numpy():
        largest[code].append((key, f"{PARAMETERS[key].label} {'↑' if z > 0 else '↓'}"))
    strong = set(changes.subject[changes.reliable & (changes.p * by_subject.p.transform("size") < ALPHA)])
    counts = changes.groupby("parameter").reliable.agg(["size", "sum"])
    return {
        "people": [
            Person(
                subject=code,
                link=results.subject_links[code],
                sessions=sessions,
                tested=tested,
                reliable=reliable,
                beyond_chance=code in strong,
                largest=largest[code],
            )
            for code, sessions, tested, reliable, _ in ranked.sort_values(
                ["reliable", "size"], ascending=False
            ).itertuples()
        ],
        "measures": [(key, n, changed, ALPHA * n) for key, n, changed in counts.itertuples()],
        "per": changes.per.iloc[0],
    }


def ranking(results: Results, key: str) -> Ranking:
    rows = [row for row in results.rows("individual_changes", key) if not math.isnan(row["p"])]
    rows.sort(key=lambda row: (not row["reliable"], -abs(row["z"])))
    margin = median(row["ci_high"] - row["ci_low"] for row in rows) / 2 if rows else math.nan
    parameter = PARAMETERS[key]
    return {
        "label": parameter.label,
        "unit": results.unit(key),
        "chart": _chart(results, key, rows) if rows else None,
        "rows": [
            {
                "subject": row["subject"],
                "link": results.subject_links[row["subject"]],
                "sessions": row["sessions"],
                "slope": format_number(row["estimate"], margin, signed=True),
                "interval": format_interval(row["ci_low"], row["ci_high"], margin),
                "change": format_number(row["change"], margin, signed=True),
                "z": format_number(row["z"], 1, signed=True),
                "reliable": row["reliable"],
            }
            for row in rows
        ],
        "notes": list(filter(None, [parameter.untested, parameter.caution, *results.warnings(key)])),
    }


def _chart(results: Results, key: str, rows: list[Row]) -> Chart:
    ordered = sorted(rows, key=lambda row: row["estimate"])
    shown = [(int(rank) + 1, ordered[rank]) for rank in evenly(len(ordered), MOST_POINTS)]
    traces = []
    for reliable, name, colour in ((False, "Within their noise", GREY), (True, "Beyond it", VERMILION)):
        ranks = [rank for rank, row in shown if row["reliable"] == reliable]
        codes, slopes, lows, highs = (
            [ordered[rank - 1][column] for rank in ranks]
            for column in ("subject", "estimate", "ci_low", "ci_high")
        )
        links = [results.subject_links[code] for code in codes]
        points = linked_points(
            ranks,
            slopes,
            map(plain, codes),
            links,
            color=colour,
            opacity=1,
            symbol="diamond" if reliable else "circle",
        )
        bars = error_bars(slopes, lows, highs, colour) | {"thickness": 1, "width": 0}
        traces.append(points | {"error_y": bars, "name": name, "showlegend": True})
    y_title = results.with_unit(f"Change per {rows[0]['per']}", key)
    columns = ["subject", "estimate", "ci_low", "ci_high", "reliable"]
    return make_chart(
        f"people-{key}",
        f"{PARAMETERS[key].label}: each person’s slope, with its 95% interval",
        traces,
        axes(
            f"People by slope, n = {len(rows):,}",
            y_title,
            results.warning("time"),
            x={"showticklabels": False, "showgrid": False},
        ),
        columns=columns,
        rows=([row[column] for column in columns] for _, row in shown),
        height=HEIGHT + 50,
    )
