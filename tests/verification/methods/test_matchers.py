from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from sigstudy.pen import Signature
from verification.methods import align, explain, score
from verification.methods.along_path import residuals, warp
from verification.methods.catalogue import MATCHERS
from verification.methods.components import COMPONENTS
from verification.methods.movement import MAX_POINTS, prepare

every_matcher = pytest.mark.parametrize("matcher", MATCHERS)
CHANNELS = ("t", "x", "y", "pen_down", "pressure", "azimuth", "altitude")


def bare(signature):
    return replace(signature, pressure=None, azimuth=None, altitude=None)


def points(signature, keep):
    return Signature(*(getattr(signature, name)[keep] for name in CHANNELS), signature.recording)


def at_rate(signature, rate):
    strokes = []
    for stroke in signature.pen_strokes:
        ink = points(signature, stroke)
        t = np.linspace(ink.t[0], ink.t[-1], round(ink.duration * rate) + 1)
        values = np.column_stack([getattr(ink, name) for name in CHANNELS])
        values = CubicSpline(ink.t, values)(t) if len(t) > 1 else values[:1]
        strokes += [values, values[-1:] * [1, 1, 1, 0, 0, 1, 1] + [1e-3, 0, 0, 0, 0, 0, 0]]
    t, x, y, down, *pen = np.vstack(strokes[:-1]).T
    return Signature(t, x, y, down > 0.5, *pen, signature.recording)


def drawn(x, y, pressure=None):
    x, y = np.array(x, float), np.array(y, float)
    return Signature(np.arange(len(x)) / 100, x, y, np.ones(len(x), bool), pressure)


@every_matcher
@pytest.mark.parametrize("references", [1, 2, 5])
@pytest.mark.parametrize("strip", [bare, lambda signature: signature], ids=["x, y and time", "all channels"])
def test_the_owner_scores_above_strangers(matcher, references, strip, own, strangers):
    template = [strip(signature) for signature in own[:references]]
    best_stranger = max(score(template, strip(signature), matcher) for signature in strangers)
    assert score(template, strip(own[5]), matcher) > MATCHERS[matcher].threshold > best_stranger


@every_matcher
def test_another_tablets_units_change_nothing(matcher, own):
    other = [
        replace(
            s, x=s.x * 100 + 2e6, y=s.y * 100 - 7e3, pressure=s.pressure * 8, azimuth=(s.azimuth + 200) % 360
        )
        for s in own
    ]
    assert score(other[:5], other[5], matcher) == pytest.approx(score(own[:5], own[5], matcher), abs=0.01)


@every_matcher
def test_in_air_points_change_nothing(matcher, own):
    fewer = [points(s, s.pen_down | np.roll(s.pen_down, 1)) for s in own]
    assert len(fewer[0].t) < len(own[0].t)
    assert score(own[:5], fewer[5], matcher) == score(own[:5], own[5], matcher)


@pytest.mark.parametrize("rate", [60, 133, 200])
def test_the_sampling_rate_changes_little(rate, own):
    assert score(own[:5], at_rate(own[5], rate)) == pytest.approx(score(own[:5], own[5]), abs=0.12)


@every_matcher
def test_only_channels_that_both_have_are_compared(matcher, own):
    expected = score(own[:5], own[5], matcher, xy_only=True)
    assert score([bare(s) for s in own[:5]], own[5], matcher) == pytest.approx(expected)
    assert score(own[:5], bare(own[5]), matcher) == pytest.approx(expected, abs=0.3)
    assert score([bare(own[0]), *own[1:5]], own[5], matcher) > MATCHERS[matcher].threshold


@every_matcher
def test_a_constant_channel_counts_as_not_recorded(matcher, own):
    filled = [replace(s, pressure=s.t * 0 + 255, azimuth=s.t * 0, altitude=s.t * 0) for s in own]
    assert score(filled[:5], filled[5], matcher) == score(own[:5], own[5], matcher, xy_only=True)


def test_mean_pressure_is_not_compared_between_devices(own):
    harder = replace(own[5], pressure=own[5].pressure * 8)
    moved = replace(harder, recording=replace(harder.recording, device="another tablet"))
    assert explain(own[:5], harder).components["pressure_level"] < -0.05
    assert "pressure_level" not in explain(own[:5], moved).components


@every_matcher
def test_a_reference_enrolled_twice_does_not_make_the_template_strict(matcher, own):
    assert score([own[0], own[0]], own[5], matcher) == pytest.approx(score(own[:1], own[5], matcher))


@every_matcher
@pytest.mark.parametrize(
    "odd",
    [drawn([1], [1]), drawn([1, 1, 1], [2, 2, 2]), drawn(range(200), [0] * 200, np.zeros(200))],
    ids=["one point", "a resting pen", "a straight line"],
)
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_a_trivial_mark_is_rejected_and_breaks_nothing(matcher, odd, own):
    assert score(own[:5], odd, matcher) < MATCHERS[matcher].threshold
    assert np.isfinite(explain([odd, odd, own[0]], odd, matcher).score)


def test_a_page_of_writing_is_shortened():
    page = drawn(*np.random.default_rng(0).normal(size=(2, 100_000)).cumsum(axis=1))
    movement = prepare(page)
    assert len(movement.time) == MAX_POINTS
    assert movement.time[-1] == pytest.approx(page.duration)


def test_bad_arguments_are_named(own):
    with pytest.raises(ValueError, match="at least one reference"):
        score([], own[0])
    with pytest.raises(ValueError, match="Unknown matcher"):
        score(own[:1], own[0], "best")


def test_path_kernels_agree_with_their_twins():
    rng = np.random.default_rng(1)
    for n, m in [(1, 1), (1, 9), (9, 1), (30, 45)]:
        a, b = rng.normal(size=(n, 3)), rng.normal(size=(m, 3))
        path = align(a, b).path
        gaps = np.sqrt(abs(a[path[:, 0]] - b[path[:, 1]]))
        each_point = [gaps[side == point].mean(axis=0) for side in path.T for point in np.unique(side)]
        assert residuals(a, b, path) == pytest.approx(np.mean(each_point, axis=0) ** 2)
        assert warp(b, path) == pytest.approx(
            np.array([b[path[path[:, 0] == i, 1]].mean(0) for i in range(n)])
        )


@every_matcher
def test_an_explanation_adds_up_to_the_score(matcher, own):
    found = explain(own[:5], own[5], matcher)
    assert found.score == score(own[:5], own[5], matcher) == pytest.approx(sum(found.components.values()))
    assert sum(found.shares.values()) == pytest.approx(1)
    assert found.components.keys() <= COMPONENTS.keys()
    assert found.path[-1].tolist() == [len(found.reference.x) - 1, len(found.questioned.x) - 1]


def test_an_explanation_finds_where_the_signature_was_changed(own):
    ink = own[2].pen_down
    start, stop = np.quantile(own[2].t[ink], [0.6, 0.7])
    pressed = own[2].pressure + ink * (own[2].t > start) * (own[2].t < stop) * own[2].pressure.max()
    found = explain(own[:5], replace(own[2], pressure=pressed))
    assert found.nearest == 2
    assert start <= found.questioned.time[found.deviations["pressure"].argmax()] <= stop
    assert min(found.components, key=found.components.get).startswith("pressure")
    assert list(explain(own[:5], bare(own[5])).deviations) == ["shape", "speed"]
