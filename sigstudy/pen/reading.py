"""Recognise a file's layout and read it."""

import os
from pathlib import Path

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError, first_few
from sigstudy.pen.layouts import Layout, all_layouts
from sigstudy.pen.options import ReadOptions
from sigstudy.pen.parts import Part, by_name, parse_name
from sigstudy.pen.samples import assemble
from sigstudy.pen.signature import Signature
from sigstudy.pen.source import Source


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
        source = Source(one_recording(bytes(data), name), parse_name(name).file, options or ReadOptions())
        with np.errstate(all="ignore"):  # overflow ends as a value that `assemble` refuses
            layout = _recognise(source)
            return assemble(layout.read(source), layout.key, source.options)
    except ReadError as error:
        error.name = name
        raise


def parts_of(data: bytes) -> list[Part]:
    """The recordings of a file that names their tasks; none for any other file. Raises ReadError."""
    source = Source(data, "", ReadOptions())
    with np.errstate(all="ignore"):
        found = (layout.split(source) for layout in all_layouts().values() if layout.split)
        return next(filter(None, found), [])


def one_recording(data: bytes, name: str) -> bytes:
    """The file, or the part of it that `name` means. Raises ReadError."""
    parts = parts_of(data)
    if len(parts) < 2:
        return parts[0].data if parts else data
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


def _recognise(source: Source) -> Layout:
    """Content decides; the name only chooses between layouts that the content allows."""
    layouts = all_layouts()
    if chosen := source.options.layout:
        if chosen not in layouts:
            raise ReadError(f"“{chosen}” is not a layout; there are {', '.join(layouts)}")
        return layouts[chosen]
    for last_resort in (False, True):
        possible = [
            each for each in layouts.values() if each.last_resort == last_resort and each.matches(source)
        ]
        if len(possible) > 1:
            possible = [each for each in possible if each.identify(source.name)] or possible
        if len(possible) > 1:
            labels = " or ".join(each.label for each in possible)
            raise ReadError(f"it could be {labels}, and its name does not tell which; choose its layout")
        if possible:
            return possible[0]
    if source.text.strip() or not source.data.strip():
        raise ReadError("it holds no points", 1)
    raise ReadError("it is not pen data but a binary file, such as a picture or a scan")
