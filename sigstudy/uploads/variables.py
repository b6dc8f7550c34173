"""Which upload spoke of which variable, so that a variable goes with the last upload that did."""

from collections import Counter
from collections.abc import Collection

from django.db.models import QuerySet

from sigstudy.pen.metadata.roster import VALUES, Roster
from sigstudy.pen.variables import SESSION, SUBJECT
from sigstudy.studies.models import StoredVariable, Study
from sigstudy.studies.roster import roster_of
from sigstudy.uploads.models import Fact, Upload

DECLARED = "variable:"  # begins the name of a fact of the study, whose value is the variable's level


def save_variables(upload: Upload, roster: Roster) -> None:
    study = upload.study
    StoredVariable.objects.bulk_create(
        (
            StoredVariable(study=study, by_hand=False, **roster.variables[n]._asdict())
            for n in roster.declared
        ),
        update_conflicts=True,
        update_fields=["of"],
        unique_fields=["study", "name"],
    )
    Fact.objects.bulk_create(
        Fact(study=study, upload=upload, name=DECLARED + name, value=variable.of)
        for name, variable in roster.declared.items()
    )


def settle_variables(study: Study, retracted: Collection[str]) -> None:
    """After the facts of these names, and their upload's values, were taken back."""
    if not retracted:
        return
    roster = roster_of(study, study.subjects.all())
    held, varying = {name for key in roster.facts for name in roster.values(key)}, roster.varying()
    said = set(study.facts.filter(subject=None, name__in=retracted).values_list("name", "value"))
    for variable in study.variables.filter(by_hand=False):
        if (fact := DECLARED + variable.name) not in retracted:
            continue
        levels = {level for level in (SUBJECT, SESSION) if (fact, level) in said}
        if not levels and variable.name not in held:
            variable.delete()
        elif levels == {SUBJECT} and variable.of == SESSION and variable.name not in varying:
            variable.of = SUBJECT
            variable.save(update_fields=["of"])


def forget_values(facts: QuerySet[Fact], names: Collection[str]) -> None:
    """Takes these variables out of the facts, so that no undo brings their values back."""
    changed = []
    for fact in facts.filter(name=VALUES):
        said = fact.value or {}
        fact.value = {name: text for name, text in said.items() if name not in names}
        changed += [fact] * (fact.value != said)
    Fact.objects.bulk_create(changed, update_conflicts=True, update_fields=["value"], unique_fields=["id"])


def forget_variable(study: Study, name: str) -> None:
    forget_values(study.facts.all(), [name])
    study.facts.filter(subject=None, name=DECLARED + name).delete()


def count_values(upload: Upload) -> Counter[str]:
    """By variable, how many the upload gave."""
    said = upload.facts.filter(name=VALUES).values_list("value", flat=True)
    return Counter(name for values in said.iterator() for name in values or ())
