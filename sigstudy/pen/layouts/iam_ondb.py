"""IAM-OnDB: XML with `StrokeSet/Stroke/Point`, in seconds, from a whiteboard."""

import numpy as np

from sigstudy.pen.errors import ReadError
from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, file_name
from sigstudy.pen.markup import parse_xml
from sigstudy.pen.samples import Samples, first_points
from sigstudy.pen.source import Source, to_number

_NAME = file_name(r"[a-z]\d\d-\d{3}[a-z]?(?:-\d\d)?|strokes[a-z]?")


def read(source: Source) -> Samples:
    root = parse_xml(source.text)
    strokes = [each.findall("{*}Point") for each in root.iterfind(".//{*}StrokeSet/{*}Stroke")]
    values = [
        to_number(point.get(key, ""), None)
        for each in strokes
        for point in each
        for key in ("x", "y", "time")
    ]
    if not values:
        raise ReadError("it holds no points")
    x, y, t = np.reshape(values, (-1, 3)).T
    samples = Samples(x, y, t, starts=first_points([*map(len, strokes)]), y_down=True, fixed_rate=None)
    if (form := root.find(".//{*}Form")) is not None:
        samples.stated = {"subject": form.get("writerID", "")}
    return samples


def identify(name: str) -> Identity | None:
    """Its files and folders are named for the text that was copied, and say nothing of the writer."""
    return Identity(genuine=True) if _NAME(name) else None


def matches(source: Source) -> bool:
    return source.markup == "xml" and "<StrokeSet" in source.text


LAYOUT = Layout("iam_ondb", "IAM-OnDB", matches, read, identify)
