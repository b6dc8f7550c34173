"""What a heading is about. The one list of words for what enters a study and what is shared."""

import re

from sigstudy.pen.variables import words_of

NAMES, ADDRESSES, EMAILS = "names", "addresses", "e-mail addresses"
PHONES, RECORDS, BIRTHS = "phone numbers", "record numbers", "parts of birth dates"
IDENTIFYING = (EMAILS, PHONES, ADDRESSES, RECORDS, BIRTHS, NAMES)
KIN, STAFF_AND_PLACES, POSITIONS = "kin", "staff and places", "positions"
DATES, NOTES, AGES, SMALL_UNITS = "dates", "notes", "ages", "small units"
IDS, THINGS, QUANTITIES = "ids", "things", "quantities"

# Each is looked for as whole words, in lower case and without accents.
_WORDS = {
    EMAILS: r"\w*e ?mail\w*|mail|correo",
    PHONES: r"\w*phone(?:no|number)?|tel|telefon\w*|mobile|fax|телефон|电话",
    ADDRESSES: r"\w*address\w*|addr|street|post ?code|postal(?: ?code)?|zip(?: ?code)?|adresse|anschrift|"
    r"direccion|domicilio|strasse|plz|wohnort|geburtsort|birth ?place|place of birth|home ?town|"
    r"adresa|bydliste|адрес|地址|住址|住所",
    RECORDS: r"mrn|ssn|nhs|dni|nhc|bsn|passport|social security|identifier|rodne cislo|снилс|"
    r"病历号|住院号|身份证号?|"
    r"(?:record|hosp(?:ital)?|chart|case|insurance|medical|national|pat(?:ient(?:en)?)?|pt|health|card|"
    r"serial|fall|akten|versicherten|versicherungs) ?(?:id|no|nr|num|number|nummer)",
    BIRTHS: r"(?:day|month) of birth|birth ?(?:day|month)|dob",
    NAMES: r"(?:first|last|family|given|middle|maiden|full|sur|fore|nick|user|patient(?:en)?|participant|"
    r"subject|vor|nach|familien)?names?|[fl]name|initials|initialen|nombre|apellidos?|nom|prenom|nome|"
    r"cognome|next of kin|jmeno|prijmeni|姓名|氏名|名前|фио|ф и о|фамилия|имя|отчество",
    KIN: r"spouse|partner|wife|husband|carer|care ?giver|guardian|informant|contact|ehepartner|angehorige\w*",
    STAFF_AND_PLACES: r"examiner|rater|assessor|operator|doctor|gp|physician|clinician|nurse|therapist|"
    r"untersucher|arzt|by|site|centre|center|clinic|klinik|hospital|ward|home|school|employer|town|city|"
    r"village|stadt|ort|ciudad",
    IDS: r"ids?|record|(?:no|nr|num|\w*nummer)$|^(?:code|serial)(?: var)?$|"
    r"(?:subject|participant|patient|person|study|sample|lab) code",
    POSITIONS: r"latitude|longitude|lat|lon",
    DATES: r"dates?|datetime|timestamp|\w*datum|fecha|yob|birth(?:date|year)?|born|geburts\w+|died|death",
    NOTES: r"notes?|comments?|remarks?",
    AGES: r"age[ds]?|age(?:at|of|on|dx|diag|base|bl|first|start|in|y)\w*|"
    r"(?:onset|dx|diag|diagnosis|baseline|start)age|\w*alter|alter(?:bei|zu)\w*|edad|eta|leeftijd|idade|"
    r"年龄|年齢|возраст",
    SMALL_UNITS: r"(?:age(?:in)?)?(?:days?|weeks?|months?)|tagen?|wochen|monaten?|meses",
    THINGS: r"(?:drug|med|test|task|event|study|file|device|form|scale|instrument|school)s?",
    QUANTITIES: r"steps?|schritte|counts?|total|sum|score|dose|dosage|ledd|\w*vol(?:ume)?|e?tiv|icv|tbv|gm|"
    r"wm|wmh|csf|area|mm[23]?|ml|mg|ms|kcal|duration|latency|distance|income|salary|costs?|platelets",
}
_PATTERNS = {topic: re.compile(rf"\b(?:{words})\b") for topic, words in _WORDS.items()}


def topics_of(heading: str) -> set[str]:
    """Its words may be run together, as in `PatID`, or end in a number."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", heading)
    spellings = {" ".join(words_of(text)) for text in (heading, parted)}
    return {topic for topic, pattern in _PATTERNS.items() if any(map(pattern.search, spellings))}
