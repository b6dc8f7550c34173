"""Forms that are sent twice, or at the same moment as another change."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from threading import Barrier
from urllib.parse import urlencode, urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from sigstudy.accounts.links import setup_token
from tests.browsing import PASSWORD, create_administrator, create_study
from tests.factories import make_member, make_study

NEWCOMER = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}
ONE_PAGE = {"csrfmiddlewaretoken": "as on one page"}


@pytest.fixture
def study(db, client):
    study = make_study(subjects=2, signatures=1, forgeries=0)
    client.force_login(make_member(study, "admin"))
    return study


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("new_session", {"label": "3"}),
        ("erase_subject", {"confirmation": "SYN001"}),
        ("withdraw", {}),
        ("members", {"role": "analyst"}),
        ("new_subject", {"code": "new"}),
        ("erase", {"confirmation": "Study"}),
    ],
)
def test_a_repeat_does_nothing_and_leads_to_the_same_page(study, client, name, fields):
    of_a_subject = [study.subjects.first().pk] * (name in ("new_session", "erase_subject", "withdraw"))
    url = reverse(f"studies:{name}", args=[study.pk, *of_a_subject])
    first, second = (client.post(url, fields | ONE_PAGE) for _ in range(2))
    assert first.url == second.url
    assert study.audit_entries.count() == (name != "erase")


def test_the_same_form_on_a_new_page_or_after_another_is_a_new_act(study, client):
    url = reverse("studies:members", args=[study.pk])
    for token in ("first page", "second page", "first page"):
        client.post(url, {"role": "analyst", "csrfmiddlewaretoken": token})
    assert study.invitations.count() == 3


def test_an_invitations_link_is_shown_once_and_a_reload_makes_no_other(study, client):
    url = reverse("studies:members", args=[study.pk])
    assert "/join/" in client.post(url, {"role": "analyst"}, follow=True).text
    assert "/join/" not in client.get(url).text
    assert study.invitations.count() == 1


@pytest.mark.parametrize("has_account", [False, True])
def test_a_double_click_on_join_leads_into_the_study(study, client, has_account):
    link = client.post(reverse("studies:members", args=[study.pk]), {"role": "analyst"}, follow=True).context[
        "link"
    ]
    user = has_account and User.objects.create_user("newcomer")
    for _ in range(2):
        browser = Client()  # which has dropped the first answer, and its cookies
        if user:
            browser.force_login(user)
        assert browser.post(link, NEWCOMER, follow=True).request["PATH_INFO"] == study.get_absolute_url()
    assert Client().post(link, NEWCOMER | {"password1": "a guess"}).status_code == 404
    assert study.audit_entries.filter(action="role given").count() == 1


def test_a_double_click_on_the_first_account_logs_in(db):
    for _ in range(2):
        answer = Client().post(reverse("accounts:setup", args=[setup_token()]), NEWCOMER, follow=True)
        assert answer.context["user"].is_superuser


def test_requests_at_the_same_moment_never_fail_and_do_their_work_once(installation, page):
    """With the real server, whose processes and threads run them side by side."""
    installation.serve()
    create_administrator(page, installation.setup_link)
    create_study(page, "Study")
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}

    def post(path, fields):
        return send(f"{installation.url}/studies/1/{path}", cookies, fields)

    def at_once(*requests):
        start = Barrier(len(requests))
        with ThreadPoolExecutor(len(requests)) as pool:
            return sorted(pool.map(lambda request: (start.wait(), post(*request))[1], requests))

    for subject in range(1, 9):
        post("subjects/new/", {"code": f"P{subject}"})
        new_session = f"subjects/{subject}/sessions/new/", {"label": "1"}
        assert at_once(new_session, new_session, new_session) == [302] * 3
        erase = f"subjects/{subject}/erase/", {"confirmation": f"P{subject}"}
        edit = f"subjects/{subject}/edit/", {"code": f"P{subject}", "sex": "other"}
        assert set(at_once(erase, edit, erase)) <= {302, 404}
    for action in ("session created", "subject erased"):
        assert installation.count(f"studies_auditentry WHERE action = '{action}'") == 8


def send(url, cookies, fields):
    """The status of a form's answer, without following it."""
    address, body = urlsplit(url), urlencode(fields | {"csrfmiddlewaretoken": cookies["sigstudy_csrf"]})
    headers = {
        "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
        "Content-Type": "application/x-www-form-urlencoded",
    }
    with closing(HTTPConnection(address.netloc)) as connection:
        connection.request("POST", address.path, body, headers)
        return connection.getresponse().status
