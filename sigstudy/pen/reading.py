"""Recognise a file's layout and read it."""

import os
from pathlib import Path

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.layouts import Layout, all_layouts
from sigstudy.pen.options import ReadOptions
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
    source = Source(bytes(data), name, options or ReadOptions())
    try:
        if len(data) > limits.BYTES_PER_FILE:
            raise too_large(name)
        with np.errstate(all="ignore"):  # overflow ends as a value that `assemble` refuses
            layout = _recognise(source)
            return assemble(layout.read(source), layout.key, source.options)
    except ReadError as error:
        error.name = name
        raise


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
