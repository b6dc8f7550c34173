"""Scores from a matcher that runs elsewhere: a run's comparisons go out, and a score for each comes back."""

import hashlib
import io
import math
import zipfile
from collections.abc import Iterator

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from sigstudy.cores import in_batches
from sigstudy.pen import ReadError, ReadOptions
from sigstudy.pen.headings import plain
from sigstudy.pen.sheet import is_blank, sheets_of
from sigstudy.pen.source import Source
from sigstudy.pen.writing import to_csv
from sigstudy.results.tables import write_csv
from sigstudy.runs.lifecycle import start_run
from sigstudy.runs.models import Run
from sigstudy.runs.rules import OWN_INPUTS
from sigstudy.runs.storage import INPUTS
from sigstudy.runs.variables import VARIABLES
from sigstudy.studies.changes import audit
from sigstudy.studies.signatures import load_signatures
from verification.lists import LIST
from verification.methods import Scores
from verification.methods.equipment import xy_of
from verification.models import key_within
from verification.results import NOT_ENROLLED, Evaluation
from verification.runs import EVALUATION
from verification.steps.scoring import store_scores

_HEADER = ["comparison", "questioned", "references", "questioned_id", "reference_ids", "score"]
_HEADINGS = {
    "scores": "score",
    "distance": "score",
    "comparisons": "comparison",
    "comparisonid": "comparison",
}
_NO_SCORE = {"", "nan", "na", "n/a", "none", "null", "#n/a", "inf", "-inf"}
_LACKING = "the uploaded file has no number for it"

Pair = tuple[tuple[int, ...], int]  # the ids of the references and of the questioned signature


def comparisons_of(evaluation: Evaluation) -> dict[str, Pair]:
    """By a code that follows from the ids, so that another run's scores can't be taken for these."""
    parts = evaluation.planned_scores(evaluation.matchers[0])
    return {_code(pair): pair for part in parts for pair in dict.fromkeys(_pairs(part))}


def _pairs(scores: Scores) -> Iterator[Pair]:
    return ((template.references, id) for template, id, _, _ in scores)


def _code(pair: Pair) -> str:
    return (
        "c" + hashlib.blake2b(repr(pair).encode(), digest_size=7).hexdigest()
    )  # a letter, or Excel sees a number


def write_comparisons(evaluation: Evaluation, with_ink: bool, archive: zipfile.ZipFile) -> None:
    comparisons, files = comparisons_of(evaluation), evaluation.files
    rows = (
        (
            code,
            files[id],
            "|".join(map(files.__getitem__, references)),
            id,
            " ".join(map(str, references)),
            None,
        )
        for code, (references, id) in comparisons.items()
    )
    with io.TextIOWrapper(
        archive.open("comparisons.csv", "w", force_zip64=True), "utf-8", newline=""
    ) as stream:
        synthetic = evaluation.run.synthetic
        write_csv(stream, _HEADER + ["synthetic"] * synthetic, ((*row, *[True] * synthetic) for row in rows))
    ids = {id for references, questioned in comparisons.values() for id in (*references, questioned)}
    for batch in in_batches(sorted(ids), 100) if with_ink else ():
        for id, signature in load_signatures(batch).items():
            archive.writestr(
                f"recordings/{id}.csv", to_csv(xy_of(signature) if evaluation.design.xy_only else signature)
            )


def read_scores(data: bytes, name: str, comparisons: dict[str, Pair]) -> dict[str, float]:
    """By code, from a table with `comparison` and `score`, or from one score a line. Raises ReadError."""
    sheet = sheets_of(Source(data, name, ReadOptions()))[0]
    tops = ([_HEADINGS.get(text, text) for text in map(plain, cells)] for cells in sheet.top)
    start, header = next(((row, top) for row, top in enumerate(tops, 1) if "score" in top), (0, ["score"]))
    place = {heading: index for index, heading in enumerate(header) if heading}  # of two, the later
    rows = [(line, cells) for line, cells in sheet.rows(start) if not is_blank(cells)]
    wide = next((line for line, cells in rows if any(cells[len(header) :])), None)
    # Without their codes, the rows of a table may have been sorted unseen.
    if wide or (len(header) > 1 and "comparison" not in place):
        raise ReadError(
            "give one score a line, with a decimal point, or the columns comparison and score", wide or start
        )
    if "comparison" in place:
        codes = [_cell(cells, place["comparison"]).lower() for _, cells in rows]
    elif len(rows) == len(comparisons):
        codes = list(comparisons)
    else:
        raise ReadError(
            f"it has {len(rows):,} lines for {len(comparisons):,} comparisons. Give no header but “score”, "
            "and NaN for one that is missing, or keep the column comparison"
        )
    found: dict[str, float] = {}
    for code, (line, cells) in zip(codes, rows, strict=True):
        if code not in comparisons:
            raise ReadError(f"“{code[:20]}” is no comparison of this run", line)
        score = _number(_cell(cells, place["score"]), line)
        if not math.isnan(score) and found.setdefault(code, score) != score:
            raise ReadError("it gives a comparison a second, different score", line)
    if not found:
        raise ReadError("it holds no scores")
    return found


def _cell(cells: list[str], place: int) -> str:
    return cells[place] if place < len(cells) else ""


def _number(cell: str, line: int) -> float:
    try:
        score = math.nan if cell.lower() in _NO_SCORE else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise ReadError(f"“{cell[:40]}” is not a number", line) from None
    return score if math.isfinite(score) else math.nan


@transaction.atomic
def add_scores(base: Evaluation, name: str, scores: dict[str, float], is_distance: bool, user: User) -> Run:
    """A finished run never changes, so this is a new one, of the same inputs and with one more matcher."""
    old, uploaded = base.run, base.run.settings.get("uploaded", {})
    settings = old.settings | {
        OWN_INPUTS: True,
        "matchers": [*base.matchers, name],
        "uploaded": uploaded | {name: is_distance},
    }
    run = start_run(
        old.study,
        EVALUATION,
        settings,
        user=user,
        seed=old.seed,
        title=f"Verification with {name}: {base.protocol}",
    )
    for field in "revision", "inputs", "last_signature", "synthetic":
        setattr(run, field, getattr(old, field))
    run.save()
    run.subjects.set(old.subjects.all())
    run.score_sets.set(old.score_sets.values_list("pk", flat=True))
    for table in old.tables.filter(name__in=[INPUTS, VARIABLES, NOT_ENROLLED, LIST]):
        run.tables.create(name=table.name, format=table.format, data=table.data)
    for part in base.planned_scores(base.matchers[0]):
        rows, subject = part.rows.copy(), part.templates[0].subject
        rows["score"] = np.fromiter((scores.get(_code(pair), math.nan) for pair in _pairs(part)), float)
        rows["score"] *= -1 if is_distance else 1
        store_scores(
            run,
            subject,
            name,
            Scores(part.templates, rows, {"causes": [[_LACKING]]}),
            key_within(subject, run.pk),
        )
    audit(old.study, user, "scores uploaded", f"{name}, for the comparisons of run {old.pk}.")
    return run
