import numpy as np
import pandas as pd
import pytest

from ageing.methods.parameters import KINEMATIC, LOGNORMAL, PARAMETERS
from ageing.methods.statistics.analysis import analyse
from ageing.methods.statistics.angles import KEYS
from ageing.methods.statistics.options import Options
from tests.ageing.statistics.tables import row, study

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.mark.parametrize(("include_poor_fits", "fitted"), [(False, [3]), (True, [0, 3])])
def test_a_bad_fit_costs_a_signature_only_its_lognormal_measures(include_poor_fits, fitted):
    table = study().assign(fit="good")
    table.loc[[0, 1, 2, 4], "fit"] = ["poor", "failed", "failed", "poor"]
    table.loc[2, KEYS] = np.nan  # no writing at all
    table.loc[4, list(KINEMATIC)] = np.nan
    given = table.copy()

    tables = analyse(table, Options(include_poor_fits=include_poor_fits)).tables

    last = "" if include_poor_fits else "poor fit"
    assert tables["inputs"].left_out[:5].tolist() == ["", "", "failed fit", "", last]
    first = tables["sessions"].iloc[0]
    assert first.signatures == 3
    assert first.mu == pytest.approx(table.mu[fitted].mean())
    assert first.duration == pytest.approx(table.duration[[0, 1, 3]].mean())
    pd.testing.assert_frame_equal(table, given)


def test_a_measure_that_nobody_has_gets_an_empty_column_and_no_row():
    table = study()[["subject", "session", "day", "age", "mu", "duration", "size"]].assign(size=np.nan)
    analysis = analyse(table)
    assert analysis.keys == ["mu", "duration"]
    assert list(analysis.tables["sessions"])[-len(KEYS) - 1 :] == [*KEYS, "task"]
    for name, made in analysis.tables.items():
        assert set(made.get("parameter", ())) <= {"mu", "duration"}, name


def test_where_every_fit_fails_the_kinematic_measures_are_still_tested():
    analysis = analyse(study().assign(fit="failed"))
    assert (analysis.keys, analysis.absent) == (list(KINEMATIC), list(LOGNORMAL))
    assert analysis.tests["drift"].p.notna().all()


def test_an_untested_measure_has_estimates_alone_and_tells_no_age():
    table = study(subjects=20)
    analysis = analyse(table.assign(snr_db=table.snr_db + table.age + table.order))
    shown = pd.concat(analysis.tests.values()).query("parameter == 'snr_db'")
    assert len(shown) == 8 and shown.estimate.notna().all()
    assert shown[["p", "p_adjusted", "ci_low"]].isna().all(axis=None) and not shown.finding.any()
    assert set(shown.note) == {PARAMETERS["snr_db"].untested}
    without = analyse(table.drop(columns="snr_db"))
    assert analysis.family_size == without.family_size
    pd.testing.assert_frame_equal(analysis.tests["age_estimation"], without.tests["age_estimation"])


@pytest.mark.parametrize(
    ("units", "devices", "lengths", "pressures"),
    [
        ("mm mm px", "A A A", 0, 0),
        ("mm mm mm", "A A B", 12, 0),
        ("px px px", "A A B", 0, 0),
        ("px px px", "A A -", 12, 12),
        ("px px px", "- - A", 12, 12),
    ],
)
def test_values_from_other_equipment_are_missing_and_never_a_change(units, devices, lengths, pressures):
    table = study()
    session = table.session.str[1:].astype(int) - 1
    table["unit"] = np.take(units.split(), session)
    table["device"] = np.take([name.strip("-") for name in devices.split()], session)
    analysis = analyse(table)
    at_last = analysis.tests["drift"].query("session == 'S3'").set_index("parameter").n
    assert at_last[["mean_speed", "mean_pressure", "mu"]].tolist() == [lengths, pressures, 12]
    assert analysis.pools["mean_speed"].incomparable == 48 - 4 * lengths
    assert analysis.recorded_unit("mean_speed") == units[:2]


def test_beside_two_named_devices_sessions_without_one_are_a_class_of_their_own():
    table = study(days=(0, 1, 2, 3))
    table["device"] = table.session.map({"S1": "A", "S2": "A", "S3": "B", "S4": ""})
    assert analyse(table).pools["mean_pressure"][2:] == ("A", 96, 96)


def test_the_commonest_device_is_that_of_the_recordings_which_have_the_value():
    table = study()
    table["device"] = np.where(table.session == "S1", "Pen", "Finger")
    table["mean_pressure"] = table.mean_pressure.where(table.device == "Pen")
    analysis = analyse(table)
    assert analysis.pools["mean_pressure"][2:] == ("Pen", 48, 0)
    assert analysis.pools["size"][2:] == ("Finger", 96, 48)
    filtered = analyse(table, Options(device="Pen"))
    assert row(filtered.tables["comparable"], parameter="size").device == "Pen"
