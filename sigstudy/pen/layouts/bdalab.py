"""BDALab's JSON: `meta_data`, and `data` with a list for each channel of a .svc file."""

from typing import Any

from sigstudy.pen.channels import samples_of
from sigstudy.pen.json_strokes import channels_in
from sigstudy.pen.layouts import Layout, svc
from sigstudy.pen.markup import parse_json
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source

_FACTS = {
    "subject": ("participant", "id"),
    "sex": ("participant", "sex"),
    "birth": ("participant", "birth_date"),
    "date": ("created_on",),
}


def read(source: Source) -> Samples:
    document = parse_json(source.text)
    samples = samples_of(*channels_in(document, source.options))
    samples.unit, samples.fixed_rate = svc.unit_of(samples.x), True
    samples.stated = {meaning: _text_at(document, "meta_data", *path) for meaning, path in _FACTS.items()}
    return samples


def _text_at(node: Any, *path: str) -> str:
    for key in path:
        node = node.get(key) if isinstance(node, dict) else None
    return str(node) if isinstance(node, str | int) else ""


def matches(source: Source) -> bool:
    return source.markup == "json" and '"pen_status"' in source.text and '"points"' not in source.text


LAYOUT = Layout("bdalab", "BDALab JSON", matches, read, identify=svc.identify, number_label="hw")
