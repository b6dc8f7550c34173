import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from ageing.methods.statistics.analysis import analyse
from ageing.methods.statistics.inference import NO_VARIATION
from ageing.methods.statistics.options import Options
from benchmarks.calibration import Design, calibrate
from tests.ageing.statistics.tables import KEYS, TESTED, row, study

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def test_every_test_of_the_analysis_is_corrected_in_one_family():
    table = study()
    analysis = analyse(table.assign(mu=table.mu + table.day / 365))
    tests = pd.concat(analysis.tests.values()).dropna(subset="p")
    assert analysis.family_size == len(tests) == len(TESTED) * 8 + 1
    with np.errstate(divide="ignore"):  # at p = 1
        assert tests.p_adjusted.tolist() == pytest.approx(multipletests(tests.p, method="holm-sidak")[1])
    assert set(tests[tests.finding].parameter) == {"mu"}


def test_the_order_of_the_rows_changes_no_number():
    table = study().assign(signature=range(144))
    one, other = analyse(table), analyse(table.sample(frac=1, random_state=0))
    for name in one.tests:
        pd.testing.assert_frame_equal(one.tests[name], other.tests[name], check_exact=True)


@pytest.mark.parametrize(
    ("options", "subjects", "visits"),
    [
        (Options(sex="F"), 3, 9),
        (Options(hand="left"), 1, 3),
        (Options(max_age=20), 6, 18),  # their later sessions, at 21, stay in
        (Options(min_age=21), 6, 18),
        (Options(device="B"), 12, 24),
        (Options(sex="M", hand="left", min_age=90), 0, 0),
    ],
)
def test_filters(options, subjects, visits):
    table = study(days=(0, 200, 400))
    table["sex"] = np.where(table.subject.isin(["P0", "P1", "P2"]), "F", "M")
    table["hand"] = np.where(table.subject == "P5", "left", "right")
    table["device"] = np.where(table.session == "S1", "A", "B")
    found = analyse(table, options).tables["sessions"]
    assert (found.subject.nunique(), len(found)) == (subjects, visits)


@pytest.mark.parametrize("subjects", [0, 1, 2, 3, 11])
@pytest.mark.parametrize(("days", "signatures"), [((0,), 1), ((0, 0), 1), ((0, 30), 2)])
def test_a_small_study_gets_a_number_or_a_sentence_for_every_result(subjects, days, signatures):
    analysis = analyse(study(subjects, days, signatures))
    for tests in analysis.tests.values():
        assert (tests.p_adjusted.notna() != (tests.note != "")).all()
    assert (analysis.tables["reliability"].icc.notna() != (analysis.tables["reliability"].note != "")).all()


def test_too_few_subjects_are_counted_in_the_message():
    found = row(analyse(study(subjects=2)).tests["drift"], parameter="mu", session="S2")
    assert found.note == "Too few subjects: 2, and at least 3 are needed."


def test_constant_and_missing_parameters_and_rounding_error_are_no_finding():
    table = study(noise=0).assign(in_air_time=0.0, delta_t0=np.nan, size=0.1).sample(frac=0.8, random_state=0)
    table[KEYS] *= 1 + 1e-15 * table.day.to_numpy()[:, None] / 365
    analysis = analyse(table)
    for name in ("drift", "slopes", "variability", "within_session"):
        assert analysis.tests[name].p.isna().all()
        assert (analysis.tests[name].note != "").all()


def test_a_count_that_differs_only_between_subjects_has_no_slope_to_test():
    table = study(subjects=20)
    number = table.subject.str[1:].astype(int)
    analysis = analyse(table.assign(pen_lifts=number % 7, day=table.day * (1 + number / 9)))
    assert row(analysis.tests["slopes"], parameter="pen_lifts").note == NO_VARIATION


def test_null_studies_seldom_show_a_finding_and_their_intervals_cover():
    """A short run of benchmarks/calibration.py, with a limit that allows for its 30 studies."""
    rates = calibrate(Design(29, (0, 4, 15), 14, 12), studies=30, seed=0)
    assert rates.pop("in variability") <= rates.pop("some finding") <= 0.1
    assert len(rates) == 7
    assert all(0.92 <= coverage <= 0.98 for coverage in rates.values()), rates
