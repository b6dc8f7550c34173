"""A template that is updated with whatever the system accepted, as in a deployed system."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from sigstudy.pen.signature import Signature
from verification.methods.catalogue import ACCEPTED, TIME_LIMIT, Kind
from verification.methods.folds import folds_of
from verification.methods.pairs import Pairs
from verification.methods.protocols import Design, grown
from verification.methods.scores import Scores
from verification.methods.template_ages import frozen_threshold


def thresholds_for_updates(parts: Iterable[Scores], fallback: float | None) -> dict[str, float]:
    """By subject: the frozen threshold of the other folds' subjects. Empty without a later session.

    It is rounded to far less than the scores' spread, so that one more visit leaves most stored work valid.
    """
    fixed = Scores.combine(part.select("fixed") for part in parts)
    if not any(template.step for template in fixed.templates) or not len(
        genuine := fixed.known(Kind.GENUINE)
    ):
        return {}
    spread = float(np.subtract(*np.quantile(genuine, [0.75, 0.25])))
    digits = -math.floor(math.log10(spread / 5)) if spread > 0 else 9
    folds, by_fold = folds_of(template.subject for template in fixed.templates), {}
    for fold in set(folds.values()):
        others = fixed.keep([folds[template.subject] != fold for template in fixed.templates])
        by_fold[fold] = frozen_threshold(others, fallback)[1] if len(others.known(Kind.GENUINE)) else fallback
    return {
        subject: round(found, digits)
        for subject, fold in folds.items()
        if (found := by_fold[fold]) is not None
    }


def score_updates(
    scores: Scores,
    load: Callable[[int], Signature],
    matcher: tuple[str, Any],
    threshold: float,
    design: Design,
    pairs: Pairs | None = None,
    time_limit: float = TIME_LIMIT,
) -> Scores:
    """The policy ACCEPTED, from one subject's `scores` by that matcher, given by its name and itself.

    After each session the template gains the latest genuine signatures that it accepted. One forgery has
    its turn too, and enters if it is accepted. While it is a reference, it is not tested.
    """
    from verification.methods.scoring import Scorer
    from verification.methods.workspace import Workspace

    scorer = Scorer(*matcher, Workspace(load, pairs, **design.options), scores, time_limit)
    sessions = list(scores.select("fixed").by_step())
    references, trials = sessions[0].templates[0].references, []
    enrolled = len(references)
    for turn, session in enumerate(sessions):
        rows, hardest = session.rows, session.hardest_forgeries
        tested = {
            kind: [id for id in rows["questioned"][rows["kind"] == kind].tolist() if id not in references]
            for kind in Kind
        }
        scorer.score(references, [id for ids in tested.values() for id in ids])
        trials.append((session.templates[0]._replace(references=references, policy=ACCEPTED), tested))
        forged, found = tested[hardest] if hardest else [], scorer.found[references]
        attack = [forged[turn % len(forged)]] if forged else []
        genuine = [id for id in tested[Kind.GENUINE] if found[id] >= threshold][-enrolled:]
        references = grown(references, enrolled, (*genuine, *(id for id in attack if found[id] >= threshold)))
    return scorer.collect(trials, {})
