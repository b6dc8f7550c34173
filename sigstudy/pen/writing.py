"""A recording as W3C InkML or plain CSV. Both read back as the same recording."""

import os
from itertools import pairwise
from pathlib import Path

import numpy as np

from sigstudy.pen.signature import Floats, Signature

_INKML_CHANNELS = {"x": "X", "y": "Y", "t": "T", "pressure": "F", "azimuth": "OA", "altitude": "OE"}


def write(signature: Signature, path: str | os.PathLike[str]) -> None:
    """The extension chooses the form: `.inkml` or `.csv`. Raises ValueError for any other."""
    if (writer := WRITERS.get(Path(path).suffix[1:].lower())) is None:
        raise ValueError(f"{path} must end in .{' or .'.join(WRITERS)}.")
    Path(path).write_text(writer(signature), encoding="utf-8", newline="")


def to_csv(signature: Signature) -> str:
    """Seconds, y up and degrees. `stroke` counts the pen strokes, and `pen_down` is 0 in the air."""
    channels, ink, stroke = _recorded(signature)
    length = {"device": ""}.get(unit := signature.recording.unit, f" ({unit})")
    units = {"t": " (s)", "x": length, "y": length, "azimuth": " (deg)", "altitude": " (deg)"}
    header = [name + units.get(name, "") for name in channels] + ["pen_down", "stroke"]
    rows = _rows([*channels.values(), ink, stroke], ",")
    return "\n".join(["# synthetic"] * signature.recording.synthetic + [",".join(header), *rows, ""])


def to_inkml(signature: Signature) -> str:
    """A trace for each pen stroke, and one of the type penUp for each movement in the air."""
    channels, ink, stroke = _recorded(signature)
    channels = {name: channels[name] for name in _INKML_CHANNELS if name in channels}
    channels = {name: values * {"y": -1, "t": 1000}.get(name, 1) for name, values in channels.items()}
    length = "mm" if signature.recording.unit == "mm" else "dev"
    units = {"x": length, "y": length, "t": "ms", "pressure": "dev", "azimuth": "deg", "altitude": "deg"}
    rows = _rows(list(channels.values()), " ")
    edges = [0, *(np.flatnonzero(np.diff(stroke) | np.diff(ink)) + 1).tolist(), len(rows)]
    return "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>',
            '<ink xmlns="http://www.w3.org/2003/InkML">',
            *['<annotation type="synthetic">generated, not written by a person</annotation>']
            * signature.recording.synthetic,
            "<context><traceFormat>",
            *(
                f'<channel name="{_INKML_CHANNELS[name]}" type="decimal" units="{units[name]}"/>'
                for name in channels
            ),
            "</traceFormat></context>",
            *(
                f'<trace type="pen{"Down" if ink[start] else "Up"}">{", ".join(rows[start:stop])}</trace>'
                for start, stop in pairwise(edges)
            ),
            "</ink>\n",
        ]
    )


WRITERS = {"inkml": to_inkml, "csv": to_csv}


def _recorded(signature: Signature) -> tuple[dict[str, Floats], np.ndarray, np.ndarray]:
    """The channels, the pen state and the pen stroke's number, without the points that only mark a lift."""
    ink, place = signature.pen_down, np.array([signature.t, signature.x, signature.y])
    halfway = np.isclose(place[:, 1:-1], (place[:, :-2] + place[:, 2:]) / 2, rtol=0, atol=1e-9).all(axis=0)
    real = ~np.pad(halfway & ink[:-2] & ~ink[1:-1] & ink[2:], 1)
    names = ("t", "x", "y", "pressure", "azimuth", "altitude")
    channels = {name: values[real] for name in names if (values := getattr(signature, name)) is not None}
    if signature.recording.rate_unknown:  # its times are a stand-in
        del channels["t"]
    stroke = (np.diff(ink.astype(int), prepend=0) > 0).cumsum()
    return channels, ink[real].astype(int), stroke[real]


def _rows(columns: list[np.ndarray], separator: str) -> list[str]:
    row = separator.join(["%.10g"] * len(columns))
    return [row % values for values in zip(*(each.tolist() for each in columns), strict=True)]
