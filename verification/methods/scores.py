"""The scores of one matcher, each with its questioned signature and its references."""

import io
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.signature import Floats
from verification.methods.catalogue import Kind
from verification.methods.protocols import Template

# Rows of what else scoring one subject found, such as why scores are missing. Selections don't keep them.
Notes = dict[str, list[list[Any]]]

_KINDS = list(Kind)
ROW = np.dtype([("template", "<i4"), ("questioned", "<i8"), ("kind", "u1"), ("score", "<f8")])
_TEMPLATE = np.dtype(
    [
        ("subject", "<U64"),
        ("references", "<i4"),
        ("trial", "<i4"),
        ("policy", "<U10"),
        ("step", "<i4"),
        ("days", "<f8"),
    ]
)


@dataclass(frozen=True, eq=False)
class Scores:
    templates: list[Template]
    rows: NDArray[np.void]  # of dtype ROW; `template` is a place in `templates`, and a missing score is NaN
    notes: Notes = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[tuple[Template, int, Kind, float]]:
        for start in range(0, len(self), 10_000):
            for template, questioned, kind, score in self.rows[start : start + 10_000].tolist():
                yield self.templates[template], questioned, _KINDS[kind], score

    def of(self, kind: Kind) -> Floats:
        """A missing one is −∞, and so rejected at every threshold."""
        scores = self.rows["score"][self.rows["kind"] == kind]
        scores[np.isnan(scores)] = -np.inf
        return scores

    def known(self, kind: Kind) -> Floats:
        """Without the missing ones."""
        return self.rows["score"][(self.rows["kind"] == kind) & ~np.isnan(self.rows["score"])]

    @property
    def ids(self) -> set[int]:
        """Of all the signatures that take part."""
        return {*self.rows["questioned"].tolist(), *(id for each in self.templates for id in each.references)}

    @property
    def missing(self) -> int:
        return int(np.count_nonzero(np.isnan(self.rows["score"])))

    @property
    def hardest_forgeries(self) -> Kind | None:
        """Skilled where there are any, else random, else None."""
        return next((kind for kind in (Kind.SKILLED, Kind.RANDOM) if (self.rows["kind"] == kind).any()), None)

    def select(self, policy: str = "", step: int | None = None) -> "Scores":
        """The protocol's own trials or, given a policy, those of template ageing."""
        return self.keep([t.policy == policy and step in (None, t.step) for t in self.templates])

    def by_step(self) -> Iterator["Scores"]:
        """What `select` gives for each policy and step in turn, from one pass over the rows."""
        groups = defaultdict(list)
        for place, template in enumerate(self.templates):
            groups[template.policy, template.step].append(place)
        order = self.rows["template"].argsort(kind="stable")
        ends = np.bincount(self.rows["template"], minlength=len(self.templates)).cumsum()
        of_template = np.split(order, ends)
        for _, places in sorted(groups.items()):
            rows = self.rows[np.concatenate([of_template[place] for place in places])]
            rows["template"] = np.searchsorted(places, rows["template"])
            yield Scores([self.templates[place] for place in places], rows)

    @cached_property
    def by_subject(self) -> dict[str, "Scores"]:
        """Each subject's rows. They still point into the whole list of templates."""
        subjects = list(dict.fromkeys(template.subject for template in self.templates))
        places = {subject: place for place, subject in enumerate(subjects)}
        owners = np.array([places[t.subject] for t in self.templates], dtype=np.int32)[self.rows["template"]]
        ends = np.bincount(owners, minlength=len(subjects)).cumsum()
        in_order = (owners[1:] >= owners[:-1]).all()  # as in any evaluation, whose rows are then not copied
        parts = np.split(self.rows if in_order else self.rows[owners.argsort(kind="stable")], ends)
        return {
            s: Scores(self.templates, rows) for s, rows in zip(subjects, parts, strict=False) if len(rows)
        }

    def worst(self, kind: Kind, count: int = 5) -> list[tuple[Template, int, Kind, float]]:
        """The lowest genuine scores or the highest forgery scores, each signature once."""
        rows = self.rows[self.rows["kind"] == kind]
        rows = rows[np.argsort(self.of(kind) if kind == Kind.GENUINE else -self.of(kind), kind="stable")]
        firsts = np.sort(np.unique(rows["questioned"], return_index=True)[1])
        return list(Scores(self.templates, rows[firsts[:count]]))

    def to_bytes(self) -> bytes:
        """A NumPy .npz file of `rows`, `templates`, their `references` end to end, and JSON `notes`."""
        described = [
            (t.subject, len(t.references), t.trial, t.policy, t.step, math.nan if t.days is None else t.days)
            for t in self.templates
        ]
        references = np.array([id for template in self.templates for id in template.references], "<i8")
        stream = io.BytesIO()
        templates = np.array(described, _TEMPLATE)
        np.savez(
            stream,
            rows=self.rows,
            templates=templates,
            references=references,
            notes=np.bytes_(json.dumps(self.notes)),
        )
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> "Scores":
        with np.load(io.BytesIO(stored)) as arrays:
            ids = iter(arrays["references"].tolist())
            templates = [
                Template(
                    subject,
                    tuple(islice(ids, count)),
                    trial,
                    policy,
                    step,
                    None if math.isnan(days) else days,
                )
                for subject, count, trial, policy, step, days in arrays["templates"].tolist()
            ]
            return cls(
                templates, arrays["rows"], json.loads(arrays["notes"].item()) if "notes" in arrays else {}
            )

    @classmethod
    def combine(cls, parts: Iterable["Scores"]) -> "Scores":
        templates: list[Template] = []
        packed = bytearray()  # grows in place, so that a large study is not held twice
        for part in parts:
            rows = part.rows.copy()
            rows["template"] += len(templates)
            packed += rows.tobytes()
            templates += part.templates
        return cls(templates, np.frombuffer(packed, ROW))

    def keep(self, wanted: list[bool]) -> "Scores":
        """The templates that are wanted, with their rows."""
        keep = np.array(wanted, dtype=bool)
        rows = self.rows[keep[self.rows["template"]]]
        rows["template"] = (keep.cumsum() - 1)[rows["template"]]
        return Scores([template for template, kept in zip(self.templates, wanted, strict=True) if kept], rows)
