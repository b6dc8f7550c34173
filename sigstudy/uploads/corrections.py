"""Reading a file with what its uploader has corrected.

`Upload.corrections` holds
    "varieties": {variety: fields of ReadOptions}
    "columns":   {variety: {"headings": [...], "columns": fields of Columns}}, which the study then remembers
    "pattern", "date_order", and "into": [subject, session] for an upload into one session.
A variety is a recognised layout, or the headings of an unknown table.
"""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

from sigstudy.pen import Columns, ReadError, ReadOptions, Signature, read_bytes
from sigstudy.pen.errors import UnknownColumns
from sigstudy.pen.layouts.table import headings_key
from sigstudy.uploads.models import Upload

UNRECOGNISED = "unrecognised"
EVERY_VARIETY = "*"
TABLE_PREFIX = "columns-"


@dataclass(frozen=True)
class Outcome:
    variety: str
    signature: Signature | None = None
    error: ReadError | None = None
    rate_told: bool = False


def known_columns(upload: Upload) -> dict[str, Any]:
    return upload.study.settings.get("columns", {}) | upload.corrections.get("columns", {})


def read_corrected(upload: Upload, data: bytes, name: str) -> Outcome:
    plain = _attempt(data, name)
    varieties = upload.corrections.get("varieties", {})
    options = ReadOptions(**varieties.get(plain.variety, varieties.get(EVERY_VARIETY, {})))
    if isinstance(plain.error, UnknownColumns) and (mapped := known_columns(upload).get(plain.variety)):
        options = replace(options, columns={headings_key(plain.error.headings): Columns(**mapped["columns"])})
    if options == ReadOptions():
        return plain
    corrected = _attempt(data, name, options)
    had_clock = plain.signature is not None and not plain.signature.recording.rate_assumed
    rate_told = bool(options.rate_hz) and (options.replace_clock or not had_clock)
    return replace(corrected, variety=plain.variety, rate_told=rate_told)


def _attempt(data: bytes, name: str, options: ReadOptions | None = None) -> Outcome:
    try:
        signature = read_bytes(data, name, options)
    except UnknownColumns as error:
        key = hashlib.sha256(headings_key(error.headings).encode()).hexdigest()[:16]
        return Outcome(TABLE_PREFIX + key, error=error)
    except ReadError as error:
        return Outcome(UNRECOGNISED, error=error)
    return Outcome(signature.recording.layout, signature)
