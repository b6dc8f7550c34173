"""An evaluation's tables and its score files for pyeer, for a download."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, repeat
from typing import TYPE_CHECKING

from sigstudy.results.export import Extras, stored_file
from sigstudy.results.tables import Table, TextFile
from sigstudy.runs.models import Run
from verification.codebook import FILES, TASK, describe_score_lines
from verification.drift import drift_of
from verification.methods import Kind, Scores
from verification.methods.catalogue import KINDS, LISTED
from verification.results import Evaluation

if TYPE_CHECKING:
    import pandas as pd


def study_files(run: Run, extras: Extras) -> Iterator[Table | TextFile]:
    return result_files(Evaluation(run))


def result_files(evaluation: Evaluation) -> Iterator[Table | TextFile]:
    """A run has one task, which its settings hold and each of its tables is given here."""
    task = evaluation.design.task
    stored = (stored_file(evaluation.run, name, FILES[name]) for name in FILES if name in evaluation.tables)
    for table in chain(stored, _drift_files(evaluation), _listings(evaluation)):
        yield replace(table, columns=[*table.columns, TASK], rows=((*row, task) for row in table.rows))
    for matcher in evaluation.matchers:
        for kind in ("genuine", *evaluation.headline(matcher)):
            lines = _lines(evaluation.trials(matcher), KINDS[kind])
            yield TextFile(f"pyeer_{matcher}_{kind}.txt", describe_score_lines(matcher, kind), lines)


def _drift_files(evaluation: Evaluation) -> Iterator[Table]:
    matchers = evaluation.matchers if evaluation.design.ageing else []
    found = [drift for matcher in matchers if (drift := drift_of(evaluation, matcher))]
    for name, columns in found[0]["tables"].items() if found else ():
        rows = [row for each in found for row in zip(*each["tables"][name].values(), strict=True)]
        table = FILES[name].table(name, list(columns), rows)
        yield replace(table, description=f"{table.description} Fitted with {found[0]['settings']}.")


def _listings(evaluation: Evaluation) -> Iterator[Table]:
    """Scores are read a subject at a time, so that memory stays flat."""
    from verification.lists import find_list
    from verification.methods.listings import PAPER_TABLES, listed_table, reference_table, score_table

    matchers, files, nothing = evaluation.matchers, evaluation.files, Scores.combine([])
    scores = (
        score_table(matcher, part, files) for matcher in matchers for part in evaluation.trials(matcher)
    )
    yield _in_parts("scores", score_table("", nothing, files), scores)
    references = (reference_table(part, files) for part in evaluation.trials(matchers[0]))
    yield _in_parts("references", reference_table(nothing, files), references)
    for name, table in (
        PAPER_TABLES.items() if "eigenspace" in matchers and not evaluation.is_of_earlier_release else ()
    ):
        yield _in_parts(
            name, table(nothing, files), map(table, evaluation.planned_scores("eigenspace"), repeat(files))
        )
    if evaluation.design.protocol == LISTED:
        listed = find_list(evaluation.run)
        parts = (listed_table(matcher, listed, evaluation.scores(matcher), files) for matcher in matchers)
        yield _in_parts("listed_scores", listed_table("", [], [], files), parts)


def _in_parts(name: str, empty: "pd.DataFrame", parts: Iterable["pd.DataFrame"]) -> Table:
    rows = (
        row for part in parts for row in zip(*(values.tolist() for _, values in part.items()), strict=True)
    )
    return FILES[name].table(name, list(empty), rows)


def _lines(parts: Iterable[Scores], kind: Kind) -> Iterator[str]:
    for part in parts:
        if scores := part.of(kind).tolist():
            yield "\n".join(map(repr, scores))
