"""A study's or a run's files, with their provenance, as a download."""

import io
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TextIO

from django.conf import settings
from django.contrib.auth.models import User
from django.http import FileResponse
from django.utils.module_loading import import_string
from django.utils.text import slugify

from sigstudy.results.ink import ink_files
from sigstudy.results.sharing.files import shared_files
from sigstudy.results.tables import Described, Table, TextFile
from sigstudy.results.writer import Files, write_files
from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.runs.models import Run
from sigstudy.runs.rules import awaited_runs, default_runs, keep_run
from sigstudy.runs.storage import load_columns
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Study


@dataclass(frozen=True)
class Extras:
    """How an export differs from the ordinary one, only when that is asked for."""

    ink: bool = False
    identified: bool = False  # session dates, birth dates, exact ages, and date and text variables
    for_sharing: bool = False

    def __post_init__(self) -> None:
        if self.for_sharing and (self.ink or self.identified):
            raise ValueError("An export for sharing can hold neither stroke-level data nor dates.")


def exportable_runs(study: Study) -> list[Run]:
    """The default analyses, or none unless each is finished and current."""
    runs = default_runs(study)
    return (
        runs if not awaited_runs(study) and all(run.has_results and not run.outdated for run in runs) else []
    )


def study_files(runs: list[Run], extras: Extras) -> Iterator[Table | TextFile]:
    for run in runs:
        yield from import_string(RUN_KINDS[run.kind].export)(run, extras)


def files_for_sharing(runs: list[Run]) -> Files:
    """They include a provenance of their own."""
    return shared_files(study_files(runs, Extras(for_sharing=True)), runs)


def log_export(runs: list[Run], user: User | None, what: str, extras: Extras | None = None) -> None:
    """Call it before reading the runs. Their numbers may go into a paper, so they are kept."""
    for run in runs:
        keep_run(run)
    if extras and extras.for_sharing:
        what += " for sharing"
    detail = f"{what}, {'with' if extras.ink else 'without'} ink" if extras else what
    audit(runs[0].study, user, "identified export" if extras and extras.identified else "export", detail)


def stored_file(run: Run, name: str, described: Described) -> Table:
    columns = dict(load_columns(run, name))
    return described.table(name, list(columns), zip(*columns.values(), strict=True))


def with_provenance(study: Study, files: Files, runs: list[Run]) -> Files:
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
    record = {"study": study.name, "synthetic": any(run.synthetic for run in runs), "analyses": analyses}
    description = "The settings, seed, version and input counts of each analysis behind these files."
    text = json.dumps(record, indent=2, ensure_ascii=False)
    return chain(files, [TextFile("provenance.json", description, [text])])


def zip_response(study: Study, files: Files, runs: list[Run], ending: str) -> FileResponse:
    return _zipped(with_provenance(study, files, runs), runs, download_name(study, ending))


def sharing_response(runs: list[Run]) -> FileResponse:
    """Not named after the study."""
    return _zipped(files_for_sharing(runs), runs, "results-for-sharing.zip")


def ink_response(study: Study, form: str) -> FileResponse:
    def write(archive: zipfile.ZipFile) -> None:
        for name, text in ink_files(study, form):
            archive.writestr(name, text)

    return zip_download(write, download_name(study, f"recordings-{form}.zip"))


def _zipped(files: Files, runs: list[Run], filename: str) -> FileResponse:
    def write(archive: zipfile.ZipFile) -> None:
        def create_file(name: str) -> TextIO:
            return io.TextIOWrapper(archive.open(name, "w", force_zip64=True), "utf-8", newline="")

        write_files(files, create_file, any(run.synthetic for run in runs))

    return zip_download(write, filename)


def zip_download(write: Callable[[zipfile.ZipFile], None], filename: str) -> FileResponse:
    file = tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        write(archive)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=filename)


def download_name(study: Study, ending: str) -> str:
    return f"{slugify(study.name) or 'study'}-{ending}"
