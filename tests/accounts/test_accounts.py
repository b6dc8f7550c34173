import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from sigstudy.accounts.links import setup_token
from sigstudy.studies.models import Study
from tests.browsing import PASSWORD

pytestmark = pytest.mark.django_db

ACCOUNT = {"username": "first", "password1": PASSWORD, "password2": PASSWORD}


def log_in(username, password):
    return Client().post(reverse("accounts:login"), {"username": username, "password": password}).status_code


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
        reverse("accounts:edit_user", args=[user.pk]), {"username": "other", "is_superuser": "on"}
    )
    admin_client.post(reverse("accounts:remove_user", args=[user.pk]))
    details = study.audit_entries.values_list("detail", flat=True)
    assert list(details) == ["other: a site administrator", "other: account removed"]
