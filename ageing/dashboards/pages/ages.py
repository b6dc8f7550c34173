"""The stored pages on differences with age."""

from ageing.dashboards.figures import ages
from ageing.dashboards.pages.panels import FIGURE_2, Page, confound_statements, make_panel, make_sections
from ageing.dashboards.results import Results
from ageing.dashboards.wording import format_tests
from sigstudy.results.charts import jsonable


def groups_page(results: Results) -> Page:
    subjects = results.analysis.grouped_subjects
    if subjects.empty:
        return {}

    def panel(key: str) -> Page:
        rows = format_tests("{older} vs {younger}", results.tests("age_groups", key))
        return make_panel(results, "group", key, ages.group_distributions(results, key), rows)

    members = {group.label: subjects[subjects.group == group.label] for group in results.options.groups}
    sizes = [
        {"label": label, "subjects": len(own), "signatures": own.signatures.sum(), "age": own.age.mean()}
        for label, own in members.items()
    ]
    return {
        "sections": make_sections(FIGURE_2, panel),
        "sizes": jsonable(sizes),
        "outside": len(results.analysis.aged_subjects) - len(subjects),
        "no_age": results.analysis.visits.subject.nunique() - len(results.analysis.aged_subjects),
        "confounds": confound_statements(results, "group"),
    }


def ages_page(results: Results) -> Page:
    if results.analysis.aged_subjects.empty:
        return {}

    def panel(key: str) -> Page:
        rows = format_tests("Per decade", results.tests("age_trends", key))
        return make_panel(results, "age", key, ages.age_scatter(results, key), rows)

    (test,) = results.tests("age_estimation")
    estimation = format_tests("", [test])[0] | {
        name: test[name] for name in ("error_years", "guess_error_years")
    }
    return {
        "sections": make_sections(FIGURE_2, panel),
        "estimation": estimation | {"chart": None if test["note"] else ages.estimated_ages(results)},
        "confounds": confound_statements(results, "age"),
    }
