"""From bytes to text, and from text as it was typed to the one spelling that is stored."""

import re
import unicodedata

# The code pages in which spreadsheets save CSV. A short table may fit several, so a user can name one.
CODE_PAGES = {"cp1252": "Western European", "cp1250": "Central European", "cp1251": "Cyrillic"}

_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def encoding_of(data: bytes, code_page: str = "") -> str:
    """Empty for what is not text. `code_page` is that of a file that is not Unicode."""
    if data.isascii() and b"\0" not in data:
        return "ascii"
    import chardet

    # Rows of numbers would drown the few words that tell code pages apart.
    telling = data if b"\0" in data else b" ".join(w for w in _WORD.findall(data) if not w.isascii())
    pages = [code_page] if code_page else list(CODE_PAGES)
    unicode = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]
    found = chardet.detect_all(
        telling, True, include_encodings=unicode + pages, no_match_encoding=pages[0], compat_names=False
    )
    # A few names fit several code pages almost equally well, and then the commonest one should win.
    return (
        max(found, key=lambda each: each["confidence"] * (1 + (each["encoding"] == pages[0])))["encoding"]
        or ""
    )


def tidy_text(text: str) -> str:
    """A code, label or device. Macs take ü apart, and pasted text brings no-break and invisible spaces."""
    return " ".join((text if text.isascii() else composed(text)).split())


def composed(text: str) -> str:
    return re.sub(r"\s", " ", unicodedata.normalize("NFC", text.translate(_INVISIBLE)))
