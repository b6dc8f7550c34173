"""The sigma-lognormal model, its extraction from signatures, and ageing statistics. No Django here."""

from typing import TYPE_CHECKING

from ageing.methods.parameters import PARAMETERS
from ageing.methods.settings import FitError, FitSettings
from ageing.methods.statistics.options import AgeGroup, Options
from sigstudy.lazy import lazy_exports

if TYPE_CHECKING:
    from ageing.methods.drifting import lognormal_measures
    from ageing.methods.extraction import fit
    from ageing.methods.measuring import measure
    from ageing.methods.result import FitResult
    from ageing.methods.statistics.analysis import analyse
    from ageing.methods.summary import normalise, summarise

__all__ = [
    "PARAMETERS", "AgeGroup", "FitError", "FitResult", "FitSettings", "Options", "analyse", "fit",
    "lognormal_measures", "measure", "normalise", "summarise",
]  # fmt: skip

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "FitResult": "result",
        "analyse": "statistics.analysis",
        "fit": "extraction",
        "lognormal_measures": "drifting",
        "measure": "measuring",
        "normalise": "summary",
        "summarise": "summary",
    },
)
