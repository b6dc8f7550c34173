from argparse import ArgumentParser
from itertools import chain
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from sigstudy.pen.writing import WRITERS
from sigstudy.results.export import (
    Extras,
    exportable_runs,
    files_for_sharing,
    log_export,
    study_files,
    with_provenance,
)
from sigstudy.results.ink import ink_files, log_ink_export
from sigstudy.results.report import render_report
from sigstudy.results.tables import TextFile
from sigstudy.results.writer import write_folder
from sigstudy.runs.gaps import Gaps, gaps_in
from sigstudy.runs.rules import awaited_runs, retry_run
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.waiting import work_until_done
from sigstudy.studies.models import Study
from sigstudy.studies.roster import describe_unordered


class Command(DatabaseCommand):
    help = "Write a study's results as CSV files, with a codebook and an HTML report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the study's name")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
        parser.add_argument(
            "--strokes", action="store_true", help="include stroke-level data, which can redraw a signature"
        )
        parser.add_argument(
            "--identified",
            action="store_true",
            help="include dates, birth dates, exact ages, and date and text variables; it is logged",
        )
        parser.add_argument(
            "--for-sharing",
            action="store_true",
            help="only the tables, with fresh codes, whole-year ages, and no dates, file names or free text",
        )
        parser.add_argument(
            "--ink",
            choices=list(WRITERS),
            help="only the recordings, in this form, with a manifest; it is logged",
        )

    def handle(
        self,
        name: str,
        out: Path,
        strokes: bool,
        identified: bool,
        for_sharing: bool,
        ink: str | None,
        **options: Any,
    ) -> None:
        try:
            extras = Extras(strokes, identified, for_sharing)
        except ValueError as error:
            raise CommandError(f"{error} Leave out --strokes and --identified.") from error
        if ink and extras != Extras():
            raise CommandError("--ink writes only the recordings. Export the tables separately.")
        if (for_sharing or ink) and out.exists() and (out.is_file() or any(out.iterdir())):
            raise CommandError(f"What is already in {out} would be mixed in. Name a new or empty folder.")
        study = Study.objects.filter(name=name).first()
        if study is None:
            known = ", ".join(f"“{study}”" for study in Study.objects.order_by("name")) or "none yet"
            raise CommandError(f"There is no study named “{name}”. Studies: {known}.")
        if ink:
            self._write_ink(study, ink, out)
            return
        for run in awaited_runs(study):
            retry_run(run, None)
        work_until_done(study)
        study.refresh_from_db()
        if not (runs := exportable_runs(study)):
            raise CommandError(f"“{study}” has no current analyses to export. It needs signatures.")
        log_export(runs, None, "tables" if for_sharing else "tables and report", extras)
        if for_sharing:
            files = files_for_sharing(runs)
        else:
            description = "The figures and tables, with a methods paragraph."
            report = TextFile("report.html", description, [render_report(study, runs, extras)])
            files = with_provenance(study, chain(study_files(runs, extras), [report]), runs)
        self.stdout.write(f"Wrote {', '.join(write_folder(files, out, study.synthetic))} to {out}")
        self._warn(study, gaps_in(study, runs))

    def _write_ink(self, study: Study, form: str, out: Path) -> None:
        log_ink_export(study, None, form)
        count = 0
        for name, text in ink_files(study, form):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_text(text, encoding="utf-8", newline="")
            count += 1
        self.stdout.write(f"Wrote manifest.csv and the recordings ({count - 1:,}) to {out}")

    def _warn(self, study: Study, gaps: Gaps) -> None:
        if gaps.read_otherwise:
            self.stderr.write(
                f"Warning: this release reads {gaps.read_otherwise:,} of the recordings otherwise, and the "
                "results rest on the earlier reading. The study’s overview offers to read them again."
            )
        for run in gaps.stopped:
            self.stderr.write(f"Warning: {run.title} {run.why_stopped} Retry it on the study’s overview.")
        if gaps.unordered:
            self.stderr.write(
                f"Warning: {describe_unordered(study)} Give the order on the study’s Sessions page, "
                "or import a table of their dates."
            )
