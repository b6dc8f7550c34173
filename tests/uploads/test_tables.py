from datetime import date

import pytest
from django.urls import reverse

from sigstudy.studies.models import Session
from sigstudy.studies.roster import timeline
from tests.pen import files
from tests.uploads.sending import signatures

SUBJECTS = {"people.xlsx": files.workbook([["ID", "DOB", "Sex"], ["007", date(1951, 3, 4), "F"]])}
SESSIONS = {"visits.csv": b"subject;session;date;device\n007;1;23.11.2020;Intuos\n"}
INK = signatures("007/1/a.csv")


@pytest.mark.parametrize(
    "order", [(SUBJECTS, SESSIONS, INK), (INK, SESSIONS, SUBJECTS), (SESSIONS | INK | SUBJECTS,)]
)
def test_tables_come_before_after_or_with_the_signatures(study, student, order):
    for sent in order:
        student.add(sent)
    subject, session = study.subjects.get(), Session.objects.get()
    assert (subject.code, subject.birth_date, subject.sex) == ("007", date(1951, 3, 4), "female")
    assert (session.date, session.device, session.signatures.count()) == (date(2020, 11, 23), "Intuos", 1)


def test_ambiguous_dates_are_asked_about(study, student):
    upload = student.send({"s.csv": b"subject,birth_date\n007,04/03/1951\n"})
    assert "does the day or the month come first in “04/03/1951”" in student.page(upload)
    student.post("confirm", upload)
    assert not study.subjects.exists()
    student.post("dates", upload, order="month")
    student.post("confirm", upload)
    assert study.subjects.get().birth_date == date(1951, 4, 3)


@pytest.mark.parametrize("first", [0, 1])
def test_an_age_that_another_table_makes_impossible_is_refused_by_row(study, student, first):
    tables = [
        b"subject,birth_date\nA,2001-01-01\nB,1950-01-01\n",
        b"subject,session,date\nA,1,1999-05-05\nB,1,1999-05-05\n",
    ]
    student.add({"first.csv": tables[first]})
    upload = student.add({"second.csv": tables[1 - first]})
    assert "second.csv, line 2: the subject would be too young or too old" in student.page(upload)
    assert list(
        Session.objects.exclude(subject__birth_date=None).values_list("subject__code", flat=True)
    ) == ["B"]


@pytest.mark.parametrize("day", [date(2020, 2, 1), date(2020, 7, 1), date(2020, 12, 31)])
def test_an_age_holds_at_the_first_session(study, student, day):
    student.add(
        {
            "ages.csv": b"subject,age\nA,59\n",
            "s.csv": f"subject,session,date\nA,2,2023-01-01\nA,1,{day}\n".encode(),
        }
    )
    assert int(timeline(study.subjects.get(), Session.objects.all())[0].age) == 59


def test_a_schedule_applies_to_every_subject(student):
    student.add(signatures("A/2/a.csv", "B/2/b.csv") | {"schedule.csv": b"session,month\n2,12\n"})
    assert [each.offset_days for each in Session.objects.all()] == [365.25, 365.25]


def test_only_an_admins_table_replaces_values_and_undo_restores_them(study, student, admin):
    student.add(SUBJECTS)
    corrected = {"s.csv": b"subject,birth_date,sex,hand\n007,1952-03-04,m,left\n"}
    assert "only an admin" in student.page(student.send(corrected))
    upload = admin.send(corrected)
    assert "2 values in the study will be replaced" in admin.page(upload)
    admin.post("confirm", upload)
    assert study.subjects.get().birth_date == date(1952, 3, 4)
    typed = {"code": "007", "birth_date": "1952-03-04", "sex": "other", "hand": "left"}
    admin.client.post(reverse("studies:edit_subject", args=[study.pk, study.subjects.get().pk]), typed)
    admin.post("undo", upload)
    assert study.subjects.values_list("birth_date", "sex", "hand").get() == (date(1951, 3, 4), "other", "")
