"""What analyses miss of a study until someone acts. Every page and export of results says so."""

from collections.abc import Iterable
from typing import NamedTuple

from sigstudy.runs.models import Run
from sigstudy.runs.rules import stopped_changes
from sigstudy.studies.models import READ_OTHERWISE, Study


class Gaps(NamedTuple):
    stopped: list[Run]  # changes of the data that ended halfway
    unordered: bool  # subjects are left out until the order of their sessions is given
    read_otherwise: int  # recordings whose originals this release would read differently


def gaps_in(study: Study, runs: Iterable[Run]) -> Gaps:
    """`runs` are the analyses that are shown. An outdated one may have lacked an order that is known now."""
    unordered = any(run.lacks_order and not run.outdated for run in runs)
    return Gaps(list(stopped_changes(study)), unordered, study.signatures.filter(READ_OTHERWISE).count())
