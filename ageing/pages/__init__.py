"""What the pages show of a run. It is drawn from the run's tables, which needs pandas, and then cached."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sigstudy.results.cache import cached
from sigstudy.runs.models import Run

if TYPE_CHECKING:
    from ageing.pages.cutoffs import CutoffsPage
    from ageing.results import Results

# Each is drawn by the function `<name>_page` of this module, from `Results`.
_MODULES = {
    "about": "about",
    "drift": "drift",
    "trajectories": "drift",
    "series": "drift",  # one measure's trajectories
    "groups": "ages",
    "ages": "ages",
    "validity": "validity",
}


def page(run: Run, name: str, measure: str = "", results: "Results | None" = None) -> Any:
    """None where the analysis has nothing to show on that page."""

    def draw() -> object:
        from ageing.results import Results

        function = getattr(import_module(f"{__name__}.{_MODULES[name]}"), f"{name}_page")
        return function(results or Results.of(run), *filter(None, [measure]))

    return cached(run, f"{name}/{measure}", draw)


def draw_pages(run: Run) -> None:
    from ageing.results import Results

    results = Results.of(run)
    for name in _MODULES:
        for measure in results.keys if name == "series" else [""]:
            page(run, name, measure, results)


def cutoffs_page(check: Run) -> "CutoffsPage":
    return cached(check, "cutoffs", lambda: import_module(f"{__name__}.cutoffs").draw(check))
