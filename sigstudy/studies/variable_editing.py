"""Adding, retyping and removing a variable, each with its audit entry."""

from typing import Any

from django.db.models import QuerySet
from django.forms import ModelForm

from sigstudy.pen.variables import Kind
from sigstudy.studies import signals
from sigstudy.studies.access import Access
from sigstudy.studies.changes import audit, changing
from sigstudy.studies.models import Session, StoredVariable
from sigstudy.studies.scrubbing import note_removed_values


def save_variable(access: Access, form: ModelForm) -> int:
    """Counts the analyses that lose their results, because analysts may no longer see its values."""
    variable: StoredVariable = form.instance
    if not form.has_changed():
        return 0
    is_new = variable.pk is None
    with changing(access.study):
        variable.by_hand = True
        variable.save()
        detail = variable.name if is_new else f"{variable}: {', '.join(form.changed_data)}"
        audit(access.study, access.user, f"variable {'created' if is_new else 'edited'}", detail)
        hidden = not is_new and Kind(form.initial["kind"]).analysable and not Kind(variable.kind).analysable
        return _withhold(variable) if hidden else 0


def remove_variable(access: Access, variable: StoredVariable) -> int:
    """With all its values. Counts the analyses that lose their results."""
    study, name = access.study, variable.name
    with changing(study):
        _clear(study.subjects.all(), name)
        _clear(Session.objects.filter(subject__study=study), name)
        signals.variable_removed.send(study, name=name)
        note_removed_values()
        audit(study, access.user, "variable removed", name)
        stripped = _withhold(variable)
        variable.delete()
    return stripped


def _clear(records: QuerySet[Any], name: str) -> None:
    holding = [record for record in records if record.values.pop(name, None) is not None]
    records.bulk_create(holding, update_conflicts=True, update_fields=["values"], unique_fields=["id"])


def _withhold(variable: StoredVariable) -> int:
    counted = signals.variable_withheld.send(variable.study, name=variable.name)
    return sum(int(count or 0) for _, count in counted)
