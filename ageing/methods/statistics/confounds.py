"""Where the equipment changes together with time, age or a variable, and so can imitate it.

Sampling rates are compared with each other, and never sorted into classes: a class either chains rates that
lie far apart, or has a border that parts two which lie close.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaincinv

from ageing.methods.parameters.record import LENGTH_UNIT
from ageing.methods.statistics.comparisons import Comparison
from ageing.methods.statistics.inference import NEGLIGIBLE, Floats
from ageing.methods.statistics.options import ALPHA

FACTORS = {"device": "device", "rate": "sampling rate", "unit": "unit"}
COLUMN_OF = {"device": "device", "rate": "rate_hz", "unit": "unit"}
COLUMNS = ["with", "variable", "factor", "session", "statement"]
# Clocks jitter, so two rates differ only when one is more than this many times the other.
_RATE_RATIO = 1.1
# The share of a group that must differ in equipment, and of a number's variance that it must explain.
_GROUP_IMBALANCE = 0.25
_EXPLAINED = 0.1


class _Factor:
    """One side of the equipment. Its distinct values are numbered, and `used` has each visit's, if known."""

    def __init__(self, name: str, values: pd.Series) -> None:
        self.name, values = name, values.dropna()
        number, self.values = pd.factorize(values, sort=True)
        self.used = pd.Series(number, values.index)
        # For each two values, whether they don't differ. Values that are `near` one are all alike.
        self.alike = self.near = np.eye(len(self.values), dtype=bool)

    def label(self, number: int) -> str:
        return self.values[number]

    def imbalance(self, one: Floats, other: Floats) -> tuple[float, str, float, float]:
        """From two groups' shares of each value: the share of the first that has no match in the second,
        what that mostly used, and how much of each group did.
        """
        most = int((one - other).argmax())
        return np.abs(one - other).sum() / 2, self.label(most), one[most], other[most]


class _Rates(_Factor):
    def __init__(self, name: str, rates: pd.Series) -> None:
        super().__init__(name, rates.round().where(rates >= 1))
        hertz = self.values.to_numpy()
        ratio = np.maximum.outer(hertz, hertz) / np.minimum.outer(hertz, hertz)
        self.alike, self.near = ratio <= _RATE_RATIO, ratio**2 <= _RATE_RATIO

    def label(self, number: int) -> str:
        return f"{self.values[number]:.0f} Hz"

    def imbalance(self, one: Floats, other: Floats) -> tuple[float, str, float, float]:
        """Of the range of rates that most sets either group apart, even from rates alike to its ends."""
        return max(self._excess(one, other), self._excess(other, one, swap=True), key=lambda found: found[0])

    def _excess(self, one: Floats, other: Floats, swap: bool = False) -> tuple[float, str, float, float]:
        own = np.flatnonzero(one)
        low, high = (own[end] for end in np.triu_indices(len(own)))
        first_alike, past_alike = self.alike.argmax(axis=1), len(one) - self.alike[:, ::-1].argmax(axis=1)
        inside = _share(one, low, high + 1)
        matched = _share(other, first_alike[low], past_alike[high])
        best = (inside - matched).argmax()
        label = self.label(high[best])
        if low[best] != high[best]:
            label = f"{self.values[low[best]]:.0f}–{label}"
        shares = inside[best], _share(other, low, high + 1)[best]
        return inside[best] - matched[best], label, shares[swap], shares[not swap]


def _share(shares: Floats, start: NDArray[np.intp], stop: NDArray[np.intp]) -> Floats:
    below = np.append(0, shares.cumsum())
    return below[stop] - below[start]


def find_confounds(
    visits: pd.DataFrame, changes: pd.DataFrame, grouped: pd.DataFrame, comparisons: Sequence[Comparison]
) -> pd.DataFrame:
    factors = {
        "device": _Factor(FACTORS["device"], visits.device.where(visits.device != "")),
        "rate": _Rates(FACTORS["rate"], visits.rate_hz),
        "unit": _Factor(FACTORS["unit"], visits.unit.where(visits.unit != "").replace("device", LENGTH_UNIT)),
    }
    rows = []
    for key, factor in factors.items():
        if factor.alike.all():
            continue
        rows += [("time", "", key, wave, text) for wave, text in _with_time(factor, visits, changes)]
        rows += [
            ("group", "", key, "", text) for text in _with_group(factor, grouped, grouped.group, "ages ")
        ]
        rows += [("age", "", key, "", text) for text in _with_number(factor, visits, visits.age, "age")]
        for each in (each for each in comparisons if COLUMN_OF[key] != each.name):
            found = (
                _with_number(factor, each.visits, each.values[each.visits.index], each.name)
                if each.is_number
                else _with_group(factor, each.visits, each.visits.own)
            )
            rows += [("variable", each.name, key, "", text) for text in found]
    return pd.DataFrame(rows, columns=COLUMNS)


def _with_time(factor: _Factor, visits: pd.DataFrame, changes: pd.DataFrame) -> list[tuple[str, str]]:
    pairs = pd.DataFrame(
        {
            "wave": changes.wave,
            "before": factor.used.reindex(changes.baseline_visit).to_numpy(),
            "after": factor.used.reindex(changes.index).to_numpy(),
        }
    )
    statements = []
    for wave, paired in pairs.groupby("wave", observed=True):
        known = paired[["before", "after"]].dropna().to_numpy(int)
        if len(switched := known[~factor.alike[known[:, 0], known[:, 1]]]):
            kinds, counts = np.unique(switched, axis=0, return_counts=True)
            commonest = kinds[counts.argmax()]
            mostly = "" if factor.alike[kinds, commonest].all() else "mostly "
            before, after = map(factor.label, commonest)
            who = f"{len(switched)} of {len(paired)} subjects ({mostly}{before} → {after})"
            statements.append((wave, f"At session {wave} the {factor.name} differs from baseline for {who}."))
    # Subjects who missed the baseline still enter the slope, and rates may lie on both sides of baseline's.
    ends = factor.used.groupby(visits.subject).agg(["min", "max"]).to_numpy(int)
    if not statements and (switchers := (~factor.alike[ends[:, 0], ends[:, 1]]).sum()):
        who = f"{switchers} of {visits.subject.nunique()} subjects"
        statements.append(("", f"The {factor.name} changes between sessions for {who}."))
    return statements


def _with_group(factor: _Factor, grouped: pd.DataFrame, group_of: pd.Series, prefix: str = "") -> list[str]:
    weight = 1 / grouped.subject.map(grouped.subject.value_counts())
    shares = {}
    for group, used in factor.used.groupby(group_of):
        counts = np.bincount(used, weight[used.index], len(factor.values))
        shares[group] = counts / counts.sum()
    statements = []
    for one, other in combinations(shares, 2):
        unmatched, value, of_one, of_other = factor.imbalance(shares[one], shares[other])
        if round(unmatched, 9) >= _GROUP_IMBALANCE:
            statements.append(
                f"The {factor.name} differs between groups: {value} for {of_one:.0%} of {prefix}{one} "
                f"but {of_other:.0%} of {prefix}{other}."
            )
    return statements


def _with_number(factor: _Factor, visits: pd.DataFrame, number: pd.Series, name: str) -> list[str]:
    """By how much of its variance lies between the means of those who used much the same, beyond chance."""
    seen = visits[["subject"]].assign(number=number, used=factor.used).dropna()
    if seen.empty:
        return []
    weight = 1 / seen.subject.map(seen.subject.value_counts())
    present, used = np.unique(seen.used.to_numpy(int), return_inverse=True)
    near, differ = factor.near[np.ix_(present, present)], ~factor.alike[np.ix_(present, present)]
    neighbours = near @ np.bincount(used, weight)
    mean = near @ np.bincount(used, weight * seen.number) / neighbours
    explained, total = (np.cov(each, aweights=weight, ddof=0) for each in (mean[used], seen.number))
    # Many small neighbourhoods explain much by chance, as many classes would.
    classes, subjects = (weight / neighbours[used]).sum(), weight.sum()
    by_chance = betaincinv(max(classes - 1, 1) / 2, max(subjects - classes, 1e-3) / 2, 1 - ALPHA)
    if not differ.any() or explained <= max(_EXPLAINED, by_chance) * total + NEGLIGIBLE:
        return []
    gaps = np.where(differ, mean - mean[:, None], -np.inf)
    low, high = np.unravel_index(gaps.argmax(), gaps.shape)
    lower, higher = (f"{mean[end]:.0f}" if name == "age" else f"{mean[end]:.3g}" for end in (low, high))
    return [
        f"The {factor.name} goes with {name}: subjects average {lower}{' years' * (name == 'age')} with "
        f"{factor.label(present[low])} but {higher} with {factor.label(present[high])}."
    ]
