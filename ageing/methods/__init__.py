"""The sigma-lognormal model, its extraction from signatures, and ageing statistics. No Django here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ageing.methods.parameters import PARAMETERS
from ageing.methods.settings import FitError, FitSettings

if TYPE_CHECKING:
    from ageing.methods.extraction import fit
    from ageing.methods.result import FitResult
    from ageing.methods.summary import normalise, summarise

__all__ = ["PARAMETERS", "FitError", "FitResult", "FitSettings", "fit", "normalise", "summarise"]

# These need numba or SciPy, which the web process must not load at start-up.
_LAZY = {"FitResult": "result", "fit": "extraction", "normalise": "summary", "summarise": "summary"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
