import numpy as np
import pytest
from scipy import stats

from ageing.methods.statistics.analysis import analyse
from ageing.methods.statistics.robustness import compare_cutoffs
from tests.ageing.statistics.tables import row, study


def test_icc_and_smallest_detectable_change_follow_the_one_way_anova():
    table = study()
    reliability = analyse(table).tables["reliability"]
    first = table.query("session == 'S1'").pivot(index="subject", columns="order", values="mu")
    retest = table.query("session != 'S3'").pivot_table("mu", "subject", "session")
    for between, repeats in (("signatures", first), ("sessions", retest)):
        f, k = stats.f_oneway(*repeats.to_numpy()).statistic, repeats.shape[1]
        found = row(reliability, parameter="mu", between=between)
        assert found.icc == pytest.approx((f - 1) / (f + k - 1))
        assert found.ci_low < found.icc < found.ci_high < 1
        assert found.sdc == pytest.approx(1.96 * np.sqrt(2 * repeats.var(axis=1).mean()))


def test_practice_is_found_within_sessions_and_drift_is_not_mistaken_for_it():
    table = study(noise=0.05).sample(frac=1, random_state=0)
    table["duration"] -= 0.1 * table.order
    table["mu"] += table.day / 100
    analysis = analyse(table)
    tests = analysis.tests["within_session"]
    assert tests[tests.finding].parameter.tolist() == ["duration"]
    assert row(tests, parameter="duration").estimate == pytest.approx(-0.1, abs=0.015)
    curve = analysis.tables["within_session_curve"].query("parameter == 'duration'")
    assert curve.estimate.tolist() == pytest.approx([0.15, 0.05, -0.05, -0.15], abs=0.03)


def test_a_new_tablet_is_stated_at_the_sessions_that_used_it():
    table = study()
    late = table.session == "S3"
    confounds = analyse(table.assign(device=np.where(late, "B", "A"), rate_hz=100 + 100 * late)).tables[
        "confounds"
    ]
    assert confounds.statement.tolist() == [
        "At session S3 the device differs from baseline for 12 of 12 subjects (A → B).",
        "At session S3 the sampling rate differs from baseline for 12 of 12 subjects (100 Hz → 200 Hz).",
    ]


def test_a_tablet_for_each_age_group_is_stated_for_groups_and_for_age():
    table = study()
    confounds = analyse(table.assign(device=np.where(table.age > 40, "B", "A"))).tables["confounds"]
    assert confounds["with"].tolist() == ["group", "age"]
    assert "A for 100% of ages 18–21 but 0% of ages 59–72" in confounds.statement[0]


def test_balanced_tablets_jittery_clocks_and_unrecorded_devices_are_no_confound():
    table = study()
    device = np.where(table.subject.str[1:].astype(int) % 2, "A", "B")
    jitter = np.random.default_rng(0).uniform(97, 103, len(table))
    table = table.assign(device=np.where(table.session == "S2", "", device), rate_hz=jitter)
    assert analyse(table).tables["confounds"].empty


def confounds_at(table, rates):
    found = analyse(table[["subject", "session", "day", "age", "mu"]].assign(rate_hz=rates)).tables[
        "confounds"
    ]
    return found.groupby("with").statement.agg(list).to_dict()


@pytest.mark.parametrize("highest", [130, 70])
def test_a_rate_that_creeps_with_time_or_age_by_small_steps_is_stated(highest):
    rates = np.geomspace(60, highest, 10)
    table = study(days=range(10), signatures=1)
    said = confounds_at(table, rates[table.day.astype(int)])
    assert list(said) == ["time"]
    assert (
        f"S10 the sampling rate differs from baseline for 12 of 12 subjects (60 Hz → {highest} Hz)"
        in said["time"][-1]
    )
    assert "S2 " not in said["time"][0]

    table = study(subjects=20, days=(0,), signatures=1)
    place = table.index // 2
    said = confounds_at(table.assign(age=20 + 5 * place), rates[place])
    assert highest == 70 or "60–78 Hz for 80% of ages 20–44 but 0% of ages 45–65" in said["group"][0]
    assert f"with 60 Hz but {65 if highest == 130 else 60} with {highest} Hz" in said["age"][0]


@pytest.mark.parametrize("low", [57, 99, 104, 109, 132])
def test_close_rates_are_never_told_apart_even_beside_one_that_differs(low):
    table = study()
    another_tablet = table.subject.isin(["P0", "P11"])
    rates = np.where(another_tablet, 200, low + 2 * ((table.age > 40) | (table.session == "S3")))
    assert confounds_at(table, rates) == {}


def test_a_measure_hardly_repeats_only_where_enough_subjects_show_it():
    def unreliable(subjects):
        table = study(subjects, signatures=8)
        table["mu"] = np.random.default_rng(0).normal(size=len(table))
        table["sigma"] += table.day  # a true change, which ruins the ICC between sessions
        return analyse(table).unreliable

    assert list(unreliable(30)) == ["mu"]
    assert not unreliable(8)


def test_each_finding_gets_a_verdict_across_cutoffs():
    table = study(noise=0.05)

    def tests(**changes_per_year):
        changed = {key: table[key] + change * table.day / 365 for key, change in changes_per_year.items()}
        return analyse(table.assign(**changed)).tests

    compared = compare_cutoffs({6: tests(mu=1, sigma=-1, size=1), 10: tests(mu=1, sigma=1, duration=1)}, 10)
    slopes = compared.query("test == 'slopes' and cutoff_hz == 6 and verdict != ''")
    assert dict(zip(slopes.parameter, slopes.verdict, strict=True)) == {
        "mu": "holds",
        "sigma": "reverses",
        "duration": "weakens",
        "size": "only at other cut-offs",
    }
