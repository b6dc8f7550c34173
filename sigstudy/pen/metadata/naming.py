"""Subject, session and kind from a file's path: by manifest, pattern, its layout's naming, or folders."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from sigstudy.pen.headings import plain
from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import all_layouts
from sigstudy.pen.walking import natural_order

_FORGED = re.compile(r"(?<![a-z])(?:forg(?:ery|eries|ed)?|skilled|fakes?|impostors?)(?![a-z])")
_KIND_FOLDER = re.compile(r"(?:skilled[ _-]?)?(?:forg(?:ery|eries|ed)?)?|fakes?|impostors?|genuines?")
_LAST_NUMBER = re.compile(r"([0-9]{1,9})[^0-9]*$")
_FIELDS = {
    "{subject}": r"(?P<subject>[^/]+?)",
    "{session}": r"(?P<session>[^/]+?)",
    "{number}": r"(?P<number>[0-9]{1,9})",
    "{kind}": r"(?P<kind>[^/]+?)",
    "*": r"[^/]*?",
}
_KINDS = {
    **dict.fromkeys(["g", "v", "gen", "genuine", "real", "true", "original"], True),
    **dict.fromkeys(["f", "s", "for", "forg", "forged", "forgery", "forgeries", "skilled", "fake"], False),
    "skilled forgery": False,
}


def is_genuine(word: str) -> bool | None:
    """What a word for a signature's kind means; None if it is no such word."""
    return _KINDS.get(word.casefold())


def look_alike_key(code: str) -> str:
    """Equal for codes such as 7 and 007, or u1 and U01, that probably mean the same."""
    return plain(natural_order(code))


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """`{subject}_{session}_{number}` and the like, matched against the end of a path. Raises ValueError."""
    parts = re.split(r"(\{[^{}]*\}|\*)", pattern.strip().replace("\\", "/"))
    fields = parts[1::2]
    if unknown := set(fields) - set(_FIELDS):
        raise ValueError(f"{min(unknown)} is not known here; use {', '.join(_FIELDS)}")
    if "{subject}" not in fields:
        raise ValueError("The pattern needs {subject}")
    if any(fields.count(field) > (2 if field == "*" else 1) for field in fields):
        raise ValueError("Each field can be used once, and * twice")
    if "" in parts[2:-1:2]:
        raise ValueError(
            "Put the characters that separate two fields between them, as in {subject}_{session}"
        )
    body = "".join(_FIELDS.get(part) or re.escape(part) for part in parts)
    return re.compile(rf"(?:^|/){body}(?:\.[a-z]\w*)?$", re.IGNORECASE)


class Naming:
    def __init__(
        self, names: Iterable[str] = (), pattern: str = "", manifest: Mapping[str, Identity] | None = None
    ) -> None:
        """`names` are the paths of the whole upload, which show at what depth its subjects' folders lie."""
        self._pattern = compile_pattern(pattern) if pattern else None
        self._manifest = {name.casefold(): identity for name, identity in (manifest or {}).items()}
        folders = {name.rpartition("/")[0] for name in names if not _FORGED.search(name.lower())}
        self._subject_folders = {_plain_folders(folder + "/")[:-1] for folder in folders}

    def identify(self, name: str, layout: str) -> Identity:
        identity = self._by_pattern(name) or all_layouts()[layout].identify(name) or self._by_folders(name)
        if listed := self._listed(name):
            return replace(
                identity, **{key: value for key, value in vars(listed).items() if value is not None}
            )
        return identity

    def _listed(self, name: str) -> Identity | None:
        """A manifest may give any tail of the path, with or without the extension."""
        if not self._manifest:
            return None
        parts = name.casefold().split("/")
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        keys = (key for tail in tails for key in (tail, tail.rpartition(".")[0]))
        return next((self._manifest[key] for key in keys if key in self._manifest), None)

    def _by_pattern(self, name: str) -> Identity | None:
        if not (match := self._pattern and self._pattern.search(name[-200:])):
            return None
        found = match.groupdict()
        genuine = is_genuine(found["kind"]) if "kind" in found else _looks_genuine(name)
        number = int(found["number"]) if "number" in found else _last_number(name)
        return Identity(found["subject"], found.get("session"), genuine, number)

    def _by_folders(self, name: str) -> Identity:
        folders, genuine = _plain_folders(name), _looks_genuine(name)
        if len(folders) < 2 or (not genuine and folders in self._subject_folders):
            return Identity(folders[-1] if folders else None, None, genuine, _last_number(name))
        return Identity(folders[-2], folders[-1], genuine, _last_number(name))


def _plain_folders(name: str) -> tuple[str, ...]:
    return tuple(folder for folder in name.split("/")[:-1] if not _KIND_FOLDER.fullmatch(folder.lower()))


def _looks_genuine(name: str) -> bool:
    *folders, file = name.lower().split("/")
    if _FORGED.search(file) or "genuine" in file:
        return not _FORGED.search(file)
    return not any(_KIND_FOLDER.fullmatch(folder) and _FORGED.search(folder) for folder in folders)


def _last_number(name: str) -> int | None:
    match = _LAST_NUMBER.search(name.rpartition("/")[2].rsplit(".", 1)[0])
    return int(match[1]) if match else None
