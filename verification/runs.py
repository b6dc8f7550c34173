"""An evaluation as a run, and the settings that it records."""

from collections.abc import Sequence
from dataclasses import asdict, fields

from django.contrib.auth.models import User

from sigstudy.pen.tasks import SIGNATURE
from sigstudy.runs.models import Run
from sigstudy.runs.rules import request_run
from sigstudy.studies.models import Study
from verification.methods import Design
from verification.methods.catalogue import DEFAULT_MATCHER, MATCHERS, VERSION

EVALUATION = "verification"
# Past this many signatures only the default matcher runs by itself, so that an upload shows its results soon.
LARGE_STUDY = 5000


def basis(study: Study) -> dict[str, object]:
    return {"matcher_version": VERSION}


def default_choices(study: Study) -> dict[str, object]:
    """The design is left for the run to choose, since it follows from the data."""
    is_large = study.signatures.filter(task=SIGNATURE).count() > LARGE_STUDY
    return {"matchers": [DEFAULT_MATCHER] if is_large else list(MATCHERS)}


def as_choices(matchers: Sequence[str], design: Design) -> dict[str, object]:
    """The seed is the run's own field."""
    return {"matchers": list(matchers)} | {name: v for name, v in asdict(design).items() if name != "seed"}


def design_of(run: Run) -> Design:
    chosen = {f.name: run.settings[f.name] for f in fields(Design) if f.name in run.settings}
    return Design(**chosen, seed=run.seed)


def request_evaluation(study: Study, matchers: Sequence[str], design: Design, user: User | None) -> Run:
    title = f"Verification: {design.description}"
    return request_run(study, EVALUATION, as_choices(matchers, design), user, seed=design.seed, title=title)
