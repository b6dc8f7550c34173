"""Which upload said what about a subject, a session or the study, so that any one can be taken back.

A record's value is what its facts give in their order. A value that was typed is a fact of no upload, and
typing drops the earlier facts. A record stays for as long as a fact says that it exists. One fact holds all
that an upload said of a record's variables, and these rules hold for each of them.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from sigstudy.cores import in_batches
from sigstudy.pen.metadata.roster import EXISTS, ORDER, VALUES, Key, Roster, Value, updated
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Session, StoredSignature, Study, Subject
from sigstudy.studies.signatures import IDS_PER_QUERY, load_signatures
from sigstudy.uploads.joining import CODE, restore_codes, save_codes
from sigstudy.uploads.models import Fact, Origin, Upload
from sigstudy.uploads.variables import DECLARED, forget_values, save_variables, settle_variables

Record = Study | Subject | Session
_About = tuple[int | None, int | None, str]  # a subject's id, a session's, and the name of a fact

ALIAS = "alias"  # the name of a fact whose value is the code by which a table called the subject

_COLUMNS = {
    Subject: ["birth_date", "birth_year", "sex", "hand", "age", VALUES],
    Session: ["date", "offset_days", "device", "age", VALUES],
}
_EMPTY: dict[str, Value] = {"sex": "", "hand": "", "device": "", ORDER: []}


def save_roster(upload: Upload, roster: Roster) -> int:
    """Saves what the roster was told, under the lock that it was read under. Counts the changed records."""
    save_codes(upload, roster)
    for old, new in roster.relabelled.items():
        Session.objects.filter(subject__study=upload.study, label=old).update(label=new)
        audit(upload.study, upload.user, "session edited", f"Labels, to match upload {upload.pk}")
    save_variables(upload, roster)
    records = _records(upload.study, roster)
    changed = {key for (key, name), was in roster.earlier.items() if was != roster.get(key, name)}
    for key, name in roster.earlier:
        if key in changed:
            setattr(records[key], name, _stored(name, roster.get(key, name)))
    _save([records[key] for key in records if key in changed or key in roster.created])

    def fact(key: Key, name: str, value: Value, **more: object) -> Fact:
        subject = records[Key(key.subject)].pk if key.subject else None
        session = records[key].pk if key.session else None
        return Fact(
            study=upload.study, subject_id=subject, session_id=session, name=name, value=value, **more
        )

    known = _facts_of(upload.study, [records[key] for key in records if key not in roster.created])
    typed = [fact(key, name, was) for (key, name), was in roster.earlier.items() if was is not None]
    for each in typed:
        spoken_for = known.get((each.subject_id, each.session_id, each.name))
        if each.name == VALUES:
            held = each.value or {}
            each.value = {name: text for name, text in held.items() if name not in (spoken_for or ())}
        elif spoken_for is not None:
            each.value = None
    Fact.objects.bulk_create(each for each in typed if each.value not in (None, {}))
    Fact.objects.bulk_create(
        fact(said.key, said.fact, said.value, upload=upload, implied=said.implied)
        for said in roster.statements.values()
    )
    Fact.objects.bulk_create(
        fact(Key(subject), ALIAS, code, upload=upload)
        for code, subject in roster.joined.items()
        if Key(subject) in records
    )
    return len(changed | roster.created) + len(roster.renamed) + len(roster.relabelled) + len(roster.declared)


def aliases_of(study: Study) -> dict[str, str]:
    """By a table's code, the subject whom it was joined to."""
    joins = study.facts.filter(name__in=[CODE, ALIAS]).order_by("pk").values_list("value", "subject__code")
    return {str(code): subject for code, subject in joins}


def recorded_labels(study: Study) -> set[str]:
    """Of the sessions that have recordings, or whose recordings are being added."""
    filed = study.facts.filter(name=EXISTS, implied=True, session__isnull=False)
    sources: list[QuerySet[Any]] = [filed, study.signatures.all()]
    return {label for rows in sources for label in rows.values_list("session__label", flat=True).distinct()}


def retract(study: Study, facts: QuerySet[Fact]) -> None:
    """Deletes these facts, and gives their records the values that the others leave."""
    restore_codes(study, facts)
    declared = list(facts.filter(name__startswith=DECLARED).values_list("name", flat=True))
    about_fields = facts.exclude(name__in=[EXISTS, CODE, ALIAS]).exclude(name__startswith=DECLARED)
    touched = set(about_fields.values_list("subject", "session", "name"))
    taken_back = _variables_in(facts)
    subjects = Subject.objects.filter(pk__in=facts.values("subject")).in_bulk()
    sessions = Session.objects.filter(pk__in=facts.values("session")).in_bulk()
    facts.delete()
    values: dict[_About, Value] = dict.fromkeys(touched)
    remaining = study.facts.filter(subject__in=subjects) | study.facts.filter(subject=None)
    for fact in remaining.exclude(name=EXISTS).order_by("implied", "pk"):
        if (key := (fact.subject_id, fact.session_id, fact.name)) in values:
            values[key] = updated(values[key], _parsed(fact), fact.implied)
    records: list[Record] = []
    for (subject, session, name), value in values.items():
        records.append(sessions[session] if session else subjects[subject] if subject else study)
        if name == VALUES:  # what was typed since the last upload is in no fact
            held, gone = getattr(records[-1], name), taken_back[subject, session, name]
            untouched = {variable: text for variable, text in held.items() if variable not in gone}
            value = updated(value, untouched, implied=False)
        setattr(records[-1], name, _stored(name, value))
    _save(dict.fromkeys(records))
    settle_variables(study, declared)


def follow_recordings(study: Study, sessions: QuerySet[Session]) -> None:
    """After signatures have left or joined these sessions: the earliest that is there now implies the device.

    An upload that has no implied fact in a session was typed over there, and stays so.
    """
    stale = study.facts.filter(session__in=sessions, name="device", implied=True)
    if not (heard := set(stale.values_list("upload", "session"))):
        return
    there = Origin.objects.filter(signature__session__in=stale.values("session")).order_by("pk")
    rows = there.values_list("pk", "upload", "signature__session", "signature__session__subject")
    devices: dict[tuple[int, int, int], str] = {}
    for pk, upload, session, subject in rows:
        wanted = (upload, session) in heard and (upload, session, subject) not in devices
        if wanted and (device := load_signatures([pk])[pk].recording.device):
            devices[upload, session, subject] = device
    last = stale.latest("pk").pk
    Fact.objects.bulk_create(
        Fact(
            study=study,
            upload_id=upload,
            subject_id=subject,
            session_id=session,
            name="device",
            value=device,
            implied=True,
        )
        for (upload, session, subject), device in devices.items()
    )
    retract(study, stale.filter(pk__lte=last))


def vacated(upload: Upload) -> QuerySet[Fact]:
    """What its signatures imply of the subjects and sessions in which it has none."""
    # Not correlated: SQLite would go through the upload's signatures once for each subject.
    sessions = upload.signatures.values("session").distinct()
    subjects = upload.signatures.values("session__subject").distinct()
    held = Q(session__in=sessions) | Q(session=None, subject__in=subjects)
    return upload.facts.filter(Q(name=EXISTS) | Q(session__isnull=False), implied=True).exclude(held)


def forget_typed_over(record: Record, before: Mapping[str, Any]) -> None:
    """No undo may bring back, or take away, what someone has typed."""
    names = ["birth" if field.startswith("birth") else field for field in before if field != VALUES]
    owner: dict[str, Record | None] = (
        {"session": record}
        if isinstance(record, Session)
        else {"subject": record, "session": None}
        if isinstance(record, Subject)
        else {"study": record, "subject": None}
    )
    Fact.objects.filter(**owner, name__in=names).delete()
    if VALUES in before:
        forget_values(Fact.objects.filter(**owner), before[VALUES])


def unfounded(
    subjects: QuerySet[Subject], without: Upload | None = None
) -> tuple[QuerySet[Session], QuerySet[Subject]]:
    """Of these subjects and their sessions, those that nothing speaks for, but perhaps `without`."""
    facts, signatures = Fact.objects.filter(name=EXISTS), StoredSignature.objects.all()
    if without:
        facts, signatures = facts.exclude(upload=without), signatures.exclude(pk__in=without.sole_signatures)
    theirs = Session.objects.filter(subject__in=subjects)
    sessions = theirs.filter(
        ~Exists(facts.filter(session=OuterRef("pk"))),
        ~Exists(signatures.filter(session=OuterRef("pk"))),
        by_hand=False,
    )
    # Someone who has withdrawn stays, so that their files are refused if they are sent again.
    alone = subjects.filter(~Exists(facts.filter(subject=OuterRef("pk"))), by_hand=False, withdrawn_at=None)
    return sessions, alone.exclude(pk__in=theirs.exclude(pk__in=sessions).values("subject"))


def _records(study: Study, roster: Roster) -> dict[Key, Record]:
    """Of every key that the roster has a statement on, the subjects first. New ones are not saved yet."""
    keys = [key for key, _, _ in roster.statements]
    codes = list(dict.fromkeys(key.subject for key in keys if key.subject))
    records: dict[Key, Record] = {Key(): study}
    for batch in in_batches(codes, IDS_PER_QUERY):
        subjects = {subject.code: subject for subject in study.subjects.filter(code__in=batch)}
        sessions = Session.objects.filter(subject__in=subjects.values()).select_related("subject")
        records |= {
            Key(code): subjects.get(code) or Subject(study=study, code=code, by_hand=False) for code in batch
        }
        records |= {Key(session.subject.code, session.label): session for session in sessions}
    for key in keys:
        if key not in records:
            records[key] = Session(subject=records[Key(key.subject)], label=key.session, by_hand=False)  # type: ignore[misc]
    return records


def _facts_of(study: Study, records: list[Record]) -> dict[_About, set[str]]:
    """What there are facts about, each with the variables that those name."""
    ids = [record.pk for record in records if isinstance(record, Subject)]
    groups = [study.facts.filter(subject__in=batch) for batch in in_batches(ids, IDS_PER_QUERY)]
    groups.append(study.facts.filter(subject=None))
    found: dict[_About, set[str]] = {}
    for group in groups:
        found |= {row: set() for row in group.values_list("subject", "session", "name")} | _variables_in(
            group
        )
    return found


def _variables_in(facts: QuerySet[Fact]) -> dict[_About, set[str]]:
    found = defaultdict[_About, set[str]](set)
    for subject, session, values in facts.filter(name=VALUES).values_list("subject", "session", "value"):
        found[subject, session, VALUES].update(values or ())
    return found


def _save(records: Iterable[Record]) -> None:
    by_model = defaultdict[type, list[Any]](list)
    for record in records:
        by_model[type(record)].append(record)
    for study in by_model[Study]:
        study.save(update_fields=[ORDER])
    for model, columns in _COLUMNS.items():
        model._default_manager.bulk_create(
            by_model[model], update_conflicts=True, update_fields=columns, unique_fields=["id"]
        )


def _stored(name: str, value: Value) -> Value:
    return _EMPTY.get(name) if value is None else value


def _parsed(fact: Fact) -> Value:
    if fact.name in ("birth", "date") and isinstance(fact.value, str):
        return datetime.date.fromisoformat(fact.value)
    return fact.value
