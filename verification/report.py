"""Verification's section of the report."""

from django.template.loader import render_to_string

from sigstudy.pen.tasks import OTHER_TASK
from sigstudy.results.export import Extras
from sigstudy.runs.models import Run
from verification import pages
from verification.methods.catalogue import DEFAULT_MATCHER, FACTS, FORGERIES
from verification.methods.protocols import RANDOM_FORGERIES
from verification.methods.rates import RESAMPLES
from verification.pages.rate_table import rate_table
from verification.results import Evaluation


def report_section(run: Run, extras: Extras) -> str:
    evaluation = Evaluation(run)
    if not evaluation.enrolled:
        return ""
    figures = pages.eigenspaces(evaluation)
    planes, averages = figures["planes"], figures["averages"] if extras.ink else []
    context = {
        "study": run.study,
        "run": run,
        "evaluation": evaluation,
        "matchers": [evaluation.described(name) for name in evaluation.matchers],
        "other_tasks": run.inputs.get("left_out", {}).get(OTHER_TASK),
        "matcher": DEFAULT_MATCHER,
        "random_forgeries": RANDOM_FORGERIES,
        "resamples": RESAMPLES,
        "rate_table": rate_table([evaluation]),
        "differences": evaluation.rows("matcher_differences"),
        "groups": [
            row for row in evaluation.rows("verification_groups", DEFAULT_MATCHER) if row["variable"] in FACTS
        ],
        "ratios": sorted(evaluation.rows("calibration"), key=lambda row: FORGERIES.index(row["forgeries"])),
        "tippett": pages.tippett(evaluation, DEFAULT_MATCHER),
        "curves": pages.curves(evaluation),
        "distribution": pages.distribution(evaluation, DEFAULT_MATCHER),
        "ageing": evaluation.ageing(DEFAULT_MATCHER),
        "ageing_charts": pages.template_ages(evaluation, DEFAULT_MATCHER),
        "paper_charts": [*planes[:1], *averages, *planes[1:]],
    }
    return render_to_string("verification/report.html", context)
