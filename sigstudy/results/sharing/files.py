"""All the files of an export for sharing, with its own provenance and a README."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.conf import settings

from sigstudy.pen.variables import Variable
from sigstudy.results.sharing import rules
from sigstudy.results.sharing.disguise import INPUT_COLUMNS, OLDEST, REMOVED, Disguise
from sigstudy.results.sharing.rules import Holds
from sigstudy.results.sharing.tables import shared_scores, shared_table
from sigstudy.results.sharing.variables import FEWEST_SUBJECTS
from sigstudy.results.tables import Table, TextFile
from sigstudy.results.writer import Files
from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.runs.models import Run
from sigstudy.runs.storage import INPUTS, load_columns
from sigstudy.runs.variables import variables_of_run

_SYNTHETIC = "Synthetic data: these files hold generated recordings, and say nothing about real people.\n"
_README = f"""\
**The measures and scores are still biometric data.** Someone who has a person's writing, or another export
of this study, can find that person's rows by them. An unusual mix of age, sex, visits and variables can do
the same. So these files are not anonymous: share them only as the participants' consent allows.

`codebook.csv` describes every file and column.

## Replaced

- Subjects have random codes, which are the same in all these files and in no other export. No key was kept.
  Rows are in the order of the new codes, and pyeer's scores in rising order.
- Ages are whole years, capped at {OLDEST}. Anyone who is older at any session is given as {OLDEST} at every
  one, and their other ages, such as at onset, are left out. So are the participants' mean age and its
  spread where the highest is capped. Tests and estimates were made with the finer ages.
- Sessions are numbered in their order; `other-1` is one that is compared with no other. Devices are numbered.
- A task or a category's level is numbered if fewer than {FEWEST_SUBJECTS} subjects have it, if it is long or
  looks like a date or a code, or if its heading suggests people or places.

## Removed

- Dates and times, file names, database ids, and anything that can redraw a signature.
- Free text: reasons for exclusion, flags, notes, the study's name and description, and users' names.
- Date and text variables, and others whose heading or values suggest a date or an identifier.
- Every other file, column and setting that is not known to be safe.
"""


def shared_files(files: Files, runs: list[Run]) -> Iterator[Table | TextFile]:
    """`files` are the ordinary export's, of these runs."""
    variables, disguise = _disguised(runs)
    left_out: dict[str, None] = {}
    for file in files:
        if isinstance(file, TextFile) and rules.SCORE_FILES.fullmatch(file.file):
            yield shared_scores(file)
        elif isinstance(file, Table) and file.file in rules.FILES:
            yield (shared := shared_table(file, disguise, variables, settings.FILE_UPLOAD_TEMP_DIR))
            known = {*variables, *(column.name for column in shared.columns)}
            left_out |= {column.name: None for column in file.columns if column.name not in known}
        else:
            left_out[file.file] = None
    synthetic = any(run.synthetic for run in runs)
    record = {
        "for_sharing": True,
        "synthetic": synthetic,
        "analyses": [_provenance(run, disguise) for run in runs],
    }
    description = "The settings, seed, version and input counts of each analysis, as far as they are shared."
    yield TextFile("provenance.json", description, [json.dumps(record, indent=2, ensure_ascii=False)])
    kept = [name for name in variables if name in disguise.variables]
    readme = [
        "# Results for sharing\n\n" + _SYNTHETIC * synthetic + "\n" * synthetic + _README,
        f"\nFiles and columns left out here: {', '.join(sorted(left_out))}.",
        f"\nVariables left out: {len(disguise.withheld_variables)}. Shared: {', '.join(kept) or 'none'}. "
        "A rule can't know what a variable means, so read these before you pass the files on.",
    ]
    yield TextFile("README.md", "What was removed or replaced, and what these files still reveal.", readme)


def variables_shared(runs: list[Run]) -> dict[str, list[str]]:
    """Their labels, by what becomes of them. For the exporter alone, as a label may say too much."""
    found = defaultdict[str, list[str]](list)
    if any(map(variables_of_run, runs)):
        variables, disguise = _disguised(runs)
        for name, variable in variables.items():
            fate = {None: "Left out", Holds.AGE: "Shared as capped ages"}.get(
                disguise.variables.get(name), "Shared"
            )
            found[fate].append(variable.label)
    return dict(found)


def _disguised(runs: list[Run]) -> tuple[dict[str, Variable], Disguise]:
    variables = {name: each for run in runs for name, each in variables_of_run(run).items()}
    inputs = (dict(load_columns(run, INPUTS, [*INPUT_COLUMNS, *variables])) for run in runs)
    return variables, Disguise(inputs, variables)


def _provenance(run: Run, disguise: Disguise) -> dict[str, Any]:
    left_out: Counter[str] = Counter()
    for reason, count in run.inputs.get("left_out", {}).items():
        left_out[disguise.cell(Holds.PHRASE, reason)] += count
    counts = {name: count for name, count in run.inputs.items() if isinstance(count, int)}
    return {
        "title": RUN_KINDS[run.kind].title,
        "sigstudy_version": run.version,
        "settings": _setting("", run.settings, disguise),
        "seed": run.seed,
        "inputs": counts | {"left_out": left_out},
    }


def _setting(name: str, value: Any, disguise: Disguise) -> Any:
    """One that is not shared still shows that it was set, since it may have chosen a subset."""
    if isinstance(value, dict):
        return {key: _setting(key, each, disguise) for key, each in value.items()}
    if isinstance(value, list):
        return [_setting(name, each, disguise) for each in value]
    if value is None or value == "":
        return value
    shared = disguise.cell(rules.SETTINGS[name], value) if name in rules.SETTINGS else None
    return REMOVED if shared is None else shared
