"""The stored pages on change over time."""

from ageing.dashboards.figures.drift import change_boxplot
from ageing.dashboards.pages.panels import FIGURE_1, Page, confound_statements, make_panel, make_sections
from ageing.dashboards.results import Results
from ageing.dashboards.wording import format_tests
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.drift import returning, trajectories
from sigstudy.results.charts import jsonable, plain


def drift_page(results: Results) -> Page:
    analysis = results.analysis
    if len(analysis.waves) < 2:
        return {}

    followed = returning(analysis.visits)
    dated = followed.years.notna().any()

    def panel(key: str) -> Page:
        rows = format_tests("Session {session}", results.tests("drift", key))
        rows += format_tests("Per year", results.tests("slopes", key)) if dated else []
        return make_panel(results, "time", key, change_boxplot(results, key), rows)

    return {
        "sections": make_sections(FIGURE_1, panel),
        "dated": dated,
        "attendance": jsonable(analysis.attendance.to_dict("records")),
        "incomplete": analysis.attendance.subjects.min() < followed.subject.nunique(),
        "by_order": (followed.wave.astype(str) != followed.session).any(),
        "has_slopes": analysis.tests["slopes"].p.notna().any(),
        "followed": followed.subject.nunique(),
        "seen_once": len(analysis.visits) - len(followed),
        "months": jsonable(followed.groupby("subject").years.max().median() * 12),
        "confounds": confound_statements(results, "time"),
    }


def trajectory_pages(results: Results) -> dict[str, Page]:
    """Against months where most sessions are dated, and otherwise against the sessions' order."""
    visits, waves = returning(results.analysis.visits), results.analysis.waves
    if len(waves) < 2:
        return {}
    shared: Page = {
        "subject": visits.subject.tolist(),
        "session": visits.session.tolist(),
        "link": [results.session_links[visit] for visit in visits.index],
    }
    dated = (visits.years > 0).groupby(visits.subject).any().mean() > 0.5
    if dated:
        x = visits.years * 12
        shared |= {"x_title": "Months since the subject’s first session", "x_column": "months", "x_axis": {}}
    else:
        x = visits.wave.cat.remove_unused_categories().cat.codes + 1
        ticks = {"tickvals": list(range(1, len(waves) + 1)), "ticktext": [plain(wave) for wave in waves]}
        shared |= {"x_title": "Session", "x_column": "session_number", "x_axis": ticks}
    pages = {"trajectories": shared | {"x": x.tolist()}}
    for key, values in trajectories(visits).items():
        (test,), ends = results.tests("slopes", key), [0, x.max()]
        line = [values[x.notna()].mean() + test["estimate"] * (end - x.mean()) / 12 for end in ends]
        pages[f"trajectories/{key}"] = {
            "key": key,
            "label": PARAMETERS[key].label,
            "y_title": results.with_unit(PARAMETERS[key].label, key),
            "warning": results.warning("time"),
            "values": values.tolist(),
            "slope": [ends, line] if dated and not test["note"] else None,
        }
    return pages
