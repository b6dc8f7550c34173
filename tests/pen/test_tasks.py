"""Tasks from names, and files that hold several recordings."""

import csv

import numpy as np
import pytest

from sigstudy.pen import ReadError, load, read, read_bytes
from sigstudy.pen.identity import Identity
from sigstudy.pen.metadata.naming import Naming
from sigstudy.pen.tasks import tidy_task
from tests.pen import files
from tests.pen.tasks import table_of_tasks, uci_file, write


def understood(*forms, subjects=("P01", "P02", "P03"), layout="table", **options):
    """The subject, session and task of the first subject's files, and what would be asked."""
    naming = Naming([form.replace("@", code) for code in subjects for form in forms], **options)
    found = [naming.identify(form.replace("@", subjects[0]), layout) for form in forms]
    return [(each.subject, each.session, each.task or "signature") for each in found], naming.unclear


@pytest.mark.parametrize(
    ("forms", "tasks"),
    [
        ("@/1/signature_1.csv @/1/spiral_1.csv", "signature,spiral"),
        ("@/1/Firma1.csv @/1/ESPIRAL-2.csv @/1/sig3.csv", "signature,spiral,signature"),
        ("@/1/@_sig_1.csv @/1/@_spiral_2.csv", "signature,spiral"),
        ("@/1/spiral_1.csv", "spiral"),
        ("Spirals/@/1/sig_1.csv Spirals/@/1/spiral_1.csv", "signature,spiral"),
        ("@/1/1.csv @/1/Spirals/1.csv @/1/02_sentence/sig1.csv", "signature,spiral,sentence"),
        ("@/spiral/1/a.csv @/signatures/1/a.csv", "spiral,signature"),
        ("all/spiral/@/1/a.csv all/signature/@/1/a.csv", "spiral,signature"),
        ("@_spiral/1/a.csv @_signature/1/a.csv", "spiral,signature"),
        ("@/1/staticSpiral1.csv @/1/spiral_dynamic_1.csv", "static spiral,dynamic spiral"),
        ("@/1/spiral_big.csv @/1/spiral_small.csv", "big spiral,small spiral"),
        ("@/1/CUBE_sig_1.csv @/1/CUBE_spiral_1.csv", "signature,spiral"),
        ("@/1/1.csv @_spiral/1/1.csv", "signature,spiral"),
        ("@/1/lab_sig_1.csv @/1/lab_zigzag_1.csv @/1/lab_house_1.csv", "signature,zigzag,house"),
        ("signatures/@/1/sig_1.csv signatures/@/1/zigzag_1.csv", "signature,zigzag"),
        ("@/1/signature/1.csv @/1/zigzag/1.csv", "signature,zigzag"),
        ("@/1/house/1.csv @/1/zigzag/1.csv", "house,zigzag"),
        ("@/house/1/1.csv @/zigzag/1/1.csv", "house,zigzag"),
        ("@/1/task1_1.csv @/1/task02_1.csv", "task 1,task 2"),
        ("@/1/Task1/1.csv @/1/Task2/1.csv", "task 1,task 2"),
    ],
)
def test_names_that_plainly_differ_give_tasks_and_leave_subject_and_session(forms, tasks):
    assert understood(*forms.split()) == ([("P01", "1", task) for task in tasks.split(",")], [])


@pytest.mark.parametrize(
    "forms",
    [
        "@/1/genuine-01.csv @/1/forgery-01.csv @/1/forged_by_anna_2.csv",
        "@/1/sample3.csv @/1/scan_a.csv @/1/scan_b.csv",
        "@/1/@_2021-03-04T10.csv @/1/@_04Mar2021.csv @/1/3fa9cbe1.csv",
        "@/1/first.csv @/1/second.csv @/1/reference_1.csv @/1/questioned_1.csv",
        "@/1/handwriting_1.csv @/1/handwriting_2.csv",
        "@/1/sig_1.csv @/1/sig_1-Copy.csv @/1/Signature2.csv",
        "Task2/@/1/task2_1.csv Task2/@/1/task2_2.csv",
        "spiral_and_clock_study/@/1/1.csv",
        "@/1/CUBE_sig_1.csv @/1/CUBE_sig_2.csv",
        "SPIRAL/@/1/signature_1.csv",
        "@/1/sig_a.csv @/1/sig_b.csv @/1/sig_b_redo.csv",
        "@/1/sig1_2021-03-04T10-31-02.csv @/1/sig2_2021-03-04T11-02-02.csv",
        "@/1/drawing_1.csv @/1/drawing_2.csv",
        "@/1/@_v1_trial1_1.csv @/1/@_v1_trial2_1.csv",
    ],
)
def test_ordinary_names_are_signatures_without_a_question(forms):
    found, unclear = understood(*forms.split())
    assert (set(found), unclear) == ({("P01", "1", "signature")}, [])


def test_words_for_subjects_and_sessions_are_no_tasks():
    assert understood("@/alpha/@_1.csv", "@/omega/@_1.csv", subjects=["anna", "bob"]) == (
        [("anna", "alpha", "signature"), ("anna", "omega", "signature")],
        [],
    )
    for code in ("SIG0", "CUBE0", "CDT0", "LOOP-0", "CIRCLE_0"):
        found = understood("@/1/sig_1.csv", "@/2/@_1.csv", subjects=[f"{code}1", f"{code}2"])
        assert found == ([(f"{code}1", session, "signature") for session in "12"], [])
    assert understood("all/@/spiral/1.csv")[0] == [("P01", None, "spiral")]
    assert understood("@/visit2_spiral/1.csv")[0] == [("P01", "visit2_spiral", "spiral")]


def test_patterns_manifests_and_the_studys_tasks_name_tasks():
    told = understood("@_Trail_2.csv", pattern="{subject}_{task}_{session}")
    assert told[0] == [("P01", "2", "trail")]
    assert understood("@_spiral_2.csv", pattern="{subject}_*_{session}")[0] == [("P01", "2", "spiral")]
    assert understood("@/1/spiral/a.csv", pattern="{subject}/{session}/*")[0] == [("P01", "1", "spiral")]
    manifest = {"spiral_1.csv": Identity(task=" Free\tDrawing " + "x" * 99)}
    assert understood("@/1/spiral_1.csv", manifest=manifest)[0][0][2] == "free drawing ".ljust(64, "x")
    assert understood("@/1/zigzag_1.csv")[0][0][2] == "signature"
    assert understood("@/1/zigzag_1.csv", known_tasks=["zigzag"])[0][0][2] == "zigzag"


def test_what_is_unclear_is_asked():
    assert understood("@/1/sig_1.csv", "@/1/zigzag_1.csv", subjects=["P01"])[1] == ["zigzag"]
    assert understood("@/1/sig_fast.csv", "@/1/sig.csv")[1] == ["fast signature"]
    svc = {"subjects": ["u1", "u2"], "layout": "svc"}
    assert understood("@s1_hw1.svc", "@s1_hw2.svc", **svc)[1] == ["hw1", "hw2"]
    assert understood("@s1_hw1.svc", "@s2_hw2.svc", **svc) == (
        [("u1", "1", "signature"), ("u1", "2", "signature")],
        [],
    )
    assert understood("@s3_hw2.svc", known_tasks=["hw1", "hw2"], **svc) == ([("u1", "3", "hw2")], [])


@pytest.mark.parametrize("subjects", [["P01"], ["P01", "P02", "P03"]])
@pytest.mark.parametrize(
    ("forms", "labels"),
    [
        ("1/Sig1 1/task2_1", "task 2"),
        *((f"1/sig_1 1/{word}_1", word) for word in ("drawing", "copy", "trace", "wave", "sp", "ll")),
        ("1/T1_1 1/T2_1", "t1,t2"),
        ("1/TMT_A 1/TMT_B", "a tmt,b tmt"),
        ("1/签名1 1/螺旋1", "签名,螺旋"),
        ("1/genuine-01 2/drawing", "drawing"),
        ("1/spiral_L 1/spiral_R", "l spiral,r spiral"),
        ("1/spiral_D_1 1/spiral_ND_1", "d spiral,nd spiral"),
        ("1/house_1 1/tree_1 1/name_1", "house,name,tree"),
        ("v1/signature/1 v1/drawing/1", "drawing"),
        ("1/1 1/2 1/1-Kopie 1/2-Kopie", "kopie"),
        ("1/spiral_1 1/spiral_1_corrected", "corrected spiral"),
        ("1/anna_1 1/bert_1", "anna,bert"),
        ("@_V1_spiral_1 @_V2_spiral_1", "v1 spiral,v2 spiral"),
    ],
)
def test_stems_that_may_be_tasks_are_asked_about_once(forms, labels, subjects):
    forms = [f"@/{form}.csv" for form in forms.split()]
    found, unclear = understood(*forms, subjects=subjects)
    assert ({each[0] for each in found}, unclear) == ({"P01"}, labels.split(","))
    assert understood(*forms, subjects=subjects, known_tasks=unclear) == (found, [])
    repeats = Naming([form.replace("@", "P01") for form in forms], labels="repeats").repeats
    pooled, unclear = understood(*forms, subjects=subjects, taught=repeats)
    assert (len({each[2] for each in pooled}), unclear) == (1, [])


def test_codes_in_names_without_a_subject_are_no_tasks():
    found = understood("@_1.csv", "@_2.csv", subjects=["P01", "P02", "C01"])
    assert found == ([(None, None, "signature")] * 2, [])


def test_a_later_upload_is_judged_beside_what_the_study_holds():
    held = [("P01", "1", "P01/1/sig_1.csv")]
    assert understood("@/2/drawing.csv", held=held)[1] == ["drawing"]
    assert understood("@/2/drawing.csv", held=[*held, ("P01", "1", "P01/1/drawing.csv")])[1] == []
    assert understood("@/2/task3_1.csv", known_tasks=["task 1"])[0][0][2] == "task 3"
    assert understood("@s2_hw3.svc", subjects=["u1"], layout="svc", taught={"hw2": "spiral"})[1] == ["hw3"]


def test_a_task_has_one_name_however_it_is_typed():
    assert set(map(tidy_task, ["Spirale", "Spirals ", "spiral"])) == {"spiral"}
    assert list(map(tidy_task, ["Static_Spiral", "02"])) == ["static spiral", "task 2"]


def test_load_stops_at_unclear_labels_and_takes_the_answer(tmp_path):
    write(tmp_path, {f"u1s1_hw{n}.svc": files.every_layout(n)["1001_sg17.svc"][1] for n in (1, 2)})
    with pytest.raises(ReadError, match=r"hw1, hw2.*--labels tasks"):
        load(tmp_path)
    assert load(tmp_path, labels="repeats").table.task.tolist() == ["signature"] * 2
    assert load(tmp_path, labels="tasks").table.task.tolist() == ["hw1", "hw2"]
    named = load(tmp_path, task_names={"hw1": "Signature", "hw2": "spiral"})
    assert named.table.task.tolist() == ["signature", "spiral"]


def test_a_uci_file_gives_each_tests_last_drawing_and_names_the_rest(tmp_path):
    write(tmp_path, {"control/C_0001.txt": uci_file(1, 0, 0, 2, inkless=[2]), "readme.txt": b"X ; Y"})
    dataset = load(tmp_path)
    assert dataset.table[["file", "subject", "session", "task"]].to_numpy().tolist() == [
        ["control/C_0001.txt [dynamic spiral 1]", "C_0001", "1", "dynamic spiral"],
        ["control/C_0001.txt [static spiral 2]", "C_0001", "1", "static spiral"],
    ]
    drawn = dataset.signatures(dataset.table.id)
    assert [drawn[id].x.tolist() for id in dataset.table.id] == [files.pen(n)[1].tolist() for n in (0, 2)]
    assert [str(problem).partition(" ")[2] for problem in dataset.problems] == [
        "[static spiral 1]: the test was started again, and its last drawing is taken",
        "[stability 1]: nothing was drawn in this test",
    ]
    with pytest.raises(ReadError, match=r"holds 4 recordings \(dynamic spiral, static spiral, stability\)"):
        read(tmp_path / "control/C_0001.txt")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_table_is_taken_apart_where_its_task_changes_or_its_clock_restarts(tmp_path, ending):
    data = table_of_tasks("Signature", "spiral", "spiral", "a/b")
    if ending == "xlsx":
        data = files.workbook(csv.reader(data.decode().splitlines()))
    write(tmp_path, {f"P01/1/all.{ending}": data})
    dataset = load(tmp_path)
    assert sorted(dataset.table.task) == ["a-b", "signature", "spiral", "spiral"]
    durations = [each.duration for each in dataset.signatures(dataset.table.id).values()]
    assert np.allclose(durations, files.DURATION)


def test_a_bad_cell_costs_only_its_recording_and_is_named_by_its_line_in_the_file(tmp_path):
    lines = table_of_tasks("signature", "spiral").splitlines()
    lines[199] = b"spiral,0.48,oops,1,1"
    write(tmp_path, {"P01/1/all.csv": b"\n".join(lines)})
    dataset = load(tmp_path)
    assert dataset.table.task.tolist() == ["signature"]
    assert list(map(str, dataset.problems)) == ["P01/1/all.csv [spiral 1], line 200: “oops” is not a number"]


def test_a_table_of_several_subjects_is_refused():
    header, *rows = table_of_tasks("spiral", "spiral").splitlines()
    data = b"\n".join([b"subject," + header, *(b"P%d,%b" % (i // 150, row) for i, row in enumerate(rows))])
    with pytest.raises(ReadError, match="line 152: its column “subject” changes"):
        read_bytes(data, "all.csv")


def test_the_uci_spirals_as_they_are_published(test_data):
    table = load(test_data / "UCI-spirals.zip").table
    with (test_data / "UCI-spirals-subjects.csv").open() as listed:
        assert set(table.subject) == {row["subject"] for row in csv.DictReader(listed)}
    assert (table.subject.nunique(), set(table.session)) == (77, {"1"})
    assert table.task.value_counts().to_dict() == {"static spiral": 76, "dynamic spiral": 72, "stability": 36}


@pytest.mark.parametrize("separator", [b",", b"\t", b" ; "])
def test_a_uci_file_that_was_saved_again(separator):
    again = read_bytes(uci_file(0).replace(b";", separator), "C_1.txt")
    assert again.digest == read_bytes(uci_file(0), "C_1.txt").digest


def test_seven_other_columns_are_not_taken_for_the_uci_spirals():
    t, x, y, pressure = files.pen()
    data = files.lines(x, y, t, pressure, 0 * t + 900, 0 * t + 500, (pressure > 0) * 1, separator=";")
    with pytest.raises(ReadError, match="map its columns"):
        read_bytes(data.encode(), "C_1.txt")
