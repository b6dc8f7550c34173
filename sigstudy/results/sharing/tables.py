"""One exported file as it is shared. Needs no Django."""

import pickle
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from sigstudy.results.sharing import rules
from sigstudy.results.sharing.disguise import OLDEST, Disguise
from sigstudy.results.sharing.rules import Holds
from sigstudy.results.tables import Column, Table, TextFile

_ROWS_AT_ONCE = 5000
_DESCRIPTIONS = {
    Holds.AGE: f"In whole years, capped at {OLDEST}.",
    Holds.SUBJECT: "It is random, and holds in this export only.",
    Holds.SESSION: "Labels are replaced by numbers in their order.",
    Holds.DEVICE: "Names are replaced by numbers.",
}


def shared_table(table: Table, disguise: Disguise, variables: Iterable[str], scratch: Path | None) -> Table:
    """`variables` names all of the study's. `scratch` is a folder for sorting."""
    own = set(variables) if table.file in rules.WITH_VARIABLES else set()
    kept: dict[str, Holds] = {}
    columns = []
    for column in table.columns:
        if holds := disguise.variables.get(column.name) if column.name in own else rules.holds(column):
            kept[column.name] = holds
            columns.append(_described(column, holds, column.name in own))
    rows = _shared_rows(table, kept, own, disguise)
    if kept.get("subject") is Holds.SUBJECT:
        rows = _sorted_by(list(kept).index("subject"), rows, scratch)
    return replace(table, columns=columns, rows=rows)


def shared_scores(file: TextFile) -> TextFile:
    """In rising order, because their order by subject would give the old codes' order away."""
    scores = np.frombuffer(array("d", (float(score) for text in file.lines for score in text.split())))
    scores.sort()
    parts = (scores[start : start + _ROWS_AT_ONCE].tolist() for start in range(0, len(scores), _ROWS_AT_ONCE))
    return replace(file, lines=("\n".join(map(repr, part)) for part in parts))


def _described(column: Column, holds: Holds, is_variable: bool) -> Column:
    if is_variable:  # its description quotes the user's heading
        column = Column(column.name, "A variable of the study.")
    elif column.name == "age":  # its description is of finer ages
        column = Column("age", "Age at the session; for a subject, the mean over sessions.", "years")
    return replace(column, description=f"{column.description} {_DESCRIPTIONS.get(holds, '')}".strip())


def _shared_rows(
    table: Table, kept: Mapping[str, Holds], own: set[str], disguise: Disguise
) -> Iterator[list[Any]]:
    header = [column.name for column in table.columns]
    naming = {holds: name for name, holds in kept.items() if holds in (Holds.VARIABLE, Holds.CHARACTERISTIC)}
    for cells in table.rows:
        row = dict(zip(header, cells, strict=True))
        named = {holds: row[name] for holds, name in naming.items() if row[name]}
        if not all(disguise.cell(holds, name) for holds, name in named.items()):
            continue
        subject, variable = row.get("subject", ""), named.get(Holds.VARIABLE, "")
        described = named.get(Holds.CHARACTERISTIC, variable)
        shared = {}
        for name, holds in kept.items():
            if holds is Holds.CONTRAST:
                shared[name] = disguise.contrast(row[name], row.get("test", ""))
            else:
                about = name if name in own else described if holds is Holds.LEVEL else variable
                shared[name] = disguise.cell(holds, row[name], subject, "age" if name == "age" else about)
        if disguise.variables.get(described) is Holds.AGE:
            shared |= _as_ages(shared, subject, described, disguise)
        yield list(shared.values())


def _as_ages(row: Mapping[str, Any], subject: str, variable: str, disguise: Disguise) -> dict[str, Any]:
    names = rules.IN_THE_VARIABLES_UNIT & row.keys()
    ages = {name: disguise.cell(Holds.AGE, row[name], subject, variable) for name in names}
    if (row.get("highest") or 0) >= OLDEST + 1:  # these and the others' ages would give the capped one
        ages |= dict.fromkeys({"mean", "sd"} & names)
    return ages


def _sorted_by(column: int, rows: Iterable[list[Any]], scratch: Path | None) -> Iterator[list[Any]]:
    """Stable, and through a nameless file, so that memory stays flat."""
    starts = defaultdict(list)
    with TemporaryFile(dir=scratch) as spool:
        for key, alike in groupby(rows, itemgetter(column)):
            while batch := list(islice(alike, _ROWS_AT_ONCE)):
                starts[key or ""].append(spool.tell())
                pickle.dump(batch, spool)
        for key in sorted(starts):
            for start in starts[key]:
                spool.seek(start)
                yield from pickle.load(spool)
