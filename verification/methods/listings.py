"""The tables that list an evaluation's signatures by file. Each is made a subject at a time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from verification.methods.catalogue import FEATURES, Kind
from verification.methods.list_files import Comparison
from verification.methods.scores import Scores

Files = Mapping[int, str]  # names by id


def score_table(matcher: str, trials: Scores, files: Files) -> pd.DataFrame:
    of_row = trials.rows["template"]
    return pd.DataFrame(
        {
            "matcher": matcher,
            "trial": np.array([each.trial for each in trials.templates], int)[of_row],
            "subject": np.array([each.subject for each in trials.templates], object)[of_row],
            "file": [files[id] for id in trials.rows["questioned"].tolist()],
            "kind": np.array([kind.name.lower() for kind in Kind], object)[trials.rows["kind"]],
            "score": trials.rows["score"],
        }
    )


def reference_table(trials: Scores, files: Files) -> pd.DataFrame:
    rows = [(each.trial, each.subject, files[id]) for each in trials.templates for id in each.references]
    return pd.DataFrame(rows, columns=["trial", "subject", "file"])


def listed_table(
    matcher: str, listed: Sequence[Comparison], parts: Iterable[Scores], files: Files
) -> pd.DataFrame:
    """In the order of the list, as a competition wants its answers."""
    found = {(template.references, id): (kind, score) for part in parts for template, id, kind, score in part}
    rows = [
        (
            matcher,
            each.line,
            "|".join(map(files.__getitem__, each.references)),
            files[each.questioned],
            kind.name.lower(),
            score,
        )
        for each in listed
        for kind, score in [found[each.references, each.questioned]]
    ]
    return pd.DataFrame(rows, columns=["matcher", "line", "references", "file", "kind", "score"])


def _of_notes(key: str, columns: list[str]) -> Callable[[Scores, Files], pd.DataFrame]:
    def table(part: Scores, files: Files) -> pd.DataFrame:
        def named(row: list[Any]) -> list[Any]:
            return [files[row[0]], *row[1:]] if columns[0] == "file" else row

        rows = [[part.templates[0].subject, *named(row)] for row in part.notes.get(key, [])]
        return pd.DataFrame(rows, columns=["subject", *columns]).astype(
            {name: float for name in FEATURES if name in columns}
        )

    return table


# From the scores of the eigenspace matcher.
PAPER_TABLES = {
    "global_features": _of_notes("features", ["file", "kind", *FEATURES, "unit"]),
    "error_planes": _of_notes("planes", ["file", "kind", "space", "error1", "error2"]),
    "eigenvalues": _of_notes("eigenvalues", ["space", "axis", "eigenvalue", "share"]),
}
