import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigstudy.pen import ReadError, ReadOptions, Signature, limits, read, read_bytes
from sigstudy.pen.layouts import all_layouts
from tests.pen import files

FILES = files.every_layout()
T, X, Y, PRESSURE = files.pen()[:, files.pen()[3] > 0]
TRUTH = (files.PEN_STROKES, files.DURATION, np.ptp(X) / np.ptp(Y), (Y.mean() - Y.min()) / np.ptp(Y))


def test_every_layout_has_a_sample():
    assert {layout for layout, _ in FILES.values()} == set(all_layouts())


@pytest.mark.parametrize("name", FILES)
def test_each_layout_is_recognised_and_gives_the_same_signature(name):
    layout, data = FILES[name]
    signature = read_bytes(data, name)
    assert signature.recording.layout == layout
    assert files.shape(signature) == pytest.approx(TRUTH, rel=0.01)
    assert Signature.from_bytes(signature.to_bytes()).recording == signature.recording


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("new_name", ["copy.txt", "U1S1.TXT", "u1s1_hw1.svc"])
def test_a_renamed_file_is_read_by_its_content(name, new_name):
    assert files.shape(read_bytes(FILES[name][1], new_name)) == pytest.approx(TRUTH, rel=0.01)


@pytest.mark.parametrize("columns", [(X, Y, T), (X, Y, PRESSURE), (X, Y, T, PRESSURE), (T, X, Y)])
def test_bare_numbers_that_could_mean_several_things_are_asked_about(columns):
    with pytest.raises(ReadError, match="map its columns"):
        read_bytes(files.lines(*columns).encode(), "copy.txt")


def test_a_file_without_a_clock_loads_and_says_that_its_rate_is_unknown():
    data = b"<ink><trace>0 0,'1'2,1 2,\"1\"0,0 0,!20!20</trace></ink>"
    signature = read_bytes(data, "word.inkml")
    assert signature.x.tolist() == [0, 1, 2, 4, 6, 20]
    assert signature.y.tolist() == [0, -2, -4, -6, -8, -20]
    assert signature.recording.rate_assumed and signature.recording.rate_unknown
    told = read_bytes(data, "word.inkml", ReadOptions(rate_hz=50))
    assert told.duration == pytest.approx(0.1)
    assert not told.recording.rate_assumed


def test_a_told_rate_replaces_a_clock_only_when_asked_to():
    data = files.plain_csv()
    assert read_bytes(data, "a.csv", ReadOptions(rate_hz=200)).duration == pytest.approx(files.DURATION)
    replaced = read_bytes(data, "a.csv", ReadOptions(rate_hz=200, replace_clock=True))
    assert replaced.duration == pytest.approx(files.DURATION / 2)


@pytest.mark.parametrize(
    "name", ["U3S12.TXT", "1001_sg17.svc", "0001f03.fpg", "001_2_4.sig", "pad.json", "ink.inkml"]
)
def test_half_a_file_is_refused(name):
    data = FILES[name][1]
    half = data[: data.rfind(b"\n", 0, len(data) // 2) + 1 if name[-3:] in "TXT svc sig" else len(data) // 2]
    with pytest.raises(ReadError, match=r"cut short|not valid"):
        read_bytes(half, name)


@pytest.mark.parametrize("name", ["U3S12.TXT", "plain.csv"])
@pytest.mark.parametrize("line", [2, 9])
def test_a_bad_value_is_named_with_its_file_and_line(name, line):
    rows = FILES[name][1].split(b"\n")
    rows[line - 1] += b"oops"
    with pytest.raises(ReadError, match=rf"^{name}, line {line}: “\d+oops” is not a number"):
        read_bytes(b"\n".join(rows), name)


def test_a_missing_file_is_a_read_error(tmp_path):
    with pytest.raises(ReadError, match=r"absent\.csv"):
        read(tmp_path / "absent.csv")


def test_xml_that_expands_without_bound_is_refused():
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
    with pytest.raises(ReadError, match="expand without bound"):
        read_bytes(f'<!DOCTYPE ink [<!ENTITY e0 "1 1,">{entities}]><ink>&e12;</ink>'.encode(), "a.inkml")


def test_the_limit_on_points():
    def page(points):
        return ("t,x,y\n" + files.lines(*[range(0, 5 * points, 5)] * 3, separator=",")).encode()

    assert len(read_bytes(page(100_000), "page.csv").t) == 100_000
    with pytest.raises(ReadError, match="limit of 250,000 points"):
        read_bytes(page(limits.POINTS_PER_FILE + 1), "page.csv")


SPLICES = [
    b"",
    b"\n",
    b" ",
    b",",
    b";",
    b'"',
    b"-",
    b".",
    b"0",
    b"\0",
    b"\xff",
    b"nan",
    b"1e308",
    b"9" * 30,
    b"[",
    b"<",
]
EDITS = st.tuples(
    st.floats(0, 1),
    st.sampled_from([0, 1, 2, 7, 40, 10**6]),
    st.sampled_from(SPLICES) | st.binary(max_size=4),
)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("name", FILES)
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(EDITS, min_size=1, max_size=4), st.just("") | st.sampled_from(sorted(all_layouts())))
def test_a_mutated_file_is_a_sound_signature_or_a_read_error(name, edits, layout):
    data = FILES[name][1]
    for where, removed, inserted in edits:
        at = int(where**3 * len(data))  # headers matter most
        data = data[:at] + inserted + data[at + removed :]
    try:
        signature = read_bytes(data, name, ReadOptions(layout=layout))
    except ReadError:
        return
    assert signature.t[0] == 0 and (np.diff(signature.t) > 0).all()
    assert signature.pen_down[0] and signature.pen_down[-1]
    assert np.isfinite([signature.x, signature.y]).all()


def test_the_published_samples(test_data):
    expected = json.loads((test_data / "formats/expected.json").read_text(encoding="utf-8"))
    for name in expected["read"]:
        strokes, duration, *ratios = files.shape(read(test_data / "formats" / name))
        assert strokes == expected["pen_strokes"], name
        assert duration == pytest.approx(expected["duration_s"], abs=0.02), name
        wanted = [expected["width_over_height"], expected["mean_y_above_lowest_over_height"]]
        assert ratios == pytest.approx(wanted, rel=0.03), name
    for name in expected["refused"]:
        with pytest.raises(ReadError, match=name):
            read(test_data / "formats" / name)


def test_the_hard_samples(test_data):
    for name, expected in json.loads((test_data / "hard/expected.json").read_text(encoding="utf-8")).items():
        signature = read(test_data / "hard" / name)
        first = signature.y[signature.pen_strokes[0]]
        found = {
            "pen_strokes": len(signature.pen_strokes),
            "duration_s": pytest.approx(signature.duration, abs=0.02),
            "rate_hz": pytest.approx(signature.recording.rate_hz, rel=0.02),
            "unit": signature.recording.unit,
            "width": pytest.approx(np.ptp(signature.x), rel=0.01),
            "falls": first[-1] < first[0],
            "has": expected.get("has") if getattr(signature, expected.get("has", "x")) is not None else None,
        }
        assert expected == {key: found[key] for key in expected}, name


@pytest.mark.parametrize(
    "name", [name for name, (_, data) in FILES.items() if data.isascii() and 0 not in data]
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_layout_as_windows_saves_it(name, encoding):
    data = FILES[name][1].decode().replace("\n", "\r\n") + "\r\n"
    assert read_bytes(data.encode(encoding), name).digest == read_bytes(FILES[name][1], name).digest


def test_files_as_other_tools_wrote_them(test_data):
    found = {path.name: read(path).recording for path in (test_data / "real").iterdir()}
    assert {name: (round(each.rate_hz), each.unit, each.rate_assumed) for name, each in found.items()} == {
        "handwriting-sample-mm-seconds.svc": (133, "mm", False),
        "handwriting-sample-wrong-count.svc": (133, "device", False),
        "signature_pad.json": (60, "px", False),
        "word.inkml": (100, "mm", True),
    }
