"""Turns each file that holds several recordings into one member for each, before anything is read."""

from collections.abc import Iterable, Iterator
from functools import partial

from sigstudy.pen.errors import LeftOut, ReadError, UnknownColumns
from sigstudy.pen.metadata.tables import is_side_table
from sigstudy.pen.parts import Part, by_name
from sigstudy.pen.reading import parts_of, read_bytes
from sigstudy.pen.walking import Member, Walk, refuse


def in_parts(members: Iterable[Member]) -> Iterator[Member]:
    """Parts count as files towards the limits of an upload."""
    counter = Walk()
    for member in members:
        for each in [member] if member.is_clutter else _split(member):
            counter.count(1, 0)
            yield each


def _split(member: Member) -> list[Member]:
    """The first good part holds the whole file, so that the original is kept, and kept once."""
    data = b""
    try:
        data = member.load()
        parts = parts_of(data)
    except ReadError as error:
        if not is_side_table(data):
            return [Member(member.name, partial(refuse, error.cause, member.name, error.line))]
        parts = []
    if not parts or is_side_table(data):
        return [Member(member.name, partial(bytes, data))]
    members = []
    for name, part in by_name(member.name, parts).items():
        if fault := _fault(part):
            members.append(Member(name, partial(_raise, type(fault), fault.cause, fault.line, name)))
        else:
            members.append(Member(name, partial(bytes, data or part.data)))
            data = b""
    return members


def _raise(kind: type[ReadError], cause: str, line: int | None, name: str) -> bytes:
    raise kind(cause, line, name)


def _fault(part: Part) -> ReadError | None:
    """Found here, where its line in the whole file is still known."""
    if part.problem:
        return LeftOut(part.problem)
    try:
        read_bytes(part.data, "")
    except UnknownColumns:  # someone can still map them
        return None
    except ReadError as error:
        return ReadError(error.cause, error.line and error.line + part.lines_before)
    return None
