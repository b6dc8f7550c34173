import datetime
import random

import pytest

from sigstudy.pen import ReadError, limits, workbook_xml
from sigstudy.pen.metadata.tables import is_side_table, read_tables
from sigstudy.pen.workbook import workbook_lines
from tests.pen import files
from tests.pen.workbooks import LAST_ROW, SUBJECTS, book, row

CLEAN = ["subject\tsex", "P1\tf", "", "", "P2\t?"]
PICTURE = {"xl/media/a.png": random.Random(0).randbytes(100_000)}  # lets the rest expand to 4 MB


def rows(cells, count=2000):
    return "".join(f'<row r="{number}">{cells.format(number)}</row>' for number in range(6, 6 + count))


@pytest.fixture
def parsed(monkeypatch):
    """The number of XML elements in each chunk that is parsed."""
    counts, feed = [], workbook_xml._Stream.feed

    def counting(self, *arguments, **keywords):
        counts.append(len(elements := feed(self, *arguments, **keywords)))
        return elements

    monkeypatch.setattr(workbook_xml._Stream, "feed", counting)
    return counts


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
    assert sum(parsed) < 60
    assert [each.line for each in read_tables(data, "a.xlsx")[0].rows] == [2, 5]


def test_a_far_row_of_empty_formulas_adds_no_lines():
    far = '<row r="1048576"><c r="A1048576" t="str"><f>""</f><v></v></c></row>'
    assert workbook_lines(book([SUBJECTS + far])) == {"S1": CLEAN}


def test_many_sheets_cost_only_what_they_hold(parsed):
    found = workbook_lines(book([SUBJECTS + LAST_ROW, *[LAST_ROW] * 699]))
    assert found == {"S1": CLEAN}
    assert sum(parsed) < 700 * 5


def test_a_side_table_is_recognised_from_its_top_alone(parsed):
    assert is_side_table(book([SUBJECTS + rows('<c r="A{0}"><v>{0}</v></c>', 20_000)]))
    assert sum(parsed) < 5000


@pytest.mark.parametrize(
    "content",
    [
        {"sheets": [SUBJECTS + row(6, more="<c/>" * 200_000)]},
        {"sheets": [SUBJECTS], "strings": "<si><t>a</t></si>" * 100_000},
        {"sheets": [SUBJECTS], "strings": f"<si><t>{'a' * 30_000}</t></si>" * 100},
        {"sheets": [SUBJECTS], "styles": f"<cellXfs>{'<xf/>' * 200_000}</cellXfs>"},
        {"sheets": [rows('<c r="CV{}"><v>1</v></c>')]},
    ],
    ids=["cells", "many texts", "long texts", "styles", "gaps"],
)
def test_reading_stops_once_the_spare_elements_are_spent(content, parsed, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_SPARE_ELEMENTS", 10_000)
    with pytest.raises(ReadError, match="too many empty cells, styles or texts"):
        workbook_lines(book(**content, more=PICTURE))
    assert sum(parsed) < 30_000


def test_values_do_not_count_as_spare_elements(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_SPARE_ELEMENTS", 10_000)
    lines = workbook_lines(book([rows('<c r="A{0}"><f>ROW()</f><v>{0}</v></c>', 10_000)]))["S1"]
    assert lines[5:] == [str(number) for number in range(6, 10_006)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"sheets": [""] * 1001}, "more than 1,000 sheets"),
        ({"sheets": [""], "more": dict.fromkeys(map(str, range(10_000)), "")}, "more than 10,000 parts"),
        ({"sheets": [SUBJECTS + row(300_000, "P3", "f")]}, "row 300,000 of sheet “S1”"),
        ({"sheets": [row(200_000, "a")] * 2}, "row 200,000 of sheet “S2”"),
        (
            {"sheets": [rows('<c t="s"><v>0</v></c>')], "strings": f"<si><t>{'a' * 30_000}</t></si>"},
            "more than 32 MB of text",
        ),
        ({"sheets": [SUBJECTS], "names_per_sheet": 700}, "damaged"),
        ({"sheets": [row(2, "a") + row(1, "b")]}, "damaged"),
        ({"sheets": ["<a>" * 30_000 + "</a>" * 30_000]}, "damaged"),
        ({"sheets": [row(1, "a" * 2_000_000)], "more": PICTURE}, "damaged"),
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


def test_rich_text_and_the_1904_calendar_are_read():
    data = book(
        ['<row><c t="s"><v>0</v></c><c s="1"><v>1</v></c><c t="d"><v>2001-02-03T00:00:00</v></c></row>'],
        strings="<si><r><t>P</t></r>\n<r><rPr><b/></rPr><t>1</t></r><rPh><t>pee</t></rPh></si>",
        styles='<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/></cellXfs>',
        properties='<workbookPr date1904="1"/>',
    )
    assert workbook_lines(data) == {"S1": ["P1\t1904-01-02\t2001-02-03"]}
