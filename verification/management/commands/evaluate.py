import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandError
from rich.console import Console
from rich.progress import track

from sigstudy.pen.arguments import items
from sigstudy.pen.errors import INCOMPLETE
from sigstudy.results.commands import FilesCommand
from sigstudy.results.tables import Table, TextFile
from sigstudy.results.writer import write_folder
from verification.codebook import FILES, describe_score_lines
from verification.methods import Design
from verification.methods.catalogue import BUILT_IN, DEFAULT_MATCHER, KINDS, PROTOCOLS, TIME_LIMIT

if TYPE_CHECKING:
    from verification.methods.evaluation import Evaluated

_DESIGN = (
    "task",
    "protocol",
    "references",
    "trials",
    "seed",
    "xy_only",
    "fixed_frame",
    "dimensions",
    "ageing",
)
_OTHERS = ("enrol", "test", "comparisons", "truth", "time_limit")
_ONLY_IF_FILLED = ("listed_scores", "matcher_differences", "global_features", "error_planes", "eigenvalues")


class Command(FilesCommand):
    help = "Measure matchers' error rates on signature files, without a study."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--task", help="the task whose recordings are verified (default: signature)")
        add(
            "--matcher",
            action="append",
            help=f"{', '.join(BUILT_IN)}, an installed one, or MODULE:NAME. "
            f"Repeat it to compare (default: {DEFAULT_MATCHER})",
        )
        add(
            "--time-limit",
            type=float,
            metavar="S",
            help=f"for one score of your own matcher (default: {TIME_LIMIT:g})",
        )
        add(
            "--protocol", choices=PROTOCOLS, help="default: cross-session, or mixed if few subjects came back"
        )
        add("--enrol", type=items, metavar="A,B", help="the sessions from which references are drawn")
        add("--test", type=items, metavar="A,B", help="the sessions that are tested")
        add(
            "--comparisons",
            type=Path,
            metavar="FILE",
            help="lines of: reference... questioned label (0 genuine, 1 forgery)",
        )
        add(
            "--truth",
            type=Path,
            metavar="FILE",
            help="a label for each line of --comparisons, if it has none",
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
        add("--dimensions", type=int, metavar="L", help=f"of each eigenspace (default: {Design.dimensions})")
        add("--ageing", action="store_true", help="also measure template ageing")

    def handle(self, *args: Any, out: Path, matcher: Any, **options: Any) -> None:
        from verification.management.summary import summary_files
        from verification.methods.evaluation import MissingScores, evaluate
        from verification.methods.matchers import by_name

        chosen = {name: options[name] for name in _DESIGN if options[name] is not None}
        Design(**chosen)  # these refuse a bad option before any file is read
        sys.path.append(str(Path.cwd()))  # where a user's module may lie
        matchers = by_name(matcher or DEFAULT_MATCHER)
        for path in filter(None, (options["comparisons"], options["truth"])):
            Path(path).stat()
        chosen |= {name: options[name] for name in _OTHERS if options[name] is not None}
        lists = [Path(options[name]).name for name in ("comparisons", "truth") if options[name]]
        options["leave_out"] = [*(options["leave_out"] or ()), *lists]  # they may lie among the recordings
        dataset, console = self.load(options, needs_sessions=not lists), Console(stderr=True)
        if chosen["ageing"]:
            chosen["measures"] = self.measures_of(dataset)
        progress = partial(
            track, description="Scoring subjects", console=console, disable=not console.is_terminal
        )
        with warnings.catch_warnings(action="ignore", category=MissingScores):  # the summary has them
            result = evaluate(dataset, matchers, **chosen, processes=self.processes, progress=progress)
        text, as_json = summary_files(dataset, list(matchers), result)
        write_folder(
            [*_files(list(matchers), result), text, as_json], Path(out), dataset.table.synthetic.any()
        )
        self.stdout.write("\n".join(text.lines))
        if missing := int(result.tables["missing_scores"].n_missing.sum()):
            message = (
                f"Scores that are missing, and count as rejections: {missing:,}. See missing_scores.csv."
            )
            raise CommandError(message, returncode=INCOMPLETE)


def _files(matchers: list[str], result: "Evaluated") -> Iterator[Table | TextFile]:
    """The files that have no column for the matcher are the first one's."""
    for name, table in result.tables.items():
        if (result.design.ageing or not name.startswith("template_ageing")) and (
            len(table) or name not in _ONLY_IF_FILLED
        ):
            # There is one task, and mostly one matcher, so their columns go last.
            last = ("task",) if "versus" in table else ("matcher", "task")
            yield FILES[name].from_frame(name, table[sorted(table, key=lambda column: column in last)])
    per_subject, scores = (
        table[table.matcher == matchers[0]]
        for table in map(result.tables.__getitem__, ("verification_subjects", "scores"))
    )
    yield FILES["verification_subjects"].from_frame(
        "per_subject", per_subject.drop(columns=["matcher", "protocol"])
    )
    for kind in KINDS:
        lines = map(repr, scores.score[scores.kind == kind].fillna(-float("inf")))
        yield TextFile(f"{kind}.txt", describe_score_lines(matchers[0], kind), lines)
