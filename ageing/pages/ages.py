"""The pages on differences with age."""

from typing import TypedDict

from ageing.figures import ages
from ageing.pages.panels import Member, Panel, confound_statements, make_panel, members_of
from ageing.results import Results
from ageing.wording import WordedTest, format_tests
from sigstudy.results.charts import Chart, jsonable


class GroupSize(TypedDict):
    label: str
    subjects: int
    signatures: int
    age: float | None
    members: list[Member]


class GroupsPage(TypedDict):
    sizes: list[GroupSize]
    fitted: bool  # whether the groups were chosen to fit the cohort
    outside: int
    no_age: int
    has_pooled: bool
    confounds: list[str]


class Estimation(WordedTest):
    error_years: float
    guess_error_years: float
    chart: Chart | None


class AgesPage(TypedDict):
    estimation: Estimation
    confounds: list[str]


def groups_page(results: Results) -> GroupsPage | None:
    subjects = results.tables["age_group_subjects"]
    if subjects.empty:
        return None

    members = {group.label: subjects[subjects.group == group.label] for group in results.age_groups}
    sizes = [
        {"label": label, "subjects": len(own), "signatures": own.signatures.sum(), "age": own.age.mean()}
        | {"members": members_of(results, own.subject)}
        for label, own in members.items()
    ]
    return {
        "sizes": jsonable(sizes),
        "fitted": results.age_groups != results.options.groups,
        "outside": len(results.tables["age_subjects"]) - len(subjects),
        "no_age": results.tables["sessions"].subject.nunique() - len(results.tables["age_subjects"]),
        "has_pooled": len(results.tables.get("age_group_densities", ())) > 0,
        "confounds": confound_statements(results, "group"),
    }


def group_panel(results: Results, key: str) -> Panel:
    rows = format_tests("{older} vs {younger}", results.tests("age_groups", key))
    return make_panel(results, key, ages.group_distributions(results, key), rows)


def pooled_panel(results: Results, key: str) -> Panel:
    panel = make_panel(results, key, ages.pooled_distributions(results, key), [])
    parameter = results.analysis.parameter(key)
    panel["notes"] += filter(None, [parameter.untested])
    if parameter.leaks:
        panel["notes"].append(
            "A change in a related measure can shift these curves; only the tests allow for that."
        )
    if not panel["chart"]:
        panel["notes"].append("No group has enough different values for a density.")
    return panel


def ages_page(results: Results) -> AgesPage | None:
    if results.tables["age_subjects"].empty:
        return None

    (test,) = results.tests("age_estimation")
    estimation: Estimation = {
        **format_tests("", [test])[0],
        "error_years": test["error_years"],
        "guess_error_years": test["guess_error_years"],
        "chart": None if test["note"] else ages.estimated_ages(results),
    }
    return {
        "estimation": estimation,
        "confounds": confound_statements(results, "age"),
    }


def age_panel(results: Results, key: str) -> Panel:
    rows = format_tests("Per decade", results.tests("age_trends", key))
    return make_panel(results, key, ages.age_scatter(results, key), rows)
