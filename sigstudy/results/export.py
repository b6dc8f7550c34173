"""Writing all of a study's tables, with their codebook and provenance."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TextIO

from sigstudy.extensions import EXPORTERS, call_each
from sigstudy.results.tables import Column, Table, TextFile, write_csv
from sigstudy.runs.lifecycle import latest_default_runs
from sigstudy.runs.provenance import describe_run
from sigstudy.studies.models import Study

_SYNTHETIC = Column("synthetic", "True: this study holds generated signatures, not those of real people.")


def write_export(study: Study, with_ink: bool, create_file: Callable[[str], TextIO]) -> list[str]:
    """Streams each file through `create_file`, and returns their names."""
    codebook: list[tuple[str, str, str, str]] = []
    for file in _files(study, with_ink):
        codebook.append((file.file, "", "", file.description))
        with create_file(file.file) as stream:
            if isinstance(file, TextFile):
                stream.writelines(line.rstrip("\n") + "\n" for line in file.lines)
                continue
            table = _marked_synthetic(file) if study.synthetic else file
            write_csv(stream, [column.name for column in table.columns], table.rows)
            codebook += [
                (file.file, column.name, column.unit, column.description) for column in table.columns
            ]
    with create_file("codebook.csv") as stream:
        write_csv(stream, ["file", "column", "unit", "description"], codebook)
    return [*dict.fromkeys(row[0] for row in codebook), "codebook.csv"]


def _files(study: Study, with_ink: bool) -> Iterator[Table | TextFile]:
    yield from chain.from_iterable(call_each(EXPORTERS, study, with_ink))
    runs = [describe_run(run) for run in latest_default_runs(study)]
    provenance = {"study": study.name, "synthetic": study.synthetic, "analyses": runs}
    yield TextFile(
        "provenance.json",
        "The settings, seed, version and input counts of each analysis behind these files.",
        [json.dumps(provenance, indent=2, ensure_ascii=False)],
    )


def _marked_synthetic(table: Table) -> Table:
    if any(column.name == _SYNTHETIC.name for column in table.columns):
        return table
    return replace(table, columns=[*table.columns, _SYNTHETIC], rows=((*row, True) for row in table.rows))
