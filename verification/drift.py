"""A run's fall in scores beside the drift of another analysis's measures, which may finish later than it."""

from typing import Any, TypedDict

from sigstudy.results.cache import cached
from sigstudy.results.charts import jsonable
from sigstudy.studies.extensions import MEASURES_OF_RUN, call_each
from verification.results import Evaluation


class Drift(TypedDict):
    run: int  # that made the measures
    settings: str
    labels: dict[str, str]  # of the measures
    tables: dict[str, dict[str, list[Any]]]  # by name, and then by column


def drift_of(evaluation: Evaluation, matcher: str) -> Drift | None:
    """None until the measures are there."""
    if not (measures := next(filter(None, call_each(MEASURES_OF_RUN, evaluation.run)), None)):
        return None

    def work_out() -> Drift:
        from verification.methods.score_drift import drift_tables

        tables = drift_tables(matcher, evaluation.scores(matcher), measures.load())
        return Drift(
            run=measures.run,
            settings=measures.settings,
            labels=measures.labels,
            tables={name: jsonable(each.to_dict("list")) for name, each in tables.items()},
        )

    return cached(evaluation.run, f"drift/{matcher}/{measures.run}", work_out)
