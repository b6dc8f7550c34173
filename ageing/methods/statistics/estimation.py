"""The paper's open question: how well do the parameters tell a subject's age?"""

import numpy as np
import pandas as pd

from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.angles import ANGLES, keys_in
from ageing.methods.statistics.groups import SAME_AGE
from ageing.methods.statistics.inference import NEGLIGIBLE, Floats, mean_test, result_table, too_few, untested
from ageing.methods.statistics.options import FOLDS, MIN_FOR_ESTIMATION

PENALTIES = np.logspace(-1, 4, 16)


def estimate_ages(subjects: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each subject's age as estimated from other subjects alone, and a test against guessing their mean age.

    The test's estimate is the fall in mean absolute error, in years.
    """
    ages = subjects[["subject", "age"]].assign(estimated_age=np.nan, guessed_age=np.nan)
    n, errors = len(subjects), ["error_years", "guess_error_years"]
    if n < MIN_FOR_ESTIMATION or subjects.age.max() - subjects.age.min() < 1:
        note = too_few(n, MIN_FOR_ESTIMATION, " of known age") if n < MIN_FOR_ESTIMATION else SAME_AGE
        return ages.iloc[:0], result_table([untested(n, note)] if n else [], [], errors)

    tested = subjects[[key for key in keys_in(subjects) if not PARAMETERS[key].untested]]
    values, angles = tested.to_numpy(float), tested.columns.isin(ANGLES)
    features = np.hstack([values[:, ~angles], np.cos(values[:, angles]), np.sin(values[:, angles])])
    estimated, guessed = _cross_validate(features, subjects.age.to_numpy(), seed)
    error, guess_error = np.abs(estimated - ages.age.to_numpy()), np.abs(guessed - ages.age.to_numpy())
    test = mean_test(guess_error - error) | dict(zip(errors, [error.mean(), guess_error.mean()], strict=True))
    if error.mean() >= guess_error.mean():
        test["p"] = 1.0  # Doing worse than a guess is no finding.
    return ages.assign(estimated_age=estimated, guessed_age=guessed), result_table([test], [], errors)


def _cross_validate(features: Floats, ages: Floats, seed: int) -> tuple[Floats, Floats]:
    """Ridge regression. Scaling, the filling of gaps and the penalty are all learned inside each fold."""
    features = features[:, np.isnan(features).mean(axis=0) < 0.5]
    estimated, guessed = np.empty_like(ages), np.empty_like(ages)
    fold = np.random.default_rng(seed).permutation(len(ages)) % FOLDS
    for test in (fold == number for number in range(FOLDS)):
        known, mean = features[~test], ages[~test].mean()
        spread = np.nanstd(known, axis=0)
        scaled = np.nan_to_num(features - np.nanmean(known, axis=0)) / np.where(
            spread > NEGLIGIBLE, spread, 1
        )
        weights = ridge_weights(scaled[~test], ages[~test] - mean)
        estimated[test] = (mean + scaled[test] @ weights).clip(ages[~test].min(), ages[~test].max())
        guessed[test] = mean
    return estimated, guessed


def ridge_weights(x: Floats, y: Floats) -> Floats:
    """For centred x (rows, features) and y (rows,), at the penalty with the least leave-one-out error."""
    u, singular, vt = np.linalg.svd(x, full_matrices=False)
    gains = singular / (singular**2 + PENALTIES[:, None])
    kept, projected = gains * singular, u.T @ y
    errors = (y - kept * projected @ u.T) / (1 - 1 / len(y) - kept @ u.T**2)
    return gains[(errors**2).sum(axis=1).argmin()] * projected @ vt
