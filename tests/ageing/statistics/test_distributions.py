import numpy as np
import pytest
from scipy import stats

from ageing.methods.statistics.analysis import analyse
from ageing.methods.statistics.angles import wrap
from tests.ageing.statistics.tables import row, study


def test_boxes_and_groups_have_the_quartiles_and_moments_of_their_subjects():
    table = study(subjects=21)
    table.loc[(table.subject == "P0") & (table.session == "S2"), "mu"] += 9
    table.loc[table.subject == "P1", "mu"] = np.nan
    tables = analyse(table).tables

    changes = tables["changes"].query("session == 'S2'").mu.dropna()
    box = row(tables["change_quartiles"], parameter="mu", session="S2")
    q1, q3 = changes.quantile([0.25, 0.75])
    inside = changes[changes.between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))]
    assert box["n":"upper_whisker"].tolist() == pytest.approx(
        [20, inside.min(), q1, changes.median(), q3, inside.max()]
    )
    assert box.upper_whisker < 1 < changes.max()

    expected = tables["age_group_subjects"].query("group == '18–21'").mu.describe()
    found = row(tables["age_group_summaries"], parameter="mu", group="18–21")
    assert found["n":"q3"].tolist() == pytest.approx(
        expected[["count", "mean", "std", "25%", "50%", "75%"]].tolist()
    )


def test_pooled_densities_are_scipys_over_single_signatures_and_go_round_the_circle():
    table = study(subjects=40, signatures=10, noise=1)
    table["theta_d"] = wrap(3 + 2 * table.theta_d)
    curves = analyse(table).tables["age_group_densities"].query("group == '59–72'")
    curve, angles = curves.query("parameter == 'mu'"), curves.query("parameter == 'theta_d'")
    assert set(curve.signatures) == {600}
    expected = stats.gaussian_kde(table.mu[table.age > 40])(curve.value)
    assert curve.density.tolist() == pytest.approx(expected, abs=0.002)
    assert np.trapezoid(angles.density, angles.value) == pytest.approx(1, abs=0.02)
