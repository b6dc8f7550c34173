"""What a study should hold, in plain Python. Nothing is taken back here: values are worked out afresh."""

import datetime
from dataclasses import dataclass, field, replace

SUBJECT_VALUES, SESSION_VALUES = ("birth", "sex", "hand", "grade"), ("date", "device", "score")
VARIABLES = {"grade": ("category", "subject"), "score": ("number", "session")}
UNCONFIRMED = ("reading", "preview")
STUDY, RELIED_ON = "study", "order relied on"


@dataclass(eq=False)
class Person:
    code: str
    by_hand: bool = False
    withdrawn: bool = False
    former_codes: list = field(default_factory=list)

    def __repr__(self):
        return self.code


@dataclass(eq=False)
class Visit:
    person: Person
    label: str
    by_hand: bool = False

    def __repr__(self):
        return "/".join(self.place)

    @property
    def place(self):
        return self.person.code, self.label


@dataclass(eq=False)
class File:
    """A recording on its way, under the names that it would be filed under now."""

    name: str
    data: bytes
    code: str
    label: str
    genuine: bool
    number: int
    device: str = ""


@dataclass(eq=False)
class Row:
    code: str
    label: str | None
    values: dict


@dataclass(eq=False)
class Batch:
    """An upload. `files` and `rows` are what it has yet to add."""

    pk: int
    by_admin: bool
    files: list
    rows: list
    state: str = "reading"
    order: list = field(default_factory=list)

    def __repr__(self):
        return f"upload {self.pk} ({self.state})"


@dataclass(eq=False)
class Recording:
    file: File
    batch: Batch
    visit: Visit
    genuine: bool
    excluded: str = ""
    also_in: list = field(default_factory=list)  # later batches that held it in the same place

    def __repr__(self):
        return f"{self.file.name} of {self.batch} in {self.visit}"


class Model:
    def __init__(self):
        self.people, self.visits, self.batches = [], [], []
        self.recordings = []  # in the order in which they entered
        self.said = []  # (batch, or None if it was typed; record; name; value), oldest first
        self.named = set()  # (batch, record), by a row of a table
        self.filed = set()  # (batch, record), by a signature
        self.typed_over = set()  # (batch, visit): someone has typed over the device of these recordings

    def person(self, code):
        return next((each for each in self.people if each.code == code), None)

    def visit(self, code, label):
        return next((each for each in self.visits if each.place == (code, label)), None)

    def within(self, record, batch=None):
        """The recordings of a person or a visit."""
        found = [each for each in self.recordings if record in (each.visit, each.visit.person)]
        return [each for each in found if batch in (None, each.batch)]

    def value(self, record, name):
        value = None
        for _, about, what, new in self.said:
            if (about, what) == (record, name) and not _is_year_of(new, value):
                value = new
        if name == "device" and value is None:
            heard = (each for each in self.within(record) if (each.batch, record) not in self.typed_over)
            return next((each.file.device for each in heard if each.file.device), None)
        return value

    def values(self, record):
        names = SUBJECT_VALUES if isinstance(record, Person) else SESSION_VALUES
        return {name: self.value(record, name) for name in names}

    @property
    def order(self):
        relied_on = (value for _, _, name, value in self.said if name == RELIED_ON)
        return self.value(STUDY, "order") or next(relied_on, [])

    def is_vouched_for(self, record):
        return record.by_hand or any(about is record for _, about in self.named | self.filed)

    def prune(self):
        self.visits = [each for each in self.visits if self.is_vouched_for(each)]
        visited = [visit.person for visit in self.visits]
        self.people = [p for p in self.people if self.is_vouched_for(p) or p.withdrawn or p in visited]

    def ensure(self, code, label=None):
        """The person and, with a label, their visit. Either may be new."""
        if not self.person(code):
            self.people.append(Person(code))
        if label and not self.visit(code, label):
            self.visits.append(Visit(self.person(code), label))
        return [self.person(code), self.visit(code, label)] if label else [self.person(code)]

    # Uploads

    def takes(self, file):
        person = self.person(file.code)
        return not (person and person.withdrawn) and all(r.file.data != file.data for r in self.recordings)

    def _note_duplicate(self, batch, file):
        refused = self.person(file.code) and self.person(file.code).withdrawn
        for each in self.recordings:
            person = each.visit.person
            same = each.file.data == file.data and file.code in (person.code, *person.former_codes)
            if same and not refused and batch not in (each.batch, *each.also_in):
                each.also_in.append(batch)

    def forget_duplicates(self, batch):
        for each in self.recordings:
            each.also_in = [other for other in each.also_in if other is not batch]

    def take_out(self, recording):
        """It leaves the study, unless another batch held it too."""
        if not recording.also_in:
            self.recordings.remove(recording)
            return
        old, heir, visit = recording.batch, recording.also_in.pop(0), recording.visit
        if (old, visit) not in self.typed_over and any(each.file.device for each in self.within(visit, old)):
            self.typed_over.discard((heir, visit))
        elif not any(each.file.device for each in self.within(visit, heir)):
            self.typed_over.add((heir, visit))
        recording.batch = heir
        self.filed |= {(heir, visit), (heir, visit.person)}
        relied_on = {source: value for source, _, name, value in self.said if name == RELIED_ON}
        if old in relied_on and heir not in relied_on:
            self.said.append((heir, STUDY, RELIED_ON, relied_on[old]))

    def begin(self, batch):
        """Its subjects, sessions, tables and order enter before its first signature."""
        earlier = [*self.people, *self.visits]
        for file in batch.files:
            self._note_duplicate(batch, file)
        batch.files = [file for file in batch.files if self.takes(file)]
        for file in batch.files:
            self.filed |= {(batch, each) for each in self.ensure(file.code, file.label)}
        for row in batch.rows:
            known = (self.person(row.code), self.visit(row.code, row.label))
            withdrawn = known[0] and known[0].withdrawn
            refused = withdrawn or any(self._contradicts(row, each) for each in known if each in earlier)
            if batch.by_admin or not refused:
                for record in self.ensure(row.code, row.label):
                    self.named.add((batch, record))
                    stated = [name for name in self.values(record) if name in row.values]
                    self.said += [(batch, record, name, row.values[name]) for name in stated]
        batch.rows = []
        self._enter_order(batch)

    def _contradicts(self, row, record):
        pairs = [(old, row.values.get(name)) for name, old in self.values(record).items()]
        return any(a and b and a != b and not _is_year_of(a, b) and not _is_year_of(b, a) for a, b in pairs)

    def _enter_order(self, batch):
        """An order must place every known label. One that files rely on stays while no other is stated."""
        kept = [label for label in batch.order if label in self.order]
        allowed = sorted(kept) == sorted(self.order) if batch.by_admin else kept == self.order
        if allowed and batch.order != self.order:
            self.said.append((batch, STUDY, "order", batch.order))
        codes = {file.code for file in batch.files}
        if any(visit.person.code in codes and visit.label in self.order for visit in self.visits):
            self.said.append((batch, STUDY, RELIED_ON, self.order))

    def add(self, batch, file):
        """It is left out if its session has been removed since the import began."""
        batch.files.remove(file)
        self._note_duplicate(batch, file)
        if self.takes(file) and (visit := self.visit(file.code, file.label)):
            self.recordings.append(Recording(file, batch, visit, file.genuine))
            self._arrive(self.recordings[-1], visit)

    def finish(self, batch):
        assert not batch.files, "the import has ended without these"
        batch.state = "done"
        self._leave(batch, [*self.people, *self.visits])

    def take_back(self, batch, people=None):
        """All that it said of these people and their visits, or without `people`, of anything."""

        def stays(source, record):
            return source is not batch or not (people is None or getattr(record, "person", record) in people)

        self.recordings = [each for each in self.recordings if stays(each.batch, each.visit)]
        self.said = [each for each in self.said if stays(*each[:2])]
        self.named = {each for each in self.named if stays(*each)}
        self.filed = {each for each in self.filed if stays(*each)}

    def move(self, recordings, code, label=""):
        batch, sources = recordings[0].batch, [each.visit for each in recordings]
        for recording in recordings:
            self._arrive(recording, self.ensure(code, label or recording.visit.label)[1])
        if batch.state != "importing":  # or its other files may still need the place
            self._leave(batch, [*sources, *(visit.person for visit in sources)])

    def _arrive(self, recording, visit):
        recording.visit = visit
        self.filed |= {(recording.batch, visit), (recording.batch, visit.person)}
        if recording.file.device:
            self.typed_over.discard((recording.batch, visit))

    def _leave(self, batch, records):
        self.filed -= {(batch, each) for each in records if not self.within(each, batch)}

    # By hand

    def type(self, record, values):
        for name, value in values.items():
            if value != self.value(record, name):
                self.said = [each for each in self.said if each[1:3] != (record, name)]
                self.said.append((None, record, name, value))
                if name == "device":
                    self.typed_over |= {(each.batch, record) for each in self.within(record)}
                if value:
                    record.by_hand = True

    def type_order(self, order):
        if order != self.order:
            self.said = [each for each in self.said if each[1] != STUDY] + [(None, STUDY, "order", order)]

    def rename_person(self, person, code):
        for each in self._on_their_way():
            if each.code == person.code:
                each.code = code
        person.former_codes.append(person.code)
        person.code = code

    def rename_visit(self, visit, label):
        for each in self._on_their_way():
            if (each.code, each.label) == visit.place:
                each.label = label
        visit.label = label

    def _on_their_way(self):
        return [each for batch in self.batches for each in (*batch.files, *batch.rows)]

    def remove_visit(self, visit):
        self.recordings = [each for each in self.recordings if each.visit is not visit]
        self.visits.remove(visit)

    def erase(self, person):
        """A table or a file that is still unread might be about anyone."""
        codes = [code for code in (person.code, *person.former_codes) if self.person(code) in (None, person)]
        ink = [each.file.data for each in self.within(person)]
        for batch in self.batches:
            others = [file for file in batch.files if file.code not in codes and file.data not in ink]
            if batch.state == "reading" or (
                batch.state == "preview" and (batch.rows or others != batch.files)
            ):
                batch.state = "discarded"
            batch.files, batch.rows = others, []
        for visit in [each for each in self.visits if each.person is person]:
            self.remove_visit(visit)
        self.people.remove(person)


def copies(items):
    return [replace(each) for each in items]


def _is_year_of(year, day):
    return isinstance(day, datetime.date) and day.year == year
