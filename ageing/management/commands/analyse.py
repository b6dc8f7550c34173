from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ageing.management.options import add_fit_arguments, fit_settings_from
from sigstudy.results.commands import FilesCommand


class Command(FilesCommand):
    help = "Test signature files for drift and differences with age, and write the ageing tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_fit_arguments(parser)

    def handle(self, *args: Any, out: Path, **options: Any) -> None:
        from ageing import codebook, fit_tables
        from ageing.methods import analyse, measure
        from sigstudy.results.columns import INPUTS_FILE
        from sigstudy.results.writer import write_folder

        settings = fit_settings_from(options)
        measures = measure(self.load(options), settings, processes=self.processes)
        analysis = analyse(measures)
        described = codebook.files(analysis) | {"inputs": INPUTS_FILE}
        files = [described[name].from_frame(name, table) for name, table in analysis.tables.items()]
        files.append(fit_tables.signatures_file([measures], settings, set(measures.unit)))
        names = write_folder(files, Path(out), synthetic=measures.synthetic.any())
        findings = sum(int(table.finding.sum()) for table in analysis.tests.values())
        if measures.synthetic.any():
            self.stdout.write("Synthetic data: these are not real signatures.")
        self.stdout.write(f"Findings: {findings:,} of {analysis.family_size:,} tests.")
        self.stdout.write(f"Wrote {', '.join(names)} to {out}")
