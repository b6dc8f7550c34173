"""A cohort as the files that a lab would upload, with the truth beside them."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from sigstudy.pen.signature import Signature
from sigstudy.pen.tasks import SIGNATURE

from . import hands, spirals
from .cohort import WEAR_PER_YEAR_OF_AGE, WEAR_PER_YEAR_OF_STUDY, Cohort, Subject

_MARK = "# synthetic: made by sigstudy from the sigma-lognormal model; no person wrote this\n"
_FORMATS = {"t": "%.2f", "x": "%.2f", "y": "%.2f", "pressure": "%d", "azimuth": "%d", "altitude": "%d"}
_DEVICE = "Synthetic tablet"
_GROUP = 32  # subjects made at a time, which bounds the memory of files that wait to be written
_IN_SPIRALS = (
    "The group and the score (moca) act on the spirals alone, and wear on the signatures alone. A patient's "
    f"tremor is {spirals.TREMOR_FACTOR:g} times a control's, and their pen misses its targets by "
    f"{spirals.STRAYING_FACTOR:g} times as much (higher tremor power and spiral deviation; more jerk "
    "and speed peaks; fits with more and narrower strokes). "
    f"A patient's log size falls by {spirals.SHRINKING_PER_YEAR} a year, and a control's not at "
    "all (every length and speed falls, in the whole cohort too, and subjects drift apart). Each point less "
    f"of the score adds {spirals.SLOWING_PER_POINT} to the log duration, between people and within them "
    "(lower speed; more jerk and strokes). The score depends on neither group, age nor time."
)

File = tuple[str, str]  # its name and its text


def write_cohort(cohort: Cohort, out: Path, processes: int = 1) -> int:
    """Write a folder, or a zip where the name ends in .zip, and return the number of files.

    Nothing is overwritten: files left from another cohort would pass for part of this one.
    """
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise FileExistsError(f"{out} already exists; name a new file or an empty folder")
    out.parent.mkdir(parents=True, exist_ok=True)
    count = 0
    with zipfile.ZipFile(out, "x") if out.suffix.lower() == ".zip" else nullcontext() as archive:
        for name, text in cohort_files(cohort, processes):
            count += 1
            if archive:
                # A bare ZipInfo has a fixed date, so one seed always gives the same bytes.
                archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, compresslevel=1)
            else:
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                (out / name).write_bytes(text.encode())
    return count


def cohort_files(cohort: Cohort, processes: int = 1) -> Iterator[File]:
    """The two tables, the recordings, and a README with the truth."""
    people = cohort.people()
    subjects = [
        {"subject": p.code, "birth_date": p.birth_date, "sex": p.sex, "hand": p.hand}
        | ({"group": p.group} if cohort.clinical else {})
        for p in people
    ]
    yield "subjects.csv", _table(subjects)
    sessions = [
        {"subject": p.code, "session": index + 1, "date": day, "device": _DEVICE}
        | ({"moca": p.scores[index]} if cohort.clinical else {})
        for p in people
        for index, day in enumerate(p.dates)
    ]
    yield "sessions.csv", _table(sessions)
    truths = []
    with ProcessPoolExecutor(processes) if processes > 1 and len(people) > _GROUP else nullcontext() as pool:
        for start in range(0, len(people), _GROUP):
            group = people[start : start + _GROUP]
            for files, truth in (pool.map if pool else map)(partial(_subject_files, cohort), group):
                yield from files
                truths.append(truth)
    yield "README.md", _readme(cohort) + "".join(truths)


def _table(rows: Sequence[Mapping[str, object]]) -> str:
    lines: list[Iterable[object]] = [rows[0], *(row.values() for row in rows)]
    return _MARK + "".join(",".join(map(str, line)) + "\n" for line in lines)


def _subject_files(cohort: Cohort, person: Subject) -> tuple[list[File], str]:
    """The subject's recordings, and their rows of the truth."""
    samples = list(cohort.samples(person))
    genuine = [sample for sample in samples if sample.genuine and sample.task == SIGNATURE]
    truth = (
        _truth_row(person, session, [s.strokes for s in genuine if s.session == session])
        for session in range(1, len(person.dates) + 1)
    )
    return [(sample.name, signature_csv(sample.signature)) for sample in samples], "".join(truth)


def signature_csv(signature: Signature) -> str:
    formats = {name: form for name, form in _FORMATS.items() if getattr(signature, name) is not None}
    values = np.column_stack([getattr(signature, name) for name in formats])
    rows = (",".join(formats.values()) + "\n") * len(values) % tuple(values.ravel().tolist())
    return f"{_MARK}{','.join(formats)}\n{rows}"


def _truth_row(person: Subject, session: int, signatures: list[np.ndarray]) -> str:
    summaries = [
        (len(s), s[:, 1].mean() / s[:, 1].max(), np.diff(s[:, 0]).mean(), s[:, 4].mean(), s[:, 5].mean())
        for s in signatures
    ]
    cells = " | ".join(f"{value:.4f}" for value in (person.wear[session - 1], *np.mean(summaries, axis=0)))
    return f"| {person.code} | {session} | {cells} |\n"


def _readme(cohort: Cohort) -> str:
    chosen = asdict(cohort) | {"clinical": cohort.clinical or None}
    settings = ", ".join(f"{name} = {value}" for name, value in chosen.items() if value is not None)
    planted = (
        f"Wear rises by {WEAR_PER_YEAR_OF_AGE:.4f} for each year of age at the first session, and by "
        f"{WEAR_PER_YEAR_OF_STUDY} on average for each year of the study. One unit of wear splits "
        f"{hands.SPLIT_SHARE:.0%} of the moves into two shorter strokes (more strokes; smaller "
        f"D/Dmax, Δt0 and μ), changes μ by a further {hands.MU_CHANGE} and the log size by "
        f"{hands.SIZE_CHANGE}, and adds {hands.TREMOR_MM} mm of tremor. Each signature's shape also drifts "
        "in a direction of its own. Nothing is planted in σ."
        if cohort.ageing
        else "Nothing: wear is the same at every age and session."
    )
    if cohort.clinical:
        planted += "\n\n" + (
            _IN_SPIRALS if cohort.ageing else "The group and the score change nothing either."
        )
    return (
        f"{_MARK}\nSettings: {settings}. Time is in seconds, x and y in mm, and angles in degrees.\n\n"
        f"## What is planted\n\n{planted}\n\n"
        "## True means of each session's genuine signatures, in-air strokes included\n\n"
        "| subject | session | wear | n_strokes | d_norm | delta_t0 | mu | sigma |\n" + "| --- " * 8 + "|\n"
    )
