"""All that the pages show of an analysis, worked out once by a worker and stored by name."""

from collections.abc import Callable
from typing import Any

from ageing.dashboards.figures import ages, validity
from ageing.dashboards.figures.drift import change_boxplot
from ageing.dashboards.results import Results
from ageing.dashboards.wording import format_interval, format_number, format_tests
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.drift import returning, trajectories
from sigstudy.results.charts import Chart, jsonable, plain

Page = dict[str, Any]

FIGURE_1 = ["d_norm", "delta_t0", "mu", "sigma", "theta_d", "theta_f", "n_strokes"]
FIGURE_2 = [*FIGURE_1, "snr_db", "snr_per_stroke"]
_CAUTIONS = {
    "mu": "μ and σ move together, so they are not independent evidence.",
    "sigma": "A change in μ also shows here.",
    "snr_db": "Fitting stops at a target, so compare people by SNR at fixed budget.",
    "snr_per_stroke": "It mostly repeats 1/N.",
}


def build_pages(results: Results) -> dict[str, Page]:
    return {
        "about": _about(results),
        "drift": _drift(results),
        "groups": _groups(results),
        "ages": _ages(results),
        "validity": _validity(results),
        **_trajectories(results),
    }


def _about(results: Results) -> Page:
    analysis = results.analysis
    signatures, visits = analysis.signatures, analysis.visits
    bad = signatures[(signatures.fit != "good") & (signatures.left_out != "filter")]
    # Fits that go wrong more often late or in the old would bias a result by being left out.
    bad_fits_by = [f"session {wave} ({n})" for wave, n in bad.groupby("wave", observed=True).size().items()]
    group_of = analysis.grouped_subjects.set_index("subject").group
    bad_fits_by += [
        f"ages {group} ({n})" for group, n in bad.groupby(bad.subject.map(group_of)).size().items()
    ]
    return jsonable(
        {
            "baseline": analysis.baseline,
            "sessions": analysis.waves,
            "devices": sorted(set(signatures.device) - {""}),
            "subjects": visits.subject.nunique(),
            "youngest": visits.age.min() // 1,
            "oldest": visits.age.max() // 1,
            "poor_fits": (bad.fit == "poor").sum(),
            "failed_fits": (bad.fit == "failed").sum(),
            "bad_fits_by": bad_fits_by,
        }
    )


def _panel(results: Results, question: str, key: str, chart: Chart, rows: list[Page]) -> Page:
    notes = list(dict.fromkeys(row["note"] for row in rows if row["note"]))
    return {
        "key": key,
        "label": PARAMETERS[key].label,
        "unit": results.unit(key),
        "description": f"{PARAMETERS[key].description} {_CAUTIONS.get(key, '')}",
        "chart": chart,
        "rows": rows,
        "notes": notes,
        "practice": question == "time"
        and results.direction("time", key)
        and results.direction("practice", key),
    }


def _sections(title: str, keys: list[str], panel: Callable[[str], Page]) -> list[Page]:
    return [
        {"title": title, "panels": [panel(key) for key in keys]},
        {"title": "Further measures", "panels": [panel(key) for key in PARAMETERS if key not in keys]},
    ]


def _statements(results: Results, question: str) -> list[str]:
    return [confound["statement"] for confound in results.confounds(question, "size")]


def _drift(results: Results) -> Page:
    analysis = results.analysis
    if len(analysis.waves) < 2:
        return {}

    def panel(key: str) -> Page:
        rows = format_tests("Session {session}", results.tests("drift", key))
        rows += format_tests("Per year", results.tests("slopes", key))
        return _panel(results, "time", key, change_boxplot(results, key), rows)

    followed = returning(analysis.visits)
    return {
        "sections": _sections("The paper’s parameters (Figure 1)", FIGURE_1, panel),
        "attendance": jsonable(analysis.attendance.to_dict("records")),
        "incomplete": analysis.attendance.subjects.min() < followed.subject.nunique(),
        "by_order": (followed.wave.astype(str) != followed.session).any(),
        "has_slopes": analysis.tests["slopes"].p.notna().any(),
        "followed": followed.subject.nunique(),
        "seen_once": len(analysis.visits) - len(followed),
        "months": jsonable(followed.groupby("subject").years.max().median() * 12),
        "confounds": _statements(results, "time"),
    }


def _trajectories(results: Results) -> dict[str, Page]:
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
            "warning": results.warning("time", key),
            "values": values.tolist(),
            "slope": [ends, line] if dated and not test["note"] else None,
        }
    return pages


def _groups(results: Results) -> Page:
    subjects = results.analysis.grouped_subjects
    if subjects.empty:
        return {}

    def panel(key: str) -> Page:
        rows = format_tests("{older} vs {younger}", results.tests("age_groups", key))
        return _panel(results, "group", key, ages.group_distributions(results, key), rows)

    members = {group.label: subjects[subjects.group == group.label] for group in results.options.groups}
    sizes = [
        {"label": label, "subjects": len(own), "signatures": own.signatures.sum(), "age": own.age.mean()}
        for label, own in members.items()
    ]
    return {
        "sections": _sections("The paper’s parameters (Figure 2)", FIGURE_2, panel),
        "sizes": jsonable(sizes),
        "outside": len(results.analysis.aged_subjects) - len(subjects),
        "no_age": results.analysis.visits.subject.nunique() - len(results.analysis.aged_subjects),
        "confounds": _statements(results, "group"),
    }


def _ages(results: Results) -> Page:
    if results.analysis.aged_subjects.empty:
        return {}

    def panel(key: str) -> Page:
        rows = format_tests("Per decade", results.tests("age_trends", key))
        return _panel(results, "age", key, ages.age_scatter(results, key), rows)

    (test,) = results.tests("age_estimation")
    estimation = format_tests("", [test])[0] | {
        name: test[name] for name in ("error_years", "guess_error_years")
    }
    return {
        "sections": _sections("The paper’s parameters", FIGURE_2, panel),
        "estimation": estimation | {"chart": None if test["note"] else ages.estimated_ages(results)},
        "confounds": _statements(results, "age"),
    }


def _validity(results: Results) -> Page:
    analysis = results.analysis
    if analysis.visits.empty:
        return {}

    def panel(key: str) -> Page:
        rows = format_tests("Per signature", results.tests("within_session", key))
        return _panel(results, "practice", key, validity.practice_chart(results, key), rows)

    rates = analysis.visits.rate_hz
    return {
        "confounds": analysis.confounds.statement.tolist(),
        "devices": sorted(set(analysis.visits.device) - {""}),
        "no_device": int((analysis.visits.device == "").sum()),
        "rates": sorted({round(rates.min()), round(rates.max())}),
        "reliability": [_reliability_row(results, key) for key in PARAMETERS],
        "reliability_chart": validity.reliability_chart(results)
        if analysis.reliability.icc.notna().any()
        else None,
        "reliability_notes": sorted(set(analysis.reliability.note) - {""}),
        "sections": [{"panels": [panel(key) for key in PARAMETERS]}] if len(analysis.practice_curve) else [],
    }


def _reliability_row(results: Results, key: str) -> Page:
    table = results.analysis.reliability
    repeats = [
        {
            "icc": format_number(repeat.icc, 0.1),
            "interval": format_interval(repeat.ci_low, repeat.ci_high, 0.1),
            "sdc": format_number(repeat.sdc, repeat.sdc),
        }
        for repeat in table[table.parameter == key].itertuples()
    ]
    return {"label": PARAMETERS[key].label, "unit": results.unit(key), "repeats": repeats}
