"""The paper's open question: how well do the parameters tell a subject's age?"""

import numpy as np
import pandas as pd

from ageing.methods.statistics.angles import ANGLES, KEYS
from ageing.methods.statistics.groups import SAME_AGE
from ageing.methods.statistics.inference import Floats, mean_test, result_table, too_few, untested
from ageing.methods.statistics.options import FOLDS, MIN_FOR_ESTIMATION

_PENALTIES = np.logspace(-1, 4, 16)


def estimate_ages(subjects: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each subject's age as estimated from other subjects alone, and a test against guessing their mean age.

    The test's estimate is the fall in mean absolute error, in years.
    """
    ages = subjects[["subject", "age"]].assign(estimated_age=np.nan, guessed_age=np.nan)
    n, errors = len(subjects), ["error_years", "guess_error_years"]
    if n < MIN_FOR_ESTIMATION or subjects.age.max() - subjects.age.min() < 1:
        note = too_few(n, MIN_FOR_ESTIMATION, " of known age") if n < MIN_FOR_ESTIMATION else SAME_AGE
        return ages.iloc[:0], result_table([untested(n, note)] if n else [], [], errors)

    features = np.hstack(
        [subjects[KEYS].drop(columns=ANGLES), np.cos(subjects[ANGLES]), np.sin(subjects[ANGLES])]
    )
    estimated, guessed = _cross_validate(features, subjects.age.to_numpy(), seed)
    error, guess_error = np.abs(estimated - ages.age.to_numpy()), np.abs(guessed - ages.age.to_numpy())
    test = mean_test(guess_error - error) | dict(zip(errors, [error.mean(), guess_error.mean()], strict=True))
    if test["estimate"] <= 0:
        test["p"] = 1.0  # Doing worse than a guess is no finding.
    return ages.assign(estimated_age=estimated, guessed_age=guessed), result_table([test], [], errors)


def _cross_validate(features: Floats, ages: Floats, seed: int) -> tuple[Floats, Floats]:
    """Ridge regression. Scaling, the filling of gaps and the penalty are all learned inside each fold."""
    from sklearn.linear_model import RidgeCV  # slow to import, and a study without ages never needs it
    from sklearn.model_selection import KFold
    from sklearn.preprocessing import StandardScaler

    features = features[:, np.isnan(features).mean(axis=0) < 0.5]
    estimated, guessed = np.empty_like(ages), np.empty_like(ages)
    for train, test in KFold(FOLDS, shuffle=True, random_state=seed).split(features):
        scaled = np.nan_to_num(StandardScaler().fit(features[train]).transform(features))
        model = RidgeCV(_PENALTIES).fit(scaled[train], ages[train])
        estimated[test] = model.predict(scaled[test]).clip(ages[train].min(), ages[train].max())
        guessed[test] = ages[train].mean()
    return estimated, guessed
