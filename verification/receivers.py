"""What a removal, and a run that gives up its results, do to scores and enrolments."""

from django.contrib.auth.models import User
from django.db.models import CharField, Q, Value
from django.db.models.functions import Cast, Concat
from django.dispatch import receiver

from sigstudy.runs.stripping import runs_stripped
from sigstudy.studies import signals
from sigstudy.studies.models import Study
from sigstudy.studies.removal import Removal
from verification.models import Alignments, Enrolment


@receiver(runs_stripped)
def drop_scores(sender: Study, **_: object) -> None:
    """Scores are shared between runs, and any that hold what was removed belong to stripped runs alone."""
    sender.score_sets.exclude(runs__stripped="").only("pk").delete()


@receiver(signals.removing)
def drop_alignments(sender: Study, removal: Removal, **_: object) -> None:
    """A subject is an impostor in other subjects' alignments too."""
    if removal.subjects.exists():
        Alignments.objects.filter(subject__study=sender).delete()


@receiver(signals.weighing_removal)
def list_others_enrolments(sender: Study, removal: Removal, user: User, **_: object) -> list[str]:
    affected = Enrolment.objects.filter(
        Q(subject__in=removal.subjects)
        | Q(references__in=removal.signatures)
        | Q(references__in=removal.departing)
    )
    people = affected.exclude(enrolled_by=user).values_list("enrolled_by__username", flat=True).distinct()
    return [f"References chosen for verification, by {name or 'another member'}" for name in people]


@receiver(signals.ink_replaced)
def retire_scores(sender: Study, **_: object) -> None:
    """Finished runs keep theirs, but no later one may build on them. Anyone can be anyone's impostor."""
    sender.score_sets.update(task_key=Concat(Value("retired "), Cast("pk", CharField())), basis="")
    Alignments.objects.filter(subject__study=sender).delete()
