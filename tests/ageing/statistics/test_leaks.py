import numpy as np
import pandas as pd
import pytest

from ageing.methods import analyse
from ageing.methods.statistics.inference import NEGLIGIBLE_CHANGE

USUAL = {"mu": -1.6, "sigma": 0.16, "peak_interval": 0.12, "n_strokes": 23.0, "size": 10.0, "duration": 2.0}


def changed(noise=0.01, follows_tempo=1.0, **changes):
    """The tests of a study whose second session differs: by so much in μ, and by such shares otherwise."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"subject": np.repeat(range(30), 2), "session": ["1", "2"] * 30})
    for key, usual in USUAL.items():
        errors = rng.normal(0, noise, (30, 2))
        change = changes.get(key, 0) * (table.session == "2") + (errors - errors.mean(axis=0)).ravel()
        table[key] = usual + change if key == "mu" else usual * np.exp(change)
    table["stroke_width"] = table.mu + np.log(table.sigma)
    return analyse(table.assign(follows_tempo=follows_tempo)).tables["drift"].set_index("parameter")


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ({"mu": 0.1, "peak_interval": 0.1}, {"mu", "stroke_width", "peak_interval"}),
        ({"mu": 0.1, "peak_interval": 0.1, "sigma": 0.03}, {"mu", "stroke_width", "peak_interval", "sigma"}),
        # What a fit makes of a change in μ alone, in σ alone, and of one that it can't split.
        ({"mu": 0.14, "sigma": 0.03, "peak_interval": 0.06, "n_strokes": -0.06}, {"mu", "stroke_width"}),
        ({"mu": 0.03, "sigma": 0.16, "peak_interval": 0.05, "n_strokes": -0.05}, {"sigma", "stroke_width"}),
        ({"mu": 0.025, "sigma": 0.028}, {"stroke_width"}),
        # Wider strokes can only lower N.
        ({"mu": 0.14, "n_strokes": 0.04}, {"mu", "stroke_width", "n_strokes"}),
    ],
)
def test_a_change_counts_only_beyond_what_could_have_leaked(changes, found):
    tests = changed(**changes)
    assert set(tests.index[tests.finding]) == found
    assert set(tests.index[tests.withheld != ""]) == set(changes) - found


@pytest.mark.parametrize(("sign", "word"), [(1, "wider"), (-1, "narrower")])
def test_the_interval_holds_the_truth_and_the_reason_says_what_is_known(sign, word):
    sigma = changed(mu=sign * 0.14, sigma=sign * 0.05).loc["sigma"]
    assert sigma.p_plain < 1e-6 < 0.05 < sigma.p
    assert sigma.ci_low < 0 < sigma.ci_high
    assert sigma.withheld.startswith(f"Strokes are {word}")


def test_a_change_that_the_measure_cannot_resolve_is_no_finding():
    size = changed(noise=1e-4, size=0.002).loc["size"]
    assert (size.p_adjusted < 0.05, size.finding, size.withheld) == (True, False, NEGLIGIBLE_CHANGE)
    assert changed(noise=1e-4, size=0.02).finding["size"]
    assert not changed(noise=1e-4, size=0.02, duration=0.4).finding["size"]


def test_slowing_alone_explains_more_strokes_only_where_the_filter_is_fixed():
    found = [
        changed(follows_tempo=share, duration=0.2, n_strokes=0.2).loc["n_strokes"] for share in (1.0, 0.0)
    ]
    assert [test.finding for test in found] == [True, False]
    assert found[1].withheld.startswith("Writing takes more time")
