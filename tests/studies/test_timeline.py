from datetime import date

import pytest

from sigstudy.studies.models import Session, Subject
from sigstudy.studies.timeline import age_on, visits

BORN = Subject(birth_date=date(2000, 3, 1))


def timeline(*sessions, start=None):
    made = [
        Session(pk=pk, label=label, date=day, offset_days=offset)
        for pk, (label, day, offset) in enumerate(sessions)
    ]
    return [(v.session.label, v.elapsed_days, v.age and int(v.age)) for v in visits(BORN, made, start)]


@pytest.mark.parametrize(
    ("born", "day", "years"),
    [
        (date(2000, 3, 1), date(2018, 2, 28), 17),
        (date(2000, 3, 1), date(2018, 3, 1), 18),
        (date(2000, 2, 29), date(2021, 2, 28), 20),
        (date(2000, 2, 29), date(2021, 3, 1), 21),
        (date(2000, 12, 31), date(2022, 1, 1), 21),
    ],
)
def test_age_turns_on_the_birthday(born, day, years):
    assert int(age_on(Subject(birth_date=born), day)) == years


def test_a_birth_year_counts_from_midyear():
    assert age_on(Subject(birth_year=1950), date(2020, 7, 1)) == 70
    assert age_on(Subject(), date(2020, 7, 1)) is None


def test_dates_order_sessions_whatever_their_labels():
    sessions = ("post", date(2020, 3, 11), None), ("pre", date(2020, 2, 10), None)
    assert timeline(*sessions) == [("pre", 0, 19), ("post", 30, 20)]


def test_offsets_give_elapsed_time_and_with_a_start_date_age():
    sessions = ("b", None, 400.0), ("a", None, 30.0)
    assert timeline(*sessions) == [("a", 0, None), ("b", 370, None)]
    assert timeline(*sessions, start=date(2020, 1, 1)) == [("a", 0, 19), ("b", 370, 20)]


def test_one_dated_session_places_those_with_offsets():
    assert timeline(("1", date(2020, 6, 1), 0.0), ("2", None, 365.0)) == [("1", 0, 20), ("2", 365, 21)]


def test_sessions_without_a_time_go_by_label():
    sessions = ("10", None, None), ("2", None, None), ("1", date(2020, 6, 1), None)
    assert timeline(*sessions) == [("1", 0, 20), ("2", None, None), ("10", None, None)]
