"""The error rates that docs/fusion.md promises, on SVC2004 Task 2."""

from collections import defaultdict

import pytest

from sigstudy.pen.collection import read_collection
from verification.methods import Design, Kind, Pairs, Record, Scores, error_rates, plan, score_task


@pytest.fixture(scope="module")
def evaluate(svc2004_zip):
    entries, stored = list(read_collection(svc2004_zip)), defaultdict(Pairs)
    identities = [entry.identity for entry in entries]
    records = [
        Record(id, i.subject, i.genuine, int(i.session or 0), i.number) for id, i in enumerate(identities)
    ]

    def run(matcher, design, kind):
        tasks = plan(records, design).tasks
        parts = [score_task(t, lambda id: entries[id].signature, [matcher], stored[t.subject]) for t in tasks]
        return error_rates(Scores.combine(part[matcher] for part in parts), kind)

    return run


@pytest.mark.parametrize(
    ("matcher", "design", "kind", "one_threshold", "per_writer"),
    [
        ("fusion", Design(), Kind.SKILLED, 0.036, 0.012),
        ("fusion", Design("mixed"), Kind.SKILLED, 0.016, 0.007),
        ("fusion", Design(xy_only=True), Kind.SKILLED, 0.05, 0.016),
        ("fusion", Design(), Kind.RANDOM, 0.01, 0.01),
        ("eigenspace", Design(), Kind.SKILLED, 0.20, 0.11),
    ],
)
def test_error_rates_on_svc2004(evaluate, matcher, design, kind, one_threshold, per_writer):
    rates = evaluate(matcher, design, kind)
    assert len(rates.subjects) == 40
    assert rates.eer <= one_threshold
    assert rates.per_writer_eer <= per_writer
