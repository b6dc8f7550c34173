"""The public recordings that the benchmarks share."""

from sigstudy.pen import Signature
from sigstudy.pen.collection import read_collection
from sigstudy.pen.layouts.uci_spirals import TASKS

WRITERS = range(1, 41)


def svc2004(path: str) -> dict[tuple[int, int], Signature]:
    """Task 2, by writer and the number in the file's name."""
    signatures = {}
    for entry in read_collection(path):
        writer, number = entry.name.upper().rpartition("U")[2].removesuffix(".TXT").split("S")
        signatures[int(writer), int(number)] = entry.signature
    return signatures


def uci_spirals(path: str) -> dict[tuple[str, int], Signature]:
    """By subject (a control's starts with C) and task: 0 static spiral, 1 dynamic spiral, 2 circles."""
    return {
        (entry.identity.subject, TASKS.index(entry.identity.task)): entry.signature
        for entry in read_collection(path)
        if entry.signature
    }
