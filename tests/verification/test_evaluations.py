import csv
import io
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from ageing.methods.synthesis import Cohort
from sigstudy.runs.jobs import run_next_job
from sigstudy.studies.changes import changing
from sigstudy.studies.consent import erase_subject, set_withdrawn
from sigstudy.studies.signatures import load_signatures
from tests.factories import export, make_member, make_study, report, run_jobs, store_signature
from verification import methods
from verification.methods import Design, Kind, Pairs, Scores, alignment
from verification.models import Alignments, ScoreSet
from verification.results import Evaluation
from verification.runs import request_evaluation
from verification.steps import scoring

pytestmark = pytest.mark.django_db


def evaluated(**design):
    study = make_study(**design)
    run_jobs()
    return study, Evaluation.latest(study)


def all_scores(evaluation, matcher="fusion"):
    return Scores.combine(evaluation.scores(matcher))


def exported(study):
    return {
        name: pd.read_csv(io.StringIO(text)).to_dict("records") if name.endswith(".csv") else text.split()
        for name, text in export(study).items()
    }


def test_stored_scores_and_rates_are_those_of_the_methods():
    _, evaluation = evaluated(forgeries=2)
    assert evaluation.protocol == "cross-session protocol, 3 references, 10 trials"
    scores = all_scores(evaluation).select()
    for template, questioned, _, score in list(scores)[::41]:
        signatures = load_signatures([*template.references, questioned])
        references = [signatures[pk] for pk in template.references]
        assert score == pytest.approx(methods.score(references, signatures[questioned]), abs=1e-6)
    expected = methods.curve(scores.of(Kind.GENUINE), scores.of(Kind.SKILLED)).equal_error
    assert evaluation.headline("fusion")["skilled"]["threshold"] == expected.threshold


def test_a_new_session_aligns_only_new_pairs_and_changes_no_finished_run(monkeypatch):
    study, before = evaluated()
    study.runs.update(kept=True)
    old_scores = all_scores(before).rows.tolist()
    old_pairs = {stored.pk: set(Pairs.from_bytes(stored.pairs)) for stored in Alignments.objects.all()}
    aligned, real = [], alignment._align
    monkeypatch.setattr(alignment, "_align", lambda *call: aligned.append(call) or real(*call))
    subject = study.subjects.get(code="SYN001")
    with changing(study):
        session = subject.sessions.create(label="3", date=date(2022, 1, 1))
        for sample in Cohort(subjects=1, sessions=3, signatures=3, forgeries=0):
            if sample.session == 3:
                store_signature(session, sample.signature, number=sample.number)
    run_jobs()
    after = Evaluation.latest(study)
    new_pairs = {stored.pk: set(Pairs.from_bytes(stored.pairs)) for stored in Alignments.objects.all()}
    assert 0 < len(aligned) == sum(len(new_pairs[pk] - old_pairs[pk]) for pk in new_pairs)
    assert all_scores(before).rows.tolist() == old_scores

    reused = all_scores(after).rows["score"]
    ScoreSet.objects.all().delete()
    Alignments.objects.all().delete()
    with changing(study):
        pass
    run_jobs()
    np.testing.assert_allclose(all_scores(Evaluation.latest(study)).rows["score"], reused, atol=1e-9)


def test_an_edit_that_changes_no_task_scores_nothing_again(monkeypatch):
    study, before = evaluated()
    monkeypatch.setattr(scoring, "_score", None)
    with changing(study):
        study.subjects.update(sex="other")
    run_jobs()
    after = Evaluation.latest(study)
    assert after.run != before.run
    assert after.run.summary == before.run.summary


def test_erasure_removes_the_subject_as_target_and_as_impostor(client):
    study, evaluation = evaluated()
    subject = study.subjects.get(code="SYN002")
    gone = set(study.signatures.filter(session__subject=subject).values_list("pk", flat=True))

    def stored_ids():
        scored = {pk for stored in ScoreSet.objects.exclude(subject="SYN002") for _, pk, *_ in stored.load()}
        pairs = (key for stored in Alignments.objects.all() for key in Pairs.from_bytes(stored.pairs))
        return scored | {pk for key in pairs for pk in key[1:]}

    assert gone & stored_ids()
    erase_subject(subject, None)
    assert not gone & stored_ids()
    assert not ScoreSet.objects.filter(subject="SYN002").exists()
    client.force_login(make_member(study, "analyst"))
    assert b"was erased" in client.get(evaluation.run.get_absolute_url()).content
    run_jobs()
    assert Evaluation.latest(study).enrolled == ["SYN001", "SYN003"]


def test_erasure_spares_runs_from_before_the_subject_joined():
    study, evaluation = evaluated()
    study.runs.update(kept=True)
    with changing(study):
        subject = study.subjects.create(code="late")
        store_signature(subject.sessions.create(label="1"), next(iter(Cohort(seed=9))).signature)
    run_jobs()
    count = len(all_scores(evaluation))
    erase_subject(subject, None)
    assert len(all_scores(evaluation)) == count > 0


def test_a_subject_who_cannot_be_scored_fails_alone(monkeypatch):
    real = scoring._score
    monkeypatch.setattr(
        scoring, "_score", lambda study, task, m: 1 / 0 if task.subject == "SYN002" else real(study, task, m)
    )
    _, evaluation = evaluated()
    assert evaluation.enrolled == ["SYN001", "SYN003"]
    assert "could not be scored" in evaluation.not_enrolled["SYN002"]


def test_a_missed_visit_does_not_shift_the_later_ones():
    study = make_study(sessions=3)
    with changing(study):
        study.subjects.get(code="SYN001").sessions.get(label="2").delete()
    run_jobs()
    steps = Evaluation.latest(study).ageing("fusion").steps
    assert [(s.step, s.n_subjects) for s in steps if s.policy == "fixed"] == [(1, 2), (2, 3)]


def test_ageing_is_measured_from_the_first_well_attended_session(client):
    study = make_study(sessions=3)
    with changing(study):
        spare = next(iter(Cohort(seed=9))).signature
        store_signature(study.subjects.get(code="SYN001").sessions.get(label="1"), spare, number=9)
    run_jobs()
    client.force_login(make_member(study, "analyst"))
    page = client.get(reverse("verification:template_ageing", args=[study.pk]))
    assert page.context["ageing"].steps[0].step == 0
    assert [step.step for step in page.context["ends"]] == [1, 2]


def test_exports_agree_with_each_other_and_leave_out_a_withdrawn_subject():
    study, _ = evaluated(forgeries=2)
    files = exported(study)
    genuine, skilled = (np.array(files[f"pyeer_dtw_{kind}.txt"], float) for kind in ("genuine", "skilled"))
    rates = next(
        r for r in files["verification_rates.csv"] if (r["matcher"], r["forgeries"]) == ("dtw", "skilled")
    )
    assert (rates["n_genuine"], rates["n_forged"]) == (len(genuine), len(skilled)) == (90, 60)
    assert rates["threshold"] == methods.curve(genuine, skilled).equal_error.threshold
    rows = [row for row in files["scores.csv"] if (row["matcher"], row["kind"]) == ("dtw", "skilled")]
    assert [row["score"] for row in rows] == skilled.tolist()
    assert all(row["file"].startswith(f"{row['subject']}/1/forgery") for row in rows)

    assert "SYN001" in str(files)
    set_withdrawn(study.subjects.get(code="SYN001"), True, None)
    assert not exported(study)
    run_jobs()
    assert "SYN001" not in str(exported(study)) + report(study, ink=True)


def test_the_report_states_the_settings_and_draws_ink_only_on_request():
    study, _ = evaluated()
    section = report(study)
    assert "3 subjects were evaluated under the cross-session protocol, 3 references" in section
    assert "Average signature" not in section
    assert "Average signature" in report(study, ink=True)


def test_evaluations_are_started_once_compared_and_downloaded(client):
    study, default = evaluated()
    client.force_login(make_member(study, "analyst"))
    url = reverse("verification:evaluations", args=[study.pk])
    asked = {"matchers": ["dtw"], "protocol": "mixed", "references": 2, "trials": 3, "seed": 7}
    assert b"less than or equal to 50" in client.post(url, asked | {"references": 51}).content
    address = client.post(url, asked).url
    assert client.post(url, asked).url == address
    assert b"<progress" in client.get(address).content
    run_jobs()
    assert (
        b"Mixed sessions protocol, 2 references, 3 trials, size ignored, seed 7"
        in client.get(address).content
    )

    run = study.runs.get(automatic=False)
    compared = client.get(reverse("verification:compare", args=[study.pk]), {"run": [default.run.pk, run.pk]})
    names = [trace["name"] for trace in compared.context["charts"][1]["data"]]
    assert names == [f"Run {default.run.pk} DTW", f"Run {run.pk} DTW"]
    download = client.post(reverse("verification:download", args=[study.pk, run.pk]))
    with zipfile.ZipFile(io.BytesIO(download.getvalue())) as archive:
        rows = list(csv.DictReader(io.StringIO(archive.read("scores.csv").decode("utf-8-sig"))))
    assert {(row["matcher"], row["trial"]) for row in rows} == {("dtw", "1"), ("dtw", "2"), ("dtw", "3")}


def test_a_signature_removed_under_a_run_fails_it_with_a_message():
    study, _ = evaluated()
    run = request_evaluation(study, ["dtw"], Design(references=2), None)
    run_next_job("test")
    study.signatures.filter(genuine=False).delete()
    run_jobs()
    run.refresh_from_db()
    assert (run.state, run.error) == ("failed", "A signature was removed while this was running.")
