from datetime import date, timedelta
from itertools import permutations

import pytest

from sigstudy.pen.metadata.ages import exact_age, rounded_ages
from sigstudy.pen.schedule import Schedule, SessionTime


def schedule(*sessions, order=(), start=None, others=()):
    return Schedule([*(SessionTime("A", *session) for session in sessions), *others], order, start)


def timeline(*sessions, **options):
    visits = schedule(*sessions, **options).visits("A")
    ages = rounded_ages(date(2000, 3, 1), [visit.date for visit in visits])
    return [(v.label, v.elapsed_days, age and int(age)) for v, age in zip(visits, ages, strict=True)]


def labels(made):
    return [visit.label for visit in made.visits("A")]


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
def test_the_exact_age_turns_on_the_birthday(born, day, years):
    assert int(exact_age(born, day)) == years


def test_a_birth_year_counts_from_midyear():
    assert exact_age(1950, date(2020, 7, 1)) == 70
    assert rounded_ages(1950, [date(2020, 7, 1)]) == [70]
    assert rounded_ages(None, [date(2020, 7, 1)]) == [None]


@pytest.mark.parametrize("first", [date(2020, 1, 1) + timedelta(days) for days in range(0, 366, 13)])
def test_rounded_ages_are_the_same_for_everyone_born_in_a_month_and_within_a_tenth_of_a_year(first):
    days = [first, None, first + timedelta(200)]
    births = [date(1951, 3, day) for day in range(1, 32)]
    (ages,) = {tuple(rounded_ages(birth, days)) for birth in births}
    assert ages == (round(ages[0], 1), None, ages[0] + 200 / 365.25)
    assert all(abs(ages[0] - exact_age(birth, first)) < 0.1 for birth in births)


def test_dates_order_sessions_whatever_their_labels_or_the_stated_order():
    sessions = ("post", date(2020, 3, 11)), ("pre", date(2020, 2, 10))
    assert timeline(*sessions, order=["post", "pre"]) == [("pre", 0, 19), ("post", 30, 19)]


def test_offsets_give_elapsed_time_and_with_a_start_date_age():
    sessions = ("b", None, 500.0), ("a", None, 30.0)
    assert timeline(*sessions) == [("a", 0, None), ("b", 470, None)]
    assert timeline(*sessions, start=date(2020, 1, 1)) == [("a", 0, 19), ("b", 470, 21)]


def test_one_dated_session_places_those_with_offsets():
    assert timeline(("1", date(2020, 6, 1), 0.0), ("2", None, 365.0)) == [("1", 0, 20), ("2", 365, 21)]


def test_sessions_without_a_time_go_by_number():
    sessions = ("10",), ("2",), ("1", date(2020, 6, 1))
    assert timeline(*sessions) == [("1", 0, 20), ("2", None, None), ("10", None, None)]


@pytest.mark.parametrize(
    "ordered",
    [
        ["v2", "V 9", "v10"],
        ["day -7", "day -1", "day 0"],
        ["tablet-1", "tablet-2"],
        ["2019-12-31", "2020-01-15", "2020-02-01"],
        ["20191231", "20200115"],
        ["T1_day2", "T2_day2"],
    ],
)
def test_numbers_settle_an_order(ordered):
    for given in permutations(ordered):
        made = schedule(*zip(given))
        assert (labels(made), made.unsettled()) == (ordered, {})


@pytest.mark.parametrize(
    "ordered",
    [
        ["pre", "post"],
        ["baseline", "6 months", "1 year"],
        ["15.12.2019", "03.01.2020"],
        ["15122019", "03012020"],
        ["1", "01"],
        ["day-14", "day-7", "day0"],
        ["0.25", "0.5", "0.75"],
        ["1119", "0320"],
        ["1", "2", "final"],
    ],
)
def test_any_other_order_is_open_until_it_is_stated(ordered):
    assert sorted(schedule(*zip(ordered)).unsettled()["A"]) == sorted(ordered)
    stated = schedule(*zip(ordered), order=ordered)
    assert (labels(stated), stated.labels, stated.unsettled()) == (ordered, ordered, {})


def test_two_sessions_on_one_day_need_numbers_or_a_stated_order():
    day = date(2020, 1, 1)
    assert schedule(("pre", day), ("post", day)).unsettled()
    assert not schedule(("2", day), ("1", day)).unsettled()


def test_other_subjects_dates_settle_an_order_only_if_they_agree():
    def dated(subject, *order):
        return [SessionTime(subject, label, offset_days=day) for day, label in enumerate(order)]

    agreed = schedule(("post",), ("pre",), others=dated("B", "pre", "post"))
    assert (labels(agreed), agreed.unsettled()) == (["pre", "post"], {})
    crossed = schedule(("post",), ("pre",), others=dated("B", "pre", "post") + dated("C", "post", "pre"))
    assert list(crossed.unsettled()) == ["A"]


def test_a_session_without_a_genuine_signature_raises_no_question_and_loses_no_time():
    made = schedule(("forgeries", None, None, False), ("s2", None, 40.0), ("s1", None, 10.0))
    assert not made.unsettled()
    assert [(v.label, v.elapsed_days) for v in made.visits("A") if v.signed] == [("s1", 0), ("s2", 30)]
    assert list(made.waves.values()) == [(0, "s1"), (1, "s2")]


def test_an_order_that_goes_against_the_stated_one_is_open():
    assert schedule(("v0",), ("v1",), ("v2",), ("v3",), order=["v3", "v1"]).unsettled()
