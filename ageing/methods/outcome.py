"""What is kept of a fit, whether it worked or not. It needs neither numba nor SciPy to be read."""

from dataclasses import dataclass, field

import numpy as np

from ageing.methods.settings import FitError, FitSettings, NotWritingError
from sigstudy.pen.signature import Floats, Signature

# Kept with the measures: each recording's own cut-off, and 1 if slowing would lower that, or else 0.
CUTOFF, FOLLOWS_TEMPO = "cutoff_hz", "follows_tempo"


@dataclass(frozen=True, eq=False)
class Outcome:
    quality: str  # "good", "poor" or "failed"
    note: str = ""
    measures: dict[str, float] = field(default_factory=dict)  # by name
    strokes: Floats = field(default_factory=lambda: np.empty((0, 6)))


def try_fit(signature: Signature, settings: FitSettings) -> Outcome:
    """Writing keeps its kinematic measures even if its fit fails."""
    from ageing.methods.extraction import fit
    from ageing.methods.kinematics.movement import kinematics
    from ageing.methods.summary import summarise

    try:
        result = fit(signature, settings)
    except NotWritingError as error:
        return Outcome("failed", str(error))
    except FitError as error:
        return Outcome("failed", str(error), kinematics(signature))
    filtered = {CUTOFF: result.cutoff_hz, FOLLOWS_TEMPO: float(result.follows_tempo)}
    flaw, measures = result.flaw, summarise(signature, result) | filtered
    return Outcome("poor" if flaw else "good", flaw, measures, result.strokes)
