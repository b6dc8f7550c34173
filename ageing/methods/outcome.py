"""What is kept of a fit, whether it worked or not. It needs neither numba nor SciPy to be read."""

from dataclasses import dataclass, field

import numpy as np

from ageing import methods
from sigstudy.pen.signature import Floats, Signature


@dataclass(frozen=True, eq=False)
class Outcome:
    quality: str  # "good", "poor" or "failed"
    note: str = ""
    measures: dict[str, float] = field(default_factory=dict)  # by name
    strokes: Floats = field(default_factory=lambda: np.empty((0, 6)))


def try_fit(signature: Signature, settings: methods.FitSettings) -> Outcome:
    try:
        result = methods.fit(signature, settings)
    except methods.FitError as error:
        return Outcome("failed", str(error))
    flaw = result.flaw
    return Outcome("poor" if flaw else "good", flaw, methods.summarise(signature, result), result.strokes)
