"""Reading a list of comparisons: lines of `reference… questioned label`, by file name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from sigstudy.pen import ReadError, ReadOptions
from sigstudy.pen.errors import first_few
from sigstudy.pen.headings import plain
from sigstudy.pen.sheet import is_blank, sheets_of
from sigstudy.pen.source import Source
from sigstudy.pen.text import composed
from verification.methods.protocols import MAX_REFERENCES

if TYPE_CHECKING:
    import pandas as pd

_LABELS = {
    **dict.fromkeys(["0", "0.0", "genuine"], True),
    **dict.fromkeys(["1", "1.0", "forgery", "skilled", "random"], False),
}
_NO_LABEL = re.compile(r"-?[0-9.]+|true|false|yes|no", re.IGNORECASE)
_HEADINGS = {
    "references": re.compile(r"(?:r|refs?|references?|enroll?(?:ed|ment)?)[0-9]*"),
    "questioned": re.compile("questioned|query|test|probe|file"),
    "label": re.compile("label|truth|groundtruth|kind"),
}

File = tuple[str, bytes]  # its name and its content


class Comparison(NamedTuple):
    line: int
    references: tuple[int, ...]  # ids
    questioned: int
    genuine: bool | None  # None: the files' names must tell


def read_list(table: "pd.DataFrame", listing: File, truth: File | None = None) -> list[Comparison]:
    """`table` is a dataset's, and `truth` has the labels that the list lacks. Raises ReadError."""
    find, name, listed = _Finder(table), listing[0], []
    for line, names, genuine in _lines(listing, find):
        if not 2 <= len(names) <= MAX_REFERENCES + 1 or not names[-1]:
            raise ReadError(
                f"it must name 1 to {MAX_REFERENCES} references and a questioned file", line, name
            )
        *references, questioned = (find(each, line, name) for each in names if each)
        if not references or questioned in references:
            raise ReadError("its questioned file needs references other than itself", line, name)
        listed.append(Comparison(line, tuple(references), questioned, genuine))
    if not listed:
        raise ReadError("it lists no comparison", name=name)
    listed = _labelled(listed, truth, find) if truth else listed
    first: dict[tuple[tuple[int, ...], int], Comparison] = {}
    for each in listed:
        if (earlier := first.setdefault((each.references, each.questioned), each)).genuine != each.genuine:
            raise ReadError(f"line {earlier.line} has the same files with another label", each.line, name)
    return listed


def _lines(file: File, find: "_Finder") -> Iterator[tuple[int, list[str], bool | None]]:
    """Each one's number, its names with the questioned last, and its label. A header may reorder them."""
    places: dict[str, list[int]] = {}
    begun = False
    try:
        for line, cells in sheets_of(Source(file[1], file[0], ReadOptions()))[0].rows():
            while cells and not cells[-1]:
                cells.pop()
            if is_blank(cells):
                continue
            if not any(cell.lower() in _LABELS or find.knows(cell) for cell in (cells[0], *cells[-2:])):
                if header := _header(cells):
                    places = header if header.keys() >= {"references", "questioned"} else {}
                if header or not (begun or re.search(r"\.[a-z]{3}\b", " ".join(cells), re.IGNORECASE)):
                    continue  # or a title above it
            begun = True
            yield line, *_split(_in_order(cells, places) if places else cells, find, line)
    except ReadError as error:
        error.name = file[0]
        raise


def _header(cells: list[str]) -> dict[str, list[int]]:
    headings = list(enumerate(map(plain, cells)))
    found = {role: [i for i, text in headings if each.fullmatch(text)] for role, each in _HEADINGS.items()}
    return {role: places for role, places in found.items() if places}


def _in_order(cells: list[str], places: dict[str, list[int]]) -> list[str]:
    found = {role: [cells[i] if i < len(cells) else "" for i in own] for role, own in places.items()}
    references = [name for cell in found["references"] for name in cell.split("|")]
    return [*references, found["questioned"][0], *filter(None, found.get("label", [])[:1])]


def _split(cells: list[str], find: "_Finder", line: int) -> tuple[list[str], bool | None]:
    if (genuine := _LABELS.get(cells[-1].lower())) is not None:
        return cells[:-1], genuine
    if _NO_LABEL.fullmatch(cells[-1]) and not find.knows(cells[-1]):
        raise ReadError(f"its label is {cells[-1][:9]}, where 0 is genuine and 1 a forgery", line)
    return cells, None


def _labelled(listed: list[Comparison], truth: File, find: "_Finder") -> list[Comparison]:
    lines = list(_lines(truth, find))
    if len(lines) != len(listed):
        raise ReadError(f"it has {len(lines):,} labels for {len(listed):,} comparisons", name=truth[0])
    for each, (line, names, genuine) in zip(listed, lines, strict=True):
        if genuine is None:
            raise ReadError("it has no label, where 0 is genuine and 1 a forgery", line, truth[0])
        if names and find.knows(names[-1]) and find(names[-1], line, truth[0]) != each.questioned:
            raise ReadError(f"it names another file than line {each.line} of the list", line, truth[0])
    return [each._replace(genuine=genuine) for each, (_, _, genuine) in zip(listed, lines, strict=True)]


class _Finder:
    """A list may give any tail of a file's path, with or without its extension."""

    def __init__(self, table: "pd.DataFrame") -> None:
        self._files = dict(zip(table.id.tolist(), table.file, strict=True))
        self._ids = defaultdict[str, list[int]](list)
        for id, file in self._files.items():
            parts = self._key(file).split("/")
            tails = ["/".join(parts[start:]) for start in range(len(parts))]
            for key in {*tails, *(tail.rpartition(".")[0] for tail in tails if "." in parts[-1])}:
                self._ids[key].append(id)

    @staticmethod
    def _key(name: str) -> str:
        return (name if name.isascii() else composed(name)).casefold().replace("\\", "/").removeprefix("./")

    def knows(self, name: str) -> bool:
        return self._key(name) in self._ids

    def __call__(self, name: str, line: int, listing: str) -> int:
        key = self._key(name)
        found = self._ids.get(key, [])
        while not found and "/" in key:  # the list's paths may begin further up
            key = key.partition("/")[2]
            found = [id for id in self._ids.get(key, []) if self._files[id].count("/") == key.count("/")]
        if len(found) > 1:
            files = first_few([self._files[id] for id in found], 3)
            raise ReadError(f"“{name[:80]}” could be {files}; give more of its path", line, listing)
        if not found:
            raise ReadError(f"“{name[:80]}” is not among the recordings that were read", line, listing)
        return found[0]
