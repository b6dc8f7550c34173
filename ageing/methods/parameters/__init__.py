"""What is measured of each recording. Pages import this package, so it stays free of heavy imports."""

from ageing.methods.parameters.kinematic import KINEMATIC
from ageing.methods.parameters.lognormal import LOGNORMAL
from ageing.methods.parameters.record import Family, Parameter, Scale

__all__ = ["KINEMATIC", "LOGNORMAL", "PARAMETERS", "Family", "Parameter", "Scale"]

PARAMETERS = LOGNORMAL | KINEMATIC
