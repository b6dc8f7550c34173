"""The pages on change over time."""

from typing import TypedDict

import pandas as pd

from ageing.figures.drift import change_boxplot
from ageing.figures.parts import MOST_SESSIONS, evenly, session_ticks
from ageing.figures.trajectories import Series, Visits
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.options import MIN_PAIRED
from ageing.methods.statistics.variability import NEEDS_REPEATS, NEEDS_THREE_SESSIONS
from ageing.pages.panels import Panel, confound_statements, make_panel
from ageing.results import Results
from ageing.wording import format_tests
from sigstudy.results.charts import jsonable, plain

_SAMPLE = 8  # sessions in the tables of a long series
_OF_THE_DESIGN = (NEEDS_THREE_SESSIONS, NEEDS_REPEATS)  # said once on the page, and not for each measure


class DriftPage(TypedDict):
    dated: bool
    attendance: list[dict[str, object]]  # the rows of that table
    incomplete: bool
    any_not_analysed: bool
    by_order: bool
    has_slopes: bool
    spread_per: str  # year or session
    spread_notes: list[str]
    followed: int
    seen_once: int
    months: float | None
    confounds: list[str]


def drift_page(results: Results) -> DriftPage | None:
    if len(results.analysis.waves) < 2:
        return None
    sessions, attendance = results.tables["sessions"], results.tables["attendance"]
    followed, spreads = (
        results.followed,
        [t for key in results.keys for t in results.tests("variability", key)],
    )
    came_back = int(attendance.loc[0, ["subjects", "missed", "dropped_out", "not_yet_joined"]].sum())
    any_not_analysed = any(attendance.get("not_analysed", ()))
    inputs = results.tables["inputs"]
    signed = (
        inputs[inputs.genuine & inputs.subject.isin(sessions.subject)].groupby("subject").session.nunique()
    )
    return DriftPage(
        dated=followed.years.notna().any(),
        attendance=jsonable(attendance.to_dict("records")),
        incomplete=attendance.subjects.min() < came_back,
        any_not_analysed=any_not_analysed,
        by_order=(followed.compared_as != followed.session).any(),
        has_slopes=results.tables["slopes"].p.notna().any(),
        spread_per=spreads[0]["per"] if spreads else "",
        spread_notes=[note for note in _OF_THE_DESIGN if any(test["note"] == note for test in spreads)],
        followed=came_back,
        seen_once=int((signed == 1).sum()),
        months=jsonable(followed.groupby("subject").years.max().median() * 12),
        confounds=confound_statements(results, "time"),
    )


def drift_panel(results: Results, key: str) -> Panel:
    tests = results.tests("drift", key)
    tabled = evenly(len(tests), _SAMPLE if len(tests) > MOST_SESSIONS else MOST_SESSIONS)
    rows = format_tests("Session {session}", [tests[index] for index in tabled])
    if results.followed.years.notna().any():
        rows += format_tests("Per year", results.tests("slopes", key))
    # A spread that no subject has gets no row. The page says why, where the design is the cause.
    spreads = [test for test in results.tests("variability", key) if test["n"]]
    spread = format_tests("{spread}", spreads)
    panel = make_panel(results, key, change_boxplot(results, key), rows, spread)
    if len(tabled) < len(tests):
        found = sum(test["finding"] for test in tests)
        panel["notes"].append(
            f"The table is an even sample of the {len(tests):,} sessions; {found:,} have a finding. "
            "The export’s drift.csv has them all."
        )
    if results.direction("time", key) and results.direction("practice", key):
        panel["warnings"].append("It also changes within a session, so practice may play a part.")
    return panel


def trajectories_page(results: Results) -> Visits | None:
    visits, waves = results.followed, results.analysis.waves
    if len(waves) < 2:
        return None
    dated = results.dated
    return Visits(
        subject=visits.subject.tolist(),
        session=visits.session.tolist(),
        link=[results.session_links[key] for key in zip(visits.subject, visits.compared_as, strict=True)],
        x=_places(results).tolist(),
        x_title="Months since the subject’s first session" if dated else "Session",
        x_column="months" if dated else "session_number",
        x_axis={}
        if dated
        else session_ticks(list(range(1, len(waves) + 1)), [plain(wave) for wave in waves]),
    )


def series(results: Results, key: str) -> Series:
    visits, values = results.followed, results.trajectories[key]
    (test,), months = results.tests("slopes", key), visits.years * 12
    ends = [0, months.max()]
    line = [values[months.notna()].mean() + test["estimate"] * (end - months.mean()) / 12 for end in ends]
    return Series(
        key=key,
        label=PARAMETERS[key].label,
        y_title=results.with_unit(PARAMETERS[key].label, key),
        warning=results.warning("time"),
        values=values.tolist(),
        band=_band(results, values),
        slope=[ends, line] if results.dated and not test["note"] else None,
    )


def _band(results: Results, values: pd.Series) -> list[list[float]]:
    """At each session that several have: where it lies, and their quartiles."""
    by_wave = values.groupby(results.followed.compared_as)
    band = by_wave.quantile([0.25, 0.5, 0.75]).unstack()[by_wave.count() >= MIN_PAIRED]
    band.insert(0, "x", _places(results).groupby(results.followed.compared_as).median())
    return band.dropna().sort_values("x").to_numpy().T.tolist()


def _places(results: Results) -> pd.Series:
    """In months where most sessions are dated, and otherwise by the sessions' order."""
    numbers = {wave: number for number, wave in enumerate(results.analysis.waves, start=1)}
    return results.followed.years * 12 if results.dated else results.followed.compared_as.map(numbers)
