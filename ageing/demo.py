"""The synthetic study that `sigstudy serve --demo` shows."""

from django.db import transaction

from ageing.methods.synthesis import Cohort
from ageing.methods.synthesis.files import cohort_files
from sigstudy.pen.walking import Member
from sigstudy.studies.models import Study
from sigstudy.uploads.receive.commands import import_members

NAME = "Demo (synthetic)"
_DESCRIPTION = (
    "Generated from the sigma-lognormal model; no person wrote these signatures. 29 subjects sign at months "
    "0, 2, 4, 6, 12 and 15, and 28 young and 23 older subjects sign once. Ageing is planted, far faster than "
    "in life: more and shorter strokes, a lower μ and a smaller size. Nothing is planted in the angles or "
    "in σ."
)


def create_demo(cohort: Cohort | None = None) -> tuple[Study, bool]:
    """Returns the study and whether it is new. Workers then import and analyse it like any upload.

    The study and its staged files are written in one transaction, so a kill leaves both or neither.
    """
    if existing := Study.objects.filter(settings__has_key="demo").first():
        return existing, False
    members = [Member(name, text.encode) for name, text in cohort_files(cohort or Cohort())]
    described = {"description": _DESCRIPTION, "synthetic": True, "settings": {"demo": True}}
    with transaction.atomic():
        study, created = Study.objects.get_or_create(name=NAME, defaults=described)
        if created:
            import_members(study, "Synthetic cohort", members)
    return study, created
