"""Read every signature in a file, folder or zip."""

import os
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sigstudy.pen.errors import ReadError
from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import all_layouts
from sigstudy.pen.reading import read_bytes
from sigstudy.pen.signature import Signature


@dataclass(frozen=True)
class Entry:
    name: str
    signature: Signature | None
    error: ReadError | None
    identity: Identity


def read_collection(path: str | os.PathLike[str]) -> Iterator[Entry]:
    for name, data in _files(Path(path)):
        try:
            signature = read_bytes(data, name)
        except ReadError as error:
            yield Entry(name, None, error, Identity())
        else:
            identity = all_layouts()[signature.recording.layout].identify(name)
            yield Entry(name, signature, None, identity or Identity())


def _files(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file():
                yield file.relative_to(path).as_posix(), file.read_bytes()
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if not member.is_dir():
                    yield member.filename, archive.read(member)
    else:
        yield path.name, path.read_bytes()
