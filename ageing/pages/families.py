"""Measures by family, and the links between families. Views import this, so it has no heavy imports."""

import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

from ageing.methods.parameters import PARAMETERS, Family

if TYPE_CHECKING:
    from ageing.results import Answer, Finding

# The parameters of the ageing paper's two figures.
FIGURE_1 = ["d_norm", "delta_t0", "mu", "sigma", "theta_d", "theta_f", "n_strokes"]
FIGURE_2 = [*FIGURE_1, "snr_db", "snr_per_stroke"]
PAPER = "paper"  # in `?family=`, beside the families' own
FAMILIES = {family.name.lower(): family for family in Family}
_FEW_FINDINGS = 6  # more are grouped by family


class Selection(NamedTuple):
    """The measures that a page shows at once."""

    name: str
    label: str
    keys: list[str]


class Badge(NamedTuple):
    words: str
    url: str
    unreliable: bool


def family_of(key: str) -> str:
    return PARAMETERS[key].family.name.lower()


def by_family(keys: Collection[str]) -> list[Selection]:
    """Only the families that have one of them."""
    selections = (
        Selection(name, family.value, [key for key in PARAMETERS if key in keys and family_of(key) == name])
        for name, family in FAMILIES.items()
    )
    return [selection for selection in selections if selection.keys]


def labels(keys: Collection[str]) -> dict[str, dict[str, str]]:
    """By the family's label, each measure's label by its key."""
    return {family.label: {key: PARAMETERS[key].label for key in family.keys} for family in by_family(keys)}


def selections(figure: list[str], measures: Collection[str]) -> list[Selection]:
    """The paper's figure, and then each family."""
    label = f"The paper’s Figure {1 if figure == FIGURE_1 else 2}"
    paper = Selection(PAPER, label, [key for key in figure if key in measures])
    return [selection for selection in [paper, *by_family(measures)] if selection.keys]


def link(path: str, query: dict[str, str], family: str, key: str = "") -> str:
    return f"{path}?{urlencode(query | {'family': family})}{key and f'#{key}'}"


def badges(
    answer: "Answer | None", path: str = "", query: dict[str, str] | None = None
) -> list[tuple[str, list[Badge]]]:
    """An answer's findings, each leading to its panel: under their families' names if they are many."""
    if not answer:
        return []
    found: dict[str, Finding] = {finding["key"]: finding for finding in answer["findings"]}

    def made(keys: Iterable[str]) -> list[Badge]:
        return [
            Badge(
                _agreeing(found[key]["label"], found[key]["direction"]),
                link(path, query or {}, family_of(key), key),
                key in answer.get("unreliable", ()),
            )
            for key in keys
        ]

    families = by_family(found)
    if len(found) > _FEW_FINDINGS or not found:
        return [(family.label, made(family.keys)) for family in families]
    return [("", made(key for family in families for key in family.keys))]


def _agreeing(label: str, direction: str) -> str:
    """“Speed peaks rise”, but “Size rises”."""
    plural = re.sub(r"(^| and )(rise|fall|change|trend)s\b", r"\1\2", direction).replace("varies ", "vary ")
    return f"{label} {plural if label.endswith('s') else direction}"
