"""Slowing shows in μ, and nowhere else."""

import dataclasses

import numpy as np
import pytest

from ageing.methods import FitSettings, fit, model
from sigstudy.pen.collection import read_collection
from tests.ageing.methods.lognormals import known_strokes, path, written


def slowed(signature, factor):
    return dataclasses.replace(signature, t=signature.t * factor)


def means(signatures):
    fits = [fit(signature).strokes for signature in signatures]
    return np.mean([[*strokes[:, 4:].mean(axis=0), len(strokes)] for strokes in fits], axis=0)


@pytest.mark.parametrize("factor", [0.6, 1.1, 1.4, 3])
def test_in_real_signatures(svc2004_zip, factor):
    signatures = [e.signature for e in read_collection(svc2004_zip) if e.name.endswith("S14.TXT")]
    before, after = means(signatures), means([slowed(signature, factor) for signature in signatures])
    assert after[0] - before[0] == pytest.approx(np.log(factor), rel=0.1)
    assert after[1] == pytest.approx(before[1], abs=0.002)
    assert after[2] == pytest.approx(before[2], rel=0.02)


def test_the_cut_off_follows_the_tempo_unless_it_is_set():
    signature = written(known_strokes(0))
    slow = slowed(signature, 1.3)
    assert fit(slow).cutoff_hz == pytest.approx(fit(signature).cutoff_hz / 1.3, rel=0.01)
    assert fit(slow, FitSettings(12)).cutoff_hz == 12


def test_a_slow_spiral_keeps_its_tremor():
    time = np.arange(1200) / 100
    spiral = (20 + 25 * time) * np.exp(1.5j * time)
    result = fit(path(time, spiral + 3 * np.sin(2 * np.pi * 6 * time)))
    assert (result.poor, result.cutoff_hz, result.follows_tempo) == (False, 10, False)
    rebuilt = model.velocity(result.strokes, time)[:, 0] - np.gradient(spiral.real, time)
    amplitude = 2 * np.abs(np.mean(rebuilt * np.exp(-12j * np.pi * time)))
    assert amplitude == pytest.approx(3 * 2 * np.pi * 6, rel=0.3)
