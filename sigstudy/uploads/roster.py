"""The subjects and sessions that an upload creates or edits: worked out in memory, then saved at once."""

from collections import defaultdict
from typing import Any

from sigstudy.studies.models import Session, Subject
from sigstudy.uploads.models import Change, Upload

Key = tuple[str, str | None]  # a subject's code, and a session's label or None for the subject


class Roster:
    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.subjects = {subject.code: subject for subject in upload.study.subjects.all()}
        self.sessions: defaultdict[str, dict[str, Session]] = defaultdict(dict)  # by code, then label
        self.created: set[Key] = set()
        self.edits: defaultdict[Key, dict[str, list[Any]]] = defaultdict(dict)  # field -> [before, after]
        codes = {subject.pk: code for code, subject in self.subjects.items()}
        for session in Session.objects.filter(subject__study=upload.study):
            self.sessions[codes[session.subject_id]][session.label] = session

    def subject(self, code: str) -> Subject:
        if code not in self.subjects:
            self.subjects[code] = Subject(study=self.upload.study, code=code)
            self.created.add((code, None))
        return self.subjects[code]

    def session(self, code: str, label: str) -> Session:
        if label not in self.sessions[code]:
            self.sessions[code][label] = Session(subject=self.subject(code), label=label)
            self.created.add((code, label))
        return self.sessions[code][label]

    def record(self, key: Key) -> Subject | Session:
        code, label = key
        return self.subject(code) if label is None else self.session(code, label)

    def current(self, key: Key, field: str) -> Any:
        """A field's value, without creating its record. None where it is empty."""
        code, label = key
        record = self.subjects.get(code) if label is None else self.sessions[code].get(label)
        value = getattr(record, field, None)
        return None if value == "" else value

    def set(self, key: Key, field: str, value: Any) -> None:
        record = self.record(key)
        if (before := getattr(record, field)) != value:
            self.edits[key].setdefault(field, [before, value])[1] = value
            setattr(record, field, value)

    def fill(self, key: Key, field: str, value: Any) -> None:
        if value not in (None, "") and self.current(key, field) is None:
            self.set(key, field, value)

    def save(self) -> None:
        """Call it under the study's lock, in the transaction that made this roster."""
        keys = [key for key in self._keys() if key in self.created or key in self.edits]
        for model, fields in (
            (Subject, ["birth_date", "birth_year", "sex", "hand"]),
            (Session, ["date", "offset_days", "device"]),
        ):
            records: list[Any] = [record for record in map(self.record, keys) if isinstance(record, model)]
            model.objects.bulk_create(
                records, update_conflicts=True, update_fields=fields, unique_fields=["id"]
            )
        Change.objects.bulk_create(
            Change(
                upload=self.upload,
                subject=self.subjects[code],
                session=None if label is None else self.sessions[code][label],
                created=(code, label) in self.created,
                fields=self.edits.get((code, label), {}),
            )
            for code, label in keys
        )

    def _keys(self) -> list[Key]:
        return [(code, label) for code in self.subjects for label in (None, *self.sessions[code])]
