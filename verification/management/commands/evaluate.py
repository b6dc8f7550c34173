from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import track

from sigstudy.results.commands import FilesCommand
from sigstudy.results.tables import Table, TextFile
from sigstudy.results.writer import write_folder
from verification.codebook import FILES, describe_score_lines
from verification.methods import Design
from verification.methods.catalogue import DEFAULT_MATCHER, KINDS, MATCHERS, PROTOCOLS

if TYPE_CHECKING:
    from verification.methods.evaluation import Evaluated

_DESIGN = ("task", "protocol", "references", "trials", "seed", "xy_only", "fixed_frame", "ageing")


class Command(FilesCommand):
    help = "Measure a matcher's error rates on signature files, without a study."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--task", help="the task whose recordings are verified (default: signature)")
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
        add("--ageing", action="store_true", help="also measure template ageing")

    def handle(self, *args: Any, out: Path, matcher: str, **options: Any) -> None:
        from verification.management.summary import summary_files
        from verification.methods import evaluate

        chosen = {name: options[name] for name in _DESIGN if options[name] is not None}
        Design(**chosen)  # refuses a bad option before any file is read
        dataset, console = self.load(options), Console(stderr=True)
        progress = partial(
            track, description="Scoring subjects", console=console, disable=not console.is_terminal
        )
        result = evaluate(dataset, matcher, **chosen, processes=self.processes, progress=progress)
        text, as_json = summary_files(dataset, matcher, result)
        write_folder([*_files(matcher, result), text, as_json], Path(out), dataset.table.synthetic.any())
        self.stdout.write("\n".join(text.lines))


def _files(matcher: str, result: "Evaluated") -> Iterator[Table | TextFile]:
    for name, table in result.tables.items():
        if result.design.ageing or not name.startswith("template_ageing"):
            # There is one matcher and one task, so their columns go last.
            columns = sorted(table, key=lambda column: column in ("matcher", "task"))
            yield FILES[name].from_frame(name, table[columns])
    per_subject = result.tables["verification_subjects"].drop(columns=["matcher", "protocol"])
    yield FILES["verification_subjects"].from_frame("per_subject", per_subject)
    scores = result.tables["scores"]
    for kind in KINDS:
        yield TextFile(
            f"{kind}.txt", describe_score_lines(matcher, kind), map(repr, scores.score[scores.kind == kind])
        )
