"""What each ageing page adds to its cached part, for the family, measure or variable that is asked for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from ageing.figures.subset import mark_subset
from ageing.figures.trajectories import trajectory_chart
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.options import ALPHA
from ageing.pages import Pages, families
from sigstudy.pages import paginate
from sigstudy.pen.walking import natural_order

Page = dict[str, Any]


@dataclass(frozen=True)
class Visit:
    request: HttpRequest
    pages: Pages
    query: dict[str, str]  # what links must keep: the run and the task

    def asked(self, name: str) -> str:
        return self.request.GET.get(name, "")

    def one_family(
        self, panels: str, figure: list[str], answers: dict[str, Any], *details: str, **kept: str
    ) -> Page:
        """The family asked for, or else the first that has the parameter asked for, or else the first.

        Without a `figure` to open on, the first is one that has a finding.
        """
        offered, asked = families.selections(figure, self.pages.about["measures"]), self.asked("family")
        found = [finding["key"] for answer in answers.values() for finding in answer["findings"]]
        shown = min(
            offered,
            key=lambda each: (
                each.name != asked,
                self.asked("parameter") not in each.keys,
                not figure and set(found).isdisjoint(each.keys),
            ),
        )
        path, query = self.request.path, self.query | kept
        links = [
            {
                "selection": each,
                "url": families.link(path, query, each.name),
                "findings": sum(key in each.keys for key in found),
            }
            for each in offered
        ]
        lacking = asked in families.FAMILIES and asked != shown.name
        tested = {name: value for name, value in query.items() if name != "pooled"}
        return {
            "families": links,
            "family": shown,
            "lacking": families.FAMILIES[asked].value if lacking else "",
            "panels": self.pages.panels(panels, shown.keys, *details),
            "found": {name: families.badges(answer, path, tested) for name, answer in answers.items()},
        }

    def answers(self, *questions: str) -> dict[str, Any]:
        return {question: self.pages.about["questions"][question] for question in questions}

    def one_measure(self, offered: Iterable[str]) -> Page:
        keys, key = list(offered), self.asked("parameter") or families.FIGURE_1[-1]
        lacking = key not in keys and self.asked("parameter")
        return {
            "chosen": key if key in keys else keys[0],
            "lacking": PARAMETERS[key].label if lacking else "",
        }


def _drift(visit: Visit, _: Page) -> Page:
    return visit.one_family("drift", families.FIGURE_1, visit.answers("time", "spread"))


def _groups(visit: Visit, page: Page) -> Page:
    if page["has_pooled"] and "pooled" in visit.request.GET:
        return visit.one_family("pooled", families.FIGURE_2, visit.answers("group"), pooled="1") | {
            "pooled": True
        }
    return visit.one_family("groups", families.FIGURE_2, visit.answers("group"))


def _ages(visit: Visit, _: Page) -> Page:
    return visit.one_family("ages", families.FIGURE_2, visit.answers("age"))


def _compare(visit: Visit, page: Page) -> Page:
    if not page["variables"]:
        return {}
    variable = min(page["variables"], key=lambda each: each["name"] != visit.asked("variable"))
    name = variable["name"]
    answers = [each for each in visit.pages.about["comparisons"] if each["variable"] == name]
    if not answers:
        return {"variable": variable}
    answer = min(answers, key=lambda each: each["question"] != visit.asked("question"))
    kept = {"variable": name, "question": answer["question"]}
    shown = visit.one_family("comparison", [], {"answer": answer}, *kept.values(), **kept)
    shown["panels"].sort(
        key=lambda panel: (not panel["primary"], not any(row["finding"] for row in panel["rows"]))
    )
    return shown | {"variable": variable, "answer": answer}


def _trajectories(visit: Visit, visits: Any) -> Page:
    pages, subject = visit.pages, visit.asked("subject")
    shown, drift = visit.one_measure(pages.about["measures"]), pages.page("drift")
    (panel,), (series,) = (pages.panels(name, [shown["chosen"]]) for name in ("drift", "series"))
    return shown | {
        "panel": panel,
        "chart": mark_subset(trajectory_chart(visits, series, subject), pages.subset),
        "confounds": drift["confounds"],
        "spread_per": drift["spread_per"],
        "families": families.labels(pages.about["measures"]),
        "subjects": sorted(set(visits["subject"]), key=natural_order),
        "subject": subject,
    }


def _people(visit: Visit, page: Page) -> Page:
    counts = {
        key: {"tested": n, "changed": changed, "chance": chance}
        for key, n, changed, chance in page["measures"]
    }
    shown: Page = {"families": families.labels(counts), "confounds": visit.pages.page("drift")["confounds"]}
    if not visit.asked("parameter"):
        people = page["people"]
        totals = {
            "tested": len(people),
            "changed": sum(each["beyond_chance"] for each in people),
            "chance": ALPHA * len(people),
        }
        return shown | {"counts": totals, "rows": paginate(visit.request, page["people"])}
    shown |= visit.one_measure(counts)
    (ranking,) = visit.pages.panels("ranking", [shown["chosen"]])
    return shown | {
        "counts": counts[shown["chosen"]],
        "ranking": ranking,
        "rows": paginate(visit.request, ranking["rows"]),
    }


def _validity(visit: Visit, _: Page) -> Page:
    return visit.one_measure(visit.pages.about["measures"]) | {"families": visit.pages.families("practice")}


CONTENTS: dict[str, Callable[[Visit, Page], Page]] = {
    "drift": _drift,
    "trajectories": _trajectories,
    "groups": _groups,
    "ages": _ages,
    "compare": _compare,
    "people": _people,
    "participants": lambda visit, page: {},
    "validity": _validity,
}
