"""An evaluation as a run, and the settings that it records."""

from collections.abc import Sequence
from dataclasses import asdict, fields

from django.contrib.auth.models import User

from sigstudy.pen.tasks import SIGNATURE
from sigstudy.runs.models import Run
from sigstudy.runs.rules import request_run
from sigstudy.studies.models import Study
from verification.methods import Design
from verification.methods.catalogue import BUILT_IN, DEFAULT_MATCHER, MATCHERS, VERSION
from verification.methods.installed import all_matchers

EVALUATION = "verification"
# Past this many signatures only the default matcher runs by itself, so that an upload shows its results soon.
LARGE_STUDY = 5000
_LISTS = "enrol", "test"


def basis(study: Study) -> dict[str, object]:
    return {"matcher_version": VERSION}


def default_choices(study: Study) -> dict[str, object]:
    """The design is left for the run to choose, since it follows from the data."""
    is_large = study.signatures.filter(task=SIGNATURE).count() > LARGE_STUDY
    return {"matchers": [DEFAULT_MATCHER] if is_large else list(MATCHERS)}


def as_choices(matchers: Sequence[str], design: Design) -> dict[str, object]:
    """The seed is the run's own field. With an installed matcher's version, a new one runs anew."""
    chosen = {name: value for name, value in asdict(design).items() if name not in ("seed", *_LISTS)}
    chosen |= {name: list(labels) for name in _LISTS if (labels := getattr(design, name))}
    installed = {
        name: each.description
        for name, each in all_matchers().items()
        if name in matchers and name not in BUILT_IN
    }
    return {"matchers": list(matchers)} | chosen | ({"installed": installed} if installed else {})


def design_of(run: Run) -> Design:
    chosen = {f.name: run.settings[f.name] for f in fields(Design) if f.name in run.settings}
    chosen |= {name: tuple(chosen.get(name, ())) for name in _LISTS}
    return Design(**chosen, seed=run.seed)


def request_evaluation(study: Study, matchers: Sequence[str], design: Design, user: User | None) -> Run:
    title = f"Verification: {design.description}"
    return request_run(study, EVALUATION, as_choices(matchers, design), user, seed=design.seed, title=title)
