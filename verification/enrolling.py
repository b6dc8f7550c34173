"""Choosing a subject's references."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from sigstudy.studies.changes import audit
from sigstudy.studies.models import StoredSignature, Subject
from sigstudy.studies.timeline import visits
from verification.methods import Design
from verification.methods.catalogue import DEFAULT_MATCHER
from verification.models import Enrolment
from verification.results import Evaluation, start_evaluation
from verification.thresholds import Conditions, find_yardstick


def usable_signatures(subject: Subject) -> QuerySet[StoredSignature]:
    signatures = StoredSignature.objects.filter(session__subject=subject, genuine=True, excluded_reason="")
    return signatures.select_related("session")


def in_signing_order(subject: Subject, signatures: QuerySet[StoredSignature]) -> list[StoredSignature]:
    timeline = visits(subject, subject.sessions.all(), subject.study.start_date)
    places = {visit.session.pk: place for place, visit in enumerate(timeline)}
    return sorted(signatures, key=lambda stored: (places[stored.session_id], stored.number, stored.pk))


def references_of(subject: Subject) -> list[StoredSignature]:
    """Less those that have since been excluded, removed or moved. Empty if the subject is not enrolled."""
    chosen = Enrolment.references.through.objects.filter(enrolment__subject=subject)
    return in_signing_order(
        subject, usable_signatures(subject).filter(pk__in=chosen.values("storedsignature"))
    )


def usual_reference_count(subject: Subject) -> int:
    default = Evaluation.latest(subject.study)
    return (default.design if default else Design()).references


@transaction.atomic
def enrol(subject: Subject, references: list[StoredSignature], user: User | None) -> Enrolment:
    """A threshold only fits the number of references it was measured with, so another number is evaluated."""
    enrolment, _ = Enrolment.objects.update_or_create(
        subject=subject, defaults={"created_at": timezone.now()}
    )
    enrolment.references.set(references)
    audit(subject.study, user, "subject enrolled", f"References: {len(references)}.", subject)
    conditions = Conditions(len(references))
    yardstick = find_yardstick(subject, DEFAULT_MATCHER, conditions)
    if yardstick and yardstick.conditions != conditions:
        design = replace(yardstick.evaluation.design, references=len(references), ageing=False)
        start_evaluation(subject.study, yardstick.evaluation.matchers, design, user)
    return enrolment
