from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db import transaction
from rich.console import Console
from rich.progress import track

from sigstudy.pen import ReadError
from sigstudy.pen.answers import Answers, add_reading_arguments, ask_for_order, members_of
from sigstudy.pen.errors import INCOMPLETE, describe_losses
from sigstudy.pen.metadata.dates import REMEDY as DATES_REMEDY
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.waiting import local_workers, work_until_done
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Study
from sigstudy.uploads.models import PROBLEMS, Status, Upload
from sigstudy.uploads.preview.plan import UNDECIDED
from sigstudy.uploads.receive.commands import import_members
from sigstudy.uploads.states import UploadError

_REMEDIES: dict[str, str] = {
    Status.NO_RATE: " Give --rate.",
    Status.UNASSIGNED: " Give --pattern, or --subject and --session.",
    Status.UNMAPPED: " Give --columns.",
}
_MOST_LISTED = 100


class Command(DatabaseCommand):
    help = "Add files, folders, zips and their tables to a study, and run the default analyses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", required=True, metavar="NAME", help="created if it does not exist")
        add_reading_arguments(parser)

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        try:
            answers, found = Answers.from_options(options), members_of(paths)
        except ValueError as error:
            raise CommandError(error) from error
        study = _find_or_create(options["study"].strip())
        with local_workers() as workers:
            members = track(found, "Opening files", console=Console(stderr=True), transient=True)
            try:
                upload = import_members(study, paths[0].resolve().name, members, answers)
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
            remedy = " Give --same." if reading.note == UNDECIDED else _REMEDIES.get(reading.status, "")
            remedy = " Give --kind." if reading.kind_unclear and reading.subject else remedy
            self.stderr.write(f"{reading.message.rstrip('.')}.{remedy}")
        if (more := upload.readings.count() - _MOST_LISTED) > 0:
            self.stderr.write(f"{more:,} more files were left out; the study's Upload page lists them.")
        for message in [
            line for part in ("refused", "look_alikes", "notes", "questions") for line in upload.tables[part]
        ]:
            self.stderr.write(message)
        if refusal := upload.tables["order_refused"]:
            self.stderr.write(refusal)
        if question := upload.tables["question"]:
            self.stderr.write(f"{question} {DATES_REMEDY}")
        if unordered := upload.tables["unordered"]:
            self.stderr.write(ask_for_order(unordered))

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
        again = "Run this again with the answer; nothing is added twice."
        if upload.tables["question"] or upload.tables["questions"] or counts.get(Status.NO_RATE):
            raise CommandError(f"Some of it was left out. {again}")
        if upload.tables["unordered"]:
            raise CommandError(f"Analyses leave out the subjects whose sessions have no order. {again}")
        if upload.tables["order_refused"]:
            raise CommandError(f"The order of sessions is unchanged. {again}")
        if not (added or rows or counts.get(Status.DUPLICATE)):
            raise CommandError("Nothing could be imported.")
        lost = sum(counts.get(status, 0) for status in PROBLEMS), upload.tables["refused_count"]
        if any(lost):
            remedy = "The rest was added. Correct them and run this again; nothing is added twice."
            raise CommandError(f"{describe_losses(*lost)} {remedy}", returncode=INCOMPLETE)


@transaction.atomic
def _find_or_create(name: str) -> Study:
    if not 0 < len(name) <= 120:
        raise CommandError("A study's name has 1 to 120 characters.")
    study, created = Study.objects.get_or_create(name=name)
    if created:
        audit(study, None, "study created")
    return study
