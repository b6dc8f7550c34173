"""A study's fit settings, in the JSON form that runs record."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ageing.methods.settings import EXTRACTOR_VERSION, FitSettings
from sigstudy.studies.models import Study

TOPIC = "fit"


def study_fit_settings(study: Study) -> dict[str, Any]:
    return asdict(FitSettings(**study.settings.get(TOPIC, {}))) | {"extractor_version": EXTRACTOR_VERSION}


def as_fit_settings(settings: Mapping[str, Any]) -> FitSettings:
    return FitSettings(float(settings["cutoff_hz"]), float(settings["target_snr_db"]))


def describe_extractor(settings: Mapping[str, Any]) -> str:
    """Sentences for a paper's methods section."""
    version = settings.get("extractor_version", EXTRACTOR_VERSION)
    return (
        "The velocity of each pen stroke was resampled to 200 Hz by cubic interpolation and smoothed by a "
        f"zero-phase third-order Butterworth filter at {settings['cutoff_hz']:g} Hz; movement in the air was "
        "left out. The sigma-lognormal model was fitted to each whole signature by penalised least squares "
        f"(sigstudy extractor {version}), starting from one stroke per speed peak and adding or removing "
        "strokes until the signal-to-noise ratio just reached "
        f"{settings['target_snr_db']:g} dB. The penalties make the parameters repeatable. They draw μ "
        "toward the value that the signature's tempo suggests and shrink differences in μ and σ, and part "
        "of a change in either appears in the other."
    )
