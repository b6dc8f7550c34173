import datetime

import pytest
from openpyxl.worksheet._read_only import ReadOnlyWorksheet

from sigstudy.pen import ReadError
from sigstudy.pen.metadata.tables import is_side_table, read_tables
from sigstudy.pen.workbook import workbook_lines
from tests.pen import files
from tests.pen.workbooks import LAST_ROW, SUBJECTS, book, row

CLEAN = ["subject\tsex", "P1\tf", "", "", "P2\t?"]


def rows(cells, count=2000):
    return "".join(f'<row r="{number}">{cells.format(number)}</row>' for number in range(6, 6 + count))


@pytest.fixture
def parsed(monkeypatch):
    """The length of each row that openpyxl builds."""
    lengths, build = [], ReadOnlyWorksheet._cells_by_row

    def counting(*arguments):
        for built in build(*arguments):
            lengths.append(len(built))
            yield built

    monkeypatch.setattr(ReadOnlyWorksheet, "_cells_by_row", counting)
    return lengths


@pytest.mark.parametrize(
    "empty",
    [
        LAST_ROW,
        '<row r="1048576" ht="20" customHeight="1"/>',
        rows('<c r="XFD{}" s="0"/>'),
        rows('<c r="A{0}" s="0"/><c r="B{0}" s="0"/><c r="C{0}" s="0"/>'),
    ],
    ids=["last row", "its height", "last column", "many cells"],
)
def test_empty_rows_change_nothing_and_are_not_parsed(empty, parsed):
    data = book([SUBJECTS + empty])
    assert workbook_lines(data) == {"S1": CLEAN}
    assert len(parsed) == 5
    assert [each.line for each in read_tables(data, "a.xlsx")[0].rows] == [2, 5]


def test_a_formatted_last_column_beside_the_values_changes_nothing():
    value = '<c r="A{0}"><v>{0}</v></c>'
    assert workbook_lines(book([rows(value + '<c r="XFD{0}" s="0"/>')])) == workbook_lines(
        book([rows(value)])
    )


def test_a_far_row_of_empty_formulas_adds_no_lines():
    far = '<row r="1048576"><c r="A1048576" t="str"><f>""</f><v></v></c></row>'
    assert workbook_lines(book([SUBJECTS + far])) == {"S1": CLEAN}


def test_many_sheets_cost_only_what_they_hold(parsed):
    found = workbook_lines(book([SUBJECTS + LAST_ROW, *[LAST_ROW] * 699]))
    assert found == {"S1": CLEAN}
    assert len(parsed) == 5


def test_a_side_table_is_recognised_from_its_top_alone(parsed):
    assert is_side_table(book([SUBJECTS + rows('<c r="A{0}"><v>{0}</v></c>', 20_000)]))
    assert len(parsed) <= 30


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"sheets": [""] * 1001}, "more than 1,000 sheets"),
        ({"sheets": [SUBJECTS], "styles": f"<cellXfs>{'<xf/>' * 70_000}</cellXfs>"}, "too many styles"),
        ({"sheets": [rows('<c r="A{0}"><v>1</v></c><c r="XFD{0}"><v>1</v></c>')]}, "too many cells"),
        ({"sheets": [SUBJECTS + row(6, more="<c/>" * 200_000)]}, "repeats itself"),
        ({"sheets": [SUBJECTS], "strings": "<si><t>a</t></si>" * 50_000}, "repeats itself"),
        ({"sheets": [row(1_048_576, "")] * 700}, "too many cells"),
        ({"sheets": [SUBJECTS + row(300_000, "P3", "f")]}, "row 300,000 of sheet “S1”"),
        ({"sheets": [row(200_000, "a")] * 2}, "row 200,000 of sheet “S2”"),
        (
            {"sheets": [rows('<c t="s"><v>0</v></c>')], "strings": f"<si><t>{'a' * 30_000}</t></si>"},
            "more than 32 MB of text",
        ),
        ({"sheets": [SUBJECTS], "names_per_sheet": 700}, "damaged"),
        ({"sheets": [row(1, "a" * 2_000_000)]}, "expands to 2 MB"),
        ({"sheets": [SUBJECTS], "more": {"xl/styles.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}}, "damaged"),
    ],
)
def test_a_workbook_past_a_limit_is_refused_with_the_cause(content, cause):
    with pytest.raises(ReadError, match=cause):
        workbook_lines(book(**content))


def test_each_kind_of_cell_reads_as_text():
    shown = {
        7: "007",
        1.5: "1.5",
        True: "True",
        ' a\n"b" ': "a 'b'",
        datetime.datetime(1951, 3, 4, 5): "1951-03-04",
        datetime.time(5, 6): "05:06:00",
        None: "",
        "μ & <": "μ & <",
    }
    data = files.workbook([list(shown)], formats={"A1": "000"})
    assert workbook_lines(data)["Sheet"][0].split("\t") == list(shown.values())
