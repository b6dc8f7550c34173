from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from tests.factories import run_jobs
from tests.pen.files import plain_csv


class Sender:
    """A member at the upload pages. Workers do their part after each request."""

    def __init__(self, study, user):
        self.study, self.user, self.client = study, user, Client()
        self.client.force_login(user)

    def url(self, name, *arguments):
        return reverse(
            f"uploads:{name}", args=[self.study.pk, *(getattr(each, "pk", each) for each in arguments)]
        )

    def send(self, files, query="", work=True):
        sent = [SimpleUploadedFile("file", data) for data in files.values()]
        self.client.post(self.url("new") + query, {"files": sent, "paths": list(files), "title": "Batch"})
        if work:
            run_jobs()
        return self.study.uploads.latest("pk")

    def post(self, name, upload, *arguments, query="", work=True, **data):
        response = self.client.post(self.url(name, upload, *arguments) + query, data)
        if work:
            run_jobs()
        upload.refresh_from_db()
        return response

    def add(self, files, query=""):
        upload = self.send(files, query)
        self.post("confirm", upload)
        assert upload.state == "done"
        return upload

    def page(self, upload):
        return self.client.get(upload.get_absolute_url()).text


def signatures(*names, first_seed=0):
    return {name: plain_csv(seed) for seed, name in enumerate(names, first_seed)}


def filed(study):
    """(subject, session, genuine) by file."""
    rows = study.signatures.values_list("file", "session__subject__code", "session__label", "genuine")
    return {file: tuple(rest) for file, *rest in rows}


def statuses(upload):
    return dict(upload.readings.values_list("name", "status"))
