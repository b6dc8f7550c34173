"""What the pages show of a run. It is drawn from the run's tables, which needs pandas, and then cached."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.utils.module_loading import import_string

from ageing.pages.families import by_family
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
    "groups": "ageing.pages.ages.groups_page",
    "ages": "ageing.pages.ages.ages_page",
    "validity": "ageing.pages.validity.validity_page",
}
# By name, the page that it is part of and the function that draws it for one measure.
_PANELS = {
    "drift": ("drift", "ageing.pages.drift.drift_panel"),
    "series": ("trajectories", "ageing.pages.drift.series"),
    "groups": ("groups", "ageing.pages.ages.group_panel"),
    "pooled": ("groups", "ageing.pages.ages.pooled_panel"),
    "ages": ("ages", "ageing.pages.ages.age_panel"),
    "practice": ("validity", "ageing.pages.validity.practice_panel"),
}
_ON_DEMAND = {"pooled"}  # seldom opened, and drawn from one small table


class Pages:
    """Panels are cached family by family, so that a visit reads only those that it shows."""

    def __init__(self, run: Run) -> None:
        self.run = run

    @cached_property
    def about(self) -> Any:
        return self.page("about")

    def page(self, name: str) -> Any:
        """None where the analysis has nothing to show on that page."""
        return cached(self.run, name, lambda: import_string(_PAGES[name])(self._results))

    def panels(self, name: str, keys: Sequence[str]) -> list[Any]:
        """Of a page that has something to show, for some of `about["measures"]`."""
        drawn: dict[str, Any] = {}
        for family in by_family(self.about["measures"]):
            if not set(keys).isdisjoint(family.keys):
                drawn |= self._family(name, family.name, family.keys)
        return [drawn[key] for key in keys]

    def families(self, name: str) -> list[dict[str, Any]]:
        """Every panel, under its family's label."""
        return [
            {"label": family.label, "panels": self.panels(name, family.keys)}
            for family in by_family(self.about["measures"])
        ]

    def _family(self, name: str, family: str, keys: list[str]) -> dict[str, Any]:
        def draw() -> dict[str, Any]:
            panel = import_string(_PANELS[name][1])
            return {key: panel(self._results, key) for key in keys}

        return cached(self.run, f"{name}/{family}", draw)

    @cached_property
    def _results(self) -> "Results":
        from ageing.results import Results

        return Results.of(self.run)


def draw_pages(run: Run) -> None:
    pages = Pages(run)
    shown = {name for name in _PAGES if pages.page(name)}
    for name, (page, _) in _PANELS.items():
        if page in shown and name not in _ON_DEMAND:
            pages.families(name)


def cutoffs_page(check: Run) -> "CutoffsPage":
    return cached(check, "cutoffs", lambda: import_string("ageing.pages.cutoffs.draw")(check))
