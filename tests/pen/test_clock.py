import json

import numpy as np
import pytest

from sigstudy.pen import ReadError, read_bytes
from tests.pen.files import counted

EVEN = np.arange(40) * 10


def tablet(t, x=EVEN):
    ones = np.ones(len(t), int)
    return read_bytes(counted(x, x**2, t, ones, 900 * ones, 500 * ones, 300 + x).encode(), "a.svc")


@pytest.mark.parametrize("shift", [-10, -19, 10])
def test_a_stutter_while_the_pen_moves_on_is_repaired(shift):
    signature = tablet(EVEN + np.where(EVEN >= 200, shift, 0))
    assert signature.t == pytest.approx(EVEN / 1000)
    assert signature.recording.clock_repairs == 1


def test_a_lost_sample_keeps_its_time():
    kept = np.delete(EVEN, 20)
    assert tablet(kept, kept).t == pytest.approx(kept / 1000)


def test_a_clock_may_wrap():
    assert tablet((EVEN + 2**32 - 200) % 2**32).t == pytest.approx(EVEN / 1000, abs=1e-6)


def test_millisecond_rounding_is_evened_out_and_is_no_repair():
    signature = tablet(np.rint(np.arange(40) * 7.5).astype(int))
    assert np.diff(signature.t) == pytest.approx(0.0075, rel=0.01)
    assert signature.recording.clock_repairs == 0


def test_a_gap_is_a_lift_marked_by_one_point_in_the_air():
    signature = tablet(EVEN + np.where(EVEN >= 200, 500, 0))
    assert signature.pen_strokes == [slice(0, 20), slice(21, 41)]
    assert signature.in_air_time == pytest.approx(0.51)
    assert signature.pressure[20] == 0


def test_two_signatures_in_one_file_are_refused():
    with pytest.raises(ReadError, match="time runs back"):
        tablet(np.tile(EVEN, 2), np.tile(EVEN, 2))


def test_a_browsers_clock_is_kept_and_its_ties_are_spread():
    times = [0, 16, 35, 50, 50, 66, 300, 316, 333]
    points = [{"time": time, "x": i, "y": i} for i, time in enumerate(times)]
    signature = read_bytes(json.dumps([{"points": points}]).encode(), "pad.json")
    assert signature.t * 1000 == pytest.approx([0, 16, 35, 50, 58, 66, 300, 316, 333])
    assert len(signature.pen_strokes) == 1
