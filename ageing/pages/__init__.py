"""What the pages show of a run. It is drawn from the run's tables, which needs pandas, and then cached."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.utils.module_loading import import_string

from ageing.figures.subset import mark_subset
from ageing.pages.families import by_family
from ageing.runs import options_of, tasks_of
from ageing.wording import describe_subset
from sigstudy.results.cache import cached
from sigstudy.runs.models import Run

if TYPE_CHECKING:
    from ageing.methods.statistics.results import Analysis
    from ageing.pages.cutoffs import CutoffsPage
    from ageing.results import Results

# By name, the function that draws it from `Results`.
_PAGES = {
    "about": "ageing.pages.about.about_page",
    "drift": "ageing.pages.drift.drift_page",
    "trajectories": "ageing.pages.drift.trajectories_page",
    "groups": "ageing.pages.ages.groups_page",
    "ages": "ageing.pages.ages.ages_page",
    "compare": "ageing.pages.comparisons.compare_page",
    "people": "ageing.pages.people.people_page",
    "participants": "ageing.pages.participants.participants_page",
    "validity": "ageing.pages.validity.validity_page",
}
# By name, the page that it is part of and the function that draws it for one measure.
_PANELS = {
    "drift": ("drift", "ageing.pages.drift.drift_panel"),
    "series": ("trajectories", "ageing.pages.drift.series"),
    "groups": ("groups", "ageing.pages.ages.group_panel"),
    "pooled": ("groups", "ageing.pages.ages.pooled_panel"),
    "ages": ("ages", "ageing.pages.ages.age_panel"),
    "comparison": ("compare", "ageing.pages.comparisons.comparison_panel"),
    "ranking": ("people", "ageing.pages.people.ranking"),
    "practice": ("validity", "ageing.pages.validity.practice_panel"),
}
_ON_DEMAND = {"pooled", "comparison", "ranking"}  # there are many, and each is drawn from small tables


class Pages:
    """Of one task, by default the first. Panels are cached family by family, so that a visit reads only those
    that it shows. A run that is not stored brings its `analysis`.
    """

    def __init__(self, run: Run, task: str = "", analysis: "Analysis | None" = None) -> None:
        self.run, self.tasks, self._analysis = run, tasks_of(run), analysis
        self.task = task or self.tasks[0]

    @cached_property
    def about(self) -> Any:
        return self.page("about")

    @cached_property
    def subset(self) -> str:
        return describe_subset(self.task, self.tasks, options_of(self.run))

    def page(self, name: str) -> Any:
        """None where the analysis has nothing to show on that page."""
        return self._drawn(name, lambda: import_string(_PAGES[name])(self._results))

    def panels(self, name: str, keys: Sequence[str], *details: str) -> list[Any]:
        """Of a page that has something to show, for some of `about["measures"]`."""
        drawn: dict[str, Any] = {}
        for family in by_family(self.about["measures"]):
            if not set(keys).isdisjoint(family.keys):
                drawn |= self._family(name, family.name, family.keys, details)
        return [drawn[key] for key in keys]

    def families(self, name: str, *details: str) -> list[dict[str, Any]]:
        """Every panel, under its family's label."""
        return [
            {"label": family.label, "panels": self.panels(name, family.keys, *details)}
            for family in by_family(self.about["measures"])
        ]

    def _family(self, name: str, family: str, keys: list[str], details: Sequence[str]) -> dict[str, Any]:
        def draw() -> dict[str, Any]:
            panel = import_string(_PANELS[name][1])
            return {key: panel(self._results, key, *details) for key in keys}

        return self._drawn("/".join([name, family, *details[::-1]]), draw)

    def _drawn(self, name: str, draw: Callable[[], Any]) -> Any:
        if self.run.pk is None:
            return mark_subset(draw(), self.subset)
        return cached(
            self.run, f"{self.tasks.index(self.task)}/{name}"[:100], lambda: mark_subset(draw(), self.subset)
        )

    @cached_property
    def _results(self) -> "Results":
        from ageing.results import Results, analysis_of

        return Results(self.run, (self._analysis or analysis_of(self.run)).of_task(self.task))


def draw_pages(run: Run) -> None:
    from ageing.results import analysis_of

    analysis = analysis_of(run)
    for pages in (Pages(run, task, analysis) for task in tasks_of(run)):
        shown = {name for name in _PAGES if pages.page(name)}
        for name, (page, _) in _PANELS.items():
            if page in shown and name not in _ON_DEMAND:
                pages.families(name)


def cutoffs_page(check: Run) -> "CutoffsPage":
    return cached(check, "cutoffs", lambda: import_string("ageing.pages.cutoffs.draw")(check))
