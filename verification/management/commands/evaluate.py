from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import track

from sigstudy.pen import ReadError
from sigstudy.pen.samples import RATES_HZ
from verification.management.corpus import Corpus, read_corpus
from verification.management.report import write_report
from verification.management.scoring import load_kernels, score_plan
from verification.methods import Design, Scores, default_design, plan
from verification.methods.catalogue import DEFAULT_MATCHER, MATCHERS, PROTOCOLS
from verification.methods.protocols import Plan

_DESIGN = ("protocol", "references", "trials", "seed", "xy_only", "fixed_frame")


class Command(BaseCommand):
    help = "Measure a matcher's error rates on signature files, without a study."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("path", type=Path, metavar="PATH", help="a folder or zip whose names give subjects and sessions")
        add("--out", type=Path, required=True, metavar="DIR", help="the folder for scores and summary")
        add("--matcher", choices=MATCHERS, default=DEFAULT_MATCHER, help=f"default: {DEFAULT_MATCHER}")
        add(
            "--protocol", choices=PROTOCOLS, help="default: cross-session, or mixed if few subjects came back"
        )
        add("--references", type=int, help="for each template (default: 5, or as many as most subjects have)")
        add("--trials", type=int, help="draws of references for each subject (default: 10)")
        add("--seed", type=int, help="the same seed gives the same draws (default: 0)")
        add("--xy-only", action="store_true", help="use x, y and time only: no pressure, no pen angles")
        add(
            "--no-fixed-frame",
            dest="fixed_frame",
            action="store_false",
            help="do not compare width and height",
        )
        add("--pattern", default="", help="how to read names, such as '{subject}_{session}_{kind}_{number}'")
        add("--rate", type=float, metavar="HZ", help="the sampling rate of files that hold no times")

    def handle(self, *args: Any, path: Path, out: Path, matcher: str, pattern: str, **options: Any) -> None:
        chosen = {name: options[name] for name in _DESIGN if options[name] is not None}
        if not Path(path).exists():
            raise CommandError(f"{path} does not exist.")
        if options["rate"] is not None and not RATES_HZ[0] <= options["rate"] <= RATES_HZ[1]:
            raise CommandError("--rate must be between {:g} and {:g} Hz.".format(*RATES_HZ))
        workers = max(settings.WORKERS, 1)
        try:
            Design(**chosen)  # refuses a bad option before any file is read
            with ProcessPoolExecutor(workers) as pool, TemporaryFile() as scratch:
                for _ in range(workers):
                    pool.submit(load_kernels)
                corpus = read_corpus(Path(path), scratch, pattern, options["rate"])
                for problem in corpus.skipped:
                    self.stderr.write(f"Skipped {problem}")
                planned = _plan(corpus, chosen)
                Path(out).mkdir(parents=True, exist_ok=True)
                console = Console(stderr=True)
                parts = track(
                    score_plan(planned, corpus, matcher, pool),
                    "Scoring subjects",
                    total=len(planned.tasks),
                    console=console,
                    disable=not console.is_terminal,
                )
                scores = Scores.combine(parts)
            self.stdout.write(write_report(Path(out), corpus, planned, matcher, scores))
        except (ReadError, ValueError, OSError) as error:
            raise CommandError(error) from error


def _plan(corpus: Corpus, chosen: dict[str, Any]) -> Plan:
    if not corpus.records:
        raise CommandError("No signature with a known subject was found.")
    design = replace(default_design(corpus.records, chosen.get("protocol")), ageing=False, **chosen)
    planned = plan(corpus.records, design)
    if not planned.tasks:
        subject, why = next(iter(planned.not_enrolled.items()))
        raise CommandError(
            f"Nobody could be enrolled under the {design.protocol} protocol: {subject}, for one, {why}. "
            "Try another --protocol or fewer --references."
        )
    return planned
