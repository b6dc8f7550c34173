"""A user's matcher, in each form that it may have and each way that it may fail."""

import math
import multiprocessing
import os
import time

import numpy as np
import pytest

from verification.methods import Kind, Scores, curve, evaluate
from verification.methods.evaluation import MissingScores
from verification.methods.matchers import DTW

OPTIONS = {"references": 3, "trials": 2}


def by_duration(references, questioned):
    return -abs(questioned.duration - np.mean([each.duration for each in references]))


class WithTemplates:
    enrolments = 0

    def enrol(self, references):
        self.enrolments += 1
        return references

    def score(self, template, questioned):
        return by_duration(template, questioned)


class KeepingItsTemplate:
    def enroll(self, references):
        self.references = references

    def score(self, questioned):
        return np.array([by_duration(self.references, questioned)])


def vandal(references, questioned):
    found = by_duration(references, questioned)
    for each in (*references, questioned):
        each.t[:] *= 2
    return found


def test_every_form_gives_the_same_scores(dataset):
    counting = WithTemplates()
    forms = [by_duration, counting, KeepingItsTemplate, vandal, lambda a, b: by_duration(a, b)]
    tables = evaluate(dataset, forms, **OPTIONS, processes=2).tables
    scores = tables["scores"].groupby("matcher", sort=False).score.agg(list)
    assert list(scores.index) == ["by_duration", "WithTemplates", "KeepingItsTemplate", "vandal", "lambda"]
    assert all(each == scores.iloc[0] for each in scores)
    assert counting.enrolments <= 4 * 2
    first, references = tables["scores"].iloc[0], tables["references"].file[:3]
    by_file = dict(zip(dataset.table.file, dataset.signatures(dataset.table.id).values(), strict=True))
    assert first.score == by_duration([by_file[file] for file in references], by_file[first.file])
    assert (tables["matcher_differences"][["eer_difference", "ci_low", "ci_high"]] == 0).all(axis=None)


def test_a_built_in_matcher_works_through_the_same_interface(dataset):
    class Wrapped:
        enrol, score = DTW.enrol, DTW.score

    tables = evaluate(dataset, ["dtw", Wrapped], references=2, trials=1, xy_only=True, ageing=True).tables
    for name, column in ("scores", "score"), ("template_ageing", "mean_score"):
        ours, theirs = (own[column].tolist() for _, own in tables[name].groupby("matcher"))
        assert ours == pytest.approx(theirs)


def test_two_files_of_one_name_are_two_matchers(dataset, tmp_path):
    for version in 1, 2:
        (tmp_path / f"v{version}").mkdir()
        (tmp_path / f"v{version}/signal.py").write_text(f"def score(a, b):\n    return {version}\n")
    given = [f"v{version}={tmp_path}/v{version}/signal.py:score" for version in (1, 2)]
    assert evaluate(dataset, given, **OPTIONS).tables["scores"].groupby("matcher").score.max().to_dict() == {
        "v1": 1,
        "v2": 2,
    }


def dies_elsewhere(references, questioned):
    return os._exit(1) if multiprocessing.parent_process() else 0


def test_a_process_that_dies_ends_the_evaluation(dataset):
    with pytest.raises(ChildProcessError, match="process died"):
        evaluate(dataset, dies_elsewhere, **OPTIONS, processes=2)


def spin():
    while True:
        pass


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (lambda: 1 / 0, r"raised ZeroDivisionError \(test_own_matchers.py, line \d+\): division by zero"),
        (lambda: math.nan, "returned nan"),
        (lambda: None, "returned NoneType, not one number"),
        (lambda: np.zeros(2), "returned ndarray, not one number"),
        (lambda: np.ma.masked, "returned a masked value"),
        (exit, "raised SystemExit"),
        (spin, "took over 1.5 s"),
    ],
)
def test_a_missing_score_is_counted_as_a_rejection(dataset, failure, cause):
    bad = dataset.table[dataset.table.genuine & (dataset.table.session == "3")].iloc[0]
    digest = dataset.signatures([bad.id])[bad.id].digest

    def flaky(references, questioned):
        return failure() if questioned.digest == digest else by_duration(references, questioned)

    with pytest.warns(MissingScores, match=f"flaky failed to give 2 scores.*{cause}"):
        tables = evaluate(
            dataset, [flaky, by_duration], **OPTIONS, time_limit=1.5 if failure is spin else 60
        ).tables
    scores, rates = tables["scores"].query("matcher == 'flaky'"), tables["verification_rates"]
    assert scores.file[scores.score.isna()].tolist() == [bad.file] * 2
    assert (rates.n_missing.tolist(), rates.n_genuine.nunique()) == ([2, 2, 0, 0], 1)
    genuine, forged = (scores.score[scores.kind == kind].fillna(-1e9) for kind in ("genuine", "skilled"))
    assert rates.eer[0] == curve(genuine, forged).eer


@pytest.mark.parametrize(
    ("matcher", "message"),
    [
        (lambda references, questioned: references.pop(9), "gave no score at all: it raised IndexError"),
        (lambda references, questioned: time.sleep(1), "was stopped, since it took over 0.2 s"),
        (lambda questioned: 0, "A matcher is a function of the references"),
        ("no_such_module:f", "can't be loaded: ModuleNotFoundError"),
        ("fuzion", "choose from fusion"),
        ({"dtw": by_duration}, "name of a built-in"),
        ([lambda a, b: 0, lambda a, b: 1], "Two matchers are called lambda"),
    ],
)
def test_a_matcher_that_cannot_work_says_why(dataset, matcher, message):
    with pytest.raises(ValueError, match=message):
        evaluate(dataset, matcher, **OPTIONS, time_limit=0.2 if "stopped" in message else 60)


def test_missing_scores_and_their_causes_are_stored():
    rows = np.array(
        [(0, 1, Kind.GENUINE, math.nan), (0, 2, Kind.GENUINE, 1.0)], Scores.combine([]).rows.dtype
    )
    stored = Scores.from_bytes(Scores([], rows, {"causes": [["it returned nan"]]}).to_bytes())
    assert (stored.of(Kind.GENUINE).tolist(), stored.missing) == ([-math.inf, 1], 1)
    assert stored.notes == {"causes": [["it returned nan"]]}
