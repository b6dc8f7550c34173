"""Only one task is verified at a time, and by default that is signatures."""

import io
from dataclasses import replace

import pandas as pd
import pytest
from django.urls import reverse

from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.studies.changes import changing
from sigstudy.studies.dataset import study_dataset
from tests.factories import export, make_member, make_study, report, run_jobs
from verification.decisions.enrolling import usable_signatures
from verification.methods import evaluate
from verification.results import Evaluation


@pytest.fixture
def study(db, monkeypatch, client):
    """Its files with an even number are called spirals."""
    monkeypatch.delitem(RUN_KINDS, "ageing")
    study = make_study(subjects=3, sessions=1, signatures=4, forgeries=0)
    with changing(study):
        study.signatures.filter(number__in=[2, 4]).update(task="spiral")
    client.force_login(make_member(study, "admin"))
    return study


def files_of(study, task):
    return set(study.signatures.filter(task=task).values_list("file", flat=True))


def test_other_tasks_change_no_score_and_can_be_chosen(study):
    dataset = study_dataset(study)
    alone = replace(dataset, table=dataset.table[dataset.table.task == "signature"])
    pd.testing.assert_frame_equal(evaluate(dataset).tables["scores"], evaluate(alone).tables["scores"])
    tables = evaluate(dataset, task="Spiral").tables
    assert set(tables["scores"].file) == files_of(study, "spiral")
    assert all(set(table.task) <= {"spiral"} for table in tables.values())
    with pytest.raises(ValueError, match=r"--task.*signature, spiral"):
        evaluate(dataset, task="clock")


def test_a_study_verifies_its_signatures_and_another_task_on_request(study, client):
    run_jobs()
    assert Evaluation.latest(study).run.inputs["left_out"] == {"another task": 6}
    scores = pd.read_csv(io.StringIO(export(study)["scores.csv"]))
    assert (set(scores.file), set(scores.task)) == (files_of(study, "signature"), {"signature"})
    assert {each.task for each in usable_signatures(study.subjects.first())} == {"signature"}

    asked = {"matchers": "fusion", "protocol": "mixed", "references": 1, "trials": 10, "seed": 0}
    client.post(reverse("verification:evaluations", args=[study.pk]), asked | {"task": "spiral"})
    run_jobs()
    evaluation = Evaluation(study.runs.latest("pk"))
    tested = {id for part in evaluation.trials("fusion") for id in part.rows["questioned"].tolist()}
    assert set(study.signatures.filter(pk__in=tested).values_list("task", flat=True)) == {"spiral"}
    assert "task spiral" in client.get(evaluation.run.get_absolute_url(), follow=True).text


def test_a_study_without_signatures_says_so(study, client):
    with changing(study):
        study.signatures.update(task="spiral")
    run_jobs()
    assert set(study.runs.values_list("state", flat=True)) == {"done"}
    for name in ("verification:dashboard", "verification:template_ageing", "verification:eigenspaces"):
        assert "no signatures to verify" in client.get(reverse(name, args=[study.pk])).text
    assert pd.read_csv(io.StringIO(export(study)["scores.csv"])).task.empty
    assert "<h2>Verification" not in report(study)
