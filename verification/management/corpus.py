"""The signatures of a file, folder or zip, set aside in a scratch file so that memory stays flat."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from sigstudy.pen import ReadOptions
from sigstudy.pen.collection import read_collection
from sigstudy.pen.identity import Identity
from sigstudy.pen.tables import read_table
from sigstudy.pen.walking import Walk, natural_order
from verification.methods import Record

Visit = tuple[str | None, str | None]  # subject and session; a time given for all subjects has no subject


@dataclass
class Corpus:
    """A signature's id is its place in `names`."""

    scratch: IO[bytes]
    names: list[str] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # each names a file and the cause
    synthetic: bool = False
    offsets: list[int] = field(default_factory=lambda: [0])

    def stored(self, id: int) -> bytes:
        self.scratch.seek(self.offsets[id])
        return self.scratch.read(self.offsets[id + 1] - self.offsets[id])


def read_corpus(path: Path, scratch: IO[bytes], pattern: str = "", rate_hz: float | None = None) -> Corpus:
    corpus = Corpus(scratch)
    identities: list[Identity] = []
    seen: dict[tuple[Visit, bytes], str] = {}
    for entry in read_collection(path, ReadOptions(rate_hz=rate_hz), pattern):
        if entry.signature is None:
            corpus.skipped.append(str(entry.error))
            continue
        stored, identity = entry.signature.to_bytes(), entry.identity
        first = seen.setdefault(
            ((identity.subject, identity.session), hashlib.sha256(stored).digest()), entry.name
        )
        if identity.subject is None:
            corpus.skipped.append(f"{entry.name}: its name gives no subject (try --pattern)")
        elif entry.signature.recording.rate_unknown:
            corpus.skipped.append(f"{entry.name}: it holds no times (give --rate)")
        elif first != entry.name:
            corpus.skipped.append(f"{entry.name}: a copy of {first}")
        else:
            corpus.names.append(entry.name)
            corpus.offsets.append(corpus.offsets[-1] + scratch.write(stored))
            corpus.synthetic |= entry.signature.recording.synthetic
            identities.append(identity)
    places = _session_places(identities, _session_times(path))
    corpus.records = [
        Record(id, str(i.subject), i.genuine is not False, places[i.subject, i.session], i.number or 0)
        for id, i in enumerate(identities)
    ]
    return corpus


def _session_times(path: Path) -> list[dict[Visit, float]]:
    """The dates and the nominal months in any table with `session` in its name."""
    rows = []
    for member in Walk().path(path):
        if "session" in member.name.rpartition("/")[2].lower() and not member.is_clutter:
            table = read_table(member.load(), member.name)
            rows += table.rows if table else []
    return [
        {(row.subject, row.session): row.date.toordinal() for row in rows if row.date},
        {(row.subject, row.session): row.month for row in rows if row.month is not None},
    ]


def _session_places(identities: list[Identity], times: list[dict[Visit, float]]) -> dict[Visit, int]:
    """Each subject's sessions in the order of their times or, unless all have one, of their labels."""
    labels = defaultdict(set)
    for identity in identities:
        if identity.genuine is not False:
            labels[identity.subject].add(identity.session)
    places: dict[Visit, int] = defaultdict(int)
    for subject, own in labels.items():
        ordered = sorted(own, key=lambda label: natural_order(label or ""))
        for known in times:
            found = {label: known.get((subject, label), known.get((None, label))) for label in own}
            if None not in found.values():
                ordered.sort(key=lambda label: found[label] or 0)
                break
        places.update({(subject, label): place for place, label in enumerate(ordered)})
    return places
