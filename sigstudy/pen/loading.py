"""A dataset from files, read as an upload reads them."""

import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from sigstudy.pen import limits
from sigstudy.pen.answers import Answers, PathLike, ask_for_order, members_of
from sigstudy.pen.dataset import Dataset, make_table
from sigstudy.pen.errors import ReadError
from sigstudy.pen.metadata.code_column import CodeHints
from sigstudy.pen.metadata.dates import REMEDY as DATES_REMEDY
from sigstudy.pen.metadata.dates import Order
from sigstudy.pen.metadata.entering import Filing, enter, filing_of
from sigstudy.pen.metadata.naming import Naming
from sigstudy.pen.metadata.roster import Key, Roster
from sigstudy.pen.metadata.table_answers import TableAnswers
from sigstudy.pen.metadata.tables import AmbiguousDates, is_side_table, manifest_in, read_each
from sigstudy.pen.metadata.task_labels import Meaning, ask_about
from sigstudy.pen.reading import read_bytes
from sigstudy.pen.signature import Recording, Signature
from sigstudy.pen.splitting import in_parts

_IN_MEMORY = 32 * limits.MB


class _File(NamedTuple):
    id: int
    name: str
    digest: str
    recording: Recording


def load(
    *paths: PathLike,
    pattern: str = "",
    subject: str = "",
    session: str = "",
    rate: float | None = None,
    layout: str = "",
    dates: Order = "",
    order: Sequence[str] = (),
    keep: Sequence[str] = (),
    drop: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    same: Mapping[str, str] | None = None,
    codes: Sequence[str] = (),
    sessions: Mapping[str, str] | None = None,
    labels: Meaning = "",
    task_names: Mapping[str, str] | None = None,
) -> Dataset:
    """Files, folders, zips and the subject and session tables among them, as one dataset.

    The keywords answer what an upload's preview would ask:

    - `pattern` reads names such as `"{subject}_{session}_{number}"`
    - `subject` and `session` together take every file, whatever its name
    - `rate`, in Hz, is for files without a clock, and `layout` skips recognition
    - `dates` is `"day"` or `"month"`, whichever comes first in 04/03/1951
    - `order` lists sessions that have neither dates nor numbers, such as `["pre", "post"]`
    - `labels` is `"tasks"` or `"repeats"`, for names that may be either, such as `hw1` and `hw2`
    - `task_names` renames the tasks that were found, as `{"hw1": "signature", "hw2": "spiral"}`
    - `keep` and `drop` list columns of the tables, and `types` retypes some, as `{"site": "category"}`
    - `same` says which subject a table's code means, as `{"31": "u00031"}`
    - `codes` lists the columns that hold the subjects' codes, as `["Study ID"]`
    - `sessions` says which session a table's label means, as `{"baseline": "1"}`

    A bad file or row stops nothing, and is named in `problems`. An open question about dates, tasks or the
    order of sessions raises ReadError, since a wrong guess would change results.

    >>> load("cohort.zip", "subjects.xlsx").table.groupby("session").age.mean()
    """
    tables = TableAnswers(keep, drop, types or {}, same or {}, codes, sessions or {})
    answers = Answers(pattern, subject, session, rate, layout, dates, order, tables, labels, task_names or {})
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
    spool, problems = _Spool(), list[ReadError]()
    files, names, side_files = _read_files(paths, answers, spool, problems)
    naming = Naming(
        names,
        answers.pattern,
        manifest_in(side_files, answers.tables.codes),
        labels=answers.labels,
        task_names=answers.task_names,
    )
    filed = _without_copies(
        [
            (file, filing_of(naming.identify(file.name, file.recording.layout), answers.into))
            for file in files
        ],
        problems,
    )
    hints = CodeHints({filing.subject for _, filing in filed}, answers.tables.codes)
    tables, errors = read_each(side_files, answers.dates, hints)
    problems += [error for error in errors if not isinstance(error, AmbiguousDates)]
    questions = [
        ReadError(f"{error} {DATES_REMEDY}") for error in errors if isinstance(error, AmbiguousDates)
    ]

    found = {filing.task for _, filing in filed if filing.subject}
    if unclear := [label for label in naming.unclear if label in found]:
        questions.append(ReadError(ask_about(unclear)))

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
        if filing.subject and label:
            roster.state(Key(filing.subject, label), "device", recording.device, implied=True)
        elif needs_sessions:
            cause = (
                filing.note
                or f"its name gives no {'session' if filing.subject else 'subject'} (try --pattern)"
            )
            problems.append(ReadError(cause, name=file.name))
            continue
        who = file.id, file.name, filing.subject, label, filing.task, filing.genuine, filing.number
        rows.append((*who, file.digest, recording.rate_hz, recording.unit, recording.synthetic, ""))
    return Dataset(make_table(rows, roster), spool.get, problems, roster.variables), questions


def _read_files(
    paths: Sequence[PathLike], answers: Answers, spool: "_Spool", problems: list[ReadError]
) -> tuple[list[_File], list[str], list[tuple[str, bytes]]]:
    """The recordings, the names of all files that were tried as one, and the side tables."""
    files, names, side_files, options = [], [], [], answers.read_options
    for member in in_parts(members_of(paths)):
        if member.is_clutter:
            continue
        try:
            if is_side_table(data := member.load()):
                side_files.append((member.name, data))
                continue
            names.append(member.name)
            signature = read_bytes(data, member.name, options)
        except ReadError as error:
            problems.append(error.with_traceback(None))  # which would keep the file's bytes
            continue
        if signature.recording.rate_unknown:
            problems.append(ReadError("it holds no times (give --rate)", name=member.name))
        else:
            files.append(_File(spool.put(signature), member.name, signature.digest, signature.recording))
    return files, names, side_files


def _without_copies(
    filed: list[tuple[_File, Filing]], problems: list[ReadError]
) -> list[tuple[_File, Filing]]:
    firsts: dict[tuple[str, str], _File] = {}
    kept = []
    for file, filing in filed:
        first = firsts.setdefault((filing.subject, file.digest), file)
        if first is file or not filing.subject:
            kept.append((file, filing))
        else:
            problems.append(ReadError(f"a copy of {first.name}", name=file.name))
    return kept


class _Spool:
    """Signatures set aside, past a few megabytes in a private file, so that memory stays flat."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (it lives as long as the dataset)
        weakref.finalize(self, self._file.close)
        self._ends = [0]
        self._reading = threading.Lock()

    def put(self, signature: Signature) -> int:
        """Returns its id, from 1."""
        on_disk = self._ends[-1] > _IN_MEMORY  # only there is compressing worth its time
        stored = signature.to_bytes(compression=int(on_disk))
        self._ends.append(self._ends[-1] + self._file.write(stored))
        return len(self._ends) - 1

    def get(self, ids: Iterable[int]) -> dict[int, Signature]:
        found = {}
        with self._reading:
            for id in map(int, ids):
                self._file.seek(self._ends[id - 1])
                found[id] = Signature.from_bytes(self._file.read(self._ends[id] - self._ends[id - 1]))
        return found
