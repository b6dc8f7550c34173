"""A study's variables, and who may see their values. Pages import this, so it stays light."""

from collections.abc import Iterable

from sigstudy.pen.metadata.roster import Roster
from sigstudy.pen.variables import Variable
from sigstudy.studies.access import Access
from sigstudy.studies.models import Study
from sigstudy.studies.roles import Right


def variables_of(study: Study) -> dict[str, Variable]:
    """By name, of all four kinds, in the order in which they came."""
    return {each.name: each.as_variable() for each in study.variables.order_by("pk")}


def visible_variables(access: Access) -> dict[str, Variable]:
    """Dates and text can identify someone, as a birth date can."""
    return {
        name: variable
        for name, variable in variables_of(access.study).items()
        if (Right.ANALYSE if variable.kind.analysable else Right.MANAGE) in access.rights
    }


def shown_values(
    roster: Roster, variables: Iterable[Variable], subject: str, session: str | None = None
) -> list[tuple[Variable, str]]:
    """Those that have a value there, as it was written."""
    texts = roster.texts(subject, session)
    return [
        (each, texts[each.name]) for each in variables if each.kind.read(texts.get(each.name)) is not None
    ]
