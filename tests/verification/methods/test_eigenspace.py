from dataclasses import replace

import numpy as np
import pytest

from sigstudy.pen import Signature
from verification.methods import average_signature, error_planes, score
from verification.methods.catalogue import SPACES
from verification.methods.eigenspace import errors, left_out_errors
from verification.methods.movement import prepare


def paper_errors(references, x):
    """Equations 2 to 12 as printed."""
    eigenvalues, p = np.linalg.eigh(np.cov(references.T))
    dimensions = min(2, len(references) - 1)
    u1, lambda1 = p[:, -dimensions:], np.diag(eigenvalues[-dimensions:])
    d = x - references.mean(axis=0)
    projection = u1 @ np.linalg.inv(u1.T @ u1) @ u1.T
    return d @ u1 @ np.linalg.inv(lambda1) @ u1.T @ d, d @ (np.eye(len(d)) - projection) @ d


@pytest.mark.parametrize(("m", "d"), [(3, 10), (5, 60), (8, 4)])
def test_errors_follow_the_paper(m, d):
    references, vectors = np.split(np.random.default_rng(0).normal(size=(m + 4, d)), [m])
    assert errors(references, vectors) == pytest.approx(
        np.array([paper_errors(references, x) for x in vectors])
    )
    left_out = [paper_errors(np.delete(references, i, axis=0), references[i]) for i in range(m)]
    assert left_out_errors(references) == pytest.approx(np.array(left_out))


def test_one_reference_gives_the_plain_distance():
    assert errors(np.array([[1.0, 1.0]]), np.array([[4.0, 5.0]])).tolist() == [[0, 25]]


def test_references_on_one_line_span_one_direction():
    references = np.outer([-1.0, 0, 1], [600.0, 800, 0]) + 0.1
    assert errors(references, np.array([[600.1, 800.1, 2.1]]))[0] == pytest.approx([1, 4])


def test_the_ten_global_features():
    signature = Signature(
        t=np.array([0, 0.01, 0.02, 0.2, 0.5, 0.51]),
        x=np.array([0.0, 3, 4, 99, 40, 41]),
        y=np.array([0.0, 4, 4, 99, -2, -2]),
        pen_down=np.array([1, 1, 1, 0, 1, 1], bool),
        pressure=np.array([1.0, 7, 2, 0, 3, 3]),
        azimuth=np.array([350.0, 355, 5, 180, 10, 0]),
        altitude=np.array([50.0, 60, 55, 90, 45, 50]),
    )
    expected = [0.51, 2, 7, 500, *np.radians([60, 45, 370, 350]), 41, 6]
    assert prepare(signature).global_features == pytest.approx(expected)


def test_size_counts_only_in_a_fixed_frame(own):
    wide = replace(own[5], y=own[5].y * 0.5)
    fixed, free = (score(own[:5], wide, "eigenspace", fixed_frame=frame) for frame in (True, False))
    assert fixed < free - 0.2


def test_a_pen_direction_around_north_is_not_a_jump(own):
    for turn in -own[5].azimuth[0] + np.array([-3, 0, 3]):
        turned = [replace(s, azimuth=(s.azimuth + turn) % 360) for s in own]
        assert score(turned[:5], turned[5], "eigenspace") == pytest.approx(
            score(own[:5], own[5], "eigenspace")
        )


def test_strangers_lie_further_from_the_subspace(own, strangers):
    planes = error_planes(own[:5], [own[5], *strangers])
    assert planes.keys() == SPACES.keys()
    assert planes["coordinates"][0, 1] < planes["coordinates"][1:, 1].min()
    assert list(error_planes(own[:5], own[5:], xy_only=True)) == ["global", "coordinates"]


def test_the_average_signature_is_the_mean_of_the_matched_references(own):
    moved = replace(own[0], x=own[0].x * 2 + 50, pressure=own[0].pressure ** 2)
    average, model = average_signature([moved, own[0]]), prepare(own[0])
    assert average.x == pytest.approx(model.position[:, 0] - model.position[:, 0].min(), abs=0.05)
    pressure = model.pressure / model.pressure.max()
    assert average.pressure == pytest.approx((pressure + pressure**2) / 2, abs=0.05)
    assert average.pen_stroke[-1] + 1 == len(own[0].pen_strokes)
    thirds = (average.pressure - average.pressure.min()) / np.ptp(average.pressure) * 3
    assert average.level.tolist() == np.minimum(thirds.astype(int), 2).tolist()
    assert average_signature(own, xy_only=True).level is None
