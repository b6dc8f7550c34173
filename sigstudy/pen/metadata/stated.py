"""What recordings say of their own writer, as UNIPEN and BDALab's files do. It only fills gaps."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from sigstudy.pen.errors import first_few
from sigstudy.pen.metadata.ages import is_possible
from sigstudy.pen.metadata.dates import check_session_date
from sigstudy.pen.metadata.entered import Entered
from sigstudy.pen.metadata.roster import Key, Roster
from sigstudy.pen.metadata.rows import parse_row


def enter_stated(roster: Roster, files: Iterable[tuple[Key, Mapping[str, str]]], entered: Entered) -> None:
    """Of genuine recordings, each beside its session."""
    by_subject = defaultdict[str, list[tuple[Key, Mapping[str, str]]]](list)
    for key, stated in files:
        by_subject[str(key.subject)].append((key, stated))
    mixed = [
        code for code, own in by_subject.items() if len({said.get("subject") for _, said in own} - {None}) > 1
    ]
    if mixed:
        warning = (
            f"The files of {first_few(mixed)} name several writers. Check that each subject is one person."
        )
        entered.warnings[warning] = ""
    for code in by_subject.keys() - mixed:
        for key, stated in sorted(by_subject[code], key=lambda each: sorted(each[1].items())):
            for meaning in sorted(stated.keys() - {"subject"}):
                with suppress(ValueError):  # a header's junk is no reason to refuse a recording
                    _state(roster, key, meaning, stated[meaning])


def _state(roster: Roster, key: Key, meaning: str, text: str) -> None:
    row, code = parse_row(0, {meaning: text}, "", needs_subject=False), str(key.subject)
    birth, days = row.birth_date or row.birth_year, [roster.time(code, at).date for at in roster.labels[code]]
    if row.date:
        check_session_date(row.date, has_recordings=True)
    if all(is_possible(birth, day) for day in days) and is_possible(roster.birth(code), row.date):
        for name, value in {"birth": birth, "sex": row.sex, "hand": row.hand}.items():
            roster.state(Key(code), name, value, implied=True)
        roster.state(key, "date", row.date, implied=True)
        roster.state(key, "age", row.age, implied=True)
