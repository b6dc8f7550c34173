import numpy as np
import pandas as pd
import pytest

from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.analysis import analyse
from ageing.methods.statistics.angles import ANGLES, wrap
from ageing.methods.statistics.options import Options
from ageing.methods.statistics.variability import BETWEEN, NEEDS_THREE_SESSIONS, WITHIN
from tests.ageing.statistics.tables import TESTED, row, study

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")

DAYS = (0, 60, 120, 180, 365, 450)
LINEAR = [key for key in TESTED if key not in ANGLES]


def number(table):
    return table.subject.str[1:].astype(int)


def planted():
    """People drift apart in two measures, and grow less steady in two; one of each is an angle at the cut."""
    table, rng = study(60, DAYS, 6, noise=0.05), np.random.default_rng(1)
    years = table.day / 365.25
    for key in ("mu", "theta_d"):
        table[key] += 0.4 * rng.normal(size=60)[number(table)] * years
    for key in ("sigma", "theta_f"):
        noise = pd.Series(rng.normal(size=len(table)))
        table[key] += 0.2 * years * (noise - noise.groupby([table.subject, table.session]).transform("mean"))
    return table.assign(theta_d=wrap(table.theta_d + np.pi), theta_f=wrap(table.theta_f + np.pi))


@pytest.mark.parametrize("per", ["year", "session"])
def test_each_planted_spread_is_found_and_no_other(per):
    table = planted()
    tests = analyse(table if per == "year" else table.drop(columns="day")).tests["variability"]
    found = tests[tests.finding]
    assert set(zip(found.parameter, found.spread, strict=True)) == {
        ("mu", BETWEEN),
        ("theta_d", BETWEEN),
        ("sigma", WITHIN),
        ("theta_f", WITHIN),
    }
    assert (found.estimate > 0).all() and set(tests.per) == {per}
    if per == "year":  # the mean distance of a normal value from its centre is 0.8 standard deviations
        assert found[found.spread == BETWEEN].estimate.tolist() == pytest.approx([0.32] * 2, abs=0.07)


def test_the_spread_within_sessions_is_the_slope_of_their_standard_deviations():
    table = planted()
    spreads = table.groupby(["subject", "day"]).sigma.std().reset_index()
    found = row(analyse(table).tests["variability"], parameter="sigma", spread=WITHIN)
    assert found.estimate == pytest.approx(np.polyfit(spreads.day / 365.25, spreads.sigma, 1)[0])
    assert (found.n, found.df, found.mean_spread) == pytest.approx((60, 59, spreads.sigma.mean()))


def test_people_drift_apart_whichever_session_is_the_baseline():
    found = row(
        analyse(planted(), Options(baseline="S6")).tests["variability"], parameter="mu", spread=BETWEEN
    )
    assert found.finding and found.estimate > 0


def longer_sessions_later(table):
    return table[(table.order < 3) | (table.day > 200)]


def the_unsteady_drop_out(table):
    unsteady = number(table) % 2 == 0
    table.loc[unsteady, LINEAR] *= 4
    return table[~unsteady | (table.day < 150)]


def most_drop_out(table):
    return table[(number(table) < 6) | (table.day < 150)]


def everyone_drifts_alike_but_comes_when_they_like(table):
    table["day"] *= 0.5 + number(table) / 60
    table[LINEAR] += 3 * table.day.to_numpy()[:, None] / 365
    return table


def skewed_values_grow_in_proportion(table):
    positive = [key for key in LINEAR if not PARAMETERS[key].logarithmic]
    table[positive] = np.exp(table[positive] + table.day.to_numpy()[:, None] / 500)
    return table


def skewed_values_all_rise_alike(table):
    table[LINEAR] = np.exp(table[LINEAR]) + table.day.to_numpy()[:, None] / 100
    return table


@pytest.mark.parametrize(
    "trap",
    [
        longer_sessions_later,
        the_unsteady_drop_out,
        most_drop_out,
        everyone_drifts_alike_but_comes_when_they_like,
        skewed_values_grow_in_proportion,
        skewed_values_all_rise_alike,
    ],
)
def test_what_is_no_change_of_variability_is_not_taken_for_one(trap):
    """Each measure is an independent null study."""
    tests = analyse(trap(study(60, DAYS, 15)).drop(columns="age")).tests["variability"].dropna(subset="p")
    assert len(tests) == 2 * len(TESTED)
    assert not tests.finding.any()
    assert ((tests.p < 0.05).groupby(tests.spread).mean() < 0.2).all()


def test_two_sessions_show_only_the_spread_within_them():
    tests = analyse(study(days=(0, 100))).tests["variability"]
    assert row(tests, parameter="mu", spread=BETWEEN).note == NEEDS_THREE_SESSIONS
    assert 0 < row(tests, parameter="mu", spread=WITHIN).p < 1
