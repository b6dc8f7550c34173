"""A dataset from files, read as an upload reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sigstudy.pen.answers import Answers, PathLike, ask_for_order, members_of
from sigstudy.pen.dataset import Dataset, make_table
from sigstudy.pen.errors import LeftOut, ReadError, UnknownColumns
from sigstudy.pen.metadata.code_column import CodeHints
from sigstudy.pen.metadata.corpora import Filed, Writers, ask_about_writers, code_apart, rival_folders
from sigstudy.pen.metadata.dates import REMEDY as DATES_REMEDY
from sigstudy.pen.metadata.dates import Order
from sigstudy.pen.metadata.entering import Filing, enter, filing_of
from sigstudy.pen.metadata.naming import Naming
from sigstudy.pen.metadata.roster import Key, Roster
from sigstudy.pen.metadata.tables import AmbiguousDates, is_side_table, manifest_in, read_each
from sigstudy.pen.metadata.task_labels import Meaning, ask_about
from sigstudy.pen.options import ReadOptions
from sigstudy.pen.reading import read_bytes
from sigstudy.pen.recognising import odd_ones_out
from sigstudy.pen.roles import AS_ASKED, Role, named_as_copy, told_role
from sigstudy.pen.signature import Recording
from sigstudy.pen.splitting import in_parts
from sigstudy.pen.spool import Spool


class _File(NamedTuple):
    id: int
    name: str
    digest: str
    recording: Recording


@dataclass
class _Found:
    spool: Spool = field(default_factory=Spool)
    files: list[_File] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # of all that were tried as recordings
    side_files: list[tuple[str, bytes]] = field(default_factory=list)
    problems: list[ReadError] = field(default_factory=list)


def load(
    *paths: PathLike,
    pattern: str = "",
    subject: str = "",
    session: str = "",
    kind: str = "",
    writers: Writers = "",
    order: Sequence[str] = (),
    labels: Meaning = "",
    as_task: str = "",
    task_names: Mapping[str, str] | None = None,
    as_recordings: Sequence[str] = (),
    as_tables: Sequence[str] = (),
    leave_out: Sequence[str] = (),
    layout: str = "",
    rate: float | None = None,
    replace_clock: bool = False,
    flip_y: bool = False,
    turn: int = 0,
    columns: Mapping[str, str | int] | None = None,
    time_unit: str = "",
    length_unit: str = "",
    angle_unit: str = "",
    pen_means: str = "",
    dates: Order = "",
    keep: Sequence[str] = (),
    drop: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    same: Mapping[str, str] | None = None,
    codes: Sequence[str] = (),
    sessions: Mapping[str, str] | None = None,
    encoding: str = "",
) -> Dataset:
    """Files, folders, zips and the subject and session tables among them, as one dataset.

    The keywords answer what an upload's preview would ask. Whose the files are:

    - `pattern` reads names such as `"{subject}_{session}_{number}"`
    - `subject` with `session`, `kind` (`"genuine"` or `"forgery"`) and `as_task` each hold for every file
    - `writers` is `"same"` or `"apart"`, for two collections that use the same codes
    - `order` lists sessions that have neither dates nor numbers, such as `["pre", "post"]`
    - `labels` is `"tasks"` or `"repeats"`, for names that may be either, such as `hw1` and `hw2`
    - `task_names` renames the tasks that were found, as `{"hw1": "signature", "hw2": "spiral"}`
    - `as_recordings`, `as_tables` and `leave_out` list files by name, as `["notes*.csv"]`

    How recordings are read:

    - `layout` skips recognition. `rate`, in Hz, is for files without a clock, or with `replace_clock` for all
    - `flip_y` turns the writing over, and `turn` turns it by 90, 180 or 270 degrees clockwise
    - `columns` gives a table's heading or number for each channel, as `{"x": "PosX", "y": "PosY", "t": 1}`
    - `time_unit`, `length_unit` and `angle_unit` are for files that state none, and `pen_means` for tables

    How subject and session tables are read:

    - `dates` is `"day"`, `"month"` or `"year"`, whichever comes first in 04/03/05
    - `keep` and `drop` list columns, and `types` retypes some, as `{"site": "category"}`
    - `same` says which subject a table's code means, as `{"31": "u00031"}`
    - `codes` lists the columns that hold the subjects' codes, as `["Study ID"]`
    - `sessions` says which session a table's label means, as `{"baseline": "1"}`
    - `encoding` is `"cp1252"`, `"cp1250"` or `"cp1251"`, for tables that are not Unicode

    A bad file or row stops nothing, and is named in `problems`. An open question about dates, tasks, writers
    or the order of sessions raises ReadError, since a wrong guess would change results.

    >>> load("cohort.zip", "subjects.xlsx").table.groupby("session").age.mean()
    """
    answers = Answers.from_options(locals())
    dataset, questions = read_dataset(paths, answers)
    if questions:
        raise questions[0]
    return dataset


def read_dataset(
    paths: Sequence[PathLike], answers: Answers, needs_sessions: bool = True
) -> tuple[Dataset, list[ReadError]]:
    """As `load`, with the open questions beside the dataset.

    Without `needs_sessions`, it keeps the recordings whose subject or session is unknown.
    """
    found = _read_files(paths, answers)
    problems, told, code_page = found.problems, answers.told, answers.tables.encoding
    manifest = manifest_in(found.side_files, answers.tables.codes, code_page)
    naming = Naming(
        found.names, answers.pattern, manifest, labels=answers.labels, task_names=answers.task_names
    )
    filed = []
    for file in found.files:
        stated = file.recording.stated
        filed.append(
            (file, filing_of(naming.identify(file.name, file.recording.layout, stated), told, stated))
        )
    rivals = [] if told.into else _rival_folders(filed)
    if answers.writers == "apart":
        filed = [(file, f._replace(subject=code_apart(file.name, f.subject, rivals))) for file, f in filed]
    filed = _without_copies(filed, problems)
    hints = CodeHints({filing.subject for _, filing in filed}, answers.tables.codes)
    tables, errors = read_each(found.side_files, answers.dates, hints, code_page)
    problems += [error for error in errors if not isinstance(error, AmbiguousDates)]
    questions = [
        ReadError(f"{error} {DATES_REMEDY}") for error in errors if isinstance(error, AmbiguousDates)
    ]

    tasks = {filing.task for _, filing in filed if filing.subject and not told.task}
    if unclear := [label for label in naming.unclear if label in tasks]:
        questions.append(ReadError(ask_about(unclear)))
    if rivals and not answers.writers:
        questions.append(ReadError(ask_about_writers(rivals)))

    roster = Roster()
    entered = enter(roster, (filing for _, filing in filed), tables, answers.order, answers=answers.tables)
    problems += [*entered.refused, *map(ReadError, entered.look_alikes + entered.notes)]
    questions += map(ReadError, entered.questions)
    if entered.unordered:
        questions.append(ReadError(f"{entered.order_refused} {ask_for_order(entered.unordered)}".strip()))
    rows = []
    for file, filing in filed:
        label, recording = (
            filing.session or entered.homes.get((filing.subject, filing.genuine), ""),
            file.recording,
        )
        if filing.subject and label and not filing.kind_unclear:
            roster.state(Key(filing.subject, label), "device", recording.device, implied=True)
        elif needs_sessions:
            cause = filing.note or f"its name gives no {'session' if filing.subject else 'subject'}"
            remedy = "give --kind" if filing.kind_unclear else "try --pattern"
            problems.append(ReadError(f"{cause.rstrip('.')} ({remedy})", name=file.name))
            continue
        who = file.id, file.name, filing.subject, label, filing.task, filing.genuine, filing.number
        rows.append((*who, file.digest, recording.rate_hz, recording.unit, recording.synthetic, ""))
    return Dataset(make_table(rows, roster), found.spool.get, problems, roster.variables), questions


def _read_files(paths: Sequence[PathLike], answers: Answers) -> _Found:
    found, options, roles = _Found(), answers.read_options, answers.roles
    tried: list[tuple[str, _File | ReadError]] = []
    for member in in_parts(members_of(paths)):
        role = told_role(member.name, roles)
        if member.is_clutter and role in (None, Role.NONE):
            continue
        try:
            if role == Role.NONE:
                raise LeftOut(AS_ASKED, name=member.name)
            data = member.load()
        except ReadError as error:
            found.problems.append(error.with_traceback(None))  # which would keep the file's bytes
            continue
        if role == Role.TABLE or (role is None and is_side_table(data)):
            found.side_files.append((member.name, data))
        else:
            tried.append((member.name, _read(data, member.name, options, found.spool)))
    layouts = ("" if isinstance(each, ReadError) else each.recording.layout for _, each in tried)
    odd = odd_ones_out((index, tried[index][0], layout) for index, layout in enumerate(layouts))
    places = {tried[index][0]: index for index in odd}
    for member in (each for each in members_of(paths) if each.name in places) if places else ():
        among = replace(options, neighbours=odd[index := places[member.name]])
        tried[index] = member.name, _read(member.load(), member.name, among, found.spool)
    for name, outcome in tried:
        found.names.append(name)
        if isinstance(outcome, ReadError):
            found.problems.append(outcome)
        elif outcome.recording.rate_unknown:
            found.problems.append(ReadError("it holds no times (give --rate)", name=name))
        else:
            found.files.append(outcome)
    return found


def _read(data: bytes, name: str, options: ReadOptions, spool: Spool) -> _File | ReadError:
    try:
        signature = read_bytes(data, name, options)
    except ReadError as error:
        error.cause += " (give --columns)" * isinstance(error, UnknownColumns)
        return error.with_traceback(None)
    return _File(spool.put(signature), name, signature.digest, signature.recording)


def _rival_folders(filed: list[tuple[_File, Filing]]) -> list[str]:
    return rival_folders(
        Filed(file.name, file.recording.layout, filing.subject, filing.session, filing.task, file.digest)
        for file, filing in filed
        if filing.subject and filing.genuine
    )


def _without_copies(
    filed: list[tuple[_File, Filing]], problems: list[ReadError]
) -> list[tuple[_File, Filing]]:
    originals: dict[tuple[str, str], _File] = {}
    for file, filing in filed:
        first = originals.setdefault((filing.subject, file.digest), file)
        if first is not file and named_as_copy(first.name) and not named_as_copy(file.name):
            originals[filing.subject, file.digest] = file
    kept = []
    for file, filing in filed:
        if (original := originals[filing.subject, file.digest]) is file or not filing.subject:
            kept.append((file, filing))
        else:
            problems.append(LeftOut(f"a copy of {original.name}", name=file.name))
    return kept
