from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db import transaction
from rich.console import Console
from rich.progress import track

from sigstudy.pen import ReadError
from sigstudy.pen.layouts import all_layouts
from sigstudy.pen.naming import compile_pattern
from sigstudy.pen.samples import RATES_HZ
from sigstudy.pen.walking import Walk
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.waiting import local_workers, work_until_done
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Study
from sigstudy.uploads.corrections import EVERY_VARIETY
from sigstudy.uploads.importing import import_members
from sigstudy.uploads.lifecycle import UploadError
from sigstudy.uploads.models import LONGEST_LABEL, Status, Upload

_REMEDIES: dict[str, str] = {
    Status.NO_RATE: " Give --rate.",
    Status.UNASSIGNED: " Give --pattern, or --subject and --session.",
    Status.UNMAPPED: " Columns are mapped in the browser, once for each study.",
}
_MOST_LISTED = 100


class Command(DatabaseCommand):
    help = "Add a file, folder or zip to a study, and run the default analyses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH", help="a file, folder or zip")
        parser.add_argument("--study", required=True, metavar="NAME", help="created if it does not exist")
        parser.add_argument(
            "--pattern", default="", help="for unknown names, such as {subject}_{session}_{number}"
        )
        parser.add_argument("--subject", metavar="CODE", help="with --session, puts every file there")
        parser.add_argument("--session", metavar="LABEL")
        parser.add_argument("--rate", type=float, metavar="HZ", help="of files that have no clock")
        parser.add_argument("--layout", choices=list(all_layouts()), metavar="KEY", help="one of %(choices)s")
        parser.add_argument("--dates", choices=["day", "month"], help="which comes first in 04/03/1951")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        if not path.exists():
            raise CommandError(f"{path} does not exist.")
        corrections = _corrections(options)
        study = _find_or_create(options["study"].strip())
        with local_workers() as workers:
            members = track(Walk().path(path), "Opening files", console=Console(stderr=True), transient=True)
            try:
                upload = import_members(study, path.resolve().name, members, **corrections)
            except (ReadError, UploadError) as error:
                raise CommandError(str(error)) from error
            try:
                work_until_done(study, workers)
            finally:
                upload.refresh_from_db()
                self._list_problems(upload)
        self._sum_up(upload)

    def _list_problems(self, upload: Upload) -> None:
        if upload.state != Upload.State.DONE:
            return
        for reading in upload.readings.order_by("pk")[:_MOST_LISTED]:
            self.stderr.write(f"{reading.message.rstrip('.')}.{_REMEDIES.get(reading.status, '')}")
        if (more := upload.readings.count() - _MOST_LISTED) > 0:
            self.stderr.write(f"{more:,} more files were left out; the study's Upload page lists them.")
        for refusal in upload.tables["refused"]:
            self.stderr.write(refusal)
        if question := upload.tables["question"]:
            self.stderr.write(f"{question} Give --dates day or --dates month.")

    def _sum_up(self, upload: Upload) -> None:
        if upload.state != Upload.State.DONE:
            raise CommandError(
                upload.reason or f"The upload was stopped: it is {upload.get_state_display()}."
            )
        counts = upload.counts
        added, rows = counts.get(Status.READY, 0), upload.tables["rows"]
        facts = {"signatures added": added, **upload.totals(), "table rows taken": rows}
        facts |= {f"files, {each.label}": counts.get(each, 0) for each in Status if each != Status.READY}
        self.stdout.write(f"Study: {upload.study}")
        for label, count in facts.items():
            if count or label == "signatures added":
                self.stdout.write(f"{count:>9,}  {label}")
        if upload.tables["question"] or counts.get(Status.NO_RATE):
            raise CommandError(
                "Some of it was left out. Run this again with the answer; nothing is added twice."
            )
        if not (added or rows or counts.get(Status.DUPLICATE)):
            raise CommandError("Nothing could be imported.")


def _corrections(options: dict[str, Any]) -> dict[str, Any]:
    into = [(options[name] or "").strip() for name in ("subject", "session")]
    if any(into) and not all(0 < len(text) <= LONGEST_LABEL for text in into):
        raise CommandError(
            f"--subject and --session go together, with up to {LONGEST_LABEL} characters each."
        )
    if options["rate"] is not None and not RATES_HZ[0] <= options["rate"] <= RATES_HZ[1]:
        raise CommandError("--rate must be between {:g} and {:g} Hz.".format(*RATES_HZ))
    try:
        if options["pattern"]:
            compile_pattern(options["pattern"])
    except ValueError as error:
        raise CommandError(f"--pattern: {error}.") from error
    return {
        "pattern": options["pattern"],
        "date_order": options["dates"] or "",
        "into": into if any(into) else None,
        "varieties": {EVERY_VARIETY: {"layout": options["layout"] or "", "rate_hz": options["rate"]}},
    }


@transaction.atomic
def _find_or_create(name: str) -> Study:
    if not 0 < len(name) <= 120:
        raise CommandError("A study's name has 1 to 120 characters.")
    study, created = Study.objects.get_or_create(name=name)
    if created:
        audit(study, None, "study created")
    return study
