"""The pages on change over time."""

from typing import TypedDict

import pandas as pd

from ageing.figures.drift import change_boxplot
from ageing.figures.parts import MOST_SESSIONS, evenly, session_ticks
from ageing.figures.trajectories import Series, Visits
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.drift import returning
from ageing.pages.panels import FIGURE_1, Panel, Section, confound_statements, make_panel, make_sections
from ageing.results import Results
from ageing.wording import format_tests
from sigstudy.results.charts import jsonable, plain

_SAMPLE = 8  # sessions in the tables of a long series


class DriftPage(TypedDict):
    sections: list[Section]
    dated: bool
    attendance: list[dict[str, object]]  # the rows of that table
    incomplete: bool
    any_not_analysed: bool
    by_order: bool
    has_slopes: bool
    followed: int
    seen_once: int
    months: float | None
    confounds: list[str]


def drift_page(results: Results) -> DriftPage | None:
    if len(results.analysis.waves) < 2:
        return None
    sessions, attendance = results.tables["sessions"], results.tables["attendance"]
    followed = returning(sessions)
    dated = followed.years.notna().any()

    def panel(key: str) -> Panel:
        tests = results.tests("drift", key)
        tabled = evenly(len(tests), _SAMPLE if len(tests) > MOST_SESSIONS else MOST_SESSIONS)
        sampled = len(tabled) < len(tests)
        rows = format_tests("Session {session}", [tests[index] for index in tabled])
        rows += format_tests("Per year", results.tests("slopes", key)) if dated else []
        made = make_panel(results, "time", key, change_boxplot(results, key), rows)
        if sampled:
            found = sum(test["finding"] for test in tests)
            made["omissions"].append(
                f"The table is an even sample of the {len(tests):,} sessions; {found:,} have a finding. "
                "The export’s drift.csv has them all."
            )
        return made

    came_back = int(attendance.loc[0, ["subjects", "missed", "dropped_out", "not_yet_joined"]].sum())
    any_not_analysed = any(attendance.get("not_analysed", ()))
    inputs = results.tables["inputs"]
    signed = (
        inputs[inputs.genuine & inputs.subject.isin(sessions.subject)].groupby("subject").session.nunique()
    )
    return DriftPage(
        sections=make_sections(results, FIGURE_1, panel),
        dated=dated,
        attendance=jsonable(attendance.to_dict("records")),
        incomplete=attendance.subjects.min() < came_back,
        any_not_analysed=any_not_analysed,
        by_order=(followed.compared_as != followed.session).any(),
        has_slopes=results.tables["slopes"].p.notna().any(),
        followed=came_back,
        seen_once=int((signed == 1).sum()),
        months=jsonable(followed.groupby("subject").years.max().median() * 12),
        confounds=confound_statements(results, "time"),
    )


def trajectories_page(results: Results) -> Visits | None:
    """Against months where most sessions are dated, and otherwise against the sessions' order."""
    visits, waves = returning(results.tables["sessions"]), results.analysis.waves
    if len(waves) < 2:
        return None
    dated = _mostly_dated(visits)
    numbers = {wave: number for number, wave in enumerate(waves, start=1)}
    return Visits(
        subject=visits.subject.tolist(),
        session=visits.session.tolist(),
        link=[results.session_links[key] for key in zip(visits.subject, visits.compared_as, strict=True)],
        x=(visits.years * 12 if dated else visits.compared_as.map(numbers)).tolist(),
        x_title="Months since the subject’s first session" if dated else "Session",
        x_column="months" if dated else "session_number",
        x_axis={} if dated else session_ticks(list(numbers.values()), [plain(wave) for wave in waves]),
    )


def series_page(results: Results, key: str) -> Series | None:
    if len(results.analysis.waves) < 2:
        return None
    visits, values = returning(results.tables["sessions"]), results.trajectories[key]
    (test,), months = results.tests("slopes", key), visits.years * 12
    ends = [0, months.max()]
    line = [values[months.notna()].mean() + test["estimate"] * (end - months.mean()) / 12 for end in ends]
    return Series(
        key=key,
        label=PARAMETERS[key].label,
        y_title=results.with_unit(PARAMETERS[key].label, key),
        warning=results.warning("time"),
        values=values.tolist(),
        slope=[ends, line] if _mostly_dated(visits) and not test["note"] else None,
    )


def _mostly_dated(visits: pd.DataFrame) -> bool:
    return (visits.years > 0).groupby(visits.subject).any().mean() > 0.5
