"""Wide tables, in which columns such as `mmse_v1` and `mmse_v2` are one variable at several sessions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sigstudy.pen.metadata.redcap import is_checkbox
from sigstudy.pen.metadata.session_labels import SessionLabels, session_number
from sigstudy.pen.variables import name_for

_GAP = re.compile(r"[\s_.:(\[-]+")


class Part(NamedTuple):
    stem: str  # the heading without its session
    session: str


def split_headings(headings: list[str], sessions: SessionLabels, known: Collection[str]) -> dict[str, Part]:
    """Those that speak of a session. `known` names the variables that the study has for each session."""
    families = defaultdict[str, dict[str, Part]](dict)
    for heading in headings:
        if part := next((p for p in _splits(heading) if _names_a_session(p.session, sessions)), None):
            families[name_for(part.stem)][heading] = part
    found: dict[str, Part] = {}
    for name, family in families.items():
        texts = [part.session for part in family.values()]
        labels = sessions.match(texts)
        # Bare numbers may count a questionnaire's items, so each must be a session, and one is too few.
        bare = [text for text in texts if text.isdecimal()]
        if bare and name not in known and (len(texts) < 2 or not all(map(sessions.find, bare))):
            continue
        found |= {h: Part(p.stem, labels[p.session]) for h, p in family.items() if p.session in labels}
    return found


def look_wide(headings: list[str]) -> list[str]:
    """Those that end as if they spoke of a session, such as `mmse_v1`."""
    ends = {heading: next(_splits(heading), Part("", "")).session for heading in headings}
    return [h for h, end in ends.items() if not end.isdecimal() and session_number(end) is not None]


def _names_a_session(text: str, sessions: SessionLabels) -> bool:
    return session_number(text) is not None or sessions.find(text) is not None


def _splits(heading: str) -> Iterator[Part]:
    """With the session as its last two words, its last, its first two or its first."""
    text = heading.rstrip(")] ")
    gaps = [] if is_checkbox(heading) else [gap for gap in _GAP.finditer(text) if gap.start()]
    yield from (Part(text[: gap.start()], text[gap.end() :]) for gap in gaps[-2:])
    starts = (Part(heading[gap.end() :], text[: gap.start()]) for gap in reversed(gaps[:2]))
    yield from (part for part in starts if not part.session.isdecimal())
