"""Work and memory of a subject with many sessions. The signatures repeat, since only their number matters."""

import pickle
import weakref
from collections import Counter

import pytest

from sigstudy.pen.dataset import Dataset
from verification.methods import Design, Pairs, Record, Scores, plan, score_task, scoring, workspace
from verification.methods.catalogue import MATCHERS, POLICIES
from verification.methods.evaluation import _Loader


def series(sessions, signatures):
    records = [Record(id, "A", True, *divmod(id, signatures)) for id in range(sessions * signatures)]
    (task,) = plan(records, Design(references=2, trials=2, ageing=True)).tasks
    return task


@pytest.fixture
def load(samples):
    return lambda id: samples[id % len(samples)].signature


def test_every_further_session_takes_as_many_alignments(load):
    pairs, aligned = Pairs(), []
    for sessions in (25, 50, 75):
        score_task(series(sessions, 2), load, pairs=pairs)
        aligned.append(len(pairs))
    assert aligned[2] - aligned[1] == aligned[1] - aligned[0] > 0


@pytest.mark.parametrize("shape", [(40, 4), (2, 80)])
def test_few_signatures_are_held_at_once_and_scores_are_the_same(shape, load, monkeypatch):
    task, prepare = series(*shape), workspace.prepare
    expected = score_task(task, load, MATCHERS)
    alive, held, loads = weakref.WeakSet(), [], Counter()

    def counting(signature):
        alive.add(movement := prepare(signature))
        held.append(len(alive))
        return movement

    monkeypatch.setattr(workspace, "prepare", counting)
    monkeypatch.setattr(workspace, "_POINTS_HELD", 40 * len(prepare(load(0)).time))
    monkeypatch.setattr(scoring, "_QUESTIONED_AT_ONCE", 10)
    found = score_task(task, lambda id: loads.update([id]) or load(id), MATCHERS)
    assert max(held) < len(task.ids) / 2
    assert loads.total() < 1.2 * len(task.ids)
    for matcher in MATCHERS:
        assert found[matcher].rows["score"] == pytest.approx(expected[matcher].rows["score"])


def test_steps_are_split_as_they_would_be_selected(records, load):
    tasks = plan(records, Design(references=3, trials=1, ageing=True)).tasks
    scores = Scores.combine(score_task(task, load)["fusion"] for task in tasks)
    for policy in POLICIES.keys() - {"accepted"}:
        expected = [list(scores.select(policy, step)) for step in range(3)]
        assert list(map(list, scores.select(policy).by_step())) == expected


def test_another_process_gets_the_signatures_without_the_dataset(load):
    dataset = Dataset(None, lambda ids: {id: load(id) for id in ids})
    sent = pickle.loads(pickle.dumps(_Loader(dataset, {3, 5})))
    assert [sent(id).digest for id in (3, 5)] == [load(id).digest for id in (3, 5)]
