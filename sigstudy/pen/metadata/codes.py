"""Joining a table's code, such as 31, to the subject whose files say u00031."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations

from sigstudy.pen.headings import plain
from sigstudy.pen.metadata.entered import Entered, Match
from sigstudy.pen.metadata.roster import Roster
from sigstudy.pen.metadata.tables import Table
from sigstudy.pen.walking import natural_order

_ONE_NUMBER = re.compile(r"([^0-9]*)([0-9]{1,18})([^0-9]*)")
_MOST_ASKED = 10
_MOST_CANDIDATES = 20


def join_codes(
    roster: Roster, filed: set[str], tables: list[Table], same: Mapping[str, str], entered: Entered
) -> dict[str, str]:
    """By a table's code, its subject where that is another; empty while nobody has said which.

    `filed` are the codes of the new files. A subject whom only tables have named takes their files' code.
    """
    known, recorded = set(roster.subjects), roster.recorded | filed
    sources = defaultdict[str, set[int]](set)  # one table does not call a person by two codes
    for index, table in enumerate(tables):
        for row in table.rows:
            if row.subject and not row.file:
                sources[row.subject].add(index)
    anyone, newcomers = _by_number(known | filed), _by_number(filed - known)
    matches = {}
    for code in sorted((known | set(sources)) - recorded, key=natural_order):
        pool = (newcomers if code in known else anyone).get(_parts(code)[0], [])
        alike = [each for each in pool if _may_be(code, each) and sources[code].isdisjoint(sources[each])]
        if alike or code in same:
            matches[code] = Match(code=code, candidates=alike[:_MOST_CANDIDATES], subject="")
    _settle(matches, same, known, filed, sources)
    _check_answers(same, known | filed, recorded, entered)

    joined = {code: match["subject"] for code, match in matches.items() if match["subject"] != code}
    for code, subject in joined.items():
        if code in known and not subject:
            entered.undecided.update(matches[code]["candidates"])
        elif code in known and subject not in known:
            if code in roster.withdrawn:
                entered.withdrawn[subject] = code
            else:
                roster.rename(code, subject)
    entered.matches = sorted(matches.values(), key=lambda match: bool(match["subject"]))
    _ask(entered)
    _warn_of_second_matches(roster.aliases, newcomers, entered)
    roster.joined = {code: subject for code, subject in joined.items() if subject and code not in known}
    back = entered.withdrawn
    return {code: back.get(subject, subject) for code, subject in joined.items()} | back


def _settle(
    matches: dict[str, Match],
    same: Mapping[str, str],
    known: set[str],
    filed: set[str],
    sources: Mapping[str, set[int]],
) -> None:
    claims, subjects = defaultdict[str, list[str]](list), known | filed
    # Those of the study come first, since a new table's code may mean one of them by either name.
    for code in sorted(matches, key=lambda code: code not in known):
        match = matches[code]
        meant = {
            (matches[each]["subject"] or each) if each in matches else each for each in match["candidates"]
        }
        if code in same:
            match["subject"] = same[code] if same[code] == code or same[code] in subjects else ""
        elif len(meant) == 1:
            match["subject"] = meant.pop()
        if match["subject"]:
            claims[match["subject"]].append(code)
    for codes in claims.values():
        for pair in combinations(codes[:_MOST_CANDIDATES], 2):
            if (both_known := known.issuperset(pair)) or sources[pair[0]] & sources[pair[1]]:
                # An answer outweighs a likeness, but two of the study's subjects can't take one code.
                unanswered = [code for code in pair if code not in same]
                for code in unanswered or pair * both_known:
                    answered_rival = len(unanswered) == 1
                    matches[code]["subject"] = code if answered_rival else ""


def _check_answers(
    same: Mapping[str, str],
    subjects: Collection[str],
    recorded: Collection[str],
    entered: Entered,
) -> None:
    for code, subject in same.items():
        if code != subject and code in recorded:
            entered.asked[f"{code} has recordings of its own, so it can't be {subject}."] = "Correct --same."
        elif code != subject and subject not in subjects:
            entered.asked[f"There is no subject {subject} for {code} to be."] = "Correct --same."


def _ask(entered: Entered) -> None:
    for match in [each for each in entered.matches if each["candidates"] and not each["subject"]][
        :_MOST_ASKED
    ]:
        code, candidates = match["code"], match["candidates"]
        entered.asked[f"Is the tables' {code} the subject {' or '.join(candidates)}, or someone else?"] = (
            f"Give --same {code}={candidates[0]}, or {code}={code} for someone else (in Python, same={{…}})."
        )


def _warn_of_second_matches(
    aliases: Mapping[str, str], newcomers: dict[int, list[str]], entered: Entered
) -> None:
    for code, subject in aliases.items():
        if rivals := [each for each in newcomers.get(_parts(code)[0], []) if _may_be(code, each)]:
            warning = (
                f"An earlier table's {code} was taken to be {subject}, but may be {' or '.join(rivals)}. "
                "If so, undo that table's upload and send it again after these files."
            )
            entered.warnings[warning] = ""


def _parts(code: str) -> tuple[int, str]:
    """Its one number, or -1, and its letters."""
    match = _ONE_NUMBER.fullmatch(code)
    return (int(match[2]), f"{plain(match[1])} {plain(match[3])}") if match else (-1, "")


def _by_number(codes: set[str]) -> dict[int, list[str]]:
    found = defaultdict[int, list[str]](list)
    for code in sorted(codes):
        if (number := _parts(code)[0]) >= 0:
            found[number].append(code)
    return found


def _may_be(code: str, other: str) -> bool:
    """Of two codes with one number. Those that differ in case alone may be meant to, and are pointed out."""
    lettered = not (code.isdecimal() or other.isdecimal())
    return code.casefold() != other.casefold() and (not lettered or _parts(code) == _parts(other))
