import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from ageing.methods.statistics.analysis import analyse
from ageing.methods.statistics.angles import wrap
from ageing.methods.statistics.mixed import fit_slope
from ageing.methods.statistics.options import Options
from tests.ageing.statistics.tables import TESTED, row, study


def test_paired_change_is_scipys_paired_t_test_on_session_means_whatever_the_counts():
    table = study().sample(frac=0.7, random_state=1).query("not (subject == 'P3' and session == 'S3')")
    means = table.groupby(["subject", "session"]).mu.mean().unstack()[["S1", "S3"]].dropna()
    expected = stats.ttest_rel(means.S3, means.S1)

    found = row(analyse(table).tests["drift"], parameter="mu", session="S3")

    assert found.n == len(means) < 12
    assert found.estimate == pytest.approx((means.S3 - means.S1).mean())
    assert (found.ci_low, found.ci_high) == pytest.approx(tuple(expected.confidence_interval()))
    assert found.p == pytest.approx(expected.pvalue)
    assert found.effect_size == pytest.approx(expected.statistic / np.sqrt(len(means)))


def test_another_baseline_reverses_the_sign():
    first = row(analyse(study()).tests["drift"], parameter="mu", session="S2")
    second = row(analyse(study(), Options(baseline="S2")).tests["drift"], parameter="mu", session="S1")
    assert second.estimate == pytest.approx(-first.estimate)


def test_turning_every_angle_across_the_cut_changes_no_result():
    table = study()
    table["theta_d"] += 0.3 * table.day / 365.25
    plain, turned = analyse(table), analyse(table.assign(theta_d=wrap(table.theta_d + 3.1)))

    for name in ("drift", "slopes", "variability", "age_groups", "age_trends", "within_session"):
        pd.testing.assert_frame_equal(plain.tests[name], turned.tests[name], atol=1e-5)
    pd.testing.assert_frame_equal(plain.tables["reliability"], turned.tables["reliability"])
    assert row(turned.tests["slopes"], parameter="theta_d").estimate == pytest.approx(0.3, abs=0.1)


def test_angles_that_are_pure_noise_show_neither_change_nor_reliability():
    table = study(subjects=40)
    table["theta_f"] = np.random.default_rng(2).uniform(-np.pi, np.pi, len(table))
    analysis = analyse(table)
    assert not any(tests.finding.any() for tests in analysis.tests.values())
    assert row(analysis.tables["reliability"], parameter="theta_f", between="signatures").icc < 0.15


@pytest.mark.parametrize(("sessions", "slope_spread"), [(6, 0.5), (6, 0.0), (3, 1.0), (2, 0.5)])
def test_mixed_model_agrees_with_statsmodels(sessions, slope_spread):
    rng = np.random.default_rng(sessions)
    subject = np.repeat(np.arange(30), sessions)
    years = np.tile(np.arange(sessions), 30) * rng.uniform(0.1, 0.6, 30)[subject]
    slopes = 0.4 + slope_spread * rng.normal(size=30)
    value = 5 + rng.normal(size=30)[subject] + slopes[subject] * years + rng.normal(0, 0.3, len(years))
    kept = (np.arange(len(years)) % sessions < 2) | (rng.random(len(years)) < 0.7)
    data = pd.DataFrame({"subject": subject, "years": years, "value": value})[kept]
    with warnings.catch_warnings(action="ignore"):
        model = smf.mixedlm("value ~ years", data, groups="subject", re_formula="~years")
        expected = model.fit(method=["bfgs", "powell"])

    slope = fit_slope(subject[kept], years[kept], value[kept])

    assert slope.estimate == pytest.approx(expected.params["years"], abs=1e-4)
    assert slope.standard_error == pytest.approx(expected.bse["years"], rel=0.25)


def test_in_a_balanced_study_the_slope_test_is_the_t_test_of_the_subjects_own_slopes():
    table = study()
    slopes = [np.polyfit(own.day / 365.25, own.sigma, 1)[0] for _, own in table.groupby("subject")]
    found = row(analyse(table).tests["slopes"], parameter="sigma")
    assert (found.estimate, found.p) == pytest.approx((np.mean(slopes), stats.ttest_1samp(slopes, 0).pvalue))


def test_slope_is_per_year_of_each_subjects_own_elapsed_time_and_ignores_same_day_returns():
    table = study(days=(0, 100), noise=0.001)
    table["day"] *= table.subject.str[1:].astype(int) // 2  # P0 and P1 came twice on one day
    table["mu"] += 2 * table.day / 365.25
    found = row(analyse(table.assign(day=table.day + 730_000)).tests["slopes"], parameter="mu")
    assert (found.n, found.estimate) == (10, pytest.approx(2, abs=0.01))


def test_without_dates_there_are_paired_tests_and_a_message_for_the_slope():
    tests = analyse(study().drop(columns="day")).tests
    assert set(tests["drift"].dropna(subset="p").parameter) == set(TESTED)
    assert "dates" in row(tests["slopes"], parameter="mu").note


def test_attendance_tells_a_missed_session_from_a_dropout():
    table = study().set_index(["subject", "session"]).drop([("P0", "S2"), ("P1", "S3"), ("P2", "S1")])
    attendance = analyse(table.reset_index()).tables["attendance"]
    counts = attendance[["subjects", "paired", "missed", "dropped_out", "not_yet_joined"]]
    assert counts.to_numpy().tolist() == [[11, 0, 0, 0, 1], [11, 10, 1, 0, 0], [11, 10, 0, 1, 0]]


@pytest.mark.parametrize(
    ("labels", "dated"), [(["before", "after", "a year on"], True), (["S2", "s9", "S10"], False)]
)
def test_sessions_are_ordered_by_time_or_else_by_the_numbers_in_their_labels(labels, dated):
    table = study().replace({"session": dict(zip(["S1", "S2", "S3"], labels, strict=True))})
    assert analyse(table if dated else table.drop(columns="day")).waves == labels


def test_sessions_labelled_with_each_subjects_own_dates_are_compared_by_visit_number():
    table = study()
    analysis = analyse(table.assign(session=table.subject + " on day " + table.day.astype(str)))
    assert analysis.waves == ["#1", "#2", "#3"]
    assert analysis.tests["drift"].estimate.tolist() == analyse(table).tests["drift"].estimate.tolist()


def test_two_sessions_that_each_took_two_days_are_still_two_sessions():
    table = study(days=(0, 100))
    table["day"] += table.subject < "P5"
    assert analyse(table.assign(session=table.day.astype(str))).waves == ["#1", "#2"]


def test_a_majority_that_joins_late_does_not_reorder_the_sessions():
    table = study(days=(0, 100, 200, 300)).query("subject < 'P3' or session > 'S2'")
    assert analyse(table).waves == ["S1", "S2", "S3", "S4"]


def test_a_pilot_session_of_a_few_is_not_the_default_baseline():
    table = study().query("subject == 'P1' or session != 'S1'")
    assert analyse(table).baseline == "S2"
    assert analyse(table, Options(baseline="S1")).baseline == "S1"
