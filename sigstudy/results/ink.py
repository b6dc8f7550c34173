"""A study's recordings as InkML or CSV, with a manifest that files them when they are uploaded again."""

import re
from collections.abc import Iterator

from django.contrib.auth.models import User

from sigstudy.cores import in_batches
from sigstudy.pen.schedule import DAYS_PER_MONTH
from sigstudy.pen.writing import WRITERS
from sigstudy.results.tables import csv_text
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Study
from sigstudy.studies.signatures import load_signatures

_MANIFEST = ["file", "subject", "session", "task", "kind", "number", "months", "device"]
_AT_ONCE = 100


def log_ink_export(study: Study, user: User | None, form: str) -> None:
    audit(study, user, "export", f"recordings as {form}, with ink")


def ink_files(study: Study, form: str) -> Iterator[tuple[str, str]]:
    """Each one's path and text. `form` is a key of WRITERS. The excluded and the withdrawn are left out."""
    from sigstudy.studies.dataset import study_dataset

    table = study_dataset(study).table
    table = table[~table.left_out.str.startswith("excluded")]
    listed: list[tuple[object, ...]] = []
    for rows in in_batches(table.itertuples(), _AT_ONCE):
        signatures = load_signatures(row.id for row in rows)
        for row in (each for each in rows if each.id in signatures):
            folder = "/".join(map(_safe, (row.subject, row.session)))
            name = f"{folder}/{_safe(row.task)}-{row.kind}-{len(listed) + 1}.{form}"
            months = round(row.elapsed_days / DAYS_PER_MONTH, 4) if row.elapsed_days >= 0 else None
            listed.append(
                (name, row.subject, row.session, row.task, row.kind, row.number, months, row.device)
            )
            yield name, WRITERS[form](signatures[row.id])
    yield "manifest.csv", csv_text(_MANIFEST, listed)


def _safe(text: str) -> str:
    """As a folder's name on any system. The manifest has the true one."""
    name = re.sub(r"[^\w-]", "_", text).lstrip("-")[:60]
    return f"_{name}" if re.fullmatch(r"|con|prn|aux|nul|(?:com|lpt)[0-9]", name, re.IGNORECASE) else name
