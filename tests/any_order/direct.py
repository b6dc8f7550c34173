"""A study written straight from the model, with no history, and what is compared between two studies."""

import csv
import io
import json
import re
from contextlib import contextmanager
from functools import cache

from django.db import transaction

from sigstudy.pen import quality, read_bytes
from sigstudy.studies.changes import changing
from sigstudy.studies.dataset import study_dataset
from sigstudy.studies.models import Session, Study
from sigstudy.uploads.flags import own_flags, refresh_flags
from tests.any_order.model import VARIABLES
from tests.factories import export, store_signature

read = cache(read_bytes)


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def add_variables(study):
    for name, (kind, of) in VARIABLES.items():
        study.variables.create(name=name, label=name, kind=kind, of=of)


def _values(said):
    return {name: said[name] for name in VARIABLES if said.get(name)}


def build(model):
    study = Study.objects.create(name="Direct", session_order=model.order)
    add_variables(study)
    upload, stored = study.uploads.create(), {}
    with changing(study):
        for person in model.people:
            said = model.values(person)
            stored[person] = study.subjects.create(
                code=person.code,
                birth=said["birth"],
                sex=said["sex"] or "",
                hand=said["hand"] or "",
                values=_values(said),
                withdrawn_at=study.created_at if person.withdrawn else None,
            )
        for visit in model.visits:
            said = model.values(visit)
            stored[visit] = stored[visit.person].sessions.create(
                label=visit.label, date=said["date"], device=said["device"] or "", values=_values(said)
            )
        for each in model.recordings:
            file, ink = each.file, read(each.file.data, each.file.name)
            signature = store_signature(stored[each.visit], ink, file.name, each.genuine, file.number)
            if each.excluded:
                signature.excluded_reason = each.excluded
                signature.save()
            upload.origins.create(
                signature=signature,
                study=study,
                fingerprint=quality.fingerprint(ink),
                own_flags=own_flags(ink),
                outline=quality.outline(ink).astype("<f4").tobytes(),
            )
        refresh_flags(study, [stored[person].pk for person in model.people])
    return study


def contents(study):
    study = Study.objects.get(pk=study.pk)
    sessions = Session.objects.filter(subject__study=study)
    place = ("session__subject__code", "session__label")
    signed = ("file", "digest", "genuine", "number", "synthetic", "excluded_reason")
    table = study_dataset(study).table.drop(columns=["id", "subject_id", "session_id"])
    return {
        "subjects": {s.code: (s.birth, s.sex, s.hand, bool(s.withdrawn_at)) for s in study.subjects.all()},
        "sessions": sorted(sessions.values_list("subject__code", "label", "date", "offset_days", "device")),
        "values": {
            s.code: (s.values, dict(s.sessions.values_list("label", "values"))) for s in study.subjects.all()
        },
        "signatures": sorted(study.signatures.values_list(*place, *signed)),
        "flags": dict(study.signatures.exclude(flags="").values_list("digest", "flags")),
        "synthetic": study.synthetic,
        "order": study.session_order,
        "dataset": table.to_csv().splitlines(),
    }


def results(study):
    """The lines of each exported file, less ids and flags, and what each analysis says that it read."""
    files = export(Study.objects.get(pk=study.pk), identified=True)
    analyses = json.loads(files.pop("provenance.json", "{}")).get("analyses", [])
    files = {name: _rounded(text) for name, text in files.items()}
    found = {name: text.splitlines() for name, text in files.items()}
    if "signatures.csv" in files:
        rows = csv.DictReader(io.StringIO(files["signatures.csv"]))
        found["signatures.csv"] = [row | {"signature_id": "", "flags": ""} for row in rows]
    return found | {each["title"]: (each["settings"], each["inputs"]) for each in analyses}


def _rounded(text):
    """A score can differ in its last bits between two studies that hold the same signatures."""
    return re.sub(r"-?\d+\.\d+(?:e-\d+)?", lambda number: str(round(float(number[0]), 8) + 0), text)
