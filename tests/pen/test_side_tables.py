import contextlib
from dataclasses import replace
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigstudy.pen import ReadError
from sigstudy.pen.metadata.rows import Row
from sigstudy.pen.metadata.tables import AmbiguousDates, is_side_table, read_tables
from tests.pen import files

WANTED = [
    Row(0, "007", date(1951, 3, 4), sex="female", hand="right"),
    Row(0, "A-3", date(2004, 11, 23), sex="male", hand="left"),
]
TYPED = "Año 2026;;;\n;;;\nID ;Date of Birth;Sex;Handedness\n007;{};F ; R\n;;;\nA-3;{};m;Left\n"
WORKBOOK = files.workbook(
    [
        ["Participant", "DOB", "Gender", "Hand"],
        [7, datetime(1951, 3, 4), "F", "R"],
        ["A-3", "2004-11-23", "M", "L"],
    ],
    {"A2": "000"},
)


def rows(data, order=""):
    return [replace(row, line=0) for row in read_tables(data, "subjects.csv", order)[0].rows]


@pytest.mark.parametrize(
    "dates",
    [
        ("04/03/1951", "23/11/2004"),
        ("3/4/1951", "11/23/2004"),
        ("4.3.51", "23.11.04"),
        ("1951-03-04 00:00:00", "2004/11/23"),
        ("4 March 1951", "Nov 23, 2004"),
        ("18691", "38314"),
    ],
)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_subjects_as_people_type_them(dates, encoding):
    assert rows(TYPED.format(*dates).encode(encoding)) == WANTED


def test_a_workbook_keeps_the_zeros_that_it_shows():
    assert rows(WORKBOOK) == WANTED


def test_every_sheet_of_a_workbook_is_read():
    more = {"People": [["id", "sex"], ["A", "f"]], "Visits": [["id", "visit"], ["A", 1], [None, 2]]}
    people, visits = read_tables(files.workbook([["Notes"]], more=more), "lab.xlsx")
    assert (people.rows[0].sex, visits.rows[0].session) == ("female", "1")
    assert str(visits.refused[0]).startswith("lab.xlsx, sheet Visits, line 3")


def test_ambiguous_dates_are_asked_about():
    data = b"subject,birth_date\n007,04/03/1951\n"
    with pytest.raises(AmbiguousDates, match=r"subjects\.csv, line 2: does the day or the month"):
        rows(data)
    assert rows(data, "day")[0].birth_date == date(1951, 3, 4)
    assert rows(data, "month")[0].birth_date == date(1951, 4, 3)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B,1751-03-04,,", "impossibly long ago"),
        ("B,2999-03-04,,", "too young"),
        ("B,1951-02-30,,", "not a date"),
        ("B,March 1951,,", "not a whole date"),
        ("B,1990,,1980-01-01", "born in 1990 could not sign"),
        ("B,,212,", "impossible as an age"),
        (",1951,,", "code is missing"),
        ("A,1961,,", "1961, but 1960 on line 2"),
        ("Total,,88,", "summary row"),
    ],
)
def test_an_impossible_row_is_refused_alone(row, cause):
    [table] = read_tables(f"subject,born,age,date\nA,1960,,\n{row}\nC,n/a,70,\n".encode(), "people.csv")
    assert [(each.subject, each.birth_year, each.age) for each in table.rows] == [
        ("A", 1960, None),
        ("C", None, 70),
    ]
    assert [error.line for error in table.refused] == [3]
    assert cause in table.refused[0].cause


def test_sessions_take_a_date_or_an_offset():
    data = b"subject,visit,date,month,tablet,notes\nU1,1.0,2003-09-10,,Intuos,fine\nU1,2,,6,,\n"
    assert rows(data) == [
        Row(0, "U1", session="1", date=date(2003, 9, 10), device="Intuos"),
        Row(0, "U1", session="2", month=6),
    ]
    assert [column.heading for column in read_tables(data, "sessions.csv")[0].columns] == ["notes"]


def test_a_signature_is_no_side_table():
    assert not is_side_table(b"subject,session,t,x,y\nA,1,0,1,2\n")


def test_a_workbook_that_expands_without_bound_is_refused():
    with pytest.raises(ReadError, match="expands to 20 MB"):
        read_tables(files.zipped({"xl/workbook.xml": b" " * 20_000_000}), "a.xlsx")


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([TYPED.format("04/03/1951", "23/11/2004").encode(), WORKBOOK]),
    st.floats(0, 1),
    st.integers(0, 12),
    st.binary(max_size=3) | st.text('0123456789/-.:;"e\n', max_size=12).map(str.encode),
)
def test_a_mutated_table_raises_nothing_but_read_errors(data, where, removed, inserted):
    at = int(where * len(data))
    with contextlib.suppress(ReadError):
        tables = read_tables(data[:at] + inserted + data[at + removed :], "subjects.csv")
        assert all(row.subject or row.session or row.file for table in tables for row in table.rows)


def test_the_published_tables(test_data):
    typed, clean, ambiguous = (
        (test_data / f"subjects/{name}.csv").read_bytes() for name in ("as-typed", "clean", "ambiguous-dates")
    )
    assert rows(typed) == rows(clean)
    assert [row.subject for row in rows(clean)] == ["007", "012", "A-3"]
    with pytest.raises(AmbiguousDates):
        rows(ambiguous)
    assert len(rows((test_data / "SVC2004-Task2-sessions.csv").read_bytes())) == 80
