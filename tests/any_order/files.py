"""Tiny recordings, and the table that holds some rows."""

import json

from tests.any_order.model import VARIABLES, File
from tests.pen.files import lines, pen

POINTS = 40
COLUMNS = ("birth", "sex", "hand", "date", "device", *VARIABLES)


def recording(seed, code, label, kind="tablet", genuine=True):
    """`kind` is "tablet", "synthetic", or the name of a signing pad. Each seed gives other ink."""
    t, x, y, pressure = pen(seed)[:, :POINTS]
    stem = f"{code}/{label}/{'genuine' if genuine else 'forgery'}-{seed}"
    if kind in ("tablet", "synthetic"):
        top, seconds = ("# synthetic\n", t / 800) if kind == "synthetic" else ("", t / 1000)
        text = f"{top}t,x,y,pressure\n{lines(seconds, x, y, pressure, separator=',')}"
        return File(f"{stem}.csv", text.encode(), code, label, genuine, seed)
    points = [{"time": int(a), "x": int(b), "y": int(c)} for a, b, c in zip(t, x, y, strict=True)]
    text = json.dumps({"device": kind, "strokes": [{"points": points}]})
    return File(f"{stem}.json", text.encode(), code, label, genuine, seed, kind)


def as_fields(values):
    """As forms take them: a birth is a date or a year, and nothing is an empty string."""
    fields = dict(values)
    if "birth" in fields:
        birth = fields.pop("birth")
        fields["birth_year" if isinstance(birth, int) else "birth_date"] = birth
    return {f"variable-{name}" if name in VARIABLES else name: value or "" for name, value in fields.items()}


def table(rows):
    cells = [[row.code, row.label or "", *(row.values.get(c, "") for c in COLUMNS)] for row in rows]
    return "".join(
        ",".join(map(str, line)) + "\n" for line in [["subject", "session", *COLUMNS], *cells]
    ).encode()
