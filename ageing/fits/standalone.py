"""Fitting files without a study, on all cores. Needs no Django."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ageing.fits import tables
from ageing.methods import FitSettings
from ageing.methods.outcome import try_fit
from sigstudy.cores import map_lazily
from sigstudy.pen.collection import Entry
from sigstudy.results.tables import CODEBOOK_COLUMNS, SYNTHETIC, codebook_rows, csv_text

_BATCH = 40
_FILES = {
    tables.SIGNATURES_FILE: [
        *tables.NAMING_COLUMNS,
        *tables.FIT_COLUMNS,
        *tables.RECORDING_COLUMNS,
        SYNTHETIC,
    ],
    tables.STROKES_FILE: [*tables.NAMING_COLUMNS, *tables.STROKE_COLUMNS, SYNTHETIC],
}


class _Batch(NamedTuple):
    texts: list[str]  # its rows of each of _FILES
    counts: Counter[str]
    problems: list[str]


def fit_files(
    entries: Iterable[Entry],
    out: Path,
    settings: FitSettings,
    processes: int,
    report: Callable[[str], object],
) -> Counter[str]:
    """Writes the tables and their codebook, and counts the files by quality or as "unreadable".

    Each problem goes to `report`. Earlier results in `out` are replaced only by complete new ones.
    """
    counts: Counter[str] = Counter()
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".fit-", dir=out) as scratch:
        drafts = [Path(scratch, name) for name, _ in _FILES]
        for draft, columns in zip(drafts, _FILES.values(), strict=True):
            _append(draft, csv_text([column.name for column in columns], []))
        for batch in _fit_all(entries, settings, processes):
            for draft, text in zip(drafts, batch.texts, strict=True):
                _append(draft, text)
            counts += batch.counts
            for problem in batch.problems:
                report(problem)
        if counts.total() > counts["unreadable"]:
            _append(Path(scratch, "codebook.csv"), _codebook())
            for draft in list(Path(scratch).iterdir()):
                draft.replace(out / draft.name)
    return counts


def _fit_all(entries: Iterable[Entry], settings: FitSettings, processes: int) -> Iterator[_Batch]:
    """In order, with few batches in memory at once."""
    remaining = iter(entries)
    batches = iter(lambda: list(islice(remaining, _BATCH)), [])
    # Fitting the first batch here compiles the kernels once, and a few files then start no process at all.
    yield _fit_batch(next(batches, []), settings)
    with ProcessPoolExecutor(processes) as pool:
        yield from map_lazily(pool, partial(_fit_batch, settings=settings), batches)


def _fit_batch(entries: list[Entry], settings: FitSettings) -> _Batch:
    signatures, strokes, qualities, problems = [], [], [], []
    for entry in entries:
        if entry.signature is None or entry.signature.recording.rate_unknown:
            qualities.append("unreadable")
            problems.append(str(entry.error or f"{entry.name} has no clock and no known rate. Give --rate."))
            continue
        outcome, who, recording = (
            try_fit(entry.signature, settings),
            entry.identity,
            entry.signature.recording,
        )
        qualities.append(outcome.quality)
        if outcome.note:
            problems.append(f"{entry.name}: {outcome.note}")
        naming = [entry.name, who.subject, who.session, who.genuine]
        recorded = [who.number, recording.rate_hz, recording.unit, recording.synthetic]
        signatures.append([*naming, *tables.fit_cells(outcome, settings), *recorded])
        strokes += [[*naming, *cells, recording.synthetic] for cells in tables.stroke_cells(outcome)]
    texts = [csv_text([], rows).partition("\n")[2] for rows in (signatures, strokes)]  # less the header line
    return _Batch(texts, Counter(qualities), problems)


def _codebook() -> str:
    rows = [row for described, columns in _FILES.items() for row in codebook_rows(*described, columns)]
    return csv_text(CODEBOOK_COLUMNS, rows)


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8", newline="") as file:
        file.write(text)
