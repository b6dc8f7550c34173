"""What a change of the data, a withdrawal, a move and a removal do to runs."""

from django.contrib.auth.models import User
from django.db.models import Min, Q, QuerySet
from django.dispatch import receiver

from sigstudy.runs.lifecycle import end_run
from sigstudy.runs.models import VARIABLE, CachedPage, Run
from sigstudy.runs.rules import default_runs, refresh_defaults
from sigstudy.runs.storage import INPUTS, load_columns
from sigstudy.runs.stripping import strip
from sigstudy.studies import signals
from sigstudy.studies.models import StoredSignature, Study, Subject
from sigstudy.studies.removal import Removal


@receiver(signals.data_changed)
def follow_data(sender: Study, **_: object) -> None:
    for run in sender.runs.filter(state=Run.State.ACTIVE, subjects__withdrawn_at__isnull=False).distinct():
        end_run(run, Run.State.CANCELLED, "A subject withdrew consent while this was running.")
    # Outdated runs are seldom opened, and their pages are larger than their tables.
    CachedPage.objects.filter(run__study=sender).exclude(run__in=default_runs(sender)).delete()
    refresh_defaults(sender)


@receiver(signals.signatures_moving)
def follow_move(sender: Study, signatures: QuerySet[StoredSignature], target: Subject, **_: object) -> None:
    """The target took part in these runs under another's code, so their consent now counts there."""
    target.runs.add(*sender.runs.filter(_has_read(signatures)))


@receiver(signals.removing)
def strip_runs(sender: Study, removal: Removal, **_: object) -> dict[str, int]:
    runs = list(_affected(removal))
    strip(sender, runs, removal.cause)
    return {"analyses": sum(run.state == Run.State.DONE for run in runs)}


@receiver(signals.variable_withheld)
def strip_runs_with_variable(sender: Study, name: str, **_: object) -> int:
    """A run that has yet to take its inputs will take them without it."""
    with_inputs = sender.runs.filter(tables__name=INPUTS).defer("summary")
    runs = [run for run in with_inputs if any(load_columns(run, INPUTS, [name]))]
    finished = sum(run.state == Run.State.DONE for run in runs)
    strip(sender, runs, VARIABLE)
    return finished


@receiver(signals.weighing_removal)
def list_others_runs(sender: Study, removal: Removal, user: User, **_: object) -> list[str]:
    runs = _affected(removal).filter(automatic=False, state__in=[Run.State.ACTIVE, Run.State.DONE])
    return [
        f"The results of run {run.pk}, {run.title}, by {run.requested_by or 'a removed account'}"
        for run in runs.exclude(requested_by=user).select_related("requested_by").order_by("pk")
    ]


def _affected(removal: Removal) -> QuerySet[Run]:
    took_part = Run.subjects.through.objects.filter(subject__in=removal.subjects).values("run")
    return removal.study.runs.filter(Q(pk__in=took_part) | _has_read(removal.signatures)).defer("summary")


def _has_read(signatures: QuerySet[StoredSignature]) -> Q:
    """Ids only rise, so a run holds a signature if its owner took part and it was there by then."""
    firsts = dict(signatures.order_by().values_list("session__subject").annotate(first=Min("pk")))
    owners = signatures.values("session__subject")
    parts = Run.subjects.through.objects.filter(subject__in=owners)
    rows = parts.values_list("run", "subject", "run__last_signature")
    return Q(pk__in={run for run, subject, last in rows if last >= firsts[subject]})
