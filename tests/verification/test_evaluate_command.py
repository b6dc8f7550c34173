import csv
import io
import json
import shutil
import sys
from contextlib import nullcontext

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from ageing.methods.synthesis import Cohort, write_cohort
from verification.methods import curve


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate") / "cohort"
    write_cohort(Cohort(subjects=3, sessions=2, signatures=4, forgeries=2), folder)
    return folder


@pytest.fixture
def cohort(original, tmp_path, settings):
    settings.WORKERS = 1
    return shutil.copytree(original, tmp_path / "cohort")


def evaluate(cohort, *options, incomplete=False):
    out, printed = cohort.parent / "out", io.StringIO()
    with (
        pytest.raises(CommandError, check=lambda error: error.returncode == 3)
        if incomplete
        else nullcontext()
    ):
        call_command("evaluate", cohort, "--out", out, *options, stdout=printed, stderr=printed)
    return out, json.loads((out / "summary.json").read_text()), printed.getvalue()


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_writes_scores_that_give_the_summarys_rates(cohort):
    out, summary, printed = evaluate(cohort, "--protocol", "cross-session", "--trials", "2")
    scores = rows(out / "scores.csv")
    assert list(scores[0]) == ["trial", "subject", "file", "kind", "score", "matcher", "task", "synthetic"]
    by_kind = {kind: np.loadtxt(out / f"{kind}.txt") for kind in ("genuine", "skilled", "random")}
    for kind, values in by_kind.items():
        assert [float(row["score"]) for row in scores if row["kind"] == kind] == values.tolist()
    assert [len(values) for values in by_kind.values()] == [3 * 2 * 4, 3 * 2 * 2, 3 * 2 * 8]
    assert summary["skilled"]["eer"] == curve(by_kind["genuine"], by_kind["skilled"]).eer
    assert (summary["matcher"], summary["references"], summary["synthetic"]) == ("fusion", 4, True)
    assert all("/2/genuine" in row["file"] for row in scores if row["kind"] == "genuine")
    assert all("/1/genuine" in row["file"] for row in rows(out / "references.csv"))
    assert f"EER {summary['skilled']['eer']:.2%}" in printed
    assert "Synthetic" in printed


def test_the_seed_alone_decides_the_scores(cohort, settings):
    def scores(*options):
        return (evaluate(cohort, "--protocol", "mixed", *options)[0] / "scores.csv").read_text()

    first = scores()
    settings.WORKERS = 2
    assert first == scores()
    assert first not in (scores("--seed", "1"), scores("--xy-only"), scores("--matcher", "eigenspace"))


def test_sessions_follow_their_dates_and_not_their_labels(cohort):
    for subject in cohort.glob("SYN*"):
        (subject / "1").rename(subject / "pre")
        (subject / "2").rename(subject / "post")
    table = cohort / "sessions.csv"
    table.write_text(table.read_text().replace(",1,", ",pre,").replace(",2,", ",post,"))
    assert all("/pre/" in row["file"] for row in rows(evaluate(cohort)[0] / "references.csv"))


def test_bad_files_and_copies_are_named_and_left_out(cohort):
    (cohort / "SYN001/2/genuine-08.csv").write_text("t,x,y\n0,1,1\n0.01,oops,2\n")
    shutil.copy(cohort / "SYN001/2/genuine-01.csv", cohort / "SYN001/2/genuine-09.csv")
    shutil.rmtree(cohort / "SYN003/2")
    _, summary, printed = evaluate(cohort, incomplete=True)
    assert "genuine-08.csv" in printed
    assert "genuine-09.csv: a copy of SYN001/2/genuine-01.csv" in printed
    assert (len(summary["skipped"]), summary["enrolled"], list(summary["not_enrolled"])) == (2, 2, ["SYN003"])


def test_a_file_without_times_needs_a_rate(cohort):
    path = cohort / "SYN001/2/genuine-01.csv"
    path.write_text("".join(line.partition(",")[2] + "\n" for line in path.read_text().splitlines()[1:]))
    assert evaluate(cohort, incomplete=True)[1]["skipped"] == [
        "SYN001/2/genuine-01.csv: it holds no times (give --rate)"
    ]
    assert evaluate(cohort, "--rate", "100")[1]["skipped"] == []


def test_one_session_without_forgeries_is_evaluated_against_other_writers(cohort):
    for path in [*cohort.glob("*/2/*"), *cohort.glob("*/1/forgery*")]:
        path.unlink()
    _, summary, printed = evaluate(cohort)
    assert (summary["protocol"], summary["references"], summary["skilled"]) == ("mixed", 3, None)
    assert summary["random"]["eer"] == 0
    assert "no skilled forgeries" in printed


@pytest.mark.parametrize(
    ("path", "options", "cause"),
    [
        ("missing", [], "does not exist"),
        ("SYN001/1/genuine-01.csv", [], "No signature with a known subject"),
        ("", ["--references", "7"], "Nobody could be enrolled .* SYN001.* first session and has 4"),
        ("", ["--trials", "0"], "trials must be from 1"),
        ("", ["--rate", "0"], "--rate must be between"),
        ("", ["--pattern", "{writer}"], "writer"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(cohort, path, options, cause):
    with pytest.raises(CommandError, match=cause):
        evaluate(cohort / path, *options)
    assert not list(cohort.parent.rglob("out"))


MODULE = """
def length(references, questioned):
    return -abs(len(questioned.t) - len(references[0].t))

def picky(references, questioned):
    return 1 / (len(questioned.t) % 2)
"""


def test_own_matchers_beside_ours_on_several_cores(cohort, monkeypatch, settings):
    settings.WORKERS = 2
    (cohort.parent / "my_own_matchers.py").write_text(MODULE)
    monkeypatch.chdir(cohort.parent)
    monkeypatch.setattr("sys.path", [each for each in sys.path if each])
    chosen = (
        "--matcher",
        "my_own_matchers:length",
        "--matcher",
        "dtw",
        "--matcher",
        "my_own_matchers.py:picky",
    )
    out, summary, printed = evaluate(cohort, *chosen, "--trials", "1", incomplete=True)
    assert (summary["matcher"], list(summary["other_matchers"])) == ("length", ["dtw", "picky"])
    assert "length less dtw, skilled" in printed and "ZeroDivisionError" in printed
    assert sum(int(row["n_missing"]) for row in rows(out / "missing_scores.csv")) == sum(
        not row["score"] for row in rows(out / "scores.csv")
    )


def test_a_list_among_nameless_recordings(cohort):
    flat = cohort.parent / "flat"
    flat.mkdir()
    for number, name in enumerate(["1/genuine-01", "2/genuine-01", "1/forgery-01"]):
        shutil.copy(cohort / f"SYN001/{name}.csv", flat / f"signature{number}.txt")
    (flat / "list.txt").write_text("signature0.txt signature1.txt 0\nsignature0.txt signature2.txt 1\n")
    out, summary, _ = evaluate(flat, "--comparisons", flat / "list.txt")
    assert ([row["kind"] for row in rows(out / "listed_scores.csv")], summary["skilled"]["eer"]) == (
        ["genuine", "skilled"],
        0,
    )
