from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from sigstudy.cores import worker_count


class Command(BaseCommand):
    help = "Write a synthetic cohort with known planted ageing, as files to upload."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--out", type=Path, required=True, help="a new folder, or a name ending in .zip")
        parser.add_argument(
            "--subjects",
            type=int,
            help="how many, all at every session (default: the ageing paper's design, with 29 followed "
            "subjects and 28 young and 23 older subjects who sign once)",
        )
        parser.add_argument("--sessions", type=int, help="at months 0, 2, 4, 6, 12, 15, 18, … (default 6)")
        parser.add_argument("--signatures", type=int, help="genuine signatures per session (default 8)")
        parser.add_argument("--forgeries", type=int, help="skilled forgeries per subject (default 8)")
        parser.add_argument("--seed", type=int, help="the same seed gives the same files (default 0)")
        parser.add_argument("--no-ageing", dest="ageing", action="store_false", help="plant nothing")
        parser.add_argument(
            "--clinical", action="store_true", help="add spirals, a group and a score, as in the demo"
        )

    def handle(self, *args: Any, out: Path, **options: Any) -> None:
        from ageing.methods.synthesis import Cohort, write_cohort

        design = ("subjects", "sessions", "signatures", "forgeries", "seed", "ageing", "clinical")
        try:
            cohort = Cohort(**{name: options[name] for name in design if options[name] is not None})
            count = write_cohort(cohort, Path(out), worker_count())
        except (ValueError, OSError) as error:
            raise CommandError(error) from error
        self.stdout.write(f"Wrote {count:,} files of a synthetic cohort to {out}")
