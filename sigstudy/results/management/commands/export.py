from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from sigstudy.results.export import study_files, write_export
from sigstudy.results.report import render_report
from sigstudy.runs.lifecycle import latest_default_runs, restart_default_analyses, unfinished_default_runs
from sigstudy.runs.models import Run
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.waiting import work_until_done
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Study


class Command(DatabaseCommand):
    help = "Write a study's results as CSV files, with a codebook and an HTML report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the study's name")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
        parser.add_argument(
            "--strokes", action="store_true", help="include stroke-level data, which can redraw a signature"
        )

    def handle(self, name: str, out: Path, strokes: bool, **options: Any) -> None:
        study = Study.objects.filter(name=name).first()
        if study is None:
            known = ", ".join(f"“{study}”" for study in Study.objects.order_by("name")) or "none yet"
            raise CommandError(f"There is no study named “{name}”. Studies: {known}.")
        if unfinished_default_runs(study).exclude(state=Run.State.ACTIVE).exists():
            restart_default_analyses(study)
        work_until_done(study)
        study.refresh_from_db()
        out.mkdir(parents=True, exist_ok=True)
        audit(study, None, "export", f"tables and report, {'with' if strokes else 'without'} ink")
        files = write_export(
            study,
            study_files(study, strokes),
            latest_default_runs(study),
            lambda file: (out / file).open("w", encoding="utf-8", newline=""),
        )
        (out / "report.html").write_text(render_report(study, strokes), encoding="utf-8")
        self.stdout.write(f"Wrote {', '.join(files)} and report.html to {out}")
