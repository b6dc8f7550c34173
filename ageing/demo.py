"""The synthetic study that `sigstudy serve --demo` shows."""

from django.db import transaction

from ageing.methods.statistics.options import Options
from ageing.methods.synthesis import Cohort
from ageing.methods.synthesis.files import cohort_files
from ageing.runs import ANALYSIS, as_choices, primary_setting
from sigstudy.pen.walking import Member
from sigstudy.studies.models import Study
from sigstudy.uploads.receive.commands import import_members

NAME = "Demo (synthetic)"
_DESCRIPTION = (
    "Generated from the sigma-lognormal model; no person made these recordings. 29 subjects sign at months "
    "0, 2, 4, 6, 12 and 15, and 28 young and 23 older subjects sign once. Ageing is planted, far faster than "
    "in life: more and shorter strokes, a lower μ and a smaller size. Nothing is planted in the angles or "
    "in σ. Each session also has two spirals and a MoCA score, and half the subjects are patients. Planted "
    "in the spirals alone: patients have more tremor and deviation, their spirals shrink over time, and a "
    "lower score goes with slower drawing. Differences in the spirals’ speed, strokes and fluency follow."
)
_COMPARED = Options(compare=("group", "moca"), adjust=("age",))
_PRIMARY = ["signature: n_strokes", "spiral: tremor_power"]


def create_demo(cohort: Cohort | None = None) -> tuple[Study, bool]:
    """Returns the study and whether it is new. Workers then import and analyse it like any upload.

    The study and its staged files are written in one transaction, so a kill leaves both or neither.
    """
    if existing := Study.objects.filter(settings__has_key="demo").first():
        return existing, False
    cohort = cohort or Cohort(clinical=True)
    members = [Member(name, text.encode) for name, text in cohort_files(cohort)]
    choices = as_choices(_COMPARED if cohort.clinical else Options())["choices"]
    described = {
        "description": _DESCRIPTION,
        "synthetic": True,
        "settings": {"demo": True, ANALYSIS: choices} | primary_setting(_PRIMARY * cohort.clinical, 0),
    }
    with transaction.atomic():
        study, created = Study.objects.get_or_create(name=NAME, defaults=described)
        if created:
            import_members(study, "Synthetic cohort", members)
    return study, created
