from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ageing.management.options import add_fit_arguments, fit_settings_from
from ageing.methods import FitSettings
from ageing.methods.outcome import Outcome
from sigstudy.results.commands import FilesCommand
from sigstudy.results.tables import Table
from sigstudy.results.writer import write_folder

if TYPE_CHECKING:
    from sigstudy.pen.dataset import Dataset


class Command(FilesCommand):
    help = "Fit the sigma-lognormal model to signature files, and write signatures.csv and strokes.csv."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_fit_arguments(parser)

    def handle(self, *args: Any, out: Path, **options: Any) -> None:
        settings = fit_settings_from(options)
        dataset = self.load(options, needs_sessions=False)
        names = write_folder(self._files(dataset, settings), Path(out), dataset.table.synthetic.any())
        self.stdout.write(f"Wrote {', '.join(names)} to {out}")

    def _files(self, dataset: "Dataset", settings: FitSettings) -> Iterator[Table]:
        """Strokes are written as they are fitted, and only the measures are kept."""
        from ageing import fit_tables
        from ageing.methods.measuring import fit_batches, fit_table, measure, named_apart, outcome_rows

        fitted, units = [], set(dataset.table.unit)

        def outcomes() -> Iterator[dict[int, Outcome]]:
            for batch in fit_batches(dataset, dataset.table.id, settings, self.processes):
                fitted.append(outcome_rows(batch))
                yield batch

        yield fit_tables.strokes_file(dataset.table, outcomes(), units)
        measures = measure(dataset, settings, fitted=fit_table(fitted))
        variables = named_apart(dataset).variables.values()
        yield fit_tables.signatures_file([measures], settings, units, variables=variables)
        for file, note in measures.loc[measures.fit_note != "", ["file", "fit_note"]].itertuples(index=False):
            self.stderr.write(f"{file}: {note}")
        counts = [f"{count:,} {quality}" for quality, count in measures.fit.value_counts().items()]
        self.stdout.write(f"Fits: {', '.join(counts)}. Files or rows left out: {len(dataset.problems):,}.")
