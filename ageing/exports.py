"""A run's tables, and the fits behind them, for a download."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from ageing import codebook, fit_tables
from ageing.methods.columns import variable_column
from ageing.models import Fit, FitQuerySet
from ageing.runs import cutoff_check_of, extractor_of, fit_settings_of
from ageing.stored_fits import outcome_of, table_of
from sigstudy.pen.metadata.ages import exact_age
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.results.columns import variable_entry
from sigstudy.results.export import Extras, stored_file
from sigstudy.results.tables import Column, Table
from sigstudy.runs.models import Run
from sigstudy.runs.storage import INPUTS
from sigstudy.runs.variables import variables_of_run
from sigstudy.studies.models import StoredSignature, Study
from sigstudy.studies.roster import roster_of
from sigstudy.studies.signatures import IDS_PER_QUERY

if TYPE_CHECKING:
    import pandas as pd

_ID = Column("signature_id", "Joins signatures.csv and strokes.csv, since file names can repeat.")
_OF_A_STUDY = [
    Column("flags", "Findings of quality control."),
    Column("excluded", "Why the signature is excluded from analyses; empty if it is not."),
    _ID,
]
_IDENTIFYING = [
    Column("date", "The session's date."),
    Column("birth_date", "The subject's birth date, or only its year."),
    Column("age", "The exact age at the session. The analyses use a rounded one.", "years"),
]
_ROWS_AT_ONCE = 10 * IDS_PER_QUERY


def run_files(run: Run, extras: Extras) -> Iterator[Table]:
    """With the fits that the run rests on, which may be those of an earlier extractor."""
    from sigstudy.runs.inputs import recorded_dataset

    table, settings, version = recorded_dataset(run).table, fit_settings_of(run), extractor_of(run)
    if "task" not in table:  # a run of 0.1.0
        table["task"] = SIGNATURE
    fits, units = Fit.objects.made_with(settings, version), set(table.unit)
    more, identities = _OF_A_STUDY, None
    if extras.identified:
        identifying, identities = _identities(run.study, taken=table.columns)
        more = [*more, *identifying]
    variables = variables_of_run(run).values()
    signatures = fit_tables.signatures_file(
        _measures(table, fits, identities), settings, units, more, version, variables
    )
    for file in chain(_result_files(run), [signatures]):
        yield _with_plain_measures(file, units) if extras.for_sharing else file
    if extras.ink:
        outcomes = (
            {fit.signature_id: outcome_of(fit) for fit in fits.filter(signature__in=part.id.tolist())}
            for part in _parts(table)
        )
        yield fit_tables.strokes_file(table, outcomes, units, _ID)


def _result_files(run: Run) -> Iterator[Table]:
    from ageing.results import analysis_of

    analysis = analysis_of(run)
    for name, described in codebook.files(analysis).items():
        if name in analysis.tables and name != INPUTS:  # signatures.csv holds those
            yield stored_file(run, name, described)
    if (check := cutoff_check_of(run)) and check.has_results:
        yield stored_file(check, "cutoffs", codebook.CUTOFFS)


def _with_plain_measures(file: Table, units: Collection[str]) -> Table:
    """A result's description of a measure may name a device or a task."""
    plain = {column.name: column.description for column in codebook.measure_columns(units)}
    columns = [
        replace(column, description=plain[column.name], is_measure=True) if column.name in plain else column
        for column in file.columns
    ]
    return replace(file, columns=columns)


def _measures(
    table: "pd.DataFrame", fits: FitQuerySet, identities: "pd.DataFrame | None"
) -> Iterator["pd.DataFrame"]:
    for part in _parts(table.drop(columns="fit")):
        ids = part.id.tolist()
        rows = part.merge(table_of(fits.filter(signature__in=ids)), "left", "id")
        flags = dict(StoredSignature.objects.filter(pk__in=ids).values_list("pk", "flags"))
        rows = rows.assign(
            flags=[" ".join(flags.get(pk, "").splitlines()) for pk in ids],
            excluded=[reason.partition("excluded: ")[2] for reason in rows.left_out],
            signature_id=ids,
        )
        if identities is not None:
            given = rows.age  # one that a table gave has no exact one
            rows = rows.drop(columns=identities.columns[2:], errors="ignore")
            rows = rows.merge(identities, "left", ["subject", "session"])
            rows["age"] = rows.age.astype(float).fillna(given)
        yield rows


def _identities(study: Study, taken: Collection[str]) -> tuple[list[Column], "pd.DataFrame"]:
    """What only an identified export has, for each session. `taken` names the columns that it joins."""
    import pandas as pd

    roster = roster_of(study, study.consenting_subjects)
    schedule = roster.schedule()
    private = [variable for variable in roster.variables.values() if not variable.kind.analysable]
    rows = [
        (
            code,
            visit.label,
            roster.time(code, visit.label).date,
            birth,
            birth and visit.date and exact_age(birth, visit.date),
            *(roster.value(variable.name, code, visit.label) for variable in private),
        )
        for code in roster.subjects
        for birth in [roster.birth(code)]
        for visit in schedule.visits(code)
    ]
    described = list(_IDENTIFYING)
    for variable in private:
        name = variable_column(variable.name)
        while name in taken or any(name == column.name for column in described):
            name += "_variable"
        described.append(variable_entry(variable._replace(name=name)))
    table = pd.DataFrame(
        rows, columns=["subject", "session", *(column.name for column in described)], dtype=object
    )
    return described, table.astype({"subject": str, "session": str})


def _parts(table: "pd.DataFrame") -> Iterator["pd.DataFrame"]:
    """So that a large study's fits are never in memory at once."""
    return (table.iloc[start : start + _ROWS_AT_ONCE] for start in range(0, len(table), _ROWS_AT_ONCE))
