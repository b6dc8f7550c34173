"""Alignment, matchers, protocols and error rates. No Django here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from verification.methods.calibration import calibrate
from verification.methods.catalogue import Kind
from verification.methods.pairs import Pairs
from verification.methods.protocols import Design, Record, default_design, plan
from verification.methods.rates import curve
from verification.methods.scores import Scores
from verification.methods.summary import error_rates
from verification.methods.template_ages import template_ageing

if TYPE_CHECKING:
    from verification.methods.alignment import align, distance
    from verification.methods.evaluation import score_task
    from verification.methods.explanation import explain
    from verification.methods.matchers import score
    from verification.methods.paper_figures import average_signature, error_planes

__all__ = [
    "Design", "Kind", "Pairs", "Record", "Scores", "align", "average_signature", "calibrate", "curve",
    "default_design", "distance", "error_planes", "error_rates", "explain", "plan", "score", "score_task",
    "template_ageing",
]  # fmt: skip

# These need numba, which the web process must not load at start-up.
_LAZY = {
    "align": "alignment",
    "average_signature": "paper_figures",
    "distance": "alignment",
    "error_planes": "paper_figures",
    "explain": "explanation",
    "score": "matchers",
    "score_task": "evaluation",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
