"""Least squares with the person as the unit.

The standard errors are robust to unequal spreads and to repeated sessions. They are Bell and McCaffrey's CR2,
which with one row a person is HC2, with their degrees of freedom. For two groups alone that is nearly
Welch's test.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from ageing.methods.statistics.inference import NEGLIGIBLE, Floats, Row, t_test, untested

Labels = NDArray[np.intp]
ALIASED = "It does not vary, or can’t be told from time or a covariate."
_LEAST_OWN_SHARE = 0.01  # of a term's variation, that the other terms must leave unexplained
_FEWEST_SPARE_ROWS = 3
_TINY = 1e-9


class Model(NamedTuple):
    """Each array has a row for each observation, subject after subject. A row with a NaN is left out."""

    subject: Labels
    terms: Floats  # (rows, k), whose coefficients are tested
    others: Floats  # (rows, q)
    within: bool = False  # each subject has an intercept of their own; otherwise `others` holds any


class Coefficient(NamedTuple):
    subjects: Labels  # those in the fit
    estimate: float = math.nan
    error: float = math.nan
    df: float = math.nan
    rank_p: float = math.nan
    residual_sd: float = math.nan
    partial_r: float = math.nan
    note: str = ""

    def test(self, spread: float) -> Row:
        """The effect size is the estimate over `spread`.

        Robust errors give too many tiny p-values for skewed measures, so p is never below that of ranks.
        """
        if self.note:
            return untested(len(self.subjects), self.note, self.estimate)
        row = t_test(len(self.subjects), self.estimate, self.error, self.df, spread)
        return row | {"p": max(float(row["p"]), self.rank_p)} if "p" in row else row


def regress(model: Model, values: Floats) -> list[list[Coefficient]]:
    """For each column of `values`, a coefficient for each term. Columns with the same gaps share the work."""
    complete = np.isfinite(model.terms).all(axis=1) & np.isfinite(model.others).all(axis=1)
    alike: dict[bytes, list[int]] = {}
    for column, known in enumerate(~np.isnan(values.T) & complete):
        alike.setdefault(known.tobytes(), []).append(column)
    results: dict[int, list[Coefficient]] = {}
    for mask, columns in alike.items():
        rows = np.flatnonzero(np.frombuffer(mask, bool))
        if model.within:
            rows = rows[np.bincount(model.subject[rows])[model.subject[rows]] > 1]
        part = Model(model.subject[rows], model.terms[rows], model.others[rows], model.within)
        by_term = list(_fit(part, values[rows][:, columns]))
        results |= {column: [term[place] for term in by_term] for place, column in enumerate(columns)}
    return [results[column] for column in range(values.shape[1])]


def _fit(model: Model, values: Floats) -> Iterator[list[Coefficient]]:
    """For each term, a coefficient for each column."""
    subjects, starts, counts = np.unique(model.subject, return_index=True, return_counts=True)
    design = np.hstack([model.terms, model.others])
    if model.within and len(subjects):
        design, values = (
            each - np.repeat(np.add.reduceat(each, starts) / counts[:, None], counts, axis=0)
            for each in (design, values)
        )
    basis = _basis(design)
    spare = len(design) - basis.shape[1] - len(subjects) * model.within
    if spare < _FEWEST_SPARE_ROWS:
        note = f"Too few subjects for so many terms: {len(subjects)}."
        yield from [[Coefficient(subjects, note=note)] * values.shape[1]] * model.terms.shape[1]
        return
    residuals = values - basis @ (basis.T @ values)
    residual_sd = np.sqrt((residuals**2).sum(axis=0) / spare)
    # Each subject's leverage, in the basis, and the root of the inverse of what that leaves of their errors.
    leverage, axes = np.linalg.eigh(np.add.reduceat(basis[:, :, None] * basis[:, None], starts))
    inflation = np.where(leverage < 1 - _TINY, np.maximum(1 - leverage, _TINY) ** -0.5, 0)

    for place, term in enumerate(design.T[: model.terms.shape[1]]):
        rest = _basis(np.delete(design, place, axis=1))
        own = term - rest @ (rest.T @ term)
        variation = term.var() * len(term) if term.var() > _TINY * (term**2).mean() else term @ term
        if not own @ own > max(_LEAST_OWN_SHARE * variation, _TINY**2):
            yield [Coefficient(subjects, note=ALIASED)] * values.shape[1]
            continue
        weights = own / (own @ own)
        along = basis.T @ weights @ axes
        inflated = np.einsum("sij,sj->si", axes, inflation * along)
        adjusted = (basis * np.repeat(inflated, counts, axis=0)).sum(axis=1)
        errors = np.sqrt((np.add.reduceat(adjusted[:, None] * residuals, starts) ** 2).sum(axis=0))
        df = _degrees_of_freedom(
            np.add.reduceat(adjusted**2, starts), np.add.reduceat(adjusted[:, None] * basis, starts)
        )
        estimates = weights @ values
        t = estimates * math.sqrt(own @ own) / np.maximum(residual_sd, NEGLIGIBLE)
        rank_p = _rank_p(residuals + np.outer(own, estimates), own, rest, spare)
        columns = estimates, errors, rank_p, residual_sd, t / np.sqrt(t**2 + spare)
        yield [Coefficient(subjects, b, se, df, p, sd, r) for b, se, p, sd, r in zip(*columns, strict=True)]


def _rank_p(unexplained: Floats, own: Floats, rest: Floats, spare: int) -> Floats:
    """The classical test of the term, on the ranks of what the other terms leave unexplained.

    An intercept is a distance from zero, so for that the ranks are signed.
    """
    signed = abs(own.sum()) > 1e-6 * np.abs(own).sum()
    sizes = np.abs(unexplained) if signed else unexplained
    ranks = np.empty_like(sizes)
    for column, (values, ordered) in enumerate(zip(sizes.T, np.sort(sizes, axis=0).T, strict=True)):
        below, up_to = np.searchsorted(ordered, [values - NEGLIGIBLE, values + NEGLIGIBLE])
        ranks[:, column] = (below + up_to + 1) / 2
    ranks = ranks * np.sign(unexplained) if signed else ranks - ranks.mean(axis=0)
    ranks -= rest @ (rest.T @ ranks)
    r = own @ ranks / np.sqrt(own @ own * (ranks**2).sum(axis=0) + _TINY)
    return 2 * stdtr(spare, -np.abs(r) * np.sqrt(spare / np.maximum(1 - r**2, _TINY)))


def _basis(design: Floats) -> Floats:
    """Orthonormal columns that span it."""
    lengths = np.sqrt((design**2).sum(axis=0))
    scaled = design[:, lengths > _TINY] / lengths[lengths > _TINY]
    if not scaled.size:
        return scaled
    left, singular, _ = np.linalg.svd(scaled, full_matrices=False)
    return left[:, singular > 1e-7]


def _degrees_of_freedom(squares: Floats, shared: Floats) -> float:
    """Satterthwaite's, for the subjects' contributions, with covariance diag(squares) − shared sharedᵀ."""
    own = (shared**2).sum(axis=1)
    total_square = (squares**2).sum() - 2 * squares @ own + ((shared.T @ shared) ** 2).sum()
    return max(float((squares - own).sum() ** 2 / total_square), 1.0) if total_square > 0 else 1.0
