"""The files inside a file, a folder or a zip, within the limits. Nothing is ever unpacked to disk."""

import io
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from sigstudy.pen import limits
from sigstudy.pen.errors import LimitExceeded, ReadError
from sigstudy.pen.reading import read_file, too_large
from sigstudy.pen.text import composed

_NO_DATA = re.compile(
    r"(?:^|/)(?:__MACOSX/|\._|\.git/|\.DS_Store$|~\$|thumbs\.db$|desktop\.ini$)"
    r"|\.(?:md|rst|pdf|docx?|rtf|html?|png|jpe?g|gif|bmp|tiff?|svg|py|m)$",
    re.IGNORECASE,
)
_CLUTTER = re.compile(
    rf"{_NO_DATA.pattern}|(?:^|/)(?:\.[^/.]|(?:(?:read[ _-]?me|licen[cs]e)[^/]*|copying(?:\.txt)?)$)",
    re.IGNORECASE,
)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError, OverflowError)
_LOCKED, _UTF8_NAME = 0x1, 0x800  # an entry's flags
_DEFLATE64 = 9  # the method that Windows uses for large folders
_METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED] + [_DEFLATE64] * bool(find_spec("inflate64"))
_LARGEST_ZIP_INDEX = 32 * limits.MB
_GREATEST_EXPANSION = 100  # pen data deflates 3 to 10 times


@dataclass(frozen=True)
class Member:
    """`load` gives the bytes or raises ReadError, and works until the walk leaves the member's zip."""

    name: str  # a label with `/` between folders, never used as a path
    load: Callable[[], bytes]

    @property
    def is_clutter(self) -> bool:
        """What archivers, file managers and authors leave beside the data."""
        return bool(_CLUTTER.search(self.name))

    @property
    def may_be_data(self) -> bool:
        """Some clutter is only named so, and a user may say otherwise."""
        return not _NO_DATA.search(self.name)


class Walk:
    """Counts the files and bytes of one upload, and raises LimitExceeded as soon as they are too many."""

    def __init__(self) -> None:
        self.files = self.size = 0
        self._expansion_left = 0

    def path(self, path: Path) -> Iterator[Member]:
        if path.is_dir():
            yield from self._folder(str(path), "")
        else:
            yield from self._file(str(path), path.name, "")

    def paths(self, paths: list[Path]) -> Iterator[Member]:
        """Among several folders or zips, each one's name is part of its files' names, as in the browser."""
        paths = list({_full(path): path for path in paths}.values())
        names = _distinct_names([path for path in paths if path.is_dir() or is_zip(path.name)])
        for path in paths:
            if len(names) < 2 or path not in names:
                yield from self.path(path)
            elif path.is_dir():
                yield from self._folder(str(path), names[path] + "/")
            else:
                yield from self._file(str(path), path.name, zip_folder(names[path]))

    def zip(self, file: IO[bytes], name: str, prefix: str = "", depth: int = 1) -> Iterator[Member]:
        if depth > limits.ZIP_DEPTH:
            raise LimitExceeded(f"zips are nested more than {limits.ZIP_DEPTH} deep", name=name)
        try:
            if depth == 1:
                self._expansion_left = limits.BYTES_PER_FILE + _GREATEST_EXPANSION * file.seek(0, io.SEEK_END)
            archive = zipfile.ZipFile(_ShortReads(file, name))
        except LimitExceeded:
            raise
        except _DAMAGE:
            yield Member(name, partial(refuse, "it is not a zip, or it is damaged or cut short", name))
            return
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
        size = sum(entry.file_size for entry in entries)
        self._expansion_left -= size
        if self._expansion_left < 0:
            cause = f"it expands more than {_GREATEST_EXPANSION} times, which no pen data does"
            raise LimitExceeded(cause, name=name)
        self.count(len(entries), size)
        for entry in entries:
            inner = tidy_name(prefix + _name_of(entry))
            member = Member(inner, partial(_unzip, archive, entry, inner))
            if is_zip(inner) and not member.is_clutter:
                yield from self._inner_zip(archive, entry, inner, depth)
            else:
                yield member

    def count(self, files: int, size: int) -> None:
        self.files += files
        self.size += size
        if self.files > limits.FILES_PER_UPLOAD:
            raise LimitExceeded(f"an upload holds at most {limits.FILES_PER_UPLOAD:,} files; split it")
        if self.size > limits.BYTES_PER_UPLOAD:
            largest = limits.BYTES_PER_UPLOAD // limits.MB // 1000
            raise LimitExceeded(f"an upload holds at most {largest} GB once unpacked; split it")

    def _inner_zip(
        self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str, depth: int
    ) -> Iterator[Member]:
        try:
            file = _open(archive, entry, name)
        except ReadError as error:
            yield Member(name, partial(refuse, error.cause, name))
        else:
            yield from self.zip(file, name, zip_folder(name), depth + 1)

    def _folder(self, folder: str, prefix: str) -> Iterator[Member]:
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: natural_order(entry.name))
        except OSError as error:
            yield Member(prefix, partial(refuse, error.strerror or "it can't be opened", prefix or folder))
            return
        for entry in entries:
            name = tidy_name(prefix + entry.name)
            if entry.is_dir(follow_symlinks=False):
                yield from self._folder(entry.path, name + "/")
            elif entry.is_file():
                self.count(1, entry.stat().st_size)
                yield from self._file(entry.path, name, zip_folder(name))

    def _file(self, path: str, name: str, prefix: str) -> Iterator[Member]:
        member = Member(tidy_name(name), partial(read_file, path, name))
        if is_zip(name) and not member.is_clutter and os.access(path, os.R_OK):
            with Path(path).open("rb") as file:
                yield from self.zip(file, name, prefix)
        else:
            yield member


def _full(path: Path) -> Path:
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _distinct_names(paths: list[Path]) -> dict[Path, str]:
    """If names repeat, as in */pre */post, they begin at the folder that holds all that repeat."""
    full = {path: _full(path) for path in paths}
    uses = Counter(each.name for each in full.values())
    repeated = [each for each in full.values() if uses[each.name] > 1]
    top = Path(os.path.commonpath(repeated)) if repeated else None
    return {
        path: tidy_name(each.relative_to(top).as_posix()) if top and top in each.parents else each.name
        for path, each in full.items()
    }


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def zip_folder(name: str) -> str:
    """A zip among other files counts as a folder of its name."""
    return name[: -len(".zip")] + "/"


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(each if each.isprintable() else "?" for each in text)


def tidy_name(name: str) -> str:
    name = printable(name if name.isascii() else composed(name))
    parts = (part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))
    return "/".join(parts)[-limits.LONGEST_NAME :]


def natural_order(name: str) -> str:
    """A sort key that puts 2 before 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name.lower())


class _ShortReads:
    """zipfile reads a zip's whole index at once, and builds every entry before any can be counted."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> Any:
        if size > _LARGEST_ZIP_INDEX:
            raise LimitExceeded("its list of files is too long for one upload; split it", name=self._name)
        return self._file.read(size)


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Macs write names in UTF-8 without saying so."""
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> IO[bytes]:
    if entry.flag_bits & _LOCKED:
        raise ReadError("it is locked with a password; zip it again without one", name=name)
    # zipfile can't bound how far bzip2 and LZMA expand in one read.
    if entry.compress_type not in _METHODS:
        raise ReadError("it is packed by an unusual method; zip it again with Deflate", name=name)
    if entry.compress_type == _DEFLATE64 and entry.file_size > limits.BYTES_PER_FILE:
        raise too_large(name)
    try:
        return _inflated64(archive, entry) if entry.compress_type == _DEFLATE64 else archive.open(entry)
    except _DAMAGE as error:
        raise ReadError("it is damaged inside the zip", name=name) from error


def _inflated64(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    """zipfile lacks the method, so it is asked for the packed bytes as if they were stored."""
    import inflate64

    packed, inflater, data = copy(entry), inflate64.Inflater(), bytearray()
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, entry.compress_size
    del packed.CRC
    with archive.open(packed) as file:
        while len(data) <= entry.file_size and (chunk := file.read(512)):  # which can grow to 15 MB
            data += inflater.inflate(chunk)
    if len(data) != entry.file_size or zlib.crc32(data) != entry.CRC:
        raise zipfile.BadZipFile
    return io.BytesIO(data)


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> bytes:
    if entry.file_size > limits.BYTES_PER_FILE:
        raise too_large(name)
    with _open(archive, entry, name) as file:
        try:
            return file.read(entry.file_size + 1)
        except _DAMAGE as error:
            raise ReadError("it is damaged inside the zip", name=name) from error


def refuse(cause: str, name: str, line: int | None = None) -> bytes:
    """The `load` of a member that can't be read."""
    raise ReadError(cause, line, name)
