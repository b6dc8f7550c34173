import numpy as np
import pytest
from scipy.optimize import least_squares

from ageing.methods.solver import LOG_LENGTH, LOG_WIDTH, MEDIAN, SKEW, TURN, Priors, linearise, refine
from tests.ageing.methods.lognormals import textbook_velocity

TIME = np.r_[np.arange(0, 0.4, 0.02), np.arange(0.5, 0.9, 0.02)]
WEIGHT = np.random.default_rng(0).uniform(0.1, 0.2, len(TIME))
PRIORS = Priors(
    width=3e-3, skew=1e-3, mean_skew=4e-4, turn=1e-4, length=2e-3, width_centre=-3.1, skew_centre=0.1
)


def random_shapes(seed):
    """Of very unequal widths, so that the band is ragged."""
    rng = np.random.default_rng(seed)
    shapes = rng.normal([0, -3.2, 0.2, -2, 0, 0], [0.01, 0.3, 0.2, 0.2, 0.3, 1], (5, 6))
    shapes[:, MEDIAN] += [0.05, 0.2, 0.33, 0.6, 0.75]
    shapes[:, 4] += 2 * np.arange(5)
    return shapes


def slow_velocity(shapes):
    median, log_width, skew, log_length, direction, turn = shapes.reshape(-1, 6).T
    mu, sigma = (log_width - skew) / 2, np.exp((log_width + skew) / 2)
    columns = [median - np.exp(mu), np.exp(log_length), direction - turn / 2, direction + turn / 2, mu, sigma]
    return textbook_velocity(np.column_stack(columns), TIME).ravel()


def slow_residual(shapes, velocity):
    return (velocity - slow_velocity(shapes)) * WEIGHT.repeat(2)


def slow_terms(flat, velocity):
    """Their squares add up to the cost."""
    shapes, weights = flat.reshape(-1, 6), Priors(*np.sqrt(PRIORS[:5]))
    skew = shapes[:, SKEW]
    return np.r_[
        slow_residual(shapes, velocity),
        weights.width * (shapes[:, LOG_WIDTH] - PRIORS.width_centre),
        weights.skew * (skew - skew.mean()),
        weights.mean_skew * np.full(len(skew), skew.mean() - PRIORS.skew_centre),
        weights.turn * shapes[:, TURN],
        weights.length * np.sqrt(2 * np.exp(shapes[:, LOG_LENGTH])),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_residual_and_jacobian_match_the_textbook_and_finite_differences(seed):
    shapes, velocity = random_shapes(seed), slow_velocity(random_shapes(9))
    residual, jacobian, start, offset = linearise(shapes, TIME, WEIGHT, velocity, 7.0, True)
    assert residual == pytest.approx(slow_residual(shapes, velocity), abs=1e-6)

    dense = np.zeros((len(velocity), len(shapes), 6))
    for i, rows in enumerate(np.split(jacobian, 2 * offset[1:-1])):
        dense[2 * start[i] :][: len(rows), i] = rows
    nudges = np.eye(shapes.size).reshape(-1, *shapes.shape) * 1e-6
    slopes = [
        (slow_residual(shapes - d, velocity) - slow_residual(shapes + d, velocity)) / 2e-6 for d in nudges
    ]
    assert dense.reshape(len(velocity), -1) == pytest.approx(np.array(slopes).T, abs=1e-4)


@pytest.mark.parametrize(
    ("seed", "order"), [(0, [0, 1, 2, 3, 4]), (1, [0, 1, 2, 3, 4]), (2, [3, 0, 4, 2, 1])]
)
def test_a_few_banded_steps_reach_the_minimum_that_a_dense_solver_finds(seed, order):
    true = random_shapes(seed)[order]
    velocity = slow_velocity(true)
    guess = true + np.random.default_rng(seed).normal(0, [0.005, 0.1, 0.1, 0.1, 0.1, 0.2], true.shape)
    expected = least_squares(slow_terms, guess.ravel(), args=(velocity,), method="lm").x
    assert refine(guess, TIME, WEIGHT, velocity, PRIORS, 8, 0.0).ravel() == pytest.approx(expected, abs=0.03)


def test_a_stroke_that_lies_wholly_in_a_gap_does_no_harm():
    true = random_shapes(0)
    unseen = np.vstack([true, [5, -3.1, 0.1, -2, 0, 0]])
    refined = refine(unseen, TIME, WEIGHT, slow_velocity(true), PRIORS, 20, 0.0)
    assert refined[:5, MEDIAN] == pytest.approx(true[:, MEDIAN], abs=0.01)
    assert refined[5, LOG_LENGTH] < -5
