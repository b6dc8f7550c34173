"""Is one matcher better than another? Both meet the same resamples of the subjects."""

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from sigstudy.pen.signature import Floats
from verification.methods.catalogue import FORGERIES, KINDS, Kind
from verification.methods.rates import curve, resampled_eers
from verification.methods.scores import Scores


class Difference(NamedTuple):
    """The EER of `matcher` less that of `versus`: below 0, `matcher` is the better."""

    matcher: str
    versus: str
    forgeries: str
    n_subjects: int
    eer_difference: float
    ci_low: float | None
    ci_high: float | None


class Resampled(NamedTuple):
    eer: float
    eers: Floats | None  # of the resamples
    subjects: int


def differences(
    trials: Mapping[str, Callable[[], Iterable[Scores]]], seed: int = 0, subjects: set[str] | None = None
) -> list[Difference]:
    """Of every two, from what gives each one's scores a subject at a time. `subjects` limits them."""
    found: dict[str, dict[str, Resampled]] = {kind: {} for kind in FORGERIES}
    for name, parts in trials.items() if len(trials) > 1 else ():
        own = Scores.combine(parts()).by_subject
        chosen = [own[code] for code in sorted(own) if subjects is None or code in subjects]
        genuine = [each.of(Kind.GENUINE) for each in chosen]
        for kind in FORGERIES:
            forged = [each.of(KINDS[kind]) for each in chosen]
            if any(map(len, genuine)) and any(map(len, forged)):
                found[kind][name] = resampled(genuine, forged, seed)
    return [
        Difference(
            a, b, kind, each[a].subjects, each[a].eer - each[b].eer, *paired_interval(each[a], each[b])
        )
        for kind, each in found.items()
        for a, b in combinations(each, 2)
    ]


def resampled(genuine: list[Floats], forged: list[Floats], seed: int = 0) -> Resampled:
    """One array of each list a subject."""
    whole = curve(np.concatenate(genuine), np.concatenate(forged))
    eers = resampled_eers(genuine, forged, whole.thinned(2000).thresholds, seed)
    return Resampled(whole.eer, eers, sum(len(each) > 0 for each in forged))


def paired_interval(a: Resampled, b: Resampled) -> tuple[float, float] | tuple[None, None]:
    """95%, by percentiles that are widened for few subjects as Student's t is (Hesterberg, 2015)."""
    if a.eers is None or b.eers is None:
        return None, None
    n, changes = min(a.subjects, b.subjects), a.eers - b.eers
    tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, 0.025))
    low, high = np.quantile(changes[np.isfinite(changes)], [tail, 1 - tail])
    return float(low), float(high)
