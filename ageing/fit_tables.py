"""signatures.csv and strokes.csv, in a study's export and from the commands. Needs no Django."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ageing.codebook import measure_columns, recorded_unit
from ageing.methods import PARAMETERS, FitSettings
from ageing.methods.outcome import CUTOFF, Outcome
from ageing.methods.settings import EXTRACTOR_VERSION
from ageing.wording import length_unit
from sigstudy.pen.variables import Variable
from sigstudy.results.columns import DATASET_COLUMNS, variable_entry
from sigstudy.results.tables import Column, Table

if TYPE_CHECKING:
    import pandas as pd

_DATASET = {column.name: column for column in DATASET_COLUMNS}
_NAMING = ["file", "subject", "session", "task", "genuine"]
_DESCRIBING = ["number", "rate_hz", "unit", "elapsed_days", "age", "sex", "hand", "device"]


def signatures_file(
    parts: Iterable["pd.DataFrame"],
    settings: FitSettings,
    units: Collection[str],
    more: Sequence[Column] = (),
    version: int = EXTRACTOR_VERSION,
    variables: Iterable[Variable] = (),
) -> Table:
    """From what `measure` gives, part by part. `more` describes further columns of those parts."""
    made_with = {"target_snr_db": settings.target_snr_db, "extractor_version": version}
    made_with |= {CUTOFF: settings.cutoff_hz} if settings.cutoff_hz else {}
    listed = [
        *map(_DATASET.__getitem__, _NAMING),
        Column(
            "fit",
            "good, poor or failed. Statistics leave out the measures that come from a failed fit, and "
            "by default those from a poor one.",
        ),
        Column("fit_note", "Why the fit is poor or failed."),
        *measure_columns(units, version),
        Column(
            CUTOFF, "Cut-off of the velocity filter, which by default follows the recording's tempo.", "Hz"
        ),
        Column("target_snr_db", "The SNR that fitting aimed for.", "dB"),
        Column("extractor_version", "Fits compare only at one version and one choice of settings."),
        *map(_DATASET.__getitem__, _DESCRIBING),
        *map(variable_entry, variables),
        *more,
        _DATASET["synthetic"],
    ]
    columns = {column.name: column for column in listed}
    rows = (
        row
        for part in parts
        for row in part.assign(**made_with, **_counts(part))[list(columns)].itertuples(index=False, name=None)
    )
    description = "A row for each signature, with its measures and the quality of its sigma-lognormal fit."
    return Table("signatures.csv", description, list(columns.values()), rows)


def _counts(part: "pd.DataFrame") -> dict[str, np.ndarray]:
    """The measures that are whole numbers throughout, so that they are written without a decimal point."""
    counts = {}
    for key in PARAMETERS:
        values = part[key].to_numpy(float)
        if (np.nan_to_num(values) % 1 == 0).all():
            counts[key] = np.array([None if math.isnan(n) else int(n) for n in values.tolist()], object)
    return counts


def strokes_file(
    table: "pd.DataFrame",
    outcomes: Iterable[Mapping[int, Outcome]],
    units: Collection[str],
    id_column: Column | None = None,
) -> Table:
    """`table` is the dataset's, and `outcomes` gives its fits by id, part by part."""
    columns = [
        *map(_DATASET.__getitem__, _NAMING),
        Column("fit", "good or poor."),
        Column("stroke", "The stroke's number, in order of peak time."),
        Column("t0", "Time of the stroke's command, from the first ink.", "s"),
        Column("D", "Length.", length_unit(recorded_unit(units))),
        Column("theta_s", "Start direction, anticlockwise from the x axis with y up.", "rad"),
        Column("theta_e", "End direction. It is not wrapped, so theta_e - theta_s is the whole turn.", "rad"),
        Column("mu", "Log time delay.", "ln s"),
        Column("sigma", "Log response time.", "ln s"),
        Column("t0_norm", "t0 less that of the first stroke.", "s"),
        Column("d_norm", "D over that of the longest stroke."),
        Column("theta_d", "theta_s less that of the first stroke.", "rad"),
        Column("theta_f", "theta_e less the first stroke's theta_s.", "rad"),
        Column("delta_t0", "The next stroke's t0 less this one's.", "s"),
        *filter(None, [id_column]),
        _DATASET["synthetic"],
    ]
    rows = (
        [*naming, *cells, *([id] if id_column else []), synthetic]
        for part in outcomes
        for id, *naming, synthetic in table.loc[table.id.isin(part), ["id", *_NAMING, "synthetic"]]
        .to_numpy()
        .tolist()
        for cells in _stroke_cells(part[id])
    )
    description = "A row for each lognormal stroke. These rows can redraw the signatures."
    return Table("strokes.csv", description, columns, rows)


def _stroke_cells(outcome: Outcome) -> Iterator[list[Any]]:
    from ageing.methods.summary import normalise  # needs SciPy, which an export without ink is spared

    if len(strokes := outcome.strokes):
        values = np.column_stack(
            [strokes, normalise(strokes)[:, :4], np.diff(strokes[:, 0], append=math.nan)]
        )
        for number, row in enumerate(values.tolist(), start=1):
            yield [outcome.quality, number, *row]
