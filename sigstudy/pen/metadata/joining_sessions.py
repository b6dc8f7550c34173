"""Joining a table's session, such as `visit_1`, to the one whose files say `1`, whichever came first."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from sigstudy.pen.errors import first_few
from sigstudy.pen.metadata.entered import Entered
from sigstudy.pen.metadata.roster import Key, Roster
from sigstudy.pen.metadata.rows import Row
from sigstudy.pen.metadata.session_labels import SessionLabels, session_number
from sigstudy.pen.metadata.tables import Table
from sigstudy.pen.walking import natural_order

_REMEDY = "Give --sessions {0}={1}, or {0}={0} for a session of its own (in Python, sessions={{…}})."
_MOST_OFFERED = 50


def relabel_waiting(
    roster: Roster, filed: set[Key], meant: Collection[str], told: Mapping[str, str], entered: Entered
) -> None:
    """Labels under which nobody has recordings give way to the files'. Those in `meant` stay."""
    held = roster.all_labels
    new = {key.session for key in filed if key.session}
    waiting = sorted(held - roster.recorded_labels - new - set(meant))
    matched = _distinct(SessionLabels(new - held, told).match(waiting), held) if new - held else {}
    for old, label in matched.items():
        roster.relabel(old, label)
    _tell(matched, entered)
    theirs = {label for key in filed for label in roster.labels.get(str(key.subject), ())}
    if new and theirs and theirs <= set(waiting) - told.keys() and not _continue(new, theirs):
        _warn(theirs, new, entered)


def with_known_sessions(
    roster: Roster, tables: list[Table], meant: Collection[str], told: Mapping[str, str], entered: Entered
) -> list[Table]:
    """A table waits, without its rows, while it is an open question which sessions it speaks of."""
    labels, found = roster.all_labels, {}
    for text, label in told.items():
        if text != label and label not in labels:
            entered.asked[f"There is no session {label} for {text} to be."] = "Correct --sessions."
            return [replace(table, rows=[]) for table in tables]
    # REDCap's events give way to the labels of other tables.
    for index, table in sorted(enumerate(tables), key=lambda pair: pair[1].has_events):
        own = list(dict.fromkeys(row.session for row in table.rows if row.session and not row.file))
        matched = SessionLabels(labels, told).match(text for text in own if text not in meant or text in told)
        matched = _distinct(matched, set(own) - {text for text in matched if matched[text] != text})
        _tell(matched, entered)
        rows = [replace(r, session=matched[r.session]) if r.session in matched else r for r in table.rows]
        found[index] = replace(table, rows=_with_own_labels(roster, rows, {*meant, *told}, entered))
        if _ask(roster, found[index], {*meant, *told}, entered):
            found[index].rows = []
        labels |= {row.session for row in found[index].rows if row.session}
    return [found[index] for index in sorted(found)]


def _with_own_labels(roster: Roster, rows: list[Row], settled: set[str], entered: Entered) -> list[Row]:
    """Spellings may differ from row to row and between subjects: 01 here and V2 there, for 1 and 2."""
    named = defaultdict[str, dict[str, None]](dict)
    for row in rows:
        if row.subject and row.session and not row.file:
            named[row.subject][row.session] = None
    meant: dict[tuple[str | None, str | None], str] = {}
    for subject, texts in named.items():
        held = roster.labels.get(subject, [])
        if strange := [text for text in texts if text not in held and text not in settled]:
            labels = SessionLabels(held)
            # Beside sessions 1 and 2, t1 may well be the second if there is a t0.
            shifted = 0 in map(session_number, strange) and not labels.find("0")
            matched = {text: label for text in strange if not shifted and (label := labels.find(text))}
            meant |= {(subject, text): label for text, label in _distinct(matched, set(texts)).items()}
    _tell({str(text): label for (_, text), label in meant.items()}, entered)
    return [
        replace(r, session=meant[r.subject, r.session]) if (r.subject, r.session) in meant else r
        for r in rows
    ]


def _distinct(matched: dict[str, str], taken: set[str]) -> dict[str, str]:
    """Two labels that stand side by side never become one."""
    claims = Counter(matched.values())
    return {text: label for text, label in matched.items() if claims[label] == 1 and label not in taken}


def _tell(matched: dict[str, str], entered: Entered) -> None:
    if pairs := [f"{text} is {label}" for text, label in matched.items()]:
        entered.remarks.append(f"Labels of the tables were matched to sessions: {first_few(pairs, 20)}.")


def _ask(roster: Roster, table: Table, settled: set[str], entered: Entered) -> bool:
    """Where its sessions have no recordings, and its subjects have recordings at others."""
    rows = [row for row in table.rows if row.subject and row.session and not row.file]
    own = {str(row.session) for row in rows}
    subjects = {str(row.subject) for row in rows}
    signed = {at for code in subjects for at in roster.labels.get(code, ()) if Key(code, at) in roster.signed}
    strange = own - roster.all_labels - settled
    if not strange or not signed - own:
        return False
    if strange != own or len(own) == 1 or _continue(own, signed):  # as for visits that are yet to come
        _warn(strange, signed - own, entered)
        return False
    labels, sessions = _offer(strange, signed, entered)
    question = (
        f"{table.name} has the sessions {first_few(labels)}, but its subjects' recordings are in "
        f"{first_few(sessions)}. Which is which?"
    )
    entered.asked[question] = _REMEDY.format(labels[0], sessions[0])
    return True


def _continue(later: set[str], earlier: set[str]) -> bool:
    numbers = [[session_number(label) or 0 for label in labels] for labels in (earlier, later)]
    return 0 < max(numbers[0]) < min(numbers[1])


def _warn(strange: set[str], recorded: set[str], entered: Entered) -> None:
    labels, sessions = _offer(strange, recorded, entered)
    warning = (
        f"The tables' sessions {first_few(labels)} have no recordings, so no analysis has their values. "
        f"Their subjects' recordings are in {first_few(sessions)}."
    )
    entered.warnings[warning] = f"If they are the same, give --sessions {labels[0]}={sessions[0]}."


def _offer(strange: set[str], recorded: set[str], entered: Entered) -> tuple[list[str], list[str]]:
    labels, sessions = (sorted(each, key=natural_order)[:_MOST_OFFERED] for each in (strange, recorded))
    entered.open_sessions |= dict.fromkeys(labels, sessions)
    return labels, sessions
