"""Recognise a file's layout and read it."""

import os
from pathlib import Path

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError, UnknownColumns, first_few
from sigstudy.pen.layouts import all_layouts
from sigstudy.pen.options import ReadOptions
from sigstudy.pen.parts import Part, by_name, parse_name
from sigstudy.pen.recognising import nearest_layout, recognise
from sigstudy.pen.samples import assemble
from sigstudy.pen.signature import Signature
from sigstudy.pen.source import Source

# Raise it whenever a file that was read before would now give other points. Studies then check theirs.
READER_VERSION = 1


def read(path: str | os.PathLike[str], options: ReadOptions | None = None) -> Signature:
    """Read one signature file of any known layout. Raises ReadError, and nothing else."""
    name = Path(path).as_posix()
    return read_bytes(read_file(name, name), name, options)


def read_file(path: str, name: str) -> bytes:
    try:
        file = Path(path)
        if file.stat().st_size > limits.BYTES_PER_FILE:
            raise too_large(name)
        return file.read_bytes()
    except OSError as error:
        raise ReadError(error.strerror or "it can't be opened", name=name) from error


def read_bytes(data: bytes, name: str, options: ReadOptions | None = None) -> Signature:
    """As `read`. `name` is the file's name or path with `/`, which helps to tell look-alike layouts apart."""
    try:
        if len(data) > limits.BYTES_PER_FILE:
            raise too_large(name)
        source = Source(bytes(data), parse_name(name).file, options or ReadOptions())
        if (own := _one_recording(source, name)) is not source.data:
            source = Source(own, source.name, source.options)
        with np.errstate(all="ignore"):  # overflow ends as a value that `assemble` refuses
            layout = recognise(source)
            try:
                return assemble(layout.read(source), layout.key, source.options)
            except UnknownColumns as error:
                if nearest := nearest_layout(source):
                    error.cause = f"{nearest}; correct it, choose its layout, or map its columns"
                raise
    except ReadError as error:
        error.name = name
        raise


def parts_of(data: bytes) -> list[Part]:
    """The recordings of a file that names their tasks; none for any other file. Raises ReadError."""
    return _parts(Source(data, "", ReadOptions()), as_one=False)


def _parts(source: Source, as_one: bool) -> list[Part]:
    splits = (
        each.split for each in all_layouts().values() if each.split and not (as_one and each.reads_whole)
    )
    with np.errstate(all="ignore"):
        return next(filter(None, (split(source) for split in splits)), [])


def one_recording(data: bytes, name: str) -> bytes:
    """The file, or the part of it that `name` means. Raises ReadError."""
    return _one_recording(Source(data, "", ReadOptions()), name)


def _one_recording(source: Source, name: str) -> bytes:
    parts = _parts(source, as_one=not parse_name(name).task)
    if len(parts) < 2:
        return parts[0].data if parts else source.data
    # By label alone, since a long name may have lost its start.
    named = {parse_name(each)[1:]: part for each, part in by_name("", parts).items()}
    if part := named.get(parse_name(name)[1:]):
        return part.data
    tasks = first_few(list(dict.fromkeys(part.task for part in parts)))
    raise ReadError(
        f"it holds {len(parts)} recordings ({tasks}), where one is needed; an upload, load and "
        "read_collection take them apart"
    )


def too_large(name: str) -> ReadError:
    return ReadError(
        f"it is larger than the limit of {limits.BYTES_PER_FILE // limits.MB} MB a file", name=name
    )
