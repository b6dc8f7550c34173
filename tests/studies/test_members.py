from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from sigstudy.studies.models import Study
from tests.browsing import PASSWORD
from tests.factories import make_member

NEWCOMER = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def study(db, client):
    study = Study.objects.create(name="Study")
    client.force_login(make_member(study, "admin"))
    return study


@pytest.fixture
def link(study, client):
    grant = {"role": "analyst", "sees_ink": "on", "last_day": "2999-01-01"}
    return client.post(reverse("studies:members", args=[study.pk]), grant, follow=True).context["link"]


def test_a_link_creates_an_account_with_its_role_once(study, link):
    assert Client().post(link, NEWCOMER, follow=True).request["PATH_INFO"] == study.get_absolute_url()
    membership = study.memberships.get(user__username="newcomer")
    assert (membership.role, membership.sees_ink, membership.last_day.year) == ("analyst", True, 2999)
    assert not membership.user.is_staff
    assert Client().post(link, NEWCOMER | {"username": "second"}).status_code == 404
    assert list(study.audit_entries.values_list("action", flat=True)) == ["invitation made", "role given"]


def test_a_user_with_an_account_joins_by_confirming(study, link):
    visitor = Client()
    visitor.force_login(User.objects.create_user("colleague"))
    visitor.get(link)
    assert visitor.get(study.get_absolute_url()).status_code == 404
    visitor.post(link)
    assert visitor.get(study.get_absolute_url()).status_code == 200


def test_the_database_does_not_hold_the_link(study, link):
    assert link.split("/")[-2] not in str(list(study.invitations.values()))


def test_an_expired_link_is_refused(study, link):
    study.invitations.update(link_expires_at=timezone.now())
    assert Client().post(link, NEWCOMER).status_code == 404


def test_a_revoked_link_is_refused(study, client, link):
    client.post(reverse("studies:revoke_invitation", args=[study.pk, study.invitations.get().pk]))
    assert Client().post(link, NEWCOMER).status_code == 404


@pytest.mark.parametrize(("days_left", "status"), [(0, 200), (-1, 404)])
def test_access_ends_after_its_last_day(study, client, days_left, status):
    study.memberships.update(last_day=timezone.localdate() + timedelta(days=days_left))
    assert client.get(study.get_absolute_url()).status_code == status
    assert len(client.get("/").context["page"]) == (status == 200)


def test_role_changes_take_effect_and_are_logged(study, client):
    colleague = make_member(study, "analyst", username="colleague").memberships.get()
    client.post(reverse("studies:edit_member", args=[study.pk, colleague.pk]), {"role": "uploader"})
    client.post(reverse("studies:remove_member", args=[study.pk, colleague.pk]))
    assert study.memberships.count() == 1
    assert list(study.audit_entries.values_list("action", "detail")) == [
        ("role changed", "colleague: uploader, may not see ink"),
        ("role removed", "colleague: uploader, may not see ink"),
    ]


@pytest.mark.parametrize("change", ["removed", "demoted", "expired", "deactivated", "account removed"])
def test_an_invitation_ends_with_its_makers_right(study, link, change):
    maker, other = study.memberships.get(), Client()
    other.force_login(make_member(study, "admin", username="other"))
    if change in ("removed", "demoted"):
        name = "remove_member" if change == "removed" else "edit_member"
        other.post(reverse(f"studies:{name}", args=[study.pk, maker.pk]), {"role": "analyst"})
    elif change == "expired":
        study.memberships.filter(pk=maker.pk).update(last_day="2020-01-01")
    elif change == "deactivated":
        User.objects.filter(pk=maker.user_id).update(is_active=False)
    else:
        maker.user.delete()
    assert Client().post(link, NEWCOMER).status_code == 404
    assert not other.get(reverse("studies:members", args=[study.pk])).context["invitations"]


def test_the_only_admin_cannot_step_down(study, client, link):
    own = study.memberships.get()
    urls = [reverse(f"studies:{name}", args=[study.pk, own.pk]) for name in ("remove_member", "edit_member")]
    for url in (*urls, link):
        assert "only admin" in client.post(url, {"role": "analyst"}, follow=True).text
    assert study.memberships.get().role == "admin"
    make_member(study, "admin", username="successor")
    client.post(urls[0])
    assert study.memberships.get().user.username == "successor"


def test_a_last_day_in_the_past_is_refused(study, client):
    grant = {"role": "analyst", "last_day": timezone.localdate() - timedelta(1)}
    assert "This day has passed" in client.post(reverse("studies:members", args=[study.pk]), grant).text
    assert not study.invitations.exists()
