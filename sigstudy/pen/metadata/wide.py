"""Wide tables, in which columns such as `mmse_v1` and `mmse_v2` are one variable at several sessions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sigstudy.pen.metadata.redcap import is_checkbox
from sigstudy.pen.metadata.session_labels import SessionLabels, is_a_time, session_number
from sigstudy.pen.variables import name_for

_GAP = re.compile(r"[\s_.:(\[-]+")
_RUN_TOGETHER = re.compile(r"(.*[^\W\d_])([0-9]{1,2})")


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
        # Bare numbers may count a questionnaire's items, so each must be a session.
        bare = [text for text in texts if text.isdecimal()]
        alone = len(texts) < 2 and is_doubtful(*family)
        if name not in known and (alone or not all(map(sessions.find, bare))):
            continue
        found |= {h: Part(p.stem, labels[p.session]) for h, p in family.items() if p.session in labels}
    return found


def is_doubtful(heading: str) -> bool:
    """Whether what reads as its session may be an item or a kind of scan, as in `updrs_1` and `T2 volume`."""
    texts = [part.session for part in _splits(heading) if session_number(part.session) is not None]
    return bool(texts) and bool(re.fullmatch(r"t?[0-9]+", texts[0], re.IGNORECASE))


def look_wide(headings: list[str], sessions: SessionLabels) -> list[str]:
    """Those that end as if they spoke of a session, such as `mmse_v1`, or `mmse1` beside `mmse2`."""
    ends = {
        heading: [part.session for part in _splits(heading) if heading.startswith(part.stem)]
        for heading in headings
    }
    families = defaultdict[str, dict[str, str]](dict)
    for match in filter(None, map(_RUN_TOGETHER.fullmatch, headings)):
        families[match[1]][match[0]] = match[2]
    numbered = [
        each for each in families.values() if len(each) > 1 and all(map(sessions.find, each.values()))
    ]
    return [h for h in headings if any(map(is_a_time, ends[h])) or any(h in family for family in numbered)]


def _names_a_session(text: str, sessions: SessionLabels) -> bool:
    return session_number(text) is not None or sessions.find(text) is not None


def _splits(heading: str) -> Iterator[Part]:
    """With the session as its last two words, its last, its first two or its first."""
    text = heading.rstrip(")] ")
    gaps = [] if is_checkbox(heading) else [gap for gap in _GAP.finditer(text) if gap.start()]
    yield from (Part(text[: gap.start()], text[gap.end() :]) for gap in gaps[-2:])
    starts = (Part(heading[gap.end() :], text[: gap.start()]) for gap in reversed(gaps[:2]))
    yield from (part for part in starts if not part.session.isdecimal())
