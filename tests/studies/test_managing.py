import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from sigstudy.studies.dataset import study_dataset
from sigstudy.studies.grid import session_grid
from sigstudy.studies.models import Ink, Study
from sigstudy.studies.roster import schedule_of
from tests.factories import make_member, make_study


@pytest.fixture
def study(db, client):
    study = make_study()
    client.force_login(make_member(study, "admin", sees_ink=True))
    return study


def url(name, study, *ids):
    return reverse(f"studies:{name}", args=[study.pk, *ids])


def logged(study):
    return list(study.audit_entries.order_by("pk").values_list("action", "detail"))


def test_whoever_creates_a_study_is_its_admin(db, client):
    user = User.objects.create_user("lead", is_staff=True)
    client.force_login(user)
    client.post(reverse("studies:new"), {"name": "Cohort"})
    assert list(Study.objects.get(name="Cohort").memberships.values_list("user", "role")) == [
        (user.pk, "admin")
    ]


def test_a_subject_is_created_found_and_edited(study, client):
    client.post(url("new_subject", study), {"code": "007", "birth_year": 1951})
    subject = study.subjects.get(code="007")
    client.post(url("edit_subject", study, subject.pk), {"code": "007", "birth_year": 1952, "hand": "left"})
    subject.refresh_from_db()
    assert (subject.birth_year, subject.hand) == (1952, "left")
    assert [row["subject"] for row in client.get(url("subjects", study), {"q": "07"}).context["rows"]] == [
        subject
    ]
    assert logged(study) == [("subject created", "007"), ("subject edited", "007: birth_year, hand")]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"code": "SYN002"}, "Another subject of this study has this code"),
        ({"birth_date": "1950-01-01", "birth_year": 1951}, "disagree"),
        ({"birth_date": "2999-01-01"}, "future"),
        ({"birth_year": 1860}, "too old to sign at session 1"),
    ],
)
def test_an_impossible_subject_is_refused(study, client, fields, message):
    subject = study.subjects.get(code="SYN001")
    assert message in client.post(url("edit_subject", study, subject.pk), {"code": "SYN001"} | fields).text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"label": "1"}, "another session with this label"),
        ({"label": "3", "date": "1900-01-01"}, "too young or too old"),
    ],
)
def test_an_impossible_session_is_refused(study, client, fields, message):
    assert message in client.post(url("new_session", study, study.subjects.first().pk), fields).text


def test_a_signature_moves_only_among_its_subjects_sessions(study, client):
    signature = study.signatures.filter(session__label="1", genuine=True).first()
    own = signature.session.subject.sessions.get(label="2")
    other = study.subjects.exclude(sessions=own).first().sessions.first()
    for session in (own, other):
        client.post(
            url("edit_signature", study, signature.pk), {"session": session.pk, "genuine": False, "number": 9}
        )
    signature.refresh_from_db()
    assert (signature.session, signature.genuine) == (own, False)


def test_exclusion_takes_a_reason_and_can_be_reversed(study, client):
    signature = study.signatures.first()

    def left_out():
        return study_dataset(study).table.set_index("id").loc[signature.pk, "left_out"]

    client.post(url("exclude", study, signature.pk), {"reason": " "})
    assert left_out() == ""
    client.post(url("exclude", study, signature.pk), {"reason": "pen slipped"})
    assert left_out() == "excluded: pen slipped"
    client.post(url("include", study, signature.pk))
    assert left_out() == ""
    assert [action for action, _ in logged(study)] == ["signature excluded", "signature included"]


def test_removing_a_session_takes_its_signatures_only_when_confirmed(study, client):
    session = study.subjects.first().sessions.get(label="2")
    client.get(url("remove_session", study, session.pk))
    assert Ink.objects.count() == 21
    client.post(url("remove_session", study, session.pk))
    assert Ink.objects.count() == 18


def test_the_original_comes_back_unchanged_under_a_safe_name(study, client):
    signature = study.signatures.first()
    study.signatures.filter(pk=signature.pk).update(file='a/"<b>\r\nX: y.html')
    response = client.get(url("original", study, signature.pk))
    assert b"".join(response.streaming_content) == signature.ink.original
    assert response["Content-Disposition"] == r'attachment; filename="\"<b>X: y.html"'
    assert response["Content-Type"] == "application/octet-stream"


def test_the_grid_shows_what_is_short_missing_or_flagged(study):
    first, second, third = study.subjects.order_by("code")
    first.sessions.get(label="2").delete()
    second.sessions.get(label="1").signatures.filter(genuine=True, number=1).update(excluded_reason="smudged")
    third.sessions.get(label="1").signatures.filter(genuine=True, number=1).update(flags="Odd.")
    columns, rows = session_grid(schedule_of(study, subjects := [first, second, third]), subjects)
    assert [(column.label, column.usual_count) for column in columns] == [("1", 3), ("2", 3)]
    assert [[cell and (cell.usable, cell.short, cell.flagged) for cell in cells] for _, cells in rows] == [
        [(3, False, 0), None],
        [(2, True, 0), (3, False, 0)],
        [(3, False, 1), (3, False, 0)],
    ]
