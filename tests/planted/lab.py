"""A study and its members, who do everything through the pages."""

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from sigstudy.runs.rules import default_run
from sigstudy.studies.models import Study
from tests.factories import make_member, make_study, run_jobs
from tests.uploads.sending import Sender


class Lab:
    def __init__(self, subjects=4):
        self.study = study = make_study(subjects=subjects, signatures=6)
        self.members = {
            name: Sender(study, make_member(study, role, sees_ink=True, username=name))
            for name, role in {
                "admin": "admin",
                "analyst": "analyst",
                "uploader": "uploader",
                "sender": "uploader",
            }.items()
        }
        User.objects.filter(username="admin").update(is_superuser=True)
        outsider = Sender(study, make_member(Study.objects.create(name="Another"), "admin", sees_ink=True))
        self.clients = {name: member.client for name, member in self.members.items()}
        self.clients |= {"outsider": outsider.client, "anonymous": Client()}

    def post(self, who, name, *records, work=True, **data):
        """A form that must be accepted."""
        url = reverse(name, args=[self.study.pk, *(record.pk for record in records)])
        response = self.clients[who].post(url, data)
        assert response.status_code == 302, response.text
        if work:
            run_jobs()

    def send(self, who, files):
        """Its title is the folder's name or the file's, as from a browser."""
        sent = [SimpleUploadedFile(path.rpartition("/")[2], data) for path, data in files.items()]
        self.post(
            who, "uploads:new", files=sent, paths=list(files), title=next(iter(files)).partition("/")[0]
        )
        upload = self.study.uploads.latest("pk")
        assert upload.state == "preview"
        return upload

    def add(self, who, files):
        upload = self.send(who, files)
        self.post(who, "uploads:confirm", upload)
        upload.refresh_from_db()
        assert upload.state == "done"
        return upload

    def analyse_by_hand(self):
        """Beside the default analyses: an ageing one, a check of the cut-off and an evaluation."""
        self.post("analyst", "ageing:drift", groups="18-39, 40+", include_poor_fits="on")
        self.post("analyst", "ageing:check_cutoffs", default_run(self.study, "ageing"))
        design = {"protocol": "first", "references": 3, "trials": 1, "seed": 0, "ageing": "on"}
        self.post("analyst", "verification:evaluations", matchers=["dtw", "eigenspace"], **design)
        assert set(self.study.runs.values_list("state", flat=True)) == {"done"}


def table(*rows):
    return "\n".join(["subject,birth date,sex,hand,session,date", *rows]).encode()
