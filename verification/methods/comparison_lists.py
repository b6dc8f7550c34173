"""The plan of an evaluation that a list of comparisons gives."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from verification.methods.catalogue import LISTED, Kind
from verification.methods.list_files import Comparison
from verification.methods.protocols import Design, Listed, Plan, Task, Template

if TYPE_CHECKING:
    import pandas as pd


def plan_listed(
    table: "pd.DataFrame", listed: Sequence[Comparison], design: Design, named: bool = False
) -> Plan:
    """Unless the subjects are known to be `named` rightly, files that all have one get their writers from the
    list. Raises ValueError."""
    ids = {id for each in listed for id in (*each.references, each.questioned)}
    used = table[table.id.isin(ids)].set_index("id")
    if len(used) < len(ids):
        raise ValueError("A recording of the list has been removed.")
    owners, forged = used.subject.to_dict(), set(used.index[~used.genuine])
    if anonymous := not named and used.subject.nunique() == 1 and not forged:
        owners = _writers(listed, used.file.to_dict())
    by_subject = defaultdict[str, dict[tuple[int, ...], dict[Kind, list[int]]]](dict)
    plainly_forged = Counter[bool | None]()
    for each in listed:
        subject, theirs = owners[each.references[0]], owners.get(each.questioned)
        if any(owners[id] != subject for id in each.references):
            raise ValueError(f"Line {each.line} of the list has references of several subjects.")
        if forged.intersection(each.references):
            raise ValueError(
                f"Line {each.line} of the list has a forgery as a reference. References come first."
            )
        if each.genuine is None and anonymous:
            raise ValueError(
                f"Line {each.line} of the list has no label, and its files' names don't tell whose they "
                "are. Give the labels with --truth (in Python, truth=…)."
            )
        by_name = Kind.RANDOM if theirs not in (subject, None) else Kind(each.questioned in forged)
        plainly_forged[each.genuine] += by_name != Kind.GENUINE
        kind = by_name if each.genuine is None else Kind.GENUINE if each.genuine else by_name or Kind.SKILLED
        tested = by_subject[subject].setdefault(each.references, {one: [] for one in Kind})
        tested[kind].append(each.questioned)
    if plainly_forged[True] > plainly_forged[False]:
        raise ValueError(
            "The list calls most forgeries genuine. Its labels must be 0 for genuine and 1 for a forgery."
        )
    usual = Counter(len(each.references) for each in listed).most_common(1)[0][0]
    design = replace(design, protocol=LISTED, references=usual, trials=1, ageing=False)
    tasks = [
        Task(subject, design, (), (), (), _trials(subject, own))
        for subject, own in sorted(by_subject.items())
    ]
    unlisted = set() if anonymous else set(used.subject) - by_subject.keys()
    return Plan(design, tasks, dict.fromkeys(sorted(unlisted), "has no references in the list"))


def _trials(subject: str, tested: dict[tuple[int, ...], dict[Kind, list[int]]]) -> tuple[Listed, ...]:
    return tuple(
        Listed(Template(subject, references, number), *(tuple(ids[kind]) for kind in Kind))
        for number, (references, ids) in enumerate(tested.items(), 1)
    )


def _writers(listed: Sequence[Comparison], files: dict[int, str]) -> dict[int, str]:
    """Of references and genuine signatures. Those that the list joins are one writer's."""
    from scipy.cluster.hierarchy import DisjointSet

    writers = DisjointSet()
    for each in listed:
        for id in (*each.references, *[each.questioned] * bool(each.genuine)):
            writers.add(id)
            writers.merge(each.references[0], id)
    return {
        id: f"writer of {name}"
        for own in writers.subsets()
        for name in [min(map(files.__getitem__, own))]
        for id in own
    }
