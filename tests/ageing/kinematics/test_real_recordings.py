import math

import pytest

from ageing.methods.kinematics.movement import Movement, kinematics
from benchmarks.recordings import svc2004, uci_spirals
from benchmarks.rerecording import slowed

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.fixture(scope="module")
def signatures(svc2004_zip):
    return svc2004(svc2004_zip)


def is_spiral(signature):
    return not math.isnan(Movement(signature).spiral.spacing)


def test_no_signature_is_a_spiral(signatures):
    assert not any(map(is_spiral, signatures.values()))


def test_every_drawn_spiral_is_one_and_no_circles_are(test_data):
    drawings = uci_spirals(test_data / "UCI-spirals.zip")
    assert {key for key in drawings if is_spiral(drawings[key])} == {key for key in drawings if key[1] < 2}


@pytest.mark.parametrize("factor", [0.7, 1.4])
def test_slowing_real_signatures_leaves_the_other_measures(signatures, factor):
    chosen = [signature for (_, number), signature in signatures.items() if number in (11, 12, 13)]
    before, after = (
        [kinematics(each) for each in chosen],
        [kinematics(slowed(each, factor)) for each in chosen],
    )
    names = "jerk", "speed_peaks", "path_length", "width", "height", "mean_pressure", "pressure_variation"
    for name in names:
        total = sum(row[name] for row in before)
        assert sum(row[name] for row in after) == pytest.approx(total, rel=0.005), name
