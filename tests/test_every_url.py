"""Walks every URL as every kind of user."""

import csv
import io
import re
import zipfile

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import reverse

from sigstudy.studies.models import Study
from tests.factories import make_member
from tests.site import MARKUP, NEEDS, make_site, url_parameters

STRANGERS = {"anyone"}
USERS = STRANGERS | {"user"}
ALLOWED = {
    "anonymous": STRANGERS,
    "outsider": USERS,
    "uploader": USERS | {"uploader"},
    "uploader with ink": USERS | {"uploader", "ink"},
    "analyst": USERS | {"uploader", "analyst"},
    "admin": USERS | {"uploader", "analyst", "admin"},
    "site admin": USERS | {"uploader", "analyst", "admin", "ink", "analyst with ink", "site admin"},
}
DRAWINGS = re.compile(r'<svg class="ink"|"scaleanchor"')


@pytest.fixture(scope="module")
def site(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield make_site()
        transaction.set_rollback(True)


def client_of(who, study):
    client = Client()
    if who == "site admin":
        client.force_login(User.objects.create_superuser("root"))
    elif who == "outsider":
        client.force_login(make_member(Study.objects.create(name="Another"), "admin", sees_ink=True))
    elif who != "anonymous":
        client.force_login(make_member(study, who.split()[0], sees_ink=who.endswith("ink")))
    return client


def visit(client, method, url, **data):
    """Leaves the database, and the login, as they were."""
    cookies = client.cookies.output(header="")
    with transaction.atomic():
        response = getattr(client, method)(url, data)
        transaction.set_rollback(True)
    client.cookies.load(cookies)
    return response


def pages(site, client):
    responses = {name: visit(client, "get", site.url(name)) for name in NEEDS}
    return {
        name: response
        for name, response in responses.items()
        if response.status_code == 200 and response["Content-Type"].startswith("text/html")
    }


def test_every_url_is_known():
    assert set(url_parameters()) == set(NEEDS)


@pytest.mark.parametrize("who", ALLOWED)
def test_each_url_lets_in_those_with_its_right_and_no_others(site, db, who):
    client, wrong = client_of(who, site.study), []
    for name, need in NEEDS.items():
        responses = [visit(client, method, site.url(name)) for method in ("get", "post")]
        answers = {
            "login" if r.get("Location", "").startswith("/accounts/login/?next") else r.status_code
            for r in responses
        }
        if need == "anyone":
            expected = {200, 404}  # one-time links, with a wrong token
        elif need in ALLOWED[who]:
            expected = {200, 302, 405} | (
                {403} if name.startswith("review:") else set()
            )  # see test_review.py
        elif who == "anonymous":
            expected = {"login"}
        else:
            hidden = name != "studies:new" and (need == "site admin" or who == "outsider")
            expected = {404 if hidden else 403}
        if expected == {403} and 403 in answers:
            answers.discard(
                405
            )  # where the right depends on the object, GET is refused before it is looked up
        if not answers <= expected:
            wrong.append((name, answers))
    assert wrong == []


def test_the_admin_of_one_study_reaches_nothing_of_another_through_it(site, db):
    client, own = client_of("outsider", site.study), Study.objects.get(name="Another")
    reached = [
        name
        for name, parameters in url_parameters().items()
        if "study_id" in parameters and any(p.endswith("_id") for p in parameters[1:])
        for method in ("get", "post")
        if visit(client, method, site.url(name, study_id=own.pk)).status_code not in (404, 405)
    ]
    assert set(reached) == {"runs:progress"}  # which answers "reload" for any run that is not active here


def test_every_page_of_an_empty_study_opens(db):
    study = Study.objects.create(name="Empty")
    client = client_of("site admin", study)
    for name in [name for name, parameters in url_parameters().items() if parameters == ("study_id",)]:
        assert visit(client, "get", reverse(name, args=[study.pk])).status_code in (200, 302, 405), name


def test_no_page_draws_a_signature_without_the_right_to_see_ink(site, db):
    def drawing(who):
        return {
            name
            for name, page in pages(site, client_of(who, site.study)).items()
            if DRAWINGS.search(page.text)
        }

    assert {"studies:signature", "verification:explain", "verification:eigenspaces"} <= (
        drawn := drawing("site admin")
    )
    assert {"review:flagged", "review:reread"} <= drawn
    assert drawing("admin") == set()


@pytest.mark.parametrize("name", ["results:tables", "results:report"])
def test_an_export_holds_ink_only_if_asked_for_by_someone_who_may_see_it(site, db, name):
    def holds_ink(response):
        if name == "results:report":
            return bool(DRAWINGS.search(response.text.partition("</main>")[0]))
        return "strokes.csv" in zipfile.ZipFile(io.BytesIO(response.getvalue())).namelist()

    allowed, refused = client_of("site admin", site.study), client_of("admin", site.study)
    assert not holds_ink(allowed.post(site.url(name)))
    assert holds_ink(allowed.post(site.url(name), {"with_ink": "on"}))
    assert refused.post(site.url(name), {"with_ink": "on"}).status_code == 403
    assert site.study.audit_entries.filter(action="export").count() == 2


def test_pages_keep_markup_as_text_and_run_no_inline_script(site, db):
    shown = pages(site, client_of("site admin", site.study))
    assert len(shown) > 50
    for name, page in shown.items():
        assert "<a href='/planted'>" not in page.text, name
        assert not re.search(r"<script(?![^>]*(?: src=|application/json))|<[^>]+\son[a-z]+=\"", page.text), (
            name
        )
        assert "default-src 'self'" in page["Content-Security-Policy"]
        assert "script-src" not in page["Content-Security-Policy"]
        assert "no-store" in page["Cache-Control"]


def test_exported_text_stays_text_and_the_codebook_covers_every_column(site, db):
    response = client_of("site admin", site.study).post(site.url("results:tables"), {"with_ink": "on"})
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    tables = {
        name: list(csv.reader(io.StringIO(archive.read(name).decode("utf-8-sig"), newline="")))
        for name in archive.namelist()
        if name.endswith(".csv")
    }
    cells = {cell for rows in tables.values() for row in rows for cell in row}
    assert f"'{MARKUP}" in cells
    assert not any(cell.startswith("=") for cell in cells)
    described = {(file, column) for file, column, _, description in tables.pop("codebook.csv") if description}
    assert {(name, column) for name, rows in tables.items() for column in rows[0]} <= described
    assert all("synthetic" in rows[0] for rows in tables.values())


def test_an_oversized_request_is_refused_unread(site, db):
    response = client_of("admin", site.study).post(site.url("uploads:new"), CONTENT_LENGTH=str(2**31))
    assert response.status_code == 413
