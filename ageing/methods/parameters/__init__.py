"""What is measured of each recording. Pages import this package, so it stays free of heavy imports."""

from dataclasses import replace

from ageing.methods.parameters.kinematic import KINEMATIC
from ageing.methods.parameters.lognormal import LOGNORMAL
from ageing.methods.parameters.record import Family, Parameter, Scale
from ageing.methods.settings import FIRST_TO_FOLLOW_TEMPO

__all__ = ["KINEMATIC", "LOGNORMAL", "PARAMETERS", "Family", "Parameter", "Scale", "defined_in"]

PARAMETERS = LOGNORMAL | KINEMATIC


def defined_in(extractor: int, key: str) -> Parameter:
    """As it was for the fits and analyses of that extractor, which may still be stored."""
    if extractor >= FIRST_TO_FOLLOW_TEMPO:
        return PARAMETERS[key]
    earlier = {
        "theta_d": "Circular mean of the strokes' start directions, counted from the first stroke's.",
        "theta_f": "Circular mean of the strokes' end directions, counted from the first stroke's start.",
    }
    return replace(PARAMETERS[key], description=earlier.get(key, PARAMETERS[key].description), untested="")
