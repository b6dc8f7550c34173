"""What cannot be searched for is varied: whoever may not know a value gets the same pages whatever it is."""

import re
from datetime import date

import pytest
from django.db import transaction

from tests.planted.crawling import crawl
from tests.planted.lab import Lab, table

YEARS = (1999, 1950, 1975, 1998, 1948, 1977)
_BY_CHANCE = re.compile(
    r'name="csrfmiddlewaretoken" value="\w+"|"X-CSRFToken": "\w+"|\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:+]*'
)


def pages_with(day=1, years_older=0, sex="female", hand="right"):
    """Each viewer's pages. The study is taken back afterwards, so the next has the same ids."""
    with transaction.atomic():
        lab = Lab(subjects=len(YEARS))
        subjects = list(lab.study.subjects.order_by("pk"))
        born = [date(year - years_older, 3, day) for year in YEARS]
        rows = [f"{subject},{birth},{sex},{hand},," for subject, birth in zip(subjects, born, strict=True)]
        lab.add("admin", {"people.csv": table(*rows, f"{subjects[0]},{born[0]},,,1,1901-01-01")})
        lab.send("admin", {"waiting.csv": table(f"{subjects[1]},{born[2]},,,,")})
        lab.analyse_by_hand()
        clients = {viewer: lab.clients[viewer] for viewer in ("admin", "analyst", "uploader")}
        signature = lab.study.signatures.filter(session__subject=subjects[0], session__label="2").first()
        pages = crawl(lab.study, clients, [subjects[0].pk], [signature.pk])
        transaction.set_rollback(True)
    return {(page.viewer, page.address): _BY_CHANCE.sub("", page.text) for page in pages}


def differing(one, other, viewer):
    """An export for sharing has new codes each time."""
    keys = [key for key in one | other if key[0] == viewer and key[1].ticked != "for_sharing"]
    return [key[1] for key in keys if one.get(key) != other.get(key)]


@pytest.fixture(scope="module")
def usual(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        return pages_with()


def test_only_an_admin_can_tell_the_day_of_birth(usual, db):
    later = pages_with(day=31)
    assert differing(usual, later, "analyst") == differing(usual, later, "uploader") == []
    told = {(address.name, address.ticked) for address in differing(usual, later, "admin")}
    told.remove(("accounts:password_link", ""))  # new each time
    assert told == {("studies:edit_subject", ""), ("uploads:detail", ""), ("results:tables", "identified")}


def test_an_uploader_cannot_tell_age_sex_or_hand(usual, db):
    others = pages_with(years_older=7, sex="male", hand="left")
    assert differing(usual, others, "uploader") == []
    told = {address.name for address in differing(usual, others, "analyst")}
    assert {"studies:subject", "ageing:groups", "results:inputs", "results:report"} <= told


def test_an_analysts_own_table_does_not_confirm_a_guessed_day_of_birth(db):
    lab = Lab(subjects=1)
    guesses = {f"guess{day}.csv": table(f"SYN001,1950-03-{day:02},,,,") for day in range(1, 32)}
    upload, previews = lab.send("analyst", guesses), set()
    for born in ("1950-03-05", "1950-03-19"):
        lab.post("admin", "studies:edit_subject", lab.study.subjects.get(), code="SYN001", birth_date=born)
        previews.add(_BY_CHANCE.sub("", lab.members["analyst"].page(upload)))
    assert len(previews) == 1
