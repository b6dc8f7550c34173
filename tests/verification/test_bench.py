"""Other people's matchers and protocols in a study."""

import csv
import io
import zipfile
from importlib.metadata import EntryPoint

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from sigstudy.pen import read_bytes
from sigstudy.runs.rules import cancel_run, retry_run
from sigstudy.studies.changes import changing
from sigstudy.studies.consent import erase_subject
from tests.factories import make_member, make_study, run_jobs
from tests.verification.methods.test_own_matchers import by_duration
from verification.figures.rates import distribution_chart
from verification.methods import Scores, installed
from verification.models import ScoreSet
from verification.own_scores import comparisons_of
from verification.results import Evaluation

pytestmark = pytest.mark.django_db

FORM = {"protocol": "cross-session", "references": 2, "trials": 1, "seed": 0, "fixed_frame": "on"}
PAGES = "run", "groups", "calibration", "run_template_ageing", "run_eigenspaces", "own_scores"


@pytest.fixture
def study(client):
    study = make_study(subjects=3, sessions=3, signatures=2, forgeries=2)
    run_jobs()
    client.force_login(make_member(study, "analyst", sees_ink=True))
    return study


def url(name, evaluation):
    return reverse(f"verification:{name}", args=[evaluation.run.study_id, evaluation.run.pk])


def zipped(response):
    return zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))


def newest(study):
    run_jobs()
    return Evaluation(study.runs.filter(kind="verification").latest("pk"))


def start(client, study, **asked):
    return client.post(
        reverse("verification:evaluations", args=[study.pk]), FORM | {"matchers": "fusion"} | asked
    )


def send(client, evaluation, text, name="mine", **more):
    file = SimpleUploadedFile("scores.csv", text.encode())
    return client.post(url("own_scores", evaluation), {"name": name, "file": file, **more})


def open_every_page(client, evaluation, matcher):
    pages = {name: client.get(url(name, evaluation), {"matcher": matcher}).text for name in PAGES}
    subject = evaluation.subject_ids[evaluation.enrolled[0]]
    worst = client.get(
        reverse("verification:errors", args=[evaluation.run.study_id, evaluation.run.pk, subject]),
        {"matcher": matcher},
    )
    stored, _, trial, *_ = worst.context["groups"]["genuine"][0]
    return pages | {
        "explain": client.get(
            f"{worst.wsgi_request.path}trials/{trial}/{stored.pk}/", {"matcher": matcher}
        ).text
    }


def test_scores_from_elsewhere_join_every_page_and_go_with_an_erased_subject(client, study):
    base = Evaluation.latest(study)
    archive = zipped(client.post(url("comparisons", base), {"ink": "on"}))
    rows = list(csv.DictReader(io.TextIOWrapper(archive.open("comparisons.csv"), "utf-8-sig")))
    ink = {name[11:-4]: read_bytes(archive.read(name), name) for name in archive.namelist()[1:]}
    distances = [
        -by_duration([ink[id] for id in row["reference_ids"].split()], ink[row["questioned_id"]])
        for row in rows
    ]
    lines = [
        f"{each:.6f};{row['comparison']}".replace(".", ",") for row, each in zip(rows, distances, strict=True)
    ]
    send(client, base, "My scores\nScore;Comparison\n" + "\n".join(lines[:0:-1]), is_distance="on")
    send(client, newest(study), "\n".join(f"{-each:.6f}" for each in distances), "bare")

    evaluation = newest(study)
    mine, bare = (Scores.combine(evaluation.scores(name)).rows["score"] for name in ("mine", "bare"))
    assert np.isnan(mine[0]) and (mine == bare)[~np.isnan(mine)].all() and bare[0] == round(-distances[0], 6)
    assert (evaluation.headline("fusion"), base.matchers) == (
        base.headline("fusion"),
        ["fusion", "dtw", "eigenspace"],
    )
    pages = open_every_page(client, evaluation, "mine")
    assert (
        ", for 1 subject. Each counts as a rejection" in pages["run"]
        and "Fusion against mine" in pages["run"]
    )
    assert all("mine failed to give" in pages[name] for name in PAGES)
    assert "Tippett plot" in pages["calibration"] and "DET curves by time" in pages["run_template_ageing"]
    assert "Only the built-in matchers" in pages["explain"]
    assert "-inf" in zipped(client.post(url("download", evaluation))).read("pyeer_mine_genuine.txt").decode()

    erase_subject(study.subjects.get(code="SYN001"), None)
    assert not ScoreSet.objects.filter(matcher__in=["mine", "bare"]).exists()


def test_scores_that_cannot_be_right_are_refused(client, study):
    base, runs = Evaluation.latest(study), study.runs.count()
    code = zipped(client.post(url("comparisons", base))).read("comparisons.csv").decode().splitlines()[1][:15]
    for text, name, cause in [
        ("0.1\n0.2\n", "mine", "it has 2 lines for"),
        ("0,1\n0,2\n", "mine", "line 1: give one score a line"),
        ("questioned_id,score\n7,1\n", "mine", "or the columns comparison and score"),
        ("comparison,score\nc123,1\n", "mine", "line 2: “c123” is no comparison of this run"),
        (f"comparison,score\n{code},high\n", "mine", "“high” is not a number"),
        (f"comparison,score\n{code},1\n{code},2\n", "mine", "a second, different score"),
        (f"comparison,score\n{code},\n", "mine", "it holds no scores"),
        (f"comparison,score\n{code},1\n", "Fusion", "has that name already"),
        (f"comparison,score\n{code},1\n", "../<b>", "Use up to 40 letters"),
    ]:
        assert cause in send(client, base, text, name).text
    assert study.runs.count() == runs
    client.force_login(make_member(study, "analyst", username="without ink"))
    assert zipped(client.post(url("comparisons", base), {"ink": "on"})).namelist() == ["comparisons.csv"]


def test_cancelled_scores_resume_although_the_study_has_changed(client, study):
    base = Evaluation.latest(study)
    send(client, base, "\n".join(map(str, range(len(comparisons_of(base))))))
    cancel_run(run := study.runs.latest("pk"))
    with changing(study):
        study.subjects.update(hand="left")
    assert retry_run(run, None) == run
    run_jobs()
    assert "mine" in study.runs.get(pk=run.pk).summary["rates"]
    repeat = retry_run(run, None)
    run_jobs()
    repeat.refresh_from_db()
    assert "without the uploaded scores" in repeat.title and "mine" not in repeat.summary["rates"]


def talkative(references, questioned):
    if len(questioned.t) % 2:
        raise ValueError(f"the ink is {questioned.x}")
    return questioned.duration


@pytest.fixture
def plugins(monkeypatch):
    offered = {"duration": f"{by_duration.__module__}:by_duration", "broken": "no_such_module:f"}
    offered["talkative"] = f"{__name__}:talkative"
    found = [EntryPoint(name, code, installed.ENTRY_POINTS) for name, code in offered.items()]
    monkeypatch.setattr(installed, "entry_points", lambda group: found)
    installed.all_matchers.cache_clear()
    yield
    installed.all_matchers.cache_clear()


def test_an_installed_matcher_is_offered_and_no_other_code_is_taken(client, study, plugins):
    assert "Select a valid choice" in start(client, study, matchers="os:getcwd").text
    start(client, study, matchers=["fusion", "duration"], ageing="on")
    evaluation = newest(study)
    assert "Fusion against duration" in open_every_page(client, evaluation, "duration")["run"]
    assert {step.policy for step in evaluation.ageing("duration").steps} >= {"fixed", "accepted"}
    start(client, study, matchers="talkative")
    page = client.get(url("run", newest(study))).text
    assert "it raised ValueError (test_bench.py" in page and "the ink is" not in page
    start(client, study, matchers="broken")
    assert "broken can't be loaded: ModuleNotFoundError" in newest(study).run.error


def test_a_list_and_chosen_sessions(client, study):
    def listing(text):
        return start(client, study, comparisons=SimpleUploadedFile("list.txt", text.encode()))

    assert "line 1: “nobody” is not among" in listing("SYN001/1/genuine-01 nobody 0").text
    tested = ["SYN001/3/genuine-02", "SYN001/1/forgery-01", "SYN002/1/genuine-01"]
    listing("".join(f"SYN001/1/genuine-01 {name} {int(place > 0)}\n" for place, name in enumerate(tested)))
    evaluation = newest(study)
    assert "SYN001" not in str(evaluation.run.settings) and evaluation.enrolled == ["SYN001"]
    assert "Listed comparisons protocol, 1 reference" in open_every_page(client, evaluation, "fusion")["run"]
    scores = pd.read_csv(zipped(client.post(url("download", evaluation))).open("listed_scores.csv"))
    assert scores.kind.tolist() == ["genuine", "skilled", "random"]
    with changing(study):
        study.subjects.filter(code="SYN003").update(hand="left")
    repeat = retry_run(evaluation.run, None)
    run_jobs()
    repeat.refresh_from_db()
    assert (repeat.pk != evaluation.run.pk, repeat.summary["rates"]) == (
        True,
        evaluation.run.summary["rates"],
    )

    assert "There are: 1, 2, 3" in start(client, study, test_sessions="follow-up").text
    start(client, study, enrol_sessions="3", test_sessions="1, 2")
    assert newest(study).protocol.startswith("protocol of session 3 against session 1 and 2, 2 references")
    runs = [Evaluation.latest(study).run.pk, newest(study).run.pk]
    assert (
        f"Run {runs[0]} against Run {runs[1]}"
        in client.get(reverse("verification:compare", args=[study.pk]), {"run": runs}).text
    )


@pytest.mark.parametrize(
    "scores", [[0.3] * 3, [0.3, 0.3 + 1e-16, 0.3 - 1e-16], [1e9, 1e9 + 1e-6, 1e9], [0, 0, 1e-300]]
)
def test_nearly_identical_scores_have_a_histogram(scores):
    rows = np.array(
        [(0, id, id % 2, score) for id, score in enumerate(scores)], Scores.combine([]).rows.dtype
    )
    evaluation = type("Stub", (), {"protocol": "mixed"})
    chart = distribution_chart(Scores([], rows), None, evaluation, "fusion")
    assert pd.read_csv(io.StringIO(chart["csv"]))["count"].sum() == 3
