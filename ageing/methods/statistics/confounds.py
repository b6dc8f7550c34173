"""Plain statements of where the equipment changes together with time or age, and so can imitate ageing.

Sampling rates are compared with each other, and never sorted into classes: a class either chains rates that
lie far apart, or has a border that parts two which lie close.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ageing.methods.parameters.record import LENGTH_UNIT
from ageing.methods.statistics.inference import NEGLIGIBLE, Floats

FACTORS = {"device": "device", "rate": "sampling rate", "unit": "unit"}
COLUMNS = ["with", "factor", "session", "statement"]
# Clocks jitter, so two rates differ only when one is more than this many times the other.
_RATE_RATIO = 1.1
# The share of a group that must differ in equipment, and the share of age's variance that it must explain.
_GROUP_IMBALANCE = 0.25
_AGE_EXPLAINED = 0.1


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


def find_confounds(visits: pd.DataFrame, changes: pd.DataFrame, grouped: pd.DataFrame) -> pd.DataFrame:
    factors = {
        "device": _Factor(FACTORS["device"], visits.device.where(visits.device != "")),
        "rate": _Rates(FACTORS["rate"], visits.rate_hz),
        "unit": _Factor(FACTORS["unit"], visits.unit.where(visits.unit != "").replace("device", LENGTH_UNIT)),
    }
    rows = []
    for key, factor in factors.items():
        if factor.alike.all():
            continue
        rows += [("time", key, wave, text) for wave, text in _with_time(factor, visits, changes)]
        rows += [("group", key, "", text) for text in _with_group(factor, grouped)]
        rows += [("age", key, "", text) for text in _with_age(factor, visits)]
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


def _with_group(factor: _Factor, grouped: pd.DataFrame) -> list[str]:
    weight = 1 / grouped.subject.map(grouped.subject.value_counts())
    shares = {}
    for group, used in factor.used.groupby(grouped.group):
        counts = np.bincount(used, weight[used.index], len(factor.values))
        shares[group] = counts / counts.sum()
    statements = []
    for one, other in combinations(shares, 2):
        unmatched, value, of_one, of_other = factor.imbalance(shares[one], shares[other])
        if round(unmatched, 9) >= _GROUP_IMBALANCE:
            statements.append(
                f"The {factor.name} differs between groups: {value} for {of_one:.0%} of ages {one} "
                f"but {of_other:.0%} of ages {other}."
            )
    return statements


def _with_age(factor: _Factor, visits: pd.DataFrame) -> list[str]:
    """By how much of age's variance lies between the mean ages of those who used much the same."""
    seen = visits[["subject", "age"]].assign(used=factor.used).dropna()
    if seen.empty:
        return []
    seen["weight"] = 1 / seen.subject.map(seen.subject.value_counts())
    present, used = np.unique(seen.used.to_numpy(int), return_inverse=True)
    near, differ = factor.near[np.ix_(present, present)], ~factor.alike[np.ix_(present, present)]
    mean = near @ np.bincount(used, seen.weight * seen.age) / (near @ np.bincount(used, seen.weight))
    explained, total = (np.cov(ages, aweights=seen.weight, ddof=0) for ages in (mean[used], seen.age))
    if not differ.any() or explained <= _AGE_EXPLAINED * total + NEGLIGIBLE:
        return []
    gaps = np.where(differ, mean - mean[:, None], -np.inf)
    young, old = np.unravel_index(gaps.argmax(), gaps.shape)
    return [
        f"The {factor.name} goes with age: subjects average {mean[young]:.0f} years with "
        f"{factor.label(present[young])} but {mean[old]:.0f} with {factor.label(present[old])}."
    ]
