"""Histories that the seeded ones are too few to be sure of meeting."""

import pytest

from tests.any_order.actions import Lab
from tests.any_order.checks import check_study
from tests.any_order.working import work, work_on_uploads


@pytest.fixture
def lab():
    return Lab()


def confirmed(lab, batch, jobs=None):
    """With `jobs`, the import is cancelled after that many."""
    work_on_uploads(lab)
    lab.confirm(batch)
    if jobs:
        work(lab, jobs)
        lab.cancel(lab.upload(batch).run)
    work_on_uploads(lab)
    return batch


def resume(lab, batch):
    lab.retry(lab.upload(batch).run)
    work_on_uploads(lab)


def device(lab, code, label):
    check_study(lab)
    return lab.session(lab.model.visit(code, label)).device


def test_a_device_leaves_with_its_recording_when_an_undo_stops_halfway(lab):
    batch = confirmed(lab, lab.send([("A", "1")], kind="pen pad"))
    lab.undo(batch)
    work(lab, 2)
    assert device(lab, "A", "1") == ""


def test_a_device_leaves_with_a_recording_that_is_removed_by_hand(lab):
    confirmed(lab, lab.send([("A", "1")], kind="pen pad"))
    lab.sign(lab.model.visit("A", "1"), "finger pad")
    lab.remove_signature(lab.model.recordings[0])
    assert device(lab, "A", "1") == "finger pad"


def test_a_move_leaves_the_device_to_the_earliest_recording_that_stays(lab):
    confirmed(lab, lab.send([("A", "1")] * 2, kind="pen pad"))
    lab.sign(lab.model.visit("A", "1"), "finger pad")
    lab.move(lab.model.recordings[0], "signature", "B")
    assert device(lab, "A", "1") == device(lab, "B", "1") == "pen pad"


def test_a_move_does_not_bring_back_a_device_that_was_cleared(lab):
    confirmed(lab, lab.send([("A", "1")] * 2, kind="pen pad"))
    lab.edit_session(lab.model.visit("A", "1"), "1", {"device": None})
    lab.move(lab.model.recordings[0], "signature", "B")
    assert device(lab, "A", "1") == ""


def test_refiling_a_signature_keeps_its_session_for_the_rest_of_the_import(lab):
    batch = confirmed(lab, lab.send([("A", "1"), ("A", "1"), ("A", "2"), ("A", "2")]), jobs=2)
    lab.edit_signature(lab.model.recordings[2], lab.model.visit("A", "1"), True)
    resume(lab, batch)
    check_study(lab)
    assert lab.study.signatures.count() == 4


def test_an_import_keeps_no_subject_whose_files_all_turned_out_to_be_duplicates(lab):
    first = confirmed(lab, lab.send([("typo", "1")]), jobs=1)
    confirmed(lab, lab.send_again(0))
    lab.move(lab.model.recordings[0], "subject", "A")
    resume(lab, first)
    check_study(lab)
    assert lab.study.subjects.get().code == "A"


def test_an_import_vouches_for_a_session_that_was_made_anew_while_it_waited(lab):
    first = confirmed(lab, lab.send([("A", "1")]), jobs=1)
    lab.remove_session(lab.model.visit("A", "1"))
    second = confirmed(lab, lab.send([("A", "1")]))
    resume(lab, first)
    lab.remove_signature(lab.model.recordings[1])
    lab.undo(second)
    work_on_uploads(lab)
    check_study(lab)


def test_an_order_outlives_its_upload_while_another_relies_on_it(lab):
    first = confirmed(lab, lab.send([("A", "pre"), ("A", "post")]))
    confirmed(lab, lab.send([("B", "pre"), ("B", "post")]))
    lab.undo(first)
    work_on_uploads(lab)
    check_study(lab)
    assert lab.model.order == ["pre", "post"]
