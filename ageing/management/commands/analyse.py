from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

import django

from ageing.management.options import add_fit_arguments, fit_settings_from
from ageing.methods import FitSettings, Options
from sigstudy.results.commands import FilesCommand

if TYPE_CHECKING:
    from ageing.methods.statistics.results import Analysis

_LISTS = {
    "compare": ("VARIABLE", "variables whose groups are compared, or numbers that measures may go with"),
    "adjust": ("A,B", "covariates: variables, or age, sex, hand, device and rate_hz"),
    "primary": ("MEASURE", "primary outcomes, as mean_speed or 'spiral: mean_speed'"),
}


class Command(FilesCommand):
    help = "Test recordings for drift, age and differences between groups, and write the tables and a report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_fit_arguments(parser)
        add = parser.add_argument
        add("--task", default="", help="only this task; by default each in turn")
        for name, (metavar, text) in _LISTS.items():
            add(f"--{name}", action="extend", type=_listed, default=[], metavar=metavar, help=text)
        add("--reference", default="", metavar="GROUP", help="the group that the others are compared with")
        add("--where", action="append", default=[], metavar="CONDITION", help="such as 'moca >= 26'")

    def handle(self, *args: Any, out: Path, **options: Any) -> None:
        from ageing import codebook, fit_tables
        from ageing.methods import analyse, measure
        from ageing.methods.measuring import named_apart
        from ageing.methods.statistics.confounds import COLUMN_OF
        from ageing.methods.statistics.plan import Plan, variables_in
        from sigstudy.results.tables import TextFile
        from sigstudy.results.writer import Files, write_folder

        settings, dataset = fit_settings_from(options), named_apart(self.load(options))
        chosen = Options(**{name: options[name] for name in ("task", "reference", "where", *_LISTS)})
        plan = Plan(chosen, dataset.table, variables_in(dataset.table, dataset.variables))
        plan.require()  # before the fits
        measures = measure(dataset, settings, processes=self.processes)
        analysis = analyse(measures, chosen, variables=dataset.variables)
        described = codebook.files(analysis)
        tables = [described[name].from_frame(name, table) for name, table in analysis.tables.items()]
        variables = dataset.variables.values()
        tables.append(
            fit_tables.signatures_file([measures], settings, set(measures.unit), variables=variables)
        )
        report = _report(options["paths"][0].resolve().name, analysis, chosen, settings)
        files: Files = [*tables, TextFile("report.html", "The methods, figures and tests.", [report])]
        names = write_folder(files, Path(out), synthetic=measures.synthetic.any())
        if measures.synthetic.any():
            self.stdout.write("Synthetic data: these are not real signatures.")
        for task in analysis.tasks:
            own = analysis.of_task(task)
            findings = sum(int(table.finding.sum()) for table in own.tests.values())
            heading = f"Findings in {task}" if len(analysis.tasks) > 1 else "Findings"
            self.stdout.write(f"{heading}: {findings:,} of {own.family_size:,} tests.")
            for found in own.tables["confounds"].drop_duplicates("statement").itertuples():
                adjusted = COLUMN_OF[found.factor] in plan.adjust
                self.stdout.write(f"  {found.statement}{' This is adjusted for.' * adjusted}")
        for statement in analysis.tables["problems"].statement:
            self.stdout.write(f"Check: {statement}")
        self.stdout.write(f"Wrote {', '.join(names)} to {out}")


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _report(name: str, analysis: "Analysis", options: Options, settings: FitSettings) -> str:
    django.setup()  # for its templates
    from ageing.report import report_section
    from ageing.results import summary_of
    from ageing.runs import unstored_run
    from sigstudy.results.export import Extras
    from sigstudy.results.report import render_sections
    from sigstudy.runs.inputs import count_inputs

    inputs = analysis.tables["inputs"]
    run = unstored_run(name, options, settings, synthetic=bool(inputs.synthetic.any()))
    run.inputs, run.summary = count_inputs(inputs), summary_of(run, analysis)
    return render_sections(run.study, [run], [report_section(run, Extras(), analysis)])
