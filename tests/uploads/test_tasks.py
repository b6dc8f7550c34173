"""Tasks in the preview, on the pad and afterwards."""

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from sigstudy.pen import load
from sigstudy.pen.answers import Answers, members_of
from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.studies.removal import Cause, Removal, remove
from sigstudy.uploads.preview.task_names import taught_names
from sigstudy.uploads.receive.commands import import_members
from tests.factories import run_jobs
from tests.pen import files
from tests.pen.tasks import table_of_tasks, uci_file, write
from tests.uploads.sending import signatures

NUMBERED = {f"u1s1_hw{n}.svc": files.every_layout(n)["1001_sg17.svc"][1] for n in (1, 2)}


@pytest.fixture(autouse=True)
def _no_analyses(monkeypatch):
    for name in [name for name, kind in RUN_KINDS.items() if kind.default_choices]:
        monkeypatch.delitem(RUN_KINDS, name)


def tasks(records):
    return list(records.order_by("pk").values_list("task", flat=True))


def page(sender, name, *arguments, query=""):
    return sender.client.get(reverse(f"studies:{name}", args=[sender.study.pk, *arguments]) + query)


def test_an_upload_and_load_agree(admin, study, tmp_path):
    sent = signatures(
        "P1/1/sig_1.csv", "P1/spiral/1/a.csv", "P2/1/sig_1.csv", "P2/1/spiral_1.csv", first_seed=9
    )
    sent |= {"P3/1/all.csv": table_of_tasks("signature", "sentence"), "C_1.txt": uci_file(2, 0, first_seed=5)}
    write(tmp_path, sent)
    admin.add({"all.zip": files.zipped(sent)})
    stored = study.signatures.values_list(
        "file", "session__subject__code", "session__label", "task", "number"
    )
    loaded = load(tmp_path).table[["file", "subject", "session", "task", "number"]]
    assert len(stored) == 8
    assert set(stored) == set(loaded.itertuples(index=False, name=None))


def test_a_file_of_several_recordings_stays_whole_and_can_be_sent_again_and_undone(admin, study):
    sent = {"C_1.txt": uci_file(2, 0, 1, inkless=[2])}
    first, second = admin.add(sent), admin.add(sent)
    assert (first.counts, second.counts) == ({"ready": 2, "left_out": 1}, {"duplicate": 2, "left_out": 1})
    assert "nothing was drawn" in admin.page(first)
    admin.post("undo", first)
    assert tasks(second.signatures) == ["static spiral", "dynamic spiral"]
    for signature in study.signatures.all():
        download = page(admin, "original", signature.pk)
        assert (download.filename, download.getvalue()) == ("C_1.txt", sent["C_1.txt"])
    admin.post("undo", second)
    assert not study.subjects.exists()


def test_a_moved_recording_keeps_its_task_and_leaves_no_ink_behind(admin, study):
    upload = admin.add({"C_1.txt": uci_file(0, 1)})
    stays, moves = study.signatures.order_by("pk")
    admin.post("move", upload, query=f"?signature={moves.pk}", source=f"pk={moves.pk}", subject="C_2")
    assert tasks(study.signatures.filter(session__subject__code="C_2")) == ["dynamic spiral"]
    assert page(admin, "original", stays.pk).getvalue() == uci_file(0)


def test_the_preview_asks_about_unclear_labels_and_keeps_a_task_given_by_hand(admin, study):
    upload = admin.send(NUMBERED)
    assert "hw1, hw2 of different tasks" in admin.page(upload)
    admin.post("confirm", upload)
    assert upload.state == "preview"
    admin.post("rename_task", upload, query="?task=hw2", task=" Spiral ")
    assert "hw1 of different tasks" in admin.page(upload)
    admin.post("labels", upload, labels="repeats")
    admin.post("confirm", upload)
    assert tasks(study.signatures) == ["signature", "spiral"]
    assert "under another task" not in admin.page(admin.send(NUMBERED))
    admin.client.post(admin.url("forget_task_name"), {"label": "hw2"})
    assert "Files named hw1 are of the task signature" in admin.client.get(admin.url("new")).text
    assert "under another task" in admin.page(admin.send(NUMBERED))


def test_new_names_last_follow_a_rename_and_go_with_the_undo(admin, study):
    first = admin.send(signatures("P1/1/task1_1.csv", "P1/1/task2_1.csv"))
    admin.post("rename_task", first, query="?task=task 1", task="signature")
    admin.post("rename_task", first, query="?task=task 2", task="Spirale")
    admin.post("confirm", first)
    later = signatures("P1/2/task2_1.csv", first_seed=5)
    assert tasks(admin.send(later).readings) == ["spiral"]
    url = reverse("studies:change_task", args=[study.pk])
    admin.client.post(url + "?task=spiral", {"task": "helix", "all": ""})
    assert taught_names(study) == {"task 1": "signature", "task 2": "helix", "spiral": "helix"}
    admin.post("undo", first)
    assert taught_names(study) == {}


def test_an_erasure_takes_the_names_that_only_its_files_bore(admin, study):
    upload = admin.send(signatures("P1/1/anna_1.csv", "P1/1/bert_1.csv", "P2/1/bert_1.csv"))
    admin.post("labels", upload, labels="repeats")
    admin.post("confirm", upload)
    assert taught_names(study) == {"anna": "signature", "bert": "signature"}
    remove(Removal.of_subjects(study, Cause.ERASURE, [study.subjects.get(code="P1").pk]))
    assert taught_names(study) == {"bert": "signature"}


def test_a_command_adds_nothing_until_unclear_labels_are_answered(study, tmp_path):
    write(tmp_path, NUMBERED)
    upload = import_members(study, "cohort", members_of([tmp_path]))
    run_jobs()
    upload.refresh_from_db()
    assert "--labels tasks" in upload.reason
    assert not study.subjects.exists()
    import_members(study, "cohort", members_of([tmp_path]), Answers(labels="tasks"))
    run_jobs()
    assert tasks(study.signatures) == ["hw1", "hw2"]


def test_a_task_given_to_ticked_files_leaves_their_place_to_a_pattern(admin, study):
    upload = admin.send(signatures("P1_1.csv", "P1_2.csv"))
    admin.post("files", upload, task="clock", files=[upload.readings.latest("pk").pk])
    admin.post("pattern", upload, pattern="{subject}_{number}")
    admin.post("confirm", upload)
    assert tasks(study.signatures) == ["signature", "clock"]


def test_pages_speak_of_tasks_only_where_there_are_any(admin, study):
    def texts():
        listed = [page(admin, name).text for name in ("overview", "signatures", "sessions")]
        return [*listed, page(admin, "signature", study.signatures.earliest("pk").pk).text]

    upload = admin.send(signatures("P1/1/1.csv", "P2/1/1.csv", "P3/1/1.csv"))
    assert "task" not in admin.page(upload).lower()
    admin.post("confirm", upload)
    assert not any("task" in text.lower() for text in texts())
    admin.add(signatures("P1/1/spiral_1.csv", "P2/1/spiral_1.csv", first_seed=5))
    overview, listed, grid, signature = texts()
    assert "spiral (2)" in overview and "spiral (2)" in listed and "<dt>Task" in signature
    assert "signature · spiral" in grid and "▽ 1 · 0" in grid
    assert page(admin, "signatures", query="?task=spiral").context["page"].paginator.count == 2


def test_a_change_of_task_is_audited_and_the_flags_follow(admin, student, study):
    t, turn = np.arange(900) / 200, np.arange(900) / 50
    spiral = "t,x,y\n" + files.lines(t, turn * np.cos(turn), turn * np.sin(turn), separator=",")
    admin.add(signatures(*(f"P1/1/{n}.csv" for n in range(6))) | {"P1/1/7.csv": spiral.encode()})
    odd, url = study.signatures.latest("pk"), reverse("studies:change_task", args=[study.pk])
    assert odd.flag_names == ["Rate", "Unusual"]
    assert student.client.post(url, {"task": "spiral", "all": ""}).status_code == 403

    study.refresh_from_db()
    revision = study.revision
    admin.client.post(url, {"task": "<b>Spiral", "ticked": [odd.pk]})
    odd.refresh_from_db()
    study.refresh_from_db()
    assert (odd.task, odd.flags, study.revision) == ("<b>spiral", "", revision + 1)
    assert study.audit_entries.latest("pk").detail == "From signature to <b>spiral. Recordings: 1."
    assert "<b>spiral" not in page(admin, "signatures").text + page(admin, "change_task").text

    admin.client.post(url + "?task=<b>spiral", {"task": "Signatures", "all": ""})
    odd.refresh_from_db()
    assert (odd.task, odd.flag_names) == ("signature", ["Rate", "Unusual"])


def test_the_pad_takes_a_new_task_and_then_offers_it(student, study):
    session = study.subjects.create(code="P1").sessions.create(label="1")
    for seed, chosen in enumerate([{"new_task": "Spiral"}, {"task": "spiral"}, {}]):
        drawn = SimpleUploadedFile("pad.json", files.every_layout(seed)["pad.json"][1])
        answer = student.client.post(student.url("capture", session), {"file": drawn, **chosen}, follow=True)
        assert f'<option value="{"spiral" if chosen else "signature"}" selected' in answer.text
    assert tasks(study.signatures) == ["spiral", "spiral", "signature"]
