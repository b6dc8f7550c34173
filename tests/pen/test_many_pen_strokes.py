import json

import pytest

from sigstudy.pen import ReadError, limits
from sigstudy.pen.layouts import inkml
from sigstudy.pen.reading import read_bytes

MOST = limits.PEN_STROKES_PER_FILE


def traces(count):
    return "<ink>" + "".join(f"<trace>{i} 0, {i} 9</trace>" for i in range(count)) + "</ink>"


def pen_column(count):
    return "t,x,y,pen_down\n" + "".join(f"{10 * i},{i},{i % 7},{int(i % 3 < 2)}\n" for i in range(3 * count))


def gaps_in_time(count):
    return "t,x,y\n" + "".join(f"{10 * i + 100 * (i // 3)},{i},{i % 7}\n" for i in range(3 * count))


def pad(count):
    return json.dumps([[{"x": i, "y": j, "time": 50 * i + j} for j in (0, 9)] for i in range(count)])


@pytest.mark.parametrize("layout", [traces, pen_column, gaps_in_time, pad])
def test_every_layout_has_the_same_limit(layout):
    assert len(read_bytes(layout(MOST).encode(), "a").pen_strokes) == MOST
    with pytest.raises(ReadError, match="10,001 pen strokes; the limit is 10,000"):
        read_bytes(layout(MOST + 1).encode(), "a")


def test_too_many_traces_are_refused_before_any_is_decoded(monkeypatch):
    monkeypatch.delattr(inkml, "decode")
    with pytest.raises(ReadError, match="pen strokes"):
        read_bytes(traces(MOST + 1).encode(), "a")
