"""Writing tables with their codebook and provenance, to a folder or a zip."""

import io
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TextIO

from django.conf import settings
from django.http import FileResponse
from django.utils.text import slugify

from sigstudy.extensions import EXPORTERS, call_each
from sigstudy.results.tables import CODEBOOK_COLUMNS, SYNTHETIC, Table, TextFile, codebook_rows, write_csv
from sigstudy.runs.models import Run
from sigstudy.studies.models import Study

Files = Iterable[Table | TextFile]


def study_files(study: Study, with_ink: bool) -> Iterator[Table | TextFile]:
    return chain.from_iterable(call_each(EXPORTERS, study, with_ink))


def write_export(
    study: Study, files: Files, runs: list[Run], create_file: Callable[[str], TextIO]
) -> list[str]:
    """Streams each file through `create_file`, and returns their names."""
    codebook = []
    for file in chain(files, [_provenance(study, runs)]):
        with create_file(file.file) as stream:
            if isinstance(file, TextFile):
                stream.writelines(line.rstrip("\n") + "\n" for line in file.lines)
                codebook += codebook_rows(file.file, file.description)
            else:
                table = _marked_synthetic(file) if study.synthetic else file
                write_csv(stream, [column.name for column in table.columns], table.rows)
                codebook += codebook_rows(table.file, table.description, table.columns)
    with create_file("codebook.csv") as stream:
        write_csv(stream, CODEBOOK_COLUMNS, codebook)
    return [*dict.fromkeys(row[0] for row in codebook), "codebook.csv"]


def zip_response(study: Study, files: Files, runs: list[Run], ending: str) -> FileResponse:
    archive = tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:

        def create_file(name: str) -> TextIO:
            return io.TextIOWrapper(zipped.open(name, "w", force_zip64=True), "utf-8", newline="")

        write_export(study, files, runs, create_file)
    archive.seek(0)
    return FileResponse(archive, as_attachment=True, filename=download_name(study, ending))


def download_name(study: Study, ending: str) -> str:
    return f"{slugify(study.name) or 'study'}-{ending}"


def _provenance(study: Study, runs: list[Run]) -> TextFile:
    analyses = [
        {
            "run": run.pk,
            "title": run.title,
            "finished": run.finished_at and run.finished_at.isoformat(timespec="seconds"),
            "sigstudy_version": run.version,
            "settings": run.settings,
            "seed": run.seed,
            "inputs": run.inputs,
            "outdated_by_newer_data": run.outdated,
        }
        for run in runs
    ]
    record = {"study": study.name, "synthetic": study.synthetic, "analyses": analyses}
    description = "The settings, seed, version and input counts of each analysis behind these files."
    return TextFile("provenance.json", description, [json.dumps(record, indent=2, ensure_ascii=False)])


def _marked_synthetic(table: Table) -> Table:
    if any(column.name == SYNTHETIC.name for column in table.columns):
        return table
    return replace(table, columns=[*table.columns, SYNTHETIC], rows=((*row, True) for row in table.rows))
