"""The page on who took part, and who was left out."""

from typing import Any, TypedDict

from ageing.results import Results
from ageing.wording import format_number
from sigstudy.results.charts import jsonable

_LABELS = {"subjects": "Subjects", "age": "Age (years)", "rate_hz": "Sampling rate (Hz)"}
_LABELS |= {"sessions": "Sessions", "recordings": "Recordings", "years_followed": "Followed (years)"}


class Characteristics(TypedDict):
    by: str
    groups: list[str]
    rows: list[tuple[str, list[str]]]


class ParticipantsPage(TypedDict):
    tables: list[Characteristics]
    flow: list[tuple[str, list[dict[str, Any]]]]  # each part's heading and steps


def participants_page(results: Results) -> ParticipantsPage | None:
    if not results.keys or "participants" not in results.tables:
        return None
    rows, flow = results.rows("participants"), results.tables["flow"]
    groupings = list(dict.fromkeys(row["variable"] for row in rows if row["variable"])) or [""]
    headings = {"": "", "drift": "Change from baseline", "slopes": "Change per year", "age": "Age"}
    for name in (part[3:] for part in flow.part if part.startswith("by ")):
        label = results.label_of(name)
        headings |= {f"by {name}": f"By {label}", f"rate by {name}": f"Rate of change by {label}"}
        headings[f"within by {name}"] = f"By {label}, within people"
    return {
        "tables": [
            _table(results, name, [row for row in rows if row["variable"] in ("", name)])
            for name in groupings
        ],
        "flow": [
            (headings[part], jsonable(steps.to_dict("records")))
            for part, steps in flow.groupby("part", sort=False)
            if len(steps) > 1
        ],
    }


def _table(results: Results, by: str, rows: list[dict[str, Any]]) -> Characteristics:
    sizes = {(row["variable"], row["group"]): row["n"] for row in rows if row["characteristic"] == "subjects"}
    cells: dict[tuple[str, str], list[str]] = {}
    for row in (row for row in rows if not (row["characteristic"] == by and row["level"])):
        cells.setdefault((row["characteristic"], row["level"]), []).append(
            _cell(row, sizes[row["variable"], row["group"]])
        )
    labelled = []
    for (name, level), texts in cells.items():
        label = _LABELS.get(name) or results.label_of(name)
        labelled.append((f"{label[:1].upper()}{label[1:]}{level and f': {level}'}", texts))
    groups = [group if variable else "All" for variable, group in sizes]
    return {"by": by and results.label_of(by), "groups": groups, "rows": labelled}


def _cell(row: dict[str, Any], size: int) -> str:
    if row["characteristic"] == "subjects" or not row["n"]:
        return f"{row['n']:,}"
    if row["level"]:
        return f"{row['n']:,} ({row['share']:.0%})"
    mean, sd = (format_number(row[name], min(row["sd"], 9.0)) for name in ("mean", "sd"))
    lowest, highest = (
        format_number(row[name], 10 if row[name] % 1 == 0 else min(row["sd"], 9.0))
        for name in ("lowest", "highest")
    )
    text = lowest if row["lowest"] == row["highest"] else f"{mean} ({sd}), {lowest} to {highest}"
    return text + f"; n = {row['n']:,}" * (row["n"] < size)
