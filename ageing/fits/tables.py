"""The columns and rows that describe fits, in a study's export and from `sigstudy fit`. Needs no Django."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ageing.methods import PARAMETERS, FitSettings
from ageing.methods.outcome import Outcome
from ageing.methods.settings import EXTRACTOR_VERSION
from ageing.methods.summary import normalise
from sigstudy.results.tables import Column

SIGNATURES_FILE = "signatures.csv", "A row for each signature, with the summary of its sigma-lognormal fit."
STROKES_FILE = "strokes.csv", "A row for each lognormal stroke. These rows can redraw the signatures."

NAMING_COLUMNS = [
    Column("file", "The signature's file."),
    Column("subject", "The subject's code. For a forgery, the subject who was imitated."),
    Column("session", "The session's label."),
    Column("genuine", "False for a skilled forgery."),
]
RECORDING_COLUMNS = [
    Column("number", "Order of signing."),
    Column("rate_hz", "Sampling rate of the recording.", "Hz"),
    Column("unit", "The unit of size and D: mm, px, or device for the tablet's own."),
]
FIT_COLUMNS = [
    Column("fit", "good, poor, failed or pending. Statistics use good fits only."),
    Column("fit_note", "Why the fit is poor or failed."),
    *(Column(name, parameter.description, parameter.unit) for name, parameter in PARAMETERS.items()),
    Column("cutoff_hz", "Cut-off of the velocity filter.", "Hz"),
    Column("target_snr_db", "The SNR that fitting aimed for.", "dB"),
    Column("extractor_version", "Fits compare only at one version, cut-off and target."),
]
STROKE_COLUMNS = [
    Column("fit", "good or poor."),
    Column("stroke", "The stroke's number, in order of peak time."),
    Column("t0", "Time of the stroke's command, from the first ink.", "s"),
    Column("D", "Length.", PARAMETERS["size"].unit),
    Column("theta_s", "Start direction, anticlockwise from the x axis with y up.", "rad"),
    Column("theta_e", "End direction. It is not wrapped, so theta_e - theta_s is the whole turn.", "rad"),
    Column("mu", "Log time delay.", "ln s"),
    Column("sigma", "Log response time.", "ln s"),
    Column("t0_norm", "t0 less that of the first stroke.", "s"),
    Column("d_norm", "D over that of the longest stroke."),
    Column("theta_d", "theta_s less that of the first stroke.", "rad"),
    Column("theta_f", "theta_e less the first stroke's theta_s.", "rad"),
    Column("delta_t0", "The next stroke's t0 less this one's.", "s"),
]


def fit_cells(outcome: Outcome, settings: FitSettings) -> list[Any]:
    """The values of `FIT_COLUMNS`."""
    summary = outcome.summary | ({"n_strokes": len(outcome.strokes)} if len(outcome.strokes) else {})
    made_with = [settings.cutoff_hz, settings.target_snr_db, EXTRACTOR_VERSION]
    return [outcome.quality, outcome.note, *(summary[name] for name in PARAMETERS), *made_with]


def stroke_cells(outcome: Outcome) -> Iterator[list[Any]]:
    """The values of `STROKE_COLUMNS` for each stroke."""
    if len(strokes := outcome.strokes):
        values = np.column_stack(
            [strokes, normalise(strokes)[:, :4], np.diff(strokes[:, 0], append=math.nan)]
        )
        for number, row in enumerate(values.tolist(), start=1):
            yield [outcome.quality, number, *row]
