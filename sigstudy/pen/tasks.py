"""A task is what was asked for: a signature, a spiral, a sentence. Pages import this, so it stays light."""

import unicodedata
from collections.abc import Iterable

SIGNATURE = "signature"  # where nothing names a task
LONGEST_TASK = 64
OTHER_TASK = "another task"  # why an analysis leaves a recording out

SIGNATURE_WORDS = frozenset(
    {"signature", "signatures", "sig", "sigs", "sign", "signing", "autograph", "firma", "firmas", "firme"}
    | {"unterschrift", "unterschriften", "assinatura", "handtekening", "podpis", "imza"}
)


def tidy_task(text: str) -> str:
    """A task's name as it is stored. It is in lower case, so that Spiral and spiral are one task."""
    shown = "".join(each if each.isprintable() else " " for each in unicodedata.normalize("NFKC", text))
    name = " ".join(shown.lower().split())[:LONGEST_TASK].rstrip(". ")
    return SIGNATURE if name in SIGNATURE_WORDS else name


def in_task_order(tasks: Iterable[str]) -> list[str]:
    """Each once: signatures first, then by name."""
    return sorted(set(tasks), key=lambda task: (task != SIGNATURE, task))
