"""A study's subjects and sessions as a roster, and their schedule."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from sigstudy.pen.errors import first_few
from sigstudy.pen.metadata.roster import SESSION_FACTS, VALUES, Key, Roster
from sigstudy.pen.schedule import Schedule
from sigstudy.studies.models import Session, StoredSignature, Study, Subject
from sigstudy.studies.variables import variables_of

_MOST_NAMED = 8
_FACTS = ("sex", "hand", "age", VALUES)  # of a subject, beside their birth


class PlacedSession(NamedTuple):
    session: Session
    elapsed_days: float | None
    age: float | None


def roster_of(study: Study, subjects: QuerySet[Subject]) -> Roster:
    roster, codes = Roster(study.start_date, study.session_order), {}
    roster.variables = variables_of(study)
    rows = subjects.order_by("pk").values_list("pk", "code", "birth_date", "birth_year", *_FACTS)
    for pk, code, birth_date, birth_year, *facts in rows:
        roster.know(Key(code), {"birth": birth_date or birth_year, **dict(zip(_FACTS, facts, strict=True))})
        codes[pk] = code
    signed = Exists(StoredSignature.objects.filter(session=OuterRef("pk"), genuine=True))
    sessions = Session.objects.filter(subject__in=subjects).order_by("pk").annotate(signed=signed)
    for subject, label, is_signed, *facts in sessions.values_list(
        "subject", "label", "signed", *SESSION_FACTS
    ):
        if subject in codes:  # or they arrived between the two queries
            roster.know(key := Key(codes[subject], label), dict(zip(SESSION_FACTS, facts, strict=True)))
            if is_signed:
                roster.signed.add(key)
    return roster


def schedule_of(study: Study, subjects: Collection[Subject]) -> Schedule:
    """For a page about a few subjects. The others are read only where their dates may settle an order."""
    ids = [subject.pk for subject in subjects]
    schedule = roster_of(study, study.subjects.filter(pk__in=ids)).schedule()
    if schedule.unsettled():
        return roster_of(study, study.consenting_subjects | study.subjects.filter(pk__in=ids)).schedule()
    return schedule


def describe_unordered(study: Study) -> str:
    labels = roster_of(study, study.consenting_subjects).schedule().unordered_labels()
    shown = first_few([f"“{label}”" for label in labels], _MOST_NAMED)
    return (
        f"Neither dates nor numbers settle the order of the sessions {shown} for some subjects, "
        "so analyses leave those subjects out."
    )


def timeline(subject: Subject, sessions: QuerySet[Session]) -> list[PlacedSession]:
    """The subject's `sessions`, earliest first."""
    by_label = {session.label: session for session in sessions}
    visits = schedule_of(subject.study, [subject]).visits(subject.code)
    ages = roster_of(subject.study, Subject.objects.filter(pk=subject.pk)).ages(subject.code, visits)
    return [
        PlacedSession(by_label[visit.label], visit.elapsed_days, age)
        for visit, age in zip(visits, ages, strict=True)
        if visit.label in by_label
    ]
