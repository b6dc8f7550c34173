"""What the paper's figures draw, without any test: boxes, groups' summaries and densities."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ageing.methods.statistics.angles import ANGLES, keys_in, unroll, wrap
from ageing.methods.statistics.inference import NEGLIGIBLE, Floats
from ageing.methods.statistics.options import MIN_PER_GROUP, AgeGroup

BOX = ["lower_whisker", "q1", "median", "q3", "upper_whisker"]
_GRID_POINTS = 80
_BINS = 500
_TAIL = 0.005  # of single signatures, at each end: a few wild ones would squeeze the rest into a corner


def change_quartiles(changes: pd.DataFrame, sessions: Sequence[str]) -> pd.DataFrame:
    """The boxes of Figure 1, from the table `changes`."""
    return _describe(changes, "session", sessions)[["parameter", "session", "n", *BOX]]


def group_summaries(subjects: pd.DataFrame, groups: Sequence[AgeGroup]) -> pd.DataFrame:
    """Of the subjects' means."""
    described = _describe(subjects, "group", [group.label for group in sorted(groups)])
    return described[["parameter", "group", "n", "mean", "sd", "q1", "median", "q3"]]


def _describe(table: pd.DataFrame, by: str, labels: Sequence[str]) -> pd.DataFrame:
    """A row for each measure and label that has a value. Whiskers are Tukey's."""
    keys, names = keys_in(table), ["n", "mean", "sd", *BOX]
    everything, label_of = table[keys].to_numpy(float), table[by].to_numpy()
    cells = np.zeros((len(keys), len(labels), len(names)))
    for place, label in enumerate(labels):
        values = np.sort(everything[label_of == label], axis=0)  # with the missing ones last
        n = (~np.isnan(values)).sum(axis=0)
        if (known := n > 0).any():
            cells[known, place] = np.transpose(_describe_sorted(values[:, known], n[known]))
    index = pd.MultiIndex.from_product([keys, labels], names=["parameter", by])
    described = pd.DataFrame(cells.reshape(-1, len(names)), index, names).astype({"n": int})
    return described[described.n > 0].reset_index()


def _describe_sorted(values: Floats, n: np.ndarray) -> list[Floats]:
    rank = np.outer([0.25, 0.5, 0.75], n - 1)
    below, above = (np.take_along_axis(values, end(rank).astype(int), 0) for end in (np.floor, np.ceil))
    q1, median, q3 = below + rank % 1 * (above - below)
    inside = np.abs(values - (q1 + q3) / 2) <= 2 * (q3 - q1)
    lowest, highest = np.where(inside, values, q1).min(axis=0), np.where(inside, values, q3).max(axis=0)
    mean = np.nansum(values, axis=0) / n
    sd = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / np.where(n > 1, n - 1, np.nan))
    return [n, mean, sd, np.minimum(lowest, q1), q1, median, q3, np.maximum(highest, q3)]


def pooled_densities(signatures: pd.DataFrame, grouped: pd.DataFrame) -> pd.DataFrame:
    """Figure 2 as published: each group's density over single signatures, whoever made them."""
    number, labels = pd.factorize(grouped.group, sort=True)
    group = np.append(number, -1)[grouped.index.get_indexer(signatures.visit)]
    curves, points = [], [np.empty((0, 2))]
    for key in keys_in(signatures):
        values = signatures[key].to_numpy()
        if not (used := (group >= 0) & ~np.isnan(values)).any():
            continue
        circular, member = key in ANGLES, group[used]
        values = unroll(values[used]) if circular else values[used]
        ends = np.quantile(values, [_TAIL, 1 - _TAIL], method="nearest")
        grid = grid_around(ends, 0) if circular and np.ptp(ends) > np.pi else grid_around(ends)
        for place, label in enumerate(labels):
            own = values[member == place]
            if (curve := density(own, grid, circular=circular)) is not None:
                curves.append((key, label, len(own)))
                points.append(np.column_stack([grid, curve]))
    named = pd.DataFrame(curves, columns=["parameter", "group", "signatures"])
    named = named.loc[named.index.repeat(_GRID_POINTS)].reset_index(drop=True)
    return named.join(pd.DataFrame(np.concatenate(points), columns=["value", "density"]))


def grid_around(values: Floats, margin: float = 0.2) -> Floats:
    """A little wider than the values, but not below zero if none of them is."""
    low, high = values.min(), values.max()
    pad = margin * (high - low)
    return np.linspace(max(low - pad, 0) if low >= 0 else low - pad, high + pad, _GRID_POINTS)


def density(values: Floats, grid: Floats, *, circular: bool = False) -> Floats | None:
    """With a Gaussian kernel of Scott's width. None for too few values, or ones that are all the same."""
    near = values if circular else values[(grid[0] <= values) & (values <= grid[-1])]
    if len(near) < MIN_PER_GROUP or near.std() <= NEGLIGIBLE:
        return None
    # Any narrower, a peak could fall between two points of the grid, and counts would look like a comb.
    least = max(grid[1] - grid[0], 0.5 * (near == near.round()).all())
    width = max(near.std(ddof=1) * len(near) ** -0.2, least)
    count = np.ones(len(near))
    if len(near) > _BINS:
        count, edges = np.histogram(near, _BINS)
        near = (edges[:-1] + edges[1:]) / 2
    distance = wrap(grid[:, None] - near) if circular else grid[:, None] - near
    return np.exp(-0.5 * (distance / width) ** 2) @ count / (len(values) * width * np.sqrt(2 * np.pi))
