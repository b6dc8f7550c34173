from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from sigstudy.accounts.links import setup_token
from sigstudy.studies.models import Study
from tests.browsing import PASSWORD
from tests.factories import make_member

pytestmark = pytest.mark.django_db

ACCOUNT = {"username": "first", "password1": PASSWORD, "password2": PASSWORD}


def log_in(username, password, forwarded=""):
    return (
        Client(headers={"X-Forwarded-For": forwarded})
        .post(reverse("accounts:login"), {"username": username, "password": password})
        .status_code
    )


def test_the_setup_link_works_once(client):
    link = reverse("accounts:setup", args=[setup_token()])
    assert client.post(reverse("accounts:setup", args=["guess"]), ACCOUNT).status_code == 404
    assert client.post(link, ACCOUNT).status_code == 302
    assert Client().post(link, ACCOUNT | {"username": "second"}).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]


def test_a_weak_password_is_refused(client):
    weak = ACCOUNT | {"password1": "password", "password2": "password"}
    assert "too common" in client.post(reverse("accounts:setup", args=[setup_token()]), weak).text


def test_logins_are_throttled_until_an_administrator_helps(admin_client):
    user = User.objects.create_user("analyst", password=PASSWORD)
    assert [log_in("analyst", "wrong") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert log_in("analyst", PASSWORD) == 429
    admin_client.post(reverse("accounts:password_link", args=[user.pk]))
    assert log_in("analyst", PASSWORD) == 302


def test_a_new_user_chooses_their_password_through_a_one_time_link(admin_client):
    link = admin_client.post(
        reverse("accounts:new_user"), {"username": "new", "is_active": "on"}, follow=True
    ).context["link"]
    assert not User.objects.get(username="new").has_usable_password()
    visitor = Client()
    visitor.post(visitor.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert log_in("new", PASSWORD) == 302
    assert "no longer valid" in Client().get(link).text


def test_an_administrator_cannot_lock_themselves_out(admin_client, admin_user):
    admin_client.post(reverse("accounts:edit_user", args=[admin_user.pk]), {"username": "admin"})
    assert admin_client.post(reverse("accounts:remove_user", args=[admin_user.pk])).status_code == 404
    admin_user.refresh_from_db()
    assert admin_user.is_active and admin_user.is_superuser


def test_studies_log_who_becomes_a_site_administrator_or_is_removed(admin_client):
    study, user = Study.objects.create(name="Study"), User.objects.create_user("other")
    admin_client.post(
        reverse("accounts:edit_user", args=[user.pk]),
        {"username": "other", "is_superuser": "on", "is_active": "on"},
    )
    admin_client.post(reverse("accounts:remove_user", args=[user.pk]))
    details = study.audit_entries.values_list("detail", flat=True)
    assert list(details) == ["other: a site administrator", "other: account removed"]


def test_without_a_proxy_a_claimed_address_does_not_escape_the_lockout():
    assert [log_in("analyst", "wrong", f"192.0.2.{n}") for n in range(5)][-1] == 429


def test_behind_a_proxy_only_guesses_from_many_addresses_lock_out_the_owner(settings):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    User.objects.create_user("analyst", password=PASSWORD)
    guesses = [log_in("analyst", "wrong", f"198.51.100.{n}, 192.0.2.1") for n in range(30)]
    assert guesses == [200] * 4 + [429] * 26
    assert log_in("analyst", PASSWORD, "192.0.2.2") == 302
    assert log_in("analyst", "wrong", "not an address") == 200
    for n in range(10, 28):
        log_in("analyst", "wrong", f"192.0.2.{n}")
    assert log_in("analyst", PASSWORD, "192.0.2.2") == 429


def test_a_members_studies_log_password_links_deactivations_and_renames(admin_client):
    study, another = Study.objects.create(name="Study"), Study.objects.create(name="Another")
    user = make_member(study, "analyst", username="member")
    link = reverse("accounts:password_link", args=[user.pk])
    admin_client.post(link)
    visitor = Client()
    form = visitor.get(admin_client.get(link).context["link"]).url
    visitor.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    edit = reverse("accounts:edit_user", args=[user.pk])
    admin_client.post(edit, {"username": "member"})
    admin_client.post(edit, {"username": "renamed", "is_active": "on"})
    assert list(study.audit_entries.order_by("pk").values_list("actor", "action", "detail")) == [
        ("admin", "password link made", "member"),
        ("admin", "password link made", "member"),
        ("member", "password link used", "member"),
        ("admin", "account deactivated", "member"),
        ("admin", "account reactivated", "renamed"),
        ("admin", "account renamed", "member: now renamed"),
    ]
    assert not another.audit_entries.exists()


@pytest.mark.parametrize(("days_left", "expired"), [(0, False), (-1, True)])
def test_an_expired_role_says_so_wherever_it_is_listed(admin_client, days_left, expired):
    study = Study.objects.create(name="Study")
    make_member(study, "analyst").memberships.update(last_day=timezone.localdate() + timedelta(days_left))
    for page in (reverse("accounts:users"), reverse("studies:members", args=[study.pk])):
        assert (">expired<" in admin_client.get(page).text) == expired
