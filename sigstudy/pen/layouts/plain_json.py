"""Any other JSON, such as jSignature's or lists of `[x, y, t]`. It comes from a screen, so y points down."""

from dataclasses import replace

from sigstudy.pen.channels import samples_of
from sigstudy.pen.json_strokes import channels_in
from sigstudy.pen.layouts import Layout
from sigstudy.pen.markup import parse_json
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source


def read(source: Source) -> Samples:
    found, columns = channels_in(parse_json(source.text), source.options)
    return samples_of(found, replace(columns, y_down=True))


LAYOUT = Layout("json", "JSON", lambda source: source.markup == "json", read, last_resort=True)
