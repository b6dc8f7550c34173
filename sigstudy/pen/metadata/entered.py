"""What came of entering files and tables, for a preview or a command to tell."""

from dataclasses import dataclass, field
from typing import TypedDict

from sigstudy.pen.errors import ReadError, first_few

EMPTY, DROPPED, OPEN = "it is empty", "as was asked", "a question is open"  # why a column is left out


class ColumnReport(TypedDict):
    """A variable of the tables, or a column that was left out."""

    name: str
    label: str
    headings: list[str]  # several in a wide table
    wide: bool
    doubtful_visits: bool  # as with updrs_1 and lesion_t2, whose endings may mean something else
    kind: str
    of: str
    known: bool  # the study has this variable already
    examples: list[str]
    given: int
    missing: int
    remarks: list[str]
    identifying: str  # what it looks like, such as "names"
    has_codes: bool  # numbers such as 999 that look as if they stand for missing
    unclear: bool  # whether its commas and points mark decimals
    left_out: str  # why


class Match(TypedDict):
    """A code without recordings, and the subjects that it may mean."""

    code: str
    candidates: list[str]
    subject: str  # the code itself if it is nobody else; empty while that is an open question


@dataclass
class Entered:
    homes: dict[tuple[str, bool], str] = field(default_factory=dict)  # by subject and genuine; see `enter`
    rows: int = 0
    refused: list[ReadError] = field(default_factory=list)
    unordered: list[str] = field(default_factory=list)  # labels whose order someone has yet to state
    order_refused: str = ""  # why the stated order was not taken
    look_alikes: list[str] = field(default_factory=list)  # sentences on new names that may be slips
    remarks: list[str] = field(default_factory=list)  # sentences on how sessions were matched
    decodings: list[str] = field(default_factory=list)  # sentences on tables that are not Unicode
    warnings: dict[str, str] = field(default_factory=dict)  # what may be wrong, and a command's remedy
    code_columns: list[str] = field(default_factory=list)  # headings that an open question is about
    open_sessions: dict[str, list[str]] = field(default_factory=dict)  # by a table's label, what it may mean
    as_sent: dict[tuple[str, str], str] = field(default_factory=dict)  # by variable and level, its spelling
    asked: dict[str, str] = field(default_factory=dict)  # open questions, and how a command answers each
    date_question: str = ""  # the one of these that the order of a date's parts answers
    columns: list[ColumnReport] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)
    withdrawn: dict[str, str] = field(default_factory=dict)  # by files' code, the subject who has withdrawn
    undecided: set[str] = field(default_factory=set)  # files' codes that an open question is about

    @property
    def questions(self) -> list[str]:
        return [f"{question} {remedy}" for question, remedy in self.asked.items()]

    @property
    def notes(self) -> list[str]:
        """In sentences, all that was decided unasked: codes joined, columns left out, cells not taken."""
        pairs = [
            f"{m['code']} is {m['subject']}" for m in self.matches if m["subject"] not in ("", m["code"])
        ]
        notes = [f"Codes of the tables were joined to subjects ({len(pairs):,}): {first_few(pairs)}."] * bool(
            pairs
        )
        for column in self.columns:
            if column["doubtful_visits"] and not column["left_out"]:
                notes.append(
                    f"{first_few(column['headings'], 4)} were read as {column['name']} at several sessions. "
                    f"If they are not, give --types {column['name']}=apart."
                )
            if column["left_out"] not in ("", EMPTY, DROPPED, OPEN):
                remedy = f" To take it, give --keep {column['name']}." * bool(column["identifying"])
                notes.append(f"The column “{column['label']}” is left out: {column['left_out']}.{remedy}")
            elif not column["left_out"]:
                notes += [f"Column “{column['label']}”: {remark}" for remark in column["remarks"]]
        notes += [f"{text} If that is garbled, give --encoding." for text in self.decodings]
        return [f"{text} {remedy}".strip() for text, remedy in self.warnings.items()] + notes + self.remarks
