import numpy as np
import pytest

from sigstudy.pen import Columns, ReadError, ReadOptions, read_bytes
from sigstudy.pen.errors import UnknownColumns
from sigstudy.pen.mapping import headings_key
from tests.pen import files

CLEAN = files.plain_csv().decode()
BODY = CLEAN.partition("\n")[2]
T, X, Y, P = files.pen()
INK = P > 0
ROWS = [["t", "x", "y", "pressure"], *np.array([T, X, Y, P]).T.tolist()]
SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "quoted decimal commas": "".join(
        ",".join(f'"{cell.replace(".", ",")}"' for cell in line.split(",")) + "\n" for line in CLEAN.split()
    ).encode(),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "spaces": CLEAN.replace(",", "   ").encode(),
    "title in cp1252": ("Firma nº 7,,,\r\n,,,\r\n" + CLEAN + ",,,\r\n").encode("cp1252"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "empty rows": CLEAN.replace("\n", "\n\n").encode(),
    "units row": ("t,x,y,pressure\ns,-,-,-\n" + BODY).encode(),
    "empty angle columns": ("t,x,y,pressure,azimuth,altitude\n" + BODY.replace("\n", ",,\n")).encode(),
    "other order, ms": ("Pressure,Pos Y,Pos X,Time [ms]\n" + files.lines(P, Y, X, T, separator=",")).encode(),
    "unstated µs": ("x y timestamp p\n" + files.lines(X, Y, T * 1000, P)).encode(),
    "pen column": ("t x y pen_down\n" + files.lines(T, X, Y, INK)).encode(),
    "pen-up column": ("t x y pen_up\n" + files.lines(T, X, Y, 1 - INK)).encode(),
    "gaps alone": ("t x y\n" + files.lines(T[INK], X[INK], Y[INK])).encode(),
    "stroke numbers": ("t x y stroke\n" + files.lines(T[INK], X[INK], Y[INK], (~INK).cumsum()[INK])).encode(),
    "xlsx": files.workbook([["Title"], [], *ROWS]),
    "xlsx, later sheet": files.workbook([["Notes"]], more={"Data": ROWS}),
    "xlsx, empty last column": files.workbook([[*ROWS[0], "azimuth"], *ROWS[1:]]),
    "remark in a spare column": ("t,x,y,pressure,note\n" + BODY.replace("\n", ",\n") + ",,,,fine\n").encode(),
}


@pytest.mark.parametrize("saved_as", SAME)
def test_a_table_saved_another_way_is_the_same_signature(saved_as):
    signature = read_bytes(SAME[saved_as], "a.csv")
    assert len(signature.pen_strokes) == files.PEN_STROKES
    for found, written in ((signature.t, T / 1000), (signature.x, X), (signature.y, Y)):
        assert found[signature.pen_down] == pytest.approx(written[INK])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("\n0.05,", "\n#N/A,"), "line 7: “#N/A” is not a number"),
        (CLEAN.replace(".", ","), "line 2: it has 5 values where the header has 4"),
        (
            "t\tx\ty\n" + "".join(f"{t}\t{x:,}\t{y:,}\n" for t, x, y, _ in files.pen().T),
            "decimals or thousands",
        ),
        ("t (s),x,y\n" + files.lines(T, X, Y, separator=","), "check the unit of time"),
        ("t,x,y,Anpressung\n" + BODY, "“Anpressung” may be its clock or pen state"),
        ("Uhr,x,y,pressure\n" + BODY, "“Uhr” may be its clock or pen state"),
    ],
    ids=lambda value: value[:30],
)
def test_what_would_be_misread_is_refused_with_its_cause(text, cause):
    with pytest.raises(ReadError, match=cause):
        read_bytes(text.encode(), "a.csv")


@pytest.mark.parametrize("header", ["a,b,c,d\n", ""])
def test_unknown_columns_are_mapped_by_their_headings(header):
    data = (header + BODY).encode()
    with pytest.raises(UnknownColumns) as refusal:
        read_bytes(data, "a.csv")
    assert refusal.value.first_rows[0] == tuple(BODY.split()[0].split(","))
    columns = Columns(x=1, y=2, t=0, pressure=3, length_unit="0.01 mm", y_down=True)
    signature = read_bytes(
        data, "a.csv", ReadOptions(columns={headings_key(refusal.value.headings): columns})
    )
    assert signature.y == pytest.approx(-Y / 100)
    assert (signature.recording.unit, len(signature.pen_strokes)) == ("mm", 3)


def test_a_workbook_of_several_signatures_is_refused_and_not_cut_to_its_first():
    with pytest.raises(ReadError, match="2 of its sheets"):
        read_bytes(files.workbook(ROWS, more={"Second": ROWS}), "a.xlsx")


def test_a_row_number_is_no_clock():
    data = "t,x,y\n" + files.lines(range(150), X, Y, separator=",")
    assert read_bytes(data.encode(), "a.csv").recording.rate_unknown


def test_a_synthetic_file_says_so():
    assert read_bytes(b"# synthetic: drawn by a model\n" + CLEAN.encode(), "a.csv").recording.synthetic
    assert not read_bytes(CLEAN.encode(), "a.csv").recording.synthetic
