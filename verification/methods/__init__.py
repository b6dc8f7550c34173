"""Alignment, matchers, protocols and error rates. No Django here."""

from typing import TYPE_CHECKING

from sigstudy.lazy import lazy_exports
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
    from verification.methods.evaluation import evaluate
    from verification.methods.explanation import explain
    from verification.methods.matchers import score
    from verification.methods.paper_figures import average_signature, error_planes
    from verification.methods.scoring import score_task

__all__ = [
    "Design", "Kind", "Pairs", "Record", "Scores", "align", "average_signature", "calibrate", "curve",
    "default_design", "distance", "error_planes", "error_rates", "evaluate", "explain", "plan", "score",
    "score_task", "template_ageing",
]  # fmt: skip

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "evaluate": "evaluation",
        "align": "alignment",
        "average_signature": "paper_figures",
        "distance": "alignment",
        "error_planes": "paper_figures",
        "explain": "explanation",
        "score": "matchers",
        "score_task": "scoring",
    },
)
