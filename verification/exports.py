"""An evaluation's tables and its score files for pyeer, for a download."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from sigstudy.results.export import Extras, stored_file
from sigstudy.results.tables import Table, TextFile
from sigstudy.runs.models import Run
from sigstudy.runs.storage import INPUTS, load_columns
from verification.codebook import FILES, TASK, describe_score_lines
from verification.methods import Kind, Scores
from verification.methods.catalogue import KINDS
from verification.results import Evaluation

if TYPE_CHECKING:
    import pandas as pd


def study_files(run: Run, extras: Extras) -> Iterator[Table | TextFile]:
    return result_files(Evaluation(run))


def result_files(evaluation: Evaluation) -> Iterator[Table | TextFile]:
    """A run has one task, which its settings hold and each of its tables is given here."""
    task = evaluation.design.task
    for file in _files(evaluation):
        if isinstance(file, Table):
            yield replace(file, columns=[*file.columns, TASK], rows=((*row, task) for row in file.rows))
        else:
            yield file


def _files(evaluation: Evaluation) -> Iterator[Table | TextFile]:
    """Scores are read a subject at a time, so that memory stays flat."""
    from verification.methods.tables import reference_table, score_table

    run, matchers = evaluation.run, evaluation.matchers
    for name in (name for name in FILES if name not in ("scores", "references")):
        yield stored_file(run, name, FILES[name])
    inputs = dict(load_columns(run, INPUTS, ["id", "file"]))
    files, nothing = dict(zip(inputs["id"], inputs["file"], strict=True)), Scores.combine([])
    scores = (
        score_table(matcher, part, files) for matcher in matchers for part in evaluation.trials(matcher)
    )
    yield _in_parts("scores", score_table("", nothing, files), scores)
    references = (reference_table(part, files) for part in evaluation.trials(matchers[0]))
    yield _in_parts("references", reference_table(nothing, files), references)
    for matcher in matchers:
        for kind in ("genuine", *evaluation.headline(matcher)):
            lines = _lines(evaluation.trials(matcher), KINDS[kind])
            yield TextFile(f"pyeer_{matcher}_{kind}.txt", describe_score_lines(matcher, kind), lines)


def _in_parts(name: str, empty: "pd.DataFrame", parts: Iterable["pd.DataFrame"]) -> Table:
    rows = (
        row for part in parts for row in zip(*(values.tolist() for _, values in part.items()), strict=True)
    )
    return FILES[name].table(name, list(empty), rows)


def _lines(parts: Iterable[Scores], kind: Kind) -> Iterator[str]:
    for part in parts:
        if scores := part.of(kind).tolist():
            yield "\n".join(map(repr, scores))
