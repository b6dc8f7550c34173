"""Verification's section of the report."""

from django.template.loader import render_to_string

from sigstudy.studies.models import Study
from verification.methods.catalogue import DEFAULT_MATCHER, MATCHERS
from verification.methods.protocols import RANDOM_FORGERIES
from verification.methods.rates import RESAMPLES
from verification.results import Evaluation
from verification.tables import rate_table


def report_section(study: Study, with_ink: bool) -> str:
    evaluation = Evaluation.latest(study)
    if evaluation is None or not evaluation.enrolled:
        return ""
    # The figures of single subjects wait for the next run if one of them may have withdrawn.
    names_subjects = not evaluation.withdrawn_codes()
    figures, ageing_charts = evaluation.paper_figures(), evaluation.charts(f"ageing/{DEFAULT_MATCHER}")
    planes, averages = figures["planes"], figures["averages"] if with_ink else []
    context = {
        "study": study,
        "run": evaluation.run,
        "evaluation": evaluation,
        "matchers": [MATCHERS[name] for name in evaluation.matchers],
        "matcher": DEFAULT_MATCHER,
        "random_forgeries": RANDOM_FORGERIES,
        "resamples": RESAMPLES,
        "rate_table": rate_table([evaluation]),
        "curves": evaluation.charts("curves"),
        "distribution": evaluation.charts(f"distribution/{DEFAULT_MATCHER}"),
        "ageing": evaluation.ageing(DEFAULT_MATCHER),
        "ageing_charts": [c for c in ageing_charts if names_subjects or not c["name"].endswith("subjects")],
        "paper_charts": [*planes[:1], *averages, *planes[1:]] if names_subjects else [],
    }
    return render_to_string("verification/report.html", context)
