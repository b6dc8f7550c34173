"""A published protocol's list of comparisons: lines of `reference… questioned label`, by file name."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from sigstudy.pen import ReadError, ReadOptions
from sigstudy.pen.errors import first_few
from sigstudy.pen.headings import plain
from sigstudy.pen.sheet import is_blank, sheets_of
from sigstudy.pen.source import Source
from sigstudy.pen.text import composed
from verification.methods.catalogue import LISTED, Kind
from verification.methods.protocols import MAX_REFERENCES, Design, Listed, Plan, Task, Template

if TYPE_CHECKING:
    import pandas as pd

_LABELS = {"0": True, "genuine": True, **dict.fromkeys(["1", "forgery", "skilled", "random"], False)}
_HEADINGS = {"label", "reference", "references", "reference1", "ref1", "questioned", "query", "test"}


class Comparison(NamedTuple):
    line: int
    references: tuple[int, ...]  # ids
    questioned: int
    genuine: bool | None  # None: the files' names must tell


def read_list(
    table: "pd.DataFrame", listing: tuple[str, bytes], truth: tuple[str, bytes] | None = None
) -> list[Comparison]:
    """`table` is a dataset's. The list, and a file of its labels, are a name and bytes. Raises ReadError."""
    find, name = _Finder(table), listing[0]
    listed = []
    for line, cells in _rows(listing):
        genuine = _LABELS.get(cells[-1].lower())
        if genuine is None and cells[-1].lstrip("-").isdecimal() and not find.knows(cells[-1]):
            raise ReadError(f"its label is {cells[-1][:9]}, where 0 is genuine and 1 a forgery", line, name)
        if not 2 <= len(names := cells if genuine is None else cells[:-1]) <= MAX_REFERENCES + 1:
            raise ReadError(
                f"it must name 1 to {MAX_REFERENCES} references and a questioned file", line, name
            )
        *references, questioned = (find(each, line, name) for each in names)
        listed.append(Comparison(line, tuple(references), questioned, genuine))
    if not listed:
        raise ReadError("it lists no comparison", name=name)
    return _labelled(listed, truth) if truth else listed


def _rows(file: tuple[str, bytes]) -> Iterator[tuple[int, list[str]]]:
    """Without empty cells, and without a header or what stands above it."""
    try:
        sheet = sheets_of(Source(file[1], file[0], ReadOptions()))[0]
        headers = (row for row, cells in enumerate(sheet.top, 1) if _HEADINGS.intersection(map(plain, cells)))
        for line, cells in sheet.rows(next(headers, 0)):
            if not is_blank(cells):
                yield line, [cell for cell in cells if cell]
    except ReadError as error:
        error.name = file[0]
        raise


def _labelled(listed: list[Comparison], truth: tuple[str, bytes]) -> list[Comparison]:
    labels = []
    for line, cells in _rows(truth):
        if (genuine := _LABELS.get(cells[-1].lower())) is None:
            raise ReadError(
                f"its label is “{cells[-1][:20]}”, where 0 is genuine and 1 a forgery", line, truth[0]
            )
        labels.append(genuine)
    if len(labels) != len(listed):
        raise ReadError(f"it has {len(labels):,} labels for {len(listed):,} comparisons", name=truth[0])
    return [each._replace(genuine=genuine) for each, genuine in zip(listed, labels, strict=True)]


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


def plan_listed(
    table: "pd.DataFrame", listed: Sequence[Comparison], design: Design, named: bool = False
) -> Plan:
    """Unless the subjects are known to be `named` rightly, files that all have one get their writers from the
    list. Raises ValueError."""
    ids = {id for each in listed for id in (*each.references, each.questioned)}
    used = table[table.id.isin(ids)].set_index("id")
    if len(used) < len(ids):
        raise ValueError("A recording of the list has been removed.")
    owners, forged = used.subject.to_dict(), set(used.index[~used.genuine])
    if anonymous := not named and used.subject.nunique() == 1 and not forged:
        owners = _writers(listed, used.file.to_dict())
    by_subject = defaultdict[str, dict[tuple[int, ...], dict[Kind, list[int]]]](dict)
    plainly_forged = Counter[bool | None]()
    for each in listed:
        subject, theirs = owners[each.references[0]], owners.get(each.questioned)
        if any(owners[id] != subject for id in each.references):
            raise ValueError(f"Line {each.line} of the list has references of several subjects.")
        if each.genuine is None and anonymous:
            raise ValueError(
                f"Line {each.line} of the list has no label, and its files' names don't tell whose they "
                "are. Give the labels with --truth (in Python, truth=…)."
            )
        by_name = Kind.RANDOM if theirs not in (subject, None) else Kind(each.questioned in forged)
        plainly_forged[each.genuine] += by_name != Kind.GENUINE
        kind = by_name if each.genuine is None else Kind.GENUINE if each.genuine else by_name or Kind.SKILLED
        tested = by_subject[subject].setdefault(each.references, {one: [] for one in Kind})
        tested[kind].append(each.questioned)
    if plainly_forged[True] > plainly_forged[False]:
        raise ValueError(
            "The list calls most forgeries genuine. Its labels must be 0 for genuine and 1 for a forgery."
        )
    usual = Counter(len(each.references) for each in listed).most_common(1)[0][0]
    design = replace(design, protocol=LISTED, references=usual, trials=1, ageing=False)
    tasks = [
        Task(subject, design, (), (), (), _trials(subject, own))
        for subject, own in sorted(by_subject.items())
    ]
    unlisted = set() if anonymous else set(used.subject) - by_subject.keys()
    return Plan(design, tasks, dict.fromkeys(sorted(unlisted), "has no references in the list"))


def _trials(subject: str, tested: dict[tuple[int, ...], dict[Kind, list[int]]]) -> tuple[Listed, ...]:
    return tuple(
        Listed(Template(subject, references, number), *(tuple(ids[kind]) for kind in Kind))
        for number, (references, ids) in enumerate(tested.items(), 1)
    )


def _writers(listed: Sequence[Comparison], files: dict[int, str]) -> dict[int, str]:
    """Of references and genuine signatures. Those that the list joins are one writer's."""
    from scipy.cluster.hierarchy import DisjointSet

    writers = DisjointSet()
    for each in listed:
        for id in (*each.references, *[each.questioned] * bool(each.genuine)):
            writers.add(id)
            writers.merge(each.references[0], id)
    firsts = ((own, min(map(files.__getitem__, own)).rpartition("/")[2]) for own in writers.subsets())
    return {id: f"writer of {name[:50]}" for own, name in firsts for id in own}
