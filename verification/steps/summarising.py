"""Turn scores into tables, and draw the pages."""

from functools import partial

from sigstudy.runs.jobs import RunError, saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from sigstudy.runs.storage import INPUTS, StoredTables, load_table, save_table
from sigstudy.runs.variables import variables_of_run
from sigstudy.studies.signatures import load_signatures
from verification.methods.equipment import Equipment, commonest_equipment
from verification.methods.groups import facts_of
from verification.methods.own_matchers import MatcherError
from verification.methods.tables import difference_table, joined, summary_tables
from verification.pages import draw_pages
from verification.results import Evaluation, headline_of

_EQUIPMENT_SAMPLE = 50


def add_summary_stages(run: Run) -> None:
    add_stage(
        run, summarise_matcher, "Working out error rates", [[each] for each in run.settings["matchers"]]
    )
    add_stage(run, compare_matchers, "Comparing the matchers")
    add_stage(run, finish, "Drawing figures")


def summarise_matcher(job: Job) -> None:
    """Adds one matcher's rows to each table, in its place whichever matcher is done first."""
    evaluation, (matcher,) = Evaluation(job.run), job.items
    facts = facts_of(load_table(job.run, INPUTS), variables_of_run(job.run).values())
    try:
        tables = summary_tables(matcher, partial(evaluation.scores, matcher), evaluation.design, facts)
    except MatcherError as error:
        raise RunError(str(error)) from error
    with saving(job):
        stored = StoredTables(job.run)
        for name, table in tables.items():
            whole = joined([stored[name], table]) if name in stored else table
            places = whole.matcher.map(evaluation.matchers.index)
            save_table(job.run, name, whole.iloc[places.argsort(kind="stable")])


def compare_matchers(job: Job) -> None:
    evaluation = Evaluation(job.run)
    table = difference_table(
        {name: partial(evaluation.scores, name) for name in evaluation.matchers}, job.run.seed
    )
    with saving(job):
        save_table(job.run, "matcher_differences", table)


def finish(job: Job) -> None:
    run, evaluation = job.run, Evaluation(job.run)
    rates = {
        matcher: {
            row["forgeries"]: headline_of(row) for row in evaluation.rows("verification_rates", matcher)
        }
        for matcher in evaluation.matchers
    }
    equipment = _equipment(evaluation)
    run.summary = {
        "equipment": equipment and equipment._asdict(),
        "enrolled": len(evaluation.enrolled),
        "not_enrolled": len(evaluation.not_enrolled),
        "rates": rates,
    }
    draw_pages(evaluation)
    with saving(job):
        run.save(update_fields=["summary"])
        run.study.score_sets.filter(runs=None).only("pk").delete()  # left by runs that newer data overtook


def _equipment(evaluation: Evaluation) -> Equipment | None:
    """That of most enrolled subjects, judged by one reference each of an even sample."""
    codes = evaluation.enrolled[:: len(evaluation.enrolled) // _EQUIPMENT_SAMPLE + 1]
    scored = filter(None, (evaluation.scores_of(code, evaluation.matchers[0]) for code in codes))
    return commonest_equipment(load_signatures(each.templates[0].references[0] for each in scored).values())
