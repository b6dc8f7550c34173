"""What the dashboards and the report both give their templates."""

from ageing import runs
from ageing.pages import Pages, cutoffs_page
from ageing.wording import describe_filters, describe_outcome
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.runs.models import Run


def run_context(pages: Pages) -> dict[str, object]:
    options = runs.options_of(pages.run)
    summary = pages.run.summary
    return {
        "run": pages.run,
        "about": pages.about,
        "options": options,
        "filters": describe_filters(options),
        "primary": [describe_outcome(text) for text in options.primary],
        "other_tests": summary["tests"] - summary.get("primary_tests", 0),
        "noun": "signature" if pages.tasks == [SIGNATURE] else "recording",
    }


def cutoff_context(run: Run) -> dict[str, object]:
    check = runs.cutoff_check_of(run)
    return {
        "cutoffs_hz": list(filter(None, runs.cutoffs_beside(runs.fit_settings_of(run)))),
        "check": check,
        "cutoffs": cutoffs_page(check) if check and check.has_results else None,
    }
