"""Plain statements of where the equipment changes together with time or age, and so can imitate ageing."""

from itertools import combinations

import numpy as np
import pandas as pd

FACTORS = {"device": "device", "rate": "sampling rate", "unit": "unit"}
COLUMNS = ["with", "factor", "session", "statement"]
# Clocks jitter, so a rate counts as another only when this far from the nearest.
_RATE_STEP = 1.1
# The share of a group that must differ in equipment, and the share of age's variance that it must explain.
_GROUP_IMBALANCE = 0.25
_AGE_EXPLAINED = 0.1


def find_confounds(visits: pd.DataFrame, changes: pd.DataFrame, grouped: pd.DataFrame) -> pd.DataFrame:
    units = visits.unit.replace("device", "tablet units")
    equipment = pd.DataFrame({"device": visits.device, "rate": _rate_classes(visits.rate_hz), "unit": units})
    rows = []
    for factor, name in FACTORS.items():
        used = equipment[factor].where(equipment[factor] != "")
        if used.nunique() < 2:
            continue
        rows += [("time", factor, wave, text) for wave, text in _with_time(name, used, visits, changes)]
        rows += [("group", factor, "", text) for text in _with_group(name, used, grouped)]
        rows += [("age", factor, "", text) for text in _with_age(name, used, visits)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _rate_classes(rates: pd.Series) -> pd.Series:
    rates = rates[rates > 0].sort_values()
    typical = rates.groupby((rates / rates.shift() > _RATE_STEP).cumsum()).transform("median")
    return typical.map("{:.0f} Hz".format)


def _with_time(
    name: str, used: pd.Series, visits: pd.DataFrame, changes: pd.DataFrame
) -> list[tuple[str, str]]:
    pairs = pd.DataFrame(
        {
            "wave": changes.wave,
            "before": used[changes.baseline_visit].to_numpy(),
            "after": used[changes.index],
        }
    )
    statements = []
    for wave, paired in pairs.groupby("wave", observed=True):
        switched = paired[paired.before != paired.after].dropna()
        if len(switched):
            before, after = switched.groupby(["before", "after"]).size().idxmax()
            mostly = "mostly " if switched.before.nunique() + switched.after.nunique() > 2 else ""
            who = f"{len(switched)} of {len(paired)} subjects ({mostly}{before} → {after})"
            statements.append((wave, f"At session {wave} the {name} differs from baseline for {who}."))
    # Subjects who missed the baseline still enter the slope.
    if not statements and (switchers := (used.groupby(visits.subject).nunique() > 1).sum()):
        who = f"{switchers} of {visits.subject.nunique()} subjects"
        statements.append(("", f"The {name} changes between sessions for {who}."))
    return statements


def _with_group(name: str, used: pd.Series, grouped: pd.DataFrame) -> list[str]:
    weight = 1 / grouped.groupby("subject").subject.transform("size")
    counts = weight.groupby([grouped.group, used[grouped.index]]).sum().unstack(fill_value=0)
    shares = counts.div(counts.sum(axis=1), axis=0)
    statements = []
    for one, other in combinations(shares.index, 2):
        gap = shares.loc[one] - shares.loc[other]
        if gap.abs().sum() / 2 >= _GROUP_IMBALANCE:
            value = gap.idxmax()
            statements.append(
                f"The {name} differs between groups: {value} for {shares.loc[one, value]:.0%} of ages {one} "
                f"but {shares.loc[other, value]:.0%} of ages {other}."
            )
    return statements


def _with_age(name: str, used: pd.Series, visits: pd.DataFrame) -> list[str]:
    ages = visits.age.groupby([used, visits.subject]).mean().dropna()
    by_equipment = ages.groupby(level=0)
    if by_equipment.ngroups < 2 or np.var(by_equipment.transform("mean")) <= _AGE_EXPLAINED * np.var(ages):
        return []
    mean = by_equipment.mean()
    return [
        f"The {name} goes with age: subjects average {mean.min():.0f} years with {mean.idxmin()} "
        f"but {mean.max():.0f} with {mean.idxmax()}."
    ]
