"""The base of commands that analyse files without a study."""

from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.utils.module_loading import import_string

from sigstudy.pen.answers import Answers, add_reading_arguments
from sigstudy.pen.errors import INCOMPLETE, LeftOut, describe_losses
from sigstudy.pen.metadata.rows import Refused

if TYPE_CHECKING:
    from sigstudy.pen.dataset import Dataset

# These commands set up no app, so what one analysis lends to another can't be registered, and is named here.
_MEASURES = "ageing.methods.drifting.lognormal_measures"


class FilesCommand(BaseCommand):
    """Takes PATHs, `--out` and the answers to a preview's questions, and names bad input plainly."""

    requires_system_checks: list[str] = []
    lost = (0, 0)  # files, and rows of tables

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
        add_reading_arguments(parser)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            output = super().execute(*args, **options)
        except (ValueError, OSError) as error:
            raise CommandError(error) from error
        if any(self.lost):
            message = f"{describe_losses(*self.lost)} The results were written without them."
            raise CommandError(message, returncode=INCOMPLETE)
        return output

    @property
    def processes(self) -> int:
        return max(settings.WORKERS, 1)

    def measures_of(self, dataset: "Dataset") -> Any:
        """A DataFrame of the recordings' `id`, and a column for each measure that may drift."""
        return import_string(_MEASURES)(dataset, processes=self.processes)

    def load(self, options: dict[str, Any], *, needs_sessions: bool = True) -> "Dataset":
        """Lists what was left out. Without `needs_sessions`, an open question is listed and stops nothing."""
        from sigstudy.pen.loading import read_dataset

        dataset, questions = read_dataset(options["paths"], Answers.from_options(options), needs_sessions)
        for problem in dataset.problems:
            self.stderr.write(f"Left out: {problem}" if problem.name else f"Check: {problem}")
        faults = [each for each in dataset.problems if each.name and not isinstance(each, LeftOut)]
        rows = sum(isinstance(each, Refused) and each.line is not None for each in faults)
        self.lost = len(faults) - rows, rows
        if questions and needs_sessions:
            raise questions[0]
        for question in questions:
            self.stderr.write(str(question))
        if dataset.table.empty:
            wanted = "signature with a known subject" if needs_sessions else "signature that can be read"
            raise CommandError(f"No {wanted} was found.")
        return dataset
