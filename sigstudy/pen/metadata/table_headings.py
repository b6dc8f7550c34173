"""Which columns of a side table have a fixed meaning. The others become variables."""

import re
from collections import defaultdict

from sigstudy.pen.headings import plain
from sigstudy.pen.metadata.rows import WORDS
from sigstudy.pen.variables import MOST_COLUMNS, words_of

_START = "(?:baseline|enroll?ment|inclusion|(?:study)?entry|first(?:session|visit))"
_HEADINGS = {  # as `plain` spells them, without accents
    "subject": "(?:subject|participant|writer|user|signer|patient|person|proband(?:en)?)"
    "(?:id|code|no|nr|number)?|id|(?:study)?code|pid|(?:id|kod)?(?:subjektu?|pacienta?|ucastnika?)|kod|"
    "(?:код|номер)?(?:пациента?|участника?|испытуем(?:ыи|ого))|код|sujeto|sujet|paciente|participante",
    "record": "(?:record|study)id",
    "session": "(?:session|visit|wave|timepoint)(?:id|label|name|no|number)?|sitzung|sesion|visit[ae]|"
    "navsteva|sezeni|визит|сессия",
    "event": "(?:redcap)?eventname",
    "instrument": "(?:redcap)?repeatinstrument",
    "instance": "(?:redcap)?repeatinstance",
    "file": "file|filename|filepath|path",
    "birth": "birth|born|dob|birth(?:date|day)|dateofbirth|geburtsdatum|fechadenacimiento|"
    "datedenaissance|datumnarozeni|датарождения",
    "birth_year": "yob|birthyear|yearofbirth|geburtsjahr|roknarozeni|годрождения",
    "age": "age(?:in)?(?:years|yrs)?|age(?:at)?(?:session|visit)|(?:lebens)?alter|edad|vek|возраст",
    "first_age": f"age(?:years)?(?:at)?{_START}|{_START}age",
    "sex": "sex|gender|geschlecht|sex[oe]|pohlavi|пол",
    "hand": "hand(?:dominant|writing)?|handedness|(?:dominant|writing)hand|handigkeit|"
    "lateralita|(?:dominantni)?ruka|(?:ведущая)?рука",
    "date": "(?:session|visit|recording)?date|date(?:of)?(?:session|visit)|recorded|"
    "datum(?:navstevy|vysetreni|mereni)?|fecha|дата(?:визита|обследования)?",
    "month": f"(?:nominal|offset)?months?|(?:nominal)?offset|months(?:since|from){_START}",
    "device": "device|tablet|gerat|zarizeni|устроиство|планшет",
    "kind": "kind|type|label|class",
    "genuine": "genuine|isgenuine",
    "forged": "forged|forgery|isforgery",
    "task": "task|taskname",
    "number": "number|order|repetition|trial",
}
OF_CODES = ("subject", "record")
KEYS = ("subject", "record", "session", "file")
KEY_HEADING = re.compile("|".join(_HEADINGS[key] for key in KEYS))
OF_FILES = ("kind", "genuine", "forged", "task", "number")  # they mean this only beside a file column
OF_SESSIONS = ("age", "date", "month", "device")

_ANY_HEADING = re.compile("|".join(f"(?P<{key}>{pattern})" for key, pattern in _HEADINGS.items()))
_BRACKET = re.compile(r"[(\[].*")
_YEARS = "(?:in)?(?:y|yrs?|years?|jahren?|anos)"
_DATE_FORMAT = "(?:[dmyjta]{4,9}|iso(?:8601)?)"
_UNITS = {
    **dict.fromkeys(["age", "first_age"], _YEARS),
    **dict.fromkeys(["date", "birth_year"], _DATE_FORMAT),
    "birth": f"{_DATE_FORMAT}|date|year",
    "month": "(?:in)?(?:mo|months?)",
    "session": "no|number|label",
}
_CHOICES = re.compile(r"[0-9]\s*[=:-]|[=:]\s*[0-9]|\w\s*(?:[/|,]| or )\s*\w")  # as m/f, or 1=male
_FILLERS = ("handed", "dominant", "writing", "coded", "unknown", "missing", "non", "binary", "and", "oder")
_CHOSEN = ("session", "sex", "hand", "kind", "genuine", "forged", "task", "number")
_CODING = re.compile(r"([0-9]+)\s*[=:]\s*([^\W\d]+)|([^\W\d]+)\s*[=:]\s*([0-9]+)")


def meaning_of(heading: str) -> str:
    """Empty for a variable. A bracket may give a unit, a format or a coding; any other changes the sense."""
    if whole := _ANY_HEADING.fullmatch(plain(heading[:100])):
        return str(whole.lastgroup)
    bracket = _BRACKET.search(heading[:100])
    if not bracket or not (match := _ANY_HEADING.fullmatch(plain(heading[: bracket.start()]))):
        return ""
    meaning = str(match.lastgroup)
    is_unit = meaning in _UNITS and re.fullmatch(_UNITS[meaning], plain(bracket[0]))
    is_coding = meaning in _CHOSEN and _CHOICES.search(bracket[0]) and _lists_values(meaning, bracket[0])
    return meaning if is_unit or is_coding or meaning in (*OF_CODES, "file") else ""


def _lists_values(meaning: str, bracket: str) -> bool:
    """`(R/L)` does, and `(affected, R/L)` says more."""
    words = [word for word in words_of(bracket) if word.isalpha() and len(word) > 2]
    return meaning not in WORDS or set(words) <= {*WORDS[meaning], *_FILLERS}


def meanings(headings: list[str]) -> dict[str, int]:
    """The leftmost column for each, but a bare heading before one with a bracket."""
    found = defaultdict[str, list[int]](list)
    for index, heading in enumerate(headings[: MOST_COLUMNS + 1]):
        if heading and (meaning := meaning_of(heading)):
            found[meaning].append(index)
    return {
        meaning: min(indices, key=lambda index: bool(_BRACKET.search(headings[index])))
        for meaning, indices in found.items()
    }


def in_context(columns: dict[str, int], has_session: bool) -> dict[str, int]:
    """Without the meanings that need a file or a session beside them. Those columns are variables."""
    lost = set() if "file" in columns else set(OF_FILES)
    if not has_session and not columns.keys() & {"session", "event", "instance"}:
        lost |= {"month"} if "date" in columns else {"month", "device"}
    return {meaning: index for meaning, index in columns.items() if meaning not in lost}


def coding_in(heading: str) -> dict[str, str]:
    """The words for the numbers, in a heading such as `Sex (1=male, 2=female)`."""
    return {a or d: b or c for a, b, c, d in _CODING.findall(heading)}
