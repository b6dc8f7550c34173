"""Pen state, angles and direction mean the same, however a file spells them."""

import json

import numpy as np
import pytest

from sigstudy.pen import ReadError, ReadOptions, load, quality, read, read_bytes, write
from tests.pen import files
from tests.pen.test_layouts import FILES, TRUTH

T, X, Y, P = files.pen()[:, files.pen()[3] > 0]
FIRST = (np.diff(T, prepend=-99) > 10).astype(int)
LAST, STROKE, ONES = np.roll(FIRST, -1), FIRST.cumsum(), np.ones(len(T), int)


def csv(**columns):
    return (",".join(columns) + "\n" + files.lines(*columns.values(), separator=",")).encode()


def strokes(*channels):
    return [each.tolist() for each in np.split(np.array(channels), np.flatnonzero(FIRST)[1:], axis=1)]


@pytest.mark.parametrize(
    "pen",
    [
        {"pen_down": FIRST, "pressure": P},
        {"pen_down": FIRST},
        {"pen_down": LAST, "pressure": P},
        {"pen_up": LAST, "pressure": P},
        {"pen_up": LAST},
        {"line_number": STROKE},
        {"line_number": np.arange(len(T))},
        {"stroke": STROKE, "pen_down": ONES},
    ],
    ids=lambda pen: "+".join(pen),
)
def test_a_column_that_marks_events_makes_no_dots(pen):
    signature = read_bytes(csv(t=T, x=X, y=Y, **pen), "a.csv")
    assert (len(signature.pen_strokes), signature.pen_down.sum()) == (3, len(T))


def test_dots_that_no_rule_explains_are_flagged():
    signature = read_bytes(csv(t=T, x=X, y=Y, pen_down=np.arange(len(T)) % 9 == 4), "a.csv")
    assert [fault.partition(":")[0] for fault in quality.faults_of(signature)] == ["Dots"]


@pytest.mark.parametrize(
    "data",
    [
        csv(time=T, clientX=X, clientY=-Y),
        csv(idx=STROKE, SPLINE_X=X, SPLINE_Y=-Y, SENSOR_TIMESTAMP=T + 16 * 10**11, SENSOR_PRESSURE=P / 1000),
        csv(line_number=STROKE, x=X, y=Y, UTC_Timestamp=T / 1000 + 1.6e9, seconds=T / 1000),
        {
            "x": X.tolist(),
            "y": (-Y).tolist(),
            "time": T.tolist(),
            "button": (-ONES).tolist(),
            "buttons": ONES.tolist(),
        },
        {"drawing": strokes(X, -Y, T)},
        [dict(zip("xyt", each, strict=True)) for each in strokes(X, -Y, T)],
        [np.transpose(each).tolist() for each in strokes(X, -Y, P / 1000, T)],
        {"points": [{"X": x, "Y": y, "timestamp": t} for t, x, y in np.array([T, X, -Y]).T.tolist()]},
    ],
    ids=["browser", "Wacom", "Curious", "lists", "lists by pen stroke", "jSignature", "rows", "points"],
)
def test_tables_and_json_of_other_makers(data):
    data = data if isinstance(data, bytes) else json.dumps(data, indent=1).encode()
    assert files.shape(read_bytes(data, "a")) == pytest.approx(TRUTH, rel=0.01)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([np.transpose(each).tolist() for each in strokes(T, X, Y)], "map its columns"),
        (np.array([X, Y, STROKE]).T.tolist(), "map its columns"),
        ([{"x": x, "y": y, "timeMs2": t} for t, x, y in np.array([T, X, Y]).T.tolist()], "“timeMs2” may be"),
        ([{"x": x, "y": 1, "t": t, "drawing": x > 2} for t, x in enumerate([1, 2, 3, 4, 1])], "“drawing”"),
        ({"x": [1, 2, 3, 4, 5, 6], "y": [1, 2, 3]}, "differ in length"),
        ({"x": [1, 2, None, 4, 5], "y": [1, 2, 3, 4, 5]}, "x is missing at point 3"),
        ({"settings": {"a": 1}}, "no pen strokes"),
    ],
)
def test_json_that_is_refused(document, cause):
    with pytest.raises(ReadError, match=cause):
        read_bytes(json.dumps(document).encode(), "a.json")


def as_json(**channels):
    rows = np.array([*channels.values()]).T.tolist()
    return json.dumps({"points": [dict(zip(channels, row, strict=True)) for row in rows]}).encode()


def unipen(t, end="\n"):
    blocks = (".PEN_DOWN\n" + files.lines(*each) for each in strokes(X, Y, t))
    return (".COORD X Y T\n" + "\n".join(blocks)).replace("\n", end).encode()


ALL_T, ALL_X, ALL_Y, ALL_P = files.pen()


@pytest.mark.parametrize(
    ("data", "told"),
    [
        (csv(t=T, offset_x=ONES, offset_y=FIRST, x=X, y=Y, pressure=P), {}),
        (csv(t=T, x=X, y=Y, pressure=P, buttons=FIRST), {}),
        (as_json(time=ALL_T / 1000, x=ALL_X, y=-ALL_Y, pressure=ALL_P), {}),
        (as_json(t=ALL_T, x=ALL_X, y=-ALL_Y, tip=ALL_P > 0), {"pen": "tip"}),
        (json.dumps(np.array([T, X, -Y]).T.tolist()).encode(), {"t": "1", "x": "2", "y": "3"}),
        (
            files.lines(ALL_X, ALL_Y, ALL_P, ALL_T, 0 * ALL_T + 45).encode(),
            {"x": "1", "y": "2", "pressure": "3", "t": "4"},
        ),
        (unipen(T / 1000), {}),
        (unipen(T, "\r"), {}),
        (("!TRIAL_1\rT\tX\tY\tP\r" + files.lines(T, X, -Y, P, separator="\t")).encode(), {}),
    ],
    ids=["offsets", "side button", "hover", "key", "order", "five", "seconds", "UNIPEN CR", "txyp CR"],
)
def test_look_alikes_are_told_apart(data, told):
    signature = read_bytes(data, "a", ReadOptions(headings=told))
    assert files.shape(signature) == pytest.approx(TRUTH, rel=0.01)


def test_json_with_a_clock_for_each_pen_stroke():
    own = T - T[FIRST > 0][STROKE - 1]
    signature = read_bytes(json.dumps(strokes(X, -Y, own)).encode(), "a.json")
    assert (len(signature.pen_strokes), signature.recording.rate_hz) == (3, 100)


def test_an_absurd_stated_rate_is_refused():
    with pytest.raises(ReadError, match="its rate would be"):
        read_bytes(b".POINTS_PER_SECOND 1e-320\n.PEN_DOWN\n" + files.lines(X, Y).encode(), "a.unp")


def test_only_openhandwrites_own_spelling_turns_a_table_over():
    text = FILES["word.txyp"][1].decode()
    resaved = text.replace("\t", ";").lower().replace("!trial_cv_labels a b\n", "")
    assert files.shape(read_bytes(resaved.encode(), "a.eptxyp")) == pytest.approx(TRUTH, rel=0.01)
    assert read_bytes(resaved.encode(), "a.csv").recording.layout == "table"


# A right-hander's pen: it leans as far to the right as toward the writer, 45° off the surface.
TILT = np.degrees(np.arctan(np.sqrt(0.5)))
TRACE = ",".join(f"{x} {y} {TILT} {TILT}" for x, y in zip(X, Y, strict=True))
CHANNELS = "".join(f'<channel name="{name}"/>' for name in ("X", "Y", "OTx", "OTy"))
PAD = [
    {"time": t, "x": x, "y": y, "azimuth": 45, "altitude": 45} for t, x, y in np.array([T, X, Y]).T.tolist()
]


@pytest.mark.parametrize(
    "data",
    [
        files.counted(X, Y, T, 1 - FIRST, 1350 * ONES, 450 * ONES, P).encode(),
        json.dumps({"device": "Signing pad (pen)", "strokes": [{"points": PAD}]}).encode(),
        csv(t=T, x=X, y=Y, azimuthAngle=np.pi / 4 * ONES, altitudeAngle=np.pi / 4 * ONES),
        csv(t=T, x=X, y=Y, tiltX=TILT * ONES, tiltY=TILT * ONES),
        f"<ink><traceFormat>{CHANNELS}</traceFormat><trace>{TRACE}</trace></ink>".encode(),
        files.iso_record({"X": X, "Y": Y, "T": T, "TX": 353 * ONES, "TY": -353 * ONES}, {"TX": 10, "TY": 10}),
    ],
    ids=["tablet", "pad", "Pointer Events", "tilt", "InkML", "ISO"],
)
def test_one_grip_has_one_azimuth(data):
    signature = read_bytes(data, "a")
    assert (signature.azimuth[0], signature.altitude[0]) == pytest.approx((135, 45), abs=0.1)


def test_a_sideways_sheet_is_turned_with_its_azimuth():
    sideways = csv(t=T, x=-Y, y=X, azimuth=45 * ONES, altitude=50 * ONES)
    signature = read_bytes(sideways, "a.csv", ReadOptions(turn=90, length_unit="0.01 mm"))
    assert np.array([signature.x, signature.y])[:, signature.pen_down] == pytest.approx(
        np.array([X, Y]) / 100
    )
    assert (signature.azimuth[0], signature.recording.unit) == (135, "mm")


def test_an_iso_record_in_a_wrapper_with_scales_and_a_constant_rate():
    _, x, y, pressure = files.pen()
    record = files.iso_record(
        {"X": x, "Y": y, "S": pressure > 0}, {"X": 40000, "Y": 40000, "DT": 200}, ["DT"]
    )
    signature = read_bytes(b"\x30\x82wrapper" + record + b"end", "a.bin")
    assert files.shape(signature) == pytest.approx((3, files.DURATION / 2, *TRUTH[2:]), rel=0.01)
    assert (np.ptp(signature.x), signature.recording.unit) == (pytest.approx(np.ptp(x) / 40), "mm")
    with pytest.raises(ReadError, match="edition of 2007"):
        read_bytes(record.replace(b" 10\0", b"020\0"), "a.bin")


def test_a_unipen_file_gives_a_recording_for_each_word_and_its_writers_facts(tmp_path):
    head = ".HIERARCHY WORD CHARACTER\n.COORD X Y\n.X_POINTS_PER_INCH 254\n.POINTS_PER_SECOND 100\n"
    head += '.WRITER_ID w17\n.AGE 61\n.SEX F\n.HAND ?\n.SEGMENT WORD 0-1 OK "an"\n.SEGMENT CHARACTER 0\n'
    blocks = [f".PEN_DOWN\n{files.lines(*each)}.PEN_UP\n.DT 200\n" for each in strokes(X, Y)]
    (tmp_path / "words.dat").write_text(head + "".join(blocks) + '.SEGMENT WORD 2 ? "a"\n')
    dataset = load(tmp_path)
    assert dataset.table[["file", "subject", "task", "age", "sex", "hand"]].to_numpy().tolist() == [
        [f"words.dat [word {number}]", "w17", "word", 61, "female", ""] for number in (1, 2)
    ]
    first = dataset.signatures([1])[1]
    assert (len(first.pen_strokes), first.in_air_time, first.x[0]) == pytest.approx((2, 0.2, X[0] / 10))
    assert len(read(tmp_path / "words.dat").pen_strokes) == 3


@pytest.mark.parametrize("form", ["inkml", "csv"])
@pytest.mark.parametrize("name", [*FILES, "synthetic"])
def test_what_is_written_reads_back_the_same(name, form, tmp_path):
    data = FILES[name][1] if name in FILES else b"# synthetic\n" + files.plain_csv()
    before = read_bytes(data, name)
    write(before, tmp_path / f"a.{form}")
    after = read(tmp_path / f"a.{form}")
    assert after.pen_strokes == before.pen_strokes
    assert (after.digest, after.recording.rate_unknown) == (before.digest, before.recording.rate_unknown)
    for channel in "pressure", "azimuth", "altitude":
        assert getattr(after, channel) == pytest.approx(getattr(before, channel), abs=1e-6), channel
    assert after.recording.synthetic == before.recording.synthetic
    assert (after.recording.unit == "mm") == (before.recording.unit == "mm")
