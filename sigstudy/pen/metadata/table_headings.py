"""Which columns of a side table have a fixed meaning. The others become variables."""

import re
from collections import defaultdict

from sigstudy.pen.headings import plain
from sigstudy.pen.variables import MOST_COLUMNS

_HEADINGS = {
    "subject": "(?:subject|participant|writer|user|signer|patient|person)(?:id|code|no|number)?|id|code|pid",
    "record": "(?:record|study)id",
    "session": "(?:session|visit|wave|timepoint)(?:id|label|name|no|number)?",
    "event": "(?:redcap)?eventname",
    "instrument": "(?:redcap)?repeatinstrument",
    "instance": "(?:redcap)?repeatinstance",
    "file": "file|filename|filepath|path",
    "birth": "birth|born|dob|birth(?:date|day)|dateofbirth",
    "birth_year": "yob|birthyear|yearofbirth",
    "age": "age(?:in)?(?:years|yrs)?|ageat(?:session|visit)",
    "first_age": "ageat(?:baseline|first(?:session|visit))|baselineage",
    "sex": "sex|gender",
    "hand": "hand|handedness|(?:dominant|writing)hand",
    "date": "(?:session|visit|recording)?date|dateof(?:session|visit)|recorded",
    "month": "(?:nominal|offset)?months?|(?:nominal)?offset",
    "device": "device|tablet",
    "kind": "kind|type|label|class",
    "genuine": "genuine|isgenuine",
    "forged": "forged|forgery|isforgery",
    "task": "task|taskname",
    "number": "number|order|repetition|trial",
}
KEYS = ("subject", "record", "session", "file")
KEY_HEADING = re.compile("|".join(_HEADINGS[key] for key in KEYS))
OF_FILES = ("kind", "genuine", "forged", "task", "number")  # they mean this only beside a file column
OF_SESSIONS = ("age", "date", "month", "device")

_ANY_HEADING = re.compile("|".join(f"(?P<{key}>{pattern})" for key, pattern in _HEADINGS.items()))
_REMARK = re.compile(r"[(\[].*")
_NOT_IN_YEARS = re.compile(r"month|week|day|onset|diagnos", re.IGNORECASE)
_CODING = re.compile(r"([0-9]+)\s*[=:]\s*([^\W\d]+)|([^\W\d]+)\s*[=:]\s*([0-9]+)")


def meaning_of(heading: str) -> str:
    """Empty for a variable."""
    match = _ANY_HEADING.fullmatch(plain(_REMARK.sub("", heading[:100])))
    if not match or (match.lastgroup == "age" and _NOT_IN_YEARS.search(heading)):
        return ""
    return str(match.lastgroup)


def meanings(headings: list[str]) -> dict[str, int]:
    """The leftmost column for each, except that a bare `id` or `code` gives way to `subject`."""
    found = defaultdict[str, list[int]](list)
    for index, heading in enumerate(headings[: MOST_COLUMNS + 1]):
        if heading and (meaning := meaning_of(heading)):
            found[meaning].append(index)
    return {
        meaning: min(indices, key=lambda index: plain(headings[index]) in ("id", "code", "pid"))
        for meaning, indices in found.items()
        # "Age (v1)" beside "Age (v2)" is a wide table.
        if meaning not in OF_SESSIONS or sum(bool(_REMARK.search(headings[i])) for i in indices) < 2
    }


def coding_in(heading: str) -> dict[str, str]:
    """The words for the numbers, in a heading such as `Sex (1=male, 2=female)`."""
    return {a or d: b or c for a, b, c, d in _CODING.findall(heading)}
