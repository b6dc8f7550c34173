"""Comparisons and covariates, held to statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.linalg import fractional_matrix_power

from ageing.methods import analyse
from ageing.methods.statistics.regression import Model, regress
from tests.ageing.statistics.tables import row

Y = "mean_speed"


def cohort(subjects=40, seed=0):
    """Ragged sessions; three groups that differ in age; a score that varies within people."""
    rng = np.random.default_rng(seed)
    who, session, _ = np.indices((subjects, 3, 2)).reshape(3, -1)
    visit, group = who * 3 + session, who % 3
    day = (365 * np.arange(3) * rng.uniform(0.8, 1.2, (subjects, 3))).ravel()[visit]
    table = pd.DataFrame(
        {"subject": [f"P{i:02}" for i in who], "session": (session + 1).astype(str), "day": day}
    )
    table["age"] = (rng.uniform(50, 70, subjects)[who] + 6 * group) + day / 365.25
    table["group"] = np.array(["control", "MCI", "AD"])[group]
    table["sex"] = rng.choice(["female", "male"], subjects)[who]
    table["moca"] = 26 + rng.normal(0, 2, subjects)[who] + rng.normal(0, 1.5, 3 * subjects)[visit]
    table[Y] = 50 - 0.3 * table.age - 2 * group * (1 + day / 365) + table.moca + rng.normal(0, 1, len(who))
    table["size"] = table.age + rng.normal(0, 1, subjects)[who] + rng.normal(0, 0.3, len(who))
    return table[(session == 0) | (rng.random(3 * subjects) > 0.15)[visit]].reset_index(drop=True)


def means(table, by):
    return table.groupby(by, as_index=False).agg(
        {name: "mean" if table[name].dtype.kind == "f" else "first" for name in table if name not in by}
    )


def visits_of(table):
    visits = means(table, ["subject", "session"]).assign(years=lambda each: each.day / 365.25)
    visits = visits.assign(first_age=visits.groupby("subject").age.transform("first"))
    return visits[visits.subject.duplicated(keep=False)]


@pytest.fixture(scope="module")
def analysed():
    table = cohort()
    return table, analyse(table, compare=["group", "MoCA"], adjust=["age", "sex"]).tables


@pytest.mark.parametrize(
    ("variable", "level", "formula", "term"),
    [
        ("group", "AD", "C(group, Treatment('control'))", "C(group, Treatment('control'))[T.AD]"),
        ("group", "MCI", "C(group, Treatment('control'))", "C(group, Treatment('control'))[T.MCI]"),
        ("moca", "", "moca", "moca"),
    ],
)
def test_between_people(analysed, variable, level, formula, term):
    table, tables = analysed
    subjects = means(means(table, ["subject", "session"]), ["subject"])
    expected = smf.ols(f"{Y} ~ {formula} + age + sex", subjects).fit(cov_type="HC2")
    found = row(tables["comparisons"], variable=variable, level=level, parameter=Y)
    assert (found.estimate, found.n) == (pytest.approx(expected.params[term]), 40)
    assert (found.ci_high - found.estimate) / expected.bse[term] == pytest.approx(2.1, abs=0.1)
    assert found.reference == ("control" if level else "")


def test_rates_and_associations_within_people(analysed):
    table, tables = analysed
    visits, common = visits_of(table), "C(subject) + years + years:first_age + years:I(1 * (sex == 'male'))"
    visits = visits.assign(ad=1.0 * (visits.group == "AD"), mci=1.0 * (visits.group == "MCI"))
    rates = smf.ols(f"{Y} ~ {common} + years:ad + years:mci", visits).fit()
    found = row(tables["rate_comparisons"], variable="group", level="AD", parameter=Y)
    assert found.estimate == pytest.approx(rates.params["years:ad"])
    assert found.ci_low < -4 < found.ci_high
    within = smf.ols(f"{Y} ~ {common} + moca", visits).fit()
    assert row(tables["within_comparisons"], parameter=Y).estimate == pytest.approx(within.params["moca"])
    assert set(tables["within_comparisons"].variable) == {"moca"}


def test_drift_and_age_trends_with_covariates():
    table = cohort()
    tables, visits = analyse(table, adjust=["moca", "age"]).tables, visits_of(table)
    visits["centred"] = visits.first_age - visits.groupby("subject").first_age.first().mean()
    slope = smf.ols(f"{Y} ~ C(subject) + years + moca + years:centred", visits).fit()
    assert row(tables["slopes"], parameter=Y).estimate == pytest.approx(slope.params["years"])

    first, second = (visits[visits.session == label].set_index("subject") for label in "12")
    changes = (second[[Y, "moca"]] - first[[Y, "moca"]]).join(first.age).dropna()
    change = smf.ols(f"{Y} ~ moca + center(age)", changes).fit()
    assert row(tables["drift"], parameter=Y, session="2").estimate == pytest.approx(
        change.params["Intercept"]
    )

    assert row(tables["drift"], parameter=Y, session="2").p < 1e-3
    assert row(tables["slopes"], parameter=Y).p < 1e-6

    trend = smf.ols(f"{Y} ~ age + moca", means(means(table, ["subject", "session"]), ["subject"])).fit()
    found = row(tables["age_trends"], parameter=Y)
    assert (found.estimate, found.adjusted_for) == (pytest.approx(10 * trend.params["age"]), "moca")
    assert set(tables["age_groups"].adjusted_for) == {"moca"}


def test_errors_and_degrees_of_freedom_are_those_of_the_textbook_formula():
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(9), rng.integers(2, 5, 9))
    x, y = rng.normal(size=(len(subject), 3)), rng.normal(size=(len(subject), 1))
    ((fit,),) = regress(Model(subject, x[:, :1], x[:, 1:]), y)
    residual_maker = np.eye(len(x)) - x @ np.linalg.pinv(x)
    parts = np.array(
        [
            residual_maker[:, own]
            @ fractional_matrix_power(residual_maker[own][:, own], -0.5)
            @ np.linalg.pinv(x)[0, own]
            for own in subject == np.arange(9)[:, None]
        ]
    )
    eigenvalues = np.linalg.eigvalsh(parts @ parts.T)
    assert fit.error == pytest.approx(np.linalg.norm(parts @ y))
    assert fit.df == pytest.approx(eigenvalues.sum() ** 2 / (eigenvalues**2).sum())


def test_an_effect_that_is_only_age_goes_when_age_is_adjusted_for():
    table = cohort(90)
    plain, adjusted = (analyse(table, compare="group", adjust=names) for names in ([], "age"))
    assert row(plain.tables["comparisons"], parameter="size", level="AD").finding
    assert not adjusted.tables["comparisons"].query("parameter == 'size'").finding.any()
    assert row(adjusted.tables["comparisons"], parameter=Y, level="AD").finding


def test_a_missing_covariate_or_value_is_counted():
    table = cohort()
    table.loc[table.subject < "P03", "sex"], table.loc[table.subject == "P10", "group"] = "", None
    tables = analyse(table, compare="group", adjust="sex").tables
    assert set(tables["comparisons"].n) == {36}
    steps = tables["flow"].query("part == 'by group'")
    assert dict(zip(steps.step, steps.subjects, strict=True)) == {
        "no value": 1,
        "lacks a covariate": 3,
        "included": 36,
    }
    assert row(tables["participants"], group="MCI", characteristic="subjects").n == 12


def test_a_group_that_changes_is_compared_within_people():
    table = cohort()
    on = (table.session.astype(int) + table.subject.str[1:].astype(int)) % 2 == 1
    table = table.assign(medication=np.where(on, "on", "off"), size=table["size"] + 3 * on)
    found = row(analyse(table, compare="medication").tables["within_comparisons"], parameter="size")
    assert (found.level, found.reference, found.finding) == ("on", "off", True)
    assert found.estimate == pytest.approx(3, abs=0.15)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"compare": "grup"}, "“grup” is not a variable with values; there are group, moca, age, sex"),
        ({"compare": "group", "adjust": "ward"}, "the same thing under another name"),
        ({"compare": "group", "reference": "healthy"}, "is not a compared group"),
        ({"where": "group = PD"}, "is not a value of group"),
        ({"where": "moca > high"}, "moca is a number"),
        ({"task": "spiral"}, "“spiral” is not a task; there is signature"),
        ({"primary": "speed"}, "is not a measure"),
    ],
)
def test_choices_that_the_data_does_not_allow_are_refused(choices, message):
    table = cohort()
    with pytest.raises(ValueError, match=message):
        analyse(table.assign(ward=table.group.str.lower()) if "adjust" in choices else table, **choices)


def test_conditions_keep_only_those_who_meet_them():
    table = cohort()
    sessions = analyse(table, where=["group = mci | AD", "MoCA >= 25"]).tables["sessions"]
    expected = table[(table.group != "control") & (table.moca >= 25)]
    assert sessions.signatures.sum() == len(expected) < len(table) / 2


def test_equipment_is_checked_for_any_grouping():
    table = cohort()
    table["rate_hz"] = np.where(table.group == "AD", 111, 143)
    (found,) = (
        analyse(table, compare="group").tables["confounds"].query("variable == 'group'").head(1).statement
    )
    assert "111 Hz for 100% of AD but 0% of MCI" in found


def test_primary_outcomes_are_corrected_among_themselves():
    tests = pd.concat(analyse(cohort(), compare="group", primary=["Mean speed"]).tests.values()).dropna(
        subset="p"
    )
    assert set(tests.parameter[tests.family == "primary"]) == {Y}
    for _, family in tests.groupby("family"):
        assert family.p_adjusted.min() == pytest.approx(-np.expm1(len(family) * np.log1p(-family.p.min())))


def test_following_only_one_group_makes_no_difference_between_them():
    table = cohort(60).assign(size=lambda each: 20 - 10 * each.day / 365 + each["size"] - each.age)
    tests = analyse(table[(table.session == "1") | (table.group != "control")], compare="group").tables[
        "comparisons"
    ]
    found = row(tests, parameter="size", level="AD")
    assert (found.sessions_used, found.finding) == ("first", False)
    assert abs(found.estimate) < 1  # their means differ by 10


def test_a_baseline_covariate_outlasts_one_repeated_value_and_the_flow_follows_the_tests():
    table = cohort()
    table.loc[((table.session != "1") & (table.subject != "P39")) | (table.subject < "P05"), "moca"] = np.nan
    tables = analyse(table, compare="group", adjust="moca").tables
    included = tables["flow"].query("step == 'included'").set_index("part").subjects
    assert included["slopes"] == row(tables["slopes"], parameter=Y).n > 30
    assert included["age"] == row(tables["age_trends"], parameter=Y).n == 35
    assert included["rate by group"] == row(tables["rate_comparisons"], parameter=Y, level="AD").n


def test_a_primary_outcome_without_a_test_is_pointed_out():
    (said,) = analyse(cohort(), primary=[Y, "tremor_power"]).tables["problems"].statement
    assert said == "The primary outcome Tremor power has no test here."
