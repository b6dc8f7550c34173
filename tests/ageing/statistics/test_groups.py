import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import RidgeCV

from ageing.methods.statistics.analysis import analyse
from ageing.methods.statistics.estimation import PENALTIES, ridge_weights
from ageing.methods.statistics.options import AgeGroup, Options
from tests.ageing.statistics.tables import KEYS, row, study


def test_groups_are_compared_by_subject_with_welchs_interval_and_the_larger_p_of_two_t_tests():
    table = study(subjects=20).query("subject not in ('P0', 'P1', 'P2')")
    tests = analyse(table).tests["age_groups"]
    for key in ("mu", "sigma", "duration", "size"):
        young, old = (own.groupby("subject")[key].mean() for _, own in table.groupby(table.age > 40))
        welch, student = (stats.ttest_ind(old, young, equal_var=equal) for equal in (False, True))
        found = row(tests, parameter=key)
        assert (found.n_younger, found.n_older) == (7, 10)
        assert found.p == pytest.approx(max(welch.pvalue, student.pvalue))
        assert (found.ci_low, found.ci_high) == pytest.approx(tuple(welch.confidence_interval()))
        cohens_d = student.statistic * np.sqrt(1 / 7 + 1 / 10)
        assert found.effect_size == pytest.approx(cohens_d * (1 - 3 / (4 * 15 - 1)))


def test_every_pair_of_groups_is_compared_and_nobody_counts_twice():
    groups = (AgeGroup(60, 70), AgeGroup(20, 20), AgeGroup(21, 30))  # the young turn 21 during the study
    analysis = analyse(study(days=(0, 400)), Options(groups=groups))
    pairs = analysis.tests["age_groups"].query("parameter == 'mu'")
    assert pairs[["younger", "older", "n"]].to_numpy().tolist() == [
        ["20–20", "21–30", 6],
        ["20–20", "60–70", 12],
        ["21–30", "60–70", 6],
    ]
    assert analysis.tables["age_group_subjects"].query("group == '20–20'").signatures.eq(4).all()


def test_the_trend_with_age_is_statsmodels_regression_per_decade():
    table = study(subjects=30, days=(0,))
    table["age"] += table.subject.str[1:].astype(int)
    subjects = table.groupby("subject")[["age", "mu"]].mean()
    expected = sm.OLS(subjects.mu, sm.add_constant(subjects.age / 10)).fit()

    found = row(analyse(table).tests["age_trends"], parameter="mu")

    assert found.estimate == pytest.approx(expected.params.age)
    assert found.effect_size == pytest.approx(subjects.mu.corr(subjects.age))
    error = (found.ci_high - found.estimate) / stats.t.ppf(0.975, 28)
    assert error == pytest.approx(max(expected.bse.age, expected.HC3_se.age), rel=0.02)


def test_age_is_estimated_when_a_parameter_carries_it():
    table = study(subjects=80)
    test = analyse(table.assign(mu=table.mu - table.age / 10)).tests["age_estimation"].iloc[0]
    assert test.finding
    assert test.error_years < 6 < 20 < test.guess_error_years


@pytest.mark.parametrize("rows", [9, 60])
def test_the_ridge_regression_is_scikit_learns(rows):
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows, 17))
    y = 2 * x[:, 0] + rng.normal(size=rows)
    expected = RidgeCV(PENALTIES).fit(x, y).coef_
    assert ridge_weights(x - x.mean(axis=0), y - y.mean()) == pytest.approx(expected)


def test_a_subjects_own_age_never_informs_their_estimate():
    table = study(subjects=20)
    changed = table.assign(age=table.age.mask(table.subject == "P7", 99))
    before, after = (row(analyse(t).tables["age_subjects"], subject="P7") for t in (table, changed))
    assert (after.estimated_age, after.guessed_age) == (before.estimated_age, before.guessed_age)


def test_no_parameter_is_lost_to_another_ones_gaps():
    table = study()
    table.loc[table.subject == "P0", "delta_t0"] = np.nan  # a signature of one stroke has no interval
    for name, tests in analyse(table).tests.items():
        if name != "age_estimation" and "comparisons" not in name:
            assert dict(zip(tests.parameter, tests.n, strict=True)) == dict.fromkeys(KEYS, 12) | {
                "delta_t0": 11
            }
