"""What people do at a study's pages. Each action tells the model what it should come to."""

import re
from dataclasses import replace
from itertools import count

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from sigstudy.studies.models import Session, Study
from tests.any_order import files
from tests.any_order.direct import add_variables, read
from tests.any_order.model import Batch, Model, Person, copies
from tests.factories import make_member
from tests.uploads.sending import Sender

RANKING = ("pre", "1", "2", "post")


class Lab:
    """No action does the workers' part; see `working`."""

    def __init__(self):
        self.study, self.model = Study.objects.create(name="Study"), Model()
        add_variables(self.study)
        self.admin = Sender(self.study, make_member(self.study, "admin", sees_ink=True))
        self.uploader = Sender(self.study, make_member(self.study, "uploader"))
        self.seeds = count(1)
        self.sent = []  # the files and rows of each upload, as they were sent
        self.cancelled = set()  # ids of runs

    def member(self, admin):
        return self.admin if admin else self.uploader

    def url(self, name, *records):
        return reverse(name, args=[self.study.pk, *(each.pk for each in records)])

    def post(self, name, *records, admin=True, accepted=True, **data):
        response = self.member(admin).client.post(self.url(name, *records), data)
        assert response.status_code == (302 if accepted else 200), response.text
        return response

    def upload(self, batch):
        return self.study.uploads.get(pk=batch.pk)

    def subject(self, person):
        return self.study.subjects.get(code=person.code)

    def session(self, visit):
        return Session.objects.get(subject=self.subject(visit.person), label=visit.label)

    def signature(self, recording):
        return self.study.signatures.get(digest=read(recording.file.data, recording.file.name).digest)

    # Uploads

    def send(self, places=(), rows=(), kind="tablet", admin=True):
        """Each of `places` is a code, a label and whether the signature is genuine."""
        made = [files.recording(next(self.seeds), *place[:2], kind, *place[2:]) for place in places]
        self.sent.append((made, rows))
        return self.send_again(-1, admin)

    def send_again(self, index, admin=True):
        made, rows = self.sent[index]
        sent = {file.name: file.data for file in made} | ({"visits.csv": files.table(rows)} if rows else {})
        upload = self.member(admin).send(sent, work=False)
        self.model.batches.append(Batch(upload.pk, admin, copies(made), copies(rows)))
        return self.model.batches[-1]

    def state_order(self, batch, ranking):
        url = self.url("uploads:order", batch)
        if order := self._rank(self.member(batch.by_admin), url, ranking):
            batch.order = order

    def confirm(self, batch, ranking=RANKING):
        """With `ranking` as the answer, if the preview asks for the order of sessions."""
        self.post("uploads:confirm", batch, admin=batch.by_admin)
        if (upload := self.upload(batch)).state == "preview":
            assert upload.tables["unordered"]
            known = iter(self.model.order)  # an uploader may add to the order, but not change it
            kept = [next(known) if label in self.model.order else label for label in ranking]
            self.state_order(batch, ranking if batch.by_admin else kept)
            self.post("uploads:confirm", batch, admin=batch.by_admin)
            if (upload := self.upload(batch)).state == "preview":  # only where dates contradict the answer
                assert set(upload.tables["unordered"]) <= set(batch.order)
                assert any(self.model.value(visit, "date") for visit in self.model.visits) or batch.rows
                return
        batch.state = "importing"

    def discard(self, batch):
        self.post("uploads:discard", batch, admin=batch.by_admin)
        batch.state = "discarded"

    def sign(self, visit, device, genuine=True, admin=False):
        number = max((each.file.number for each in self.model.within(visit)), default=0) + 1
        name = f"pad-{'genuine' if genuine else 'forgery'}-{number}.json"
        file = replace(
            files.recording(next(self.seeds), *visit.place, device, genuine), name=name, number=number
        )
        accepted, sent = not visit.person.withdrawn, SimpleUploadedFile("pad.json", file.data)
        self.post(
            "uploads:capture",
            self.session(visit),
            admin=admin,
            accepted=accepted,
            file=sent,
            forgery=not genuine,
        )
        if accepted:
            self.model.batches.append(batch := Batch(self.study.uploads.latest("pk").pk, admin, [file], []))
            self.model.begin(batch)
            self.model.add(batch, file)
            self.model.finish(batch)

    def undo(self, batch):
        self.post("uploads:undo", batch, admin=batch.by_admin)
        if not batch.by_admin and self.upload(batch).state == batch.state:
            assert "needs an admin" in self.uploader.page(self.upload(batch))
            self.post("uploads:undo", batch)
        batch.state = "undoing"

    def move(self, recording, scope, code, label="", create=True):
        """`scope` takes the recording alone, or all that its upload has in its session or of its subject."""
        batch, signature = recording.batch, self.signature(recording)
        source, moved = {
            "signature": (f"pk={signature.pk}", [recording]),
            "session": (f"session={signature.session_id}", self.model.within(recording.visit, batch)),
            "subject": (
                f"session__subject={signature.session.subject_id}",
                self.model.within(recording.visit.person, batch),
            ),
        }[scope]
        url = f"{self.url('uploads:move', batch)}?signature={signature.pk}"
        data = {"source": source, "subject": code, "session": label, "create": create, "destroy": True}
        response = self.member(batch.by_admin).client.post(url, data)
        if not batch.by_admin and "needs an admin" in response.text:
            response = self.admin.client.post(url, data)
        target = self.model.person(code)
        if recording.visit.person.withdrawn or (target and target.withdrawn):
            assert "has withdrawn consent" in response.text
        elif not (target or create) and any(each.code.lower() == code.lower() for each in self.model.people):
            assert "Did you mean" in response.text
        else:
            assert response.status_code == 302, response.text
            self.model.move(moved, code, label)

    # Runs

    def cancel(self, run):
        self.post("runs:cancel", run)
        self.cancelled.add(run.pk)

    def retry(self, run):
        self.post("runs:retry", run)
        self.cancelled.discard(run.pk)

    # By hand

    def create_subject(self, code, values):
        free = not self.model.person(code)
        self.post("studies:new_subject", accepted=free, code=code, **files.as_fields(values))
        if free:
            self.model.people.append(Person(code, by_hand=True))
            self.model.type(self.model.person(code), values)

    def create_session(self, person, label, values, admin=True):
        free, fields = not self.model.visit(person.code, label), files.as_fields(values)
        self.post(
            "studies:new_session", self.subject(person), admin=admin, accepted=free, label=label, **fields
        )
        if free:
            visit = self.model.ensure(person.code, label)[1]
            visit.by_hand = True
            self.model.type(visit, values if admin else values | {"score": None})

    def edit_subject(self, person, code, values):
        free, fields = self.model.person(code) in (None, person), self._filled_in(person, values)
        self.post("studies:edit_subject", self.subject(person), accepted=free, code=code, **fields)
        if free:
            self.model.type(person, values)
            if code != person.code:
                self.model.rename_person(person, code)

    def edit_session(self, visit, label, values):
        free = self.model.visit(visit.person.code, label) in (None, visit)
        fields = self._filled_in(visit, values)
        self.post("studies:edit_session", self.session(visit), accepted=free, label=label, **fields)
        if free:
            self.model.type(visit, values)
            self.model.rename_visit(visit, label)

    def edit_signature(self, recording, visit, genuine):
        fields = {"session": self.session(visit).pk, "genuine": genuine, "number": recording.file.number}
        self.post("studies:edit_signature", self.signature(recording), **fields)
        recording.genuine = genuine
        if visit is not recording.visit:
            self.model.move([recording], *visit.place)

    def exclude(self, recording, reason):
        """An empty reason takes it back in."""
        self.post(
            "studies:exclude" if reason else "studies:include", self.signature(recording), reason=reason
        )
        recording.excluded = reason

    def order_sessions(self, ranking):
        self.model.type_order(self._rank(self.admin, self.url("studies:session_order"), ranking))

    def remove_signature(self, recording):
        self.post("studies:remove_signature", self.signature(recording))
        self.model.recordings.remove(recording)

    def remove_session(self, visit):
        self.post("studies:remove_session", self.session(visit))
        self.model.remove_visit(visit)

    def set_withdrawn(self, person, withdrawn):
        self.post("studies:withdraw" if withdrawn else "studies:restore_consent", self.subject(person))
        person.withdrawn = withdrawn

    def erase(self, person):
        self.post("studies:erase_subject", self.subject(person), confirmation=person.code)
        self.model.erase(person)

    def _filled_in(self, record, values):
        return files.as_fields(self.model.values(record) | values)

    def _rank(self, member, url, ranking):
        """Numbers the sessions that the page asks about, and returns their labels in that order."""
        asked = re.findall(r'name="place-([^"]+)"', member.client.get(url).text)
        order = [label for label in ranking if label in asked]
        response = member.client.post(url, {f"place-{label}": place for place, label in enumerate(order)})
        assert response.status_code == 302, response.text
        return order
