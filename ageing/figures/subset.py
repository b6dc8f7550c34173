"""A figure of some of the study says so on itself, so that this stays with a download."""

import textwrap
from typing import Any

from sigstudy.results.charts import INK, plain

_LINE_PX, _LINE_CHARACTERS = 14, 70


def mark_subset(drawn: Any, words: str) -> Any:
    """In place, in every chart that `drawn` is or holds."""
    if isinstance(drawn, dict) and "layout" in drawn and words:
        lines, layout = textwrap.wrap(words, _LINE_CHARACTERS), drawn["layout"]
        margin = layout.setdefault("margin", {})
        below = margin.get("b", 54)
        place = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "xanchor": "right", "yanchor": "top"}
        look = {"showarrow": False, "align": "right", "font": {"size": 11, "color": INK}, "yshift": -below}
        layout.setdefault("annotations", []).append({"text": "<br>".join(map(plain, lines))} | place | look)
        margin["b"], drawn["height"] = (size + _LINE_PX * len(lines) + 4 for size in (below, drawn["height"]))
    elif words and isinstance(drawn, dict | list):
        for part in drawn.values() if isinstance(drawn, dict) else drawn:
            if isinstance(part, dict | list):
                mark_subset(part, words)
    return drawn
