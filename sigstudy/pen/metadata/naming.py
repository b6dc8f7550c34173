"""Subject, session, task and kind from a path: by manifest, pattern, its layout's naming, or folders."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from sigstudy.pen.headings import plain
from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, all_layouts
from sigstudy.pen.metadata.kinds import Kinds, folders_in, is_genuine, plainly_forged, without_kind
from sigstudy.pen.metadata.task_folders import Folders, TaskFolders
from sigstudy.pen.metadata.task_labels import Clue, Meaning, Sighting, judge
from sigstudy.pen.metadata.task_stems import stem_of
from sigstudy.pen.metadata.task_words import (
    Vocabulary,
    is_idle,
    looks_like_session,
    numbered_task,
    words_of,
)
from sigstudy.pen.parts import parse_name
from sigstudy.pen.tasks import SIGNATURE, renamed, tidy_task, usual_task
from sigstudy.pen.text import composed
from sigstudy.pen.walking import natural_order

_LAST_NUMBER = re.compile(r"([0-9]{1,9})[^0-9]*$")
_COLLECTIONS_YEAR = re.compile(r"(?<=[A-Za-z]{4})[ _-]?(?:19|20)[0-9]{2}(?![0-9])")
_FIELDS = {
    "{subject}": r"(?P<subject>[^/]+?)",
    "{session}": r"(?P<session>[^/]+?)",
    "{task}": r"(?P<task>[^/]+?)",
    "{number}": r"(?P<number>[0-9]{1,9})",
    "{kind}": r"(?P<kind>[^/]+?)",
    "*": r"[^/]*?",
}
_NO_KIND = "Its name says neither genuine nor forgery where the pattern has {kind}."
_MAYBE_FORGED = "Its name and its folders leave open whether it is genuine or a forgery."
_NO_MATCH = "Its name does not fit the pattern."


def look_alike_key(code: str) -> str:
    """Equal for codes such as 7 and 007, or u1 and U01, that probably mean the same."""
    return plain(natural_order(code))


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """`{subject}_{session}_{number}` and the like, matched against the end of a path. Raises ValueError."""
    parts = re.split(r"(\{[^{}]*\}|\*)", composed(pattern).strip().replace("\\", "/"))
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


def named_as_forgery(name: str, layout: str) -> bool:
    file = parse_name(name).file
    own = all_layouts()[layout].identify(file) if layout in all_layouts() else None
    return (own is not None and own.genuine is False) or plainly_forged(file)


class Naming:
    def __init__(
        self,
        names: Iterable[str] = (),
        pattern: str = "",
        manifest: Mapping[str, Identity] | None = None,
        *,
        labels: Meaning = "",
        task_names: Mapping[str, str] | None = None,
        known_tasks: Collection[str] = (),
        taught: Mapping[str, str] | None = None,
        held: Iterable[tuple[str, str, str]] = (),
    ) -> None:
        """`names` are the paths of the whole upload, which show where its subjects' folders lie, and which
        words name tasks. `labels` says what the unclear ones mean, and `task_names` renames tasks.

        A study adds its `known_tasks`, the new names that it was `taught`, and the subject, session and file
        of the signatures `held` in it."""
        parsed = [parse_name(name) for name in names]
        files = list(dict.fromkeys(each.file for each in parsed))
        self._pattern = compile_pattern(pattern) if pattern else None
        self._manifest = {name.casefold(): identity for name, identity in (manifest or {}).items()}
        told = {tidy_task(old): tidy_task(new) for old, new in (task_names or {}).items()}
        self._new_names = renamed(taught or {}, told)
        self._known = {*known_tasks, *self._new_names}
        self._known_by_word = defaultdict[str, list[str]](list)
        for task in sorted(self._known):
            self._known_by_word[task.partition(" ")[0]].append(task)
        # A word that only told repeats apart, such as anna, may still be a subject's folder.
        self._idle = {old for old, new in (taught or {}).items() if new == SIGNATURE}
        self._vocabulary = Vocabulary(tasks := self._known - self._idle)

        # A single number, as in a folder Task2 around everything, tells no tasks apart.
        pieces = {piece for each in parsed for piece in (*each.file.split("/"), each.task)}
        numbered = set(map(numbered_task, pieces | self._known)) - {""}
        self._numbered = self._known | (numbered if len(numbered) > 1 else set())
        self._kinds = Kinds(files)
        paths = {name: self._kinds.plain_folders(folders_in(name)) for name in files}
        self._task_folders = TaskFolders(set(paths.values()), self._vocabulary, self._numbered)
        genuine = {path for name, path in paths.items() if self._kinds.genuine(name) is not False}
        self._subject_folders = {self._task_folders.take_out(path)[1][:-1] for path in genuine}

        self._telling_folders = {
            task
            for name in files
            if (task := self._task_folders.take_out(paths[name])[0])
            and self._vocabulary.read(words_of(_stem(name))).task not in ("", SIGNATURE)
        }
        self._project = _project_words(files) - self._known
        in_parts = {each.file for each in parsed if each.task}
        seen = list(self._sightings(name for name in files if name not in in_parts))
        subjects, layouts = {each.subject for each in seen}, list(all_layouts().values())
        earlier = [
            Sighting(subject, session, *self._place(name, layouts, Identity(subject, session))[1:])
            for subject, session, name in held
            if subject in subjects and not parse_name(name).task
        ]
        found = judge(seen + earlier, tasks)
        settled = {each.clue for each in earlier}
        unclear = {clue: task for clue, task in found.unclear.items() if clue not in settled}
        self._labels = found.sure | ({} if labels == "repeats" else unclear)
        # What each of the unclear labels repeats, if that is the answer.
        self.repeats = {task: self._task_of(clue) for clue, task in unclear.items() if labels == "repeats"}
        # Until someone answers, each of these is the task of its files.
        self.unclear = sorted(set() if labels else set(unclear.values()) - self._known, key=natural_order)

    def identify(self, name: str, layout: str, stated: Mapping[str, str] | None = None) -> Identity:
        """Its task is None for a signature. `stated` is what the file says of itself."""
        file, own_task, number = parse_name(name)
        identity, clue, _ = self._place(file, [all_layouts()[layout]], stated=stated)
        if own_task:
            says_nothing = own_task == numbered_task(own_task) and own_task not in self._numbered
            identity = replace(identity, number=identity.number or number)
            identity = identity if says_nothing else replace(identity, task=own_task)
            identity = _overlaid(identity, self._listed(name, exactly=True))
        task = tidy_task(identity.task or "") or self._task_of(clue)
        task = self._new_names.get(task, task)
        return replace(identity, task=None if task == SIGNATURE else task)

    def _task_of(self, clue: Clue) -> str:
        return self._labels.get(clue) or clue.task or SIGNATURE

    def _sightings(self, names: Iterable[str]) -> Iterator[Sighting]:
        """No file has been read yet, so a name is taken for that of any layout that it fits."""
        layouts = list(all_layouts().values())
        for name in names:
            identity, clue, number = self._place(name, layouts)
            if identity.genuine and not identity.task:
                yield Sighting(identity.subject or "", identity.session or "", clue, number)

    def _place(
        self,
        name: str,
        layouts: list[Layout],
        filed: Identity | None = None,
        stated: Mapping[str, str] | None = None,
    ) -> tuple[Identity, Clue, int | None]:
        """The identity has a task only if a pattern or a manifest gives one. The number is the stem's."""
        folder_task, folders = self._task_folders.take_out(self._kinds.plain_folders(folders_in(name)))
        identity, clue, number = filed or self._by_pattern(name), None, None
        is_told = identity is not None
        for layout in layouts:
            if own := layout.identify(name):
                if own.genuine and self._kinds.genuine(name) is False:
                    own = replace(own, session=None, genuine=False, month=None)
                identity, clue = identity or own, _layout_clue(layout, own, folder_task)
                break
        if identity is None and self._pattern:
            identity = Identity(None, None, self._kinds.genuine(name), _last_number(name), doubt=_NO_MATCH)
        elif not is_told:
            identity = _with_writer(identity or self._by_folders(name, folders, folder_task), stated or {})
        identity = _overlaid(identity or Identity(), self._listed(name))
        if clue is None:
            clue, number = self._clue(name, identity, folder_task)
        return identity, self._recognised(clue), number

    def _clue(self, name: str, identity: Identity, folder_task: str) -> tuple[Clue, int | None]:
        stem = stem_of(_stem(name), identity.subject or "", identity.session or "")
        words = list(stem.words)
        for task in self._project - set(map(usual_task, words_of(name.rpartition("/")[0]))):
            words = [word for word in words if usual_task(word) != task]
        folder_task = "" if folder_task in self._project else folder_task
        numbered = next(
            (word for word in words if word == numbered_task(word) and word in self._numbered), ""
        )
        said = self._vocabulary.read(tuple(word for word in words if word.isalpha()))
        if apart := folder_task in self._task_folders.vague:
            words, folder_task = [folder_task, *words], ""
        # In a folder of spirals, sig_1 is what the logger calls any file, unless others are called spiral_1.
        if said.task and (
            said.task != SIGNATURE or not (folder_task or apart) or folder_task in self._telling_folders
        ):
            task = said.task
        else:  # signatures/ may hold all of a study
            task = numbered if folder_task in ("", SIGNATURE) and not said.task else folder_task
        spent = {task, *task.split()}
        others = (word for word in words if word in said.others or not usual_task(word))
        left = tuple(word for word in others if word not in spent)
        return Clue(task, left, apart=apart and bool(left), visit=stem.visit), stem.number

    def _recognised(self, clue: Clue) -> Clue:
        """With the longest known task that its words spell, such as hw2 or l spiral, as its task."""
        needed, spare = set(clue.task.split()), {clue.visit, *clue.words}
        known = (task for word in spare for task in self._known_by_word.get(word, ()))
        fitting = [task for task in known if needed < set(task.split()) <= needed | spare]
        if not (
            task := max(sorted(fitting), key=lambda each: (each not in self._idle, len(each)), default="")
        ):
            return clue
        spent = task.split()
        left = tuple(word for word in clue.words if word not in spent)
        return Clue(task, left, visit="" if clue.visit in spent else clue.visit)

    def _listed(self, name: str, exactly: bool = False) -> Identity | None:
        """A manifest may give any tail of the path, with or without the extension."""
        if not self._manifest:
            return None
        parts = name.casefold().split("/")
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        keys = (key for tail in tails for key in (tail, tail if exactly else tail.rpartition(".")[0]))
        return next((self._manifest[key] for key in keys if key in self._manifest), None)

    def _by_pattern(self, name: str) -> Identity | None:
        if not self._pattern:
            return None
        match, names_task = self._pattern.search(name[-200:]), self._task_folders.names_task
        if not match or any(names_task(match.groupdict().get(key)) for key in ("subject", "session")):
            *folders, file = name.split("/")
            shorter = "/".join([*(folder for folder in folders if not names_task(folder)), file])
            match = self._pattern.search(shorter[-200:]) or match
        if not match:
            return None
        found = match.groupdict()
        genuine = is_genuine(found["kind"]) if "kind" in found else self._kinds.genuine(name)
        doubt = "" if genuine is not None else _NO_KIND if "kind" in found else _MAYBE_FORGED
        number = int(found["number"]) if "number" in found else _last_number(name)
        subject, session = without_kind(found["subject"]), without_kind(found.get("session", "")) or None
        return Identity(subject, session, genuine, number, task=found.get("task"), doubt=doubt)

    def _by_folders(self, name: str, folders: Folders, folder_task: str) -> Identity:
        genuine = self._kinds.genuine(name)
        identity = Identity(
            genuine=genuine, number=_last_number(name), doubt=_MAYBE_FORGED * (genuine is None)
        )
        shortened = folder_task or self._kinds.in_a_folder_of_a_kind(name)
        if (
            len(folders) < 2
            or (genuine is False and folders in self._subject_folders)
            or folders in self._kinds.with_sessions
            or (shortened and self._is_a_code_in_a_collection(folders))
        ):
            return replace(identity, subject=folders[-1] if folders else None)
        return replace(identity, subject=folders[-2], session=folders[-1])

    def _is_a_code_in_a_collection(self, folders: Folders) -> bool:
        """As in cohort/P01/spiral, where P01 is no session of someone called cohort."""
        outer, inner = (any(map(str.isdigit, folder)) for folder in folders[-2:])
        is_a_collection = not outer and (len(self._subject_folders) == 1 or is_idle(folders[-2]))
        return is_a_collection and inner and not looks_like_session(folders[-1])


def _with_writer(identity: Identity, stated: Mapping[str, str]) -> Identity:
    """The writer whom a file names goes before a folder such as `data`, but not before a code."""
    writer = stated.get("subject", "")
    is_code = any(map(str.isdigit, writer)) and " " not in writer  # and no name, which all would see
    if not is_code or any(map(str.isdigit, _COLLECTIONS_YEAR.sub("", identity.subject or ""))):
        return identity
    own_session = identity.session if looks_like_session(identity.session or "") else None
    day = re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", stated.get("date", ""))
    return replace(identity, subject=writer, session=own_session or (day[0] if day else None))


def _overlaid(identity: Identity, listed: Identity | None) -> Identity:
    given = {key: value for key, value in vars(listed).items() if value not in (None, "")} if listed else {}
    return replace(identity, **given) if given else identity


def _project_words(files: list[str]) -> set[str]:
    """Tasks that every path names, as in CUBE_sig_1, while some say signature: the project is called so."""
    common, has_signatures = None, False
    for name in files:
        named = set(map(usual_task, words_of(name))) - {""}
        common = (named if common is None else common & named) - {SIGNATURE}
        if not common:
            return set()
        has_signatures |= SIGNATURE in named
    return common if common and has_signatures else set()


def _layout_clue(layout: Layout, identity: Identity, folder_task: str) -> Clue:
    """A corpus's names have no words for tasks, and its folders Task1 and Task2 both hold signatures."""
    if folder_task and not numbered_task(folder_task):
        return Clue(folder_task)
    return Clue("", (f"{layout.number_label}{identity.number}",), True) if layout.number_label else Clue()


def _last_number(name: str) -> int | None:
    match = _LAST_NUMBER.search(_stem(name))
    return int(match[1]) if match else None


def _stem(name: str) -> str:
    return name.rpartition("/")[2].rsplit(".", 1)[0]
