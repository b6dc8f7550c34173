"""The XML inside an xlsx workbook, streamed within the limits.

A library's object for every style, sheet and empty cell lets a small file cost minutes and gigabytes.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.parsers import expat

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError

Element = tuple[str, dict[str, str], list[str]]  # its name without a prefix, its attributes, and its text

_CHUNK = 2**16
_LONGEST_ELEMENT = limits.MB  # Excel's longest cell has 32,767 characters
_DEEPEST = 100
_BYTES_PER_ELEMENT = 30  # a long one counts as several, since it may be held in memory
# People format whole columns and sheets. Cutting such rows out is ten times quicker than parsing them.
_EMPTY_ROW = re.compile(rb"<row r=[^<>]*+>(?:(?<=/>)|(?:<c [^<>]*+>(?<=/>))*+</row>)")
_ZIP_ENTRY = b"PK\x01\x02"


class Package:
    """The parts of one workbook, which share one allowance of elements."""

    def __init__(self, data: bytes) -> None:
        if data.count(_ZIP_ENTRY) > limits.WORKBOOK_PARTS:  # before zipfile builds them all
            raise past_limit(f"has more than {limits.WORKBOOK_PARTS:,} parts")
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._elements_left = limits.WORKBOOK_SPARE_ELEMENTS
        parts = self._zip.infolist()
        unpacked = sum(part.file_size for part in parts)
        bounded = all(part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts)
        largest = min(limits.WORKBOOK_BYTES, limits.MB + limits.WORKBOOK_EXPANSION * len(data))
        if not bounded or unpacked > largest:
            raise past_limit(f"expands to {unpacked / limits.MB:,.0f} MB")

    def spend(self, elements: int) -> None:
        """A negative number adds to the allowance."""
        self._elements_left -= elements
        if self._elements_left < 0:
            raise past_limit("holds too many empty cells, styles or texts")

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and name of each part that `part` refers to; "" is the package itself."""
        folder, name = posixpath.split(part)
        present = set(self._zip.namelist())
        found = {}
        for tag, link, _ in self.elements(posixpath.join(folder, "_rels", f"{name}.rels")):
            if tag == "Relationship":
                target = posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/")
                if target in present:
                    found[link["Id"]] = posixpath.basename(link["Type"]), target
        return found

    def elements(self, part: str) -> Iterator[Element]:
        """In the order of their opening tags."""
        stream, unfinished = _Stream(), 0
        with self._zip.open(part) as file:
            while chunk := file.read(_CHUNK):
                kept = _EMPTY_ROW.sub(b"", chunk)
                whole = stream.feed(kept)
                self.spend(max(len(whole), len(kept) // _BYTES_PER_ELEMENT))
                unfinished = 0 if whole else unfinished + len(kept)
                if unfinished > _LONGEST_ELEMENT:
                    raise ValueError("an endless element")
                yield from whole
        yield from stream.feed(b"", last=True)


def past_limit(cause: str) -> ReadError:
    return ReadError(f"this workbook {cause}; copy the table to a new workbook, or save it as CSV")


class _Stream:
    def __init__(self) -> None:
        self._elements: list[Element] = []
        self._text: list[str] | None = None
        self._depth = 0
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._open, self._close
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = self._write, self._refuse_entities

    def feed(self, chunk: bytes, last: bool = False) -> list[Element]:
        """Until the `last` chunk, the newest element waits for the rest of its text."""
        self._parser.Parse(chunk, last)
        if self._depth > _DEEPEST:
            raise ValueError("endless nesting")
        whole = self._elements
        self._elements = [whole.pop()] if whole and not last else []
        return whole

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._text = []
        self._elements.append((name.rpartition(":")[2] if ":" in name else name, attributes, self._text))

    def _close(self, name: str) -> None:
        self._depth -= 1
        self._text = None

    def _write(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def _refuse_entities(self, *declaration: object) -> None:
        raise ValueError("a document type, whose entities can expand without bound")
