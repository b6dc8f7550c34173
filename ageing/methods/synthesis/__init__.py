"""Synthetic cohorts from the sigma-lognormal model, with known planted ageing."""

from .cohort import Cohort, Sample, Subject
from .files import signature_csv, write_cohort

__all__ = ["Cohort", "Sample", "Subject", "signature_csv", "write_cohort"]
