"""Choosing a subject's references."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from sigstudy.pen import Signature
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.studies.changes import audit
from sigstudy.studies.models import StoredSignature, Study, Subject
from sigstudy.studies.roster import timeline
from sigstudy.studies.signatures import load_signatures
from verification.decisions.conditions import Conditions, equipment_of
from verification.decisions.thresholds import Lack, find_yardstick
from verification.methods import Design
from verification.methods.catalogue import DEFAULT_MATCHER
from verification.models import Enrolment
from verification.results import Evaluation
from verification.runs import request_evaluation

USABLE = Q(task=SIGNATURE, genuine=True, excluded_reason="")  # as a reference
# Chosen for the subject whose signature it is now, and not since excluded or given another task.
_IS_REFERENCE = USABLE & Q(session__subject__enrolment__references=F("pk"))


def usable_signatures(subject: Subject) -> QuerySet[StoredSignature]:
    signatures = StoredSignature.objects.filter(USABLE, session__subject=subject)
    return signatures.select_related("session")


def in_signing_order(subject: Subject, signatures: QuerySet[StoredSignature]) -> list[StoredSignature]:
    places = {
        visit.session.pk: place for place, visit in enumerate(timeline(subject, subject.sessions.all()))
    }
    return sorted(signatures, key=lambda stored: (places[stored.session_id], stored.number, stored.file))


def references_of(subject: Subject) -> list[StoredSignature]:
    """Less those since excluded, removed, moved or given another task. Empty if not enrolled."""
    return in_signing_order(subject, usable_signatures(subject).filter(_IS_REFERENCE))


def reference_counts(study: Study) -> dict[int, int]:
    """By the id of each enrolled subject. One who has no reference left is not enrolled."""
    references = study.signatures.filter(_IS_REFERENCE)
    return dict(references.values_list("session__subject").annotate(Count("pk")))


def usual_reference_count(subject: Subject) -> int:
    default = Evaluation.latest(subject.study)
    return (default.design if default else Design()).references


@transaction.atomic
def enrol(subject: Subject, references: list[StoredSignature], user: User | None) -> Enrolment:
    """A threshold only fits the conditions that it was measured under, so new ones are evaluated."""
    enrolment, _ = Enrolment.objects.update_or_create(
        subject=subject, defaults={"created_at": timezone.now(), "enrolled_by": user}
    )
    enrolment.references.set(references)
    audit(subject.study, user, "subject enrolled", f"References: {len(references)}.", subject)
    conditions = expected_conditions(subject, list(load_signatures(each.pk for each in references).values()))
    default = Evaluation.latest(subject.study)
    if default and find_yardstick(subject, conditions) == Lack.NOT_MEASURED:
        request_evaluation(subject.study, default.matchers, conditions.design_like(default.design), user)
    return enrolment


def expected_conditions(subject: Subject, references: list[Signature]) -> Conditions:
    """Those of a decision by the default matcher, on the device that made the references."""
    usual = equipment_of(Evaluation.latest(subject.study))
    return Conditions.of_decision(DEFAULT_MATCHER, references, references[0], usual)
