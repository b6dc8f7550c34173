"""What the pages show of a run. It is drawn from the run's tables, which needs pandas, and then cached."""

from typing import TYPE_CHECKING, Any

from django.utils.module_loading import import_string

from sigstudy.results.cache import cached
from sigstudy.runs.models import Run

if TYPE_CHECKING:
    from ageing.pages.cutoffs import CutoffsPage
    from ageing.results import Results

# By name, the function that draws it from `Results`.
_PAGES = {
    "about": "ageing.pages.about.about_page",
    "drift": "ageing.pages.drift.drift_page",
    "trajectories": "ageing.pages.drift.trajectories_page",
    "series": "ageing.pages.drift.series_page",  # one measure's trajectories
    "groups": "ageing.pages.ages.groups_page",
    "ages": "ageing.pages.ages.ages_page",
    "validity": "ageing.pages.validity.validity_page",
}


def page(run: Run, name: str, measure: str = "", results: "Results | None" = None) -> Any:
    """None where the analysis has nothing to show on that page."""

    def draw() -> object:
        from ageing.results import Results

        return import_string(_PAGES[name])(results or Results.of(run), *filter(None, [measure]))

    return cached(run, f"{name}/{measure}", draw)


def draw_pages(run: Run) -> None:
    from ageing.results import Results

    results = Results.of(run)
    for name in _PAGES:
        for measure in results.keys if name == "series" else [""]:
            page(run, name, measure, results)


def cutoffs_page(check: Run) -> "CutoffsPage":
    return cached(check, "cutoffs", lambda: import_string("ageing.pages.cutoffs.draw")(check))
