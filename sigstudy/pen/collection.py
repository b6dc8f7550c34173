"""Read every signature in a file, folder or zip."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sigstudy.pen.errors import ReadError
from sigstudy.pen.identity import Identity
from sigstudy.pen.metadata.naming import Naming
from sigstudy.pen.metadata.tables import is_side_table, manifest_in
from sigstudy.pen.options import ReadOptions
from sigstudy.pen.reading import read_bytes
from sigstudy.pen.signature import Signature
from sigstudy.pen.splitting import in_parts
from sigstudy.pen.walking import Member, Walk


@dataclass(frozen=True)
class Entry:
    """One file, or one recording of a file with several: its signature, or else why it has none."""

    name: str
    signature: Signature | None
    error: ReadError | None
    identity: Identity


def read_collection(
    path: str | os.PathLike[str], options: ReadOptions | None = None, pattern: str = ""
) -> Iterator[Entry]:
    """One entry at a time, passing over clutter and side tables.

    A table with `manifest` in its name assigns the files that it lists. A bad file is an entry with an
    error; only a collection past the limits raises ReadError. Nothing is asked here: a label that may
    name a task or a repeat, such as hw2, is given as the task.
    """
    naming = _naming(Path(path), pattern)
    for member in in_parts(Walk().path(Path(path))):
        if not member.is_clutter and (entry := _entry(member, naming, options)):
            yield entry


def _naming(path: Path, pattern: str) -> Naming:
    names, manifests = [], []
    for member in in_parts(Walk().path(path)):
        with suppress(ReadError):  # reported when the file's own turn comes
            if member.is_clutter:
                continue
            if not is_side_table(data := member.load()):
                names.append(member.name)
            elif "manifest" in member.name.rpartition("/")[2].lower():
                manifests.append((member.name, data))
    return Naming(names, pattern, manifest_in(manifests))


def _entry(member: Member, naming: Naming, options: ReadOptions | None) -> Entry | None:
    data = b""
    try:
        data = member.load()
        signature = read_bytes(data, member.name, options)
    except ReadError as error:
        return None if is_side_table(data) else Entry(member.name, None, error, Identity())
    recording = signature.recording
    return Entry(
        member.name, signature, None, naming.identify(member.name, recording.layout, recording.stated)
    )
