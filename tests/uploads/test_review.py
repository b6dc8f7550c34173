"""Flagged recordings, and those that a new release reads otherwise."""

import importlib
import json
from dataclasses import replace

import numpy as np
import pytest
from django.apps import apps
from django.urls import reverse

from ageing.models import Fit
from sigstudy.pen import Columns, ReadOptions, read_bytes
from sigstudy.runs.rules import catch_up_with_release, default_run
from sigstudy.studies.models import Ink
from sigstudy.studies.signatures import describe
from sigstudy.uploads.review.differences import differences, options_behind
from tests.factories import make_member, run_jobs
from tests.pen import files
from tests.pen.test_coarse_clocks import table, ticking
from tests.pen.test_conventions import PAD
from tests.uploads.sending import Sender, filed, signatures
from tests.uploads.test_afterwards import flags
from tests.uploads.test_afterwards import table as csv
from verification.models import Alignments


def turned(seed):
    return csv(*files.pen(seed)[[0, 2, 1, 3]])


@pytest.fixture
def misfiled(study, admin):
    """Two of B's signatures are under A, each from an upload of its own."""
    admin.add(signatures(*(f"A/1/{n}.csv" for n in range(6))) | {f"B/1/{n}.csv": turned(n) for n in range(6)})
    for seed in 7, 8:
        admin.add({f"A/1/{seed}.csv": turned(seed)})
    return list(study.signatures.filter(file__in=flags(study)).values_list("pk", flat=True))


def decide(sender, ticked, query="", page="flagged", **data):
    response = sender.client.post(
        reverse(f"review:{page}", args=[sender.study.pk]) + query, data | {"ticked": ticked}
    )
    run_jobs()
    return response


def test_flagged_recordings_stand_beside_usual_ones_and_are_refiled_at_once(study, admin, misfiled):
    rows = admin.client.get(reverse("review:flagged", args=[study.pk])).context["rows"]
    assert [(len(row["usual"]), row["rival"][0].session.subject.code) for row in rows] == [(3, "B")] * 2
    assert "Did you mean B?" in decide(admin, misfiled, action="refile", subject="b", kind="forgery").text
    assert filed(study)["A/1/7.csv"] == ("A", "1", True)
    decide(admin, misfiled, action="refile", subject="B")
    assert (filed(study)["A/1/7.csv"], filed(study)["A/1/8.csv"], flags(study)) == (("B", "1", True),) * 2 + (
        {},
    )


def test_a_kept_recording_stays_unflagged_until_someone_flags_it_again(study, admin, misfiled):
    decide(admin, misfiled[:1], action="keep")
    admin.add(signatures("A/2/more.csv", first_seed=20))
    assert list(flags(study)) == ["A/1/8.csv"]
    decide(admin, [], "?flag=kept", action="flag", all="on")
    assert len(flags(study)) == 2
    assert study.audit_entries.filter(action__in=["signature kept", "signature flagged again"]).count() == 2


def test_nothing_is_done_that_the_user_has_not_seen_or_meant(study, admin, misfiled):
    assert "list has changed" in decide(admin, [], action="keep", all="1").text
    assert "Press Refile" in decide(admin, misfiled, action="keep", subject="B").text
    assert len(flags(study)) == 2


def test_a_copy_names_its_twin(study, admin):
    admin.add({"A/1/a.csv": turned(1), "B/1/b.csv": turned(1)})
    assert "b.csv of B</a>" in admin.client.get(reverse("review:flagged", args=[study.pk])).text


def test_excluding_needs_a_reason_and_clears_the_list(study, admin, misfiled):
    assert "with its reason" in decide(admin, misfiled, action="exclude").text
    assert "Tick the recordings" in decide(admin, [], action="keep").text
    decide(admin, [], action="exclude", reason="not theirs", all="on")
    assert study.signatures.filter(excluded_reason="not theirs").count() == 2
    assert "Nothing is flagged" in admin.client.get(reverse("review:flagged", args=[study.pk])).text


@pytest.mark.parametrize(
    ("role", "page", "action"),
    [("uploader", "flagged", "keep"), ("analyst", "flagged", "refile"), ("analyst", "reread", "reread")],
)
def test_who_may_not_decide(study, role, page, action):
    sender = Sender(study, make_member(study, role))
    assert decide(sender, [], page=page, action=action, subject="B", all="on").status_code == 403


def test_a_forgery_that_is_filed_as_genuine_is_flagged(study, admin):
    admin.add(signatures("A/1/a.csv"))
    study.signatures.update(file="A/Online Forgeries/a.csv")
    study.origins.update(reader=0)
    catch_up_with_release()
    run_jobs()
    assert list(flags(study).values()) == [
        "Name: its file is named as a forgery, but it is filed as genuine."
    ]
    decide(admin, [], action="refile", kind="forgery", all="on")
    assert (flags(study), study.signatures.get().genuine) == ({}, False)


def test_the_grid_counts_the_flags_of_what_it_counts(study, admin):
    admin.add(signatures("A/1/a.csv", "A/1/forged1.csv", "A/1/forged2.csv"))
    study.signatures.update(flags="Clock: repaired.")
    assert "1 <small>⚑1</small>" in admin.client.get(reverse("studies:sessions", args=[study.pk])).text


def as_read_earlier(stored, signature):
    Ink.objects.filter(pk=stored.pk).update(points=signature.to_bytes())
    stored.study.signatures.filter(pk=stored.pk).update(**describe(signature))
    stored.study.origins.filter(pk=stored.pk).update(reader=0, options=None, own_flags="Clock: at 1 of 150.")


@pytest.fixture
def upgraded(study, admin):
    """An earlier release read A's first file upside down. Someone had turned the second over by hand."""
    admin.add(
        {
            f"{code}/1/{n}.txyp": files.every_layout(n + 9 * (code == "B"))["word.txyp"][1]
            for code in "AB"
            for n in range(7)
        }
    )
    for name, flip_y in ("A/1/0.txyp", True), ("A/1/1.txyp", False):
        stored = study.signatures.get(file=name)
        original = bytes(stored.ink.original).replace(b"!TRIAL_CV_LABELS a b\n", b"")
        Ink.objects.filter(pk=stored.pk).update(original=original)
        as_read_earlier(stored, read_bytes(original, name, ReadOptions("table", flip_y=not flip_y)))
    Fit.objects.all().delete()
    study.score_sets.all().delete()
    Alignments.objects.all().delete()
    catch_up_with_release()
    run_jobs()
    return study.signatures.get(file="A/1/0.txyp")


def test_a_study_is_told_and_can_have_its_originals_read_again(study, admin, upgraded):
    assert dict(study.signatures.exclude(reads_otherwise="").values_list("pk", "reads_otherwise")) == {
        upgraded.pk: "It was upside down."
    }
    assert "Clock" not in str(flags(study))
    for name in "studies:overview", "ageing:drift", "verification:dashboard":
        assert (
            "reads 1 of the study’s recordings otherwise"
            in admin.client.get(reverse(name, args=[study.pk]), follow=True).text
        )
    y, theta, earlier = upgraded.ink.load().y, upgraded.fits.get().strokes, default_run(study, "verification")
    earlier.kept = True
    earlier.save()

    decide(admin, [upgraded.pk], page="reread", action="reread")
    now = study.signatures.get(pk=upgraded.pk)
    assert (now.ink.load().y.tolist(), now.layout, now.reads_otherwise) == ((-y).tolist(), "txyp", "")
    assert bytes(now.fits.get().strokes) != bytes(theta)
    old, new = (
        {each.matcher: each.load().rows.tobytes() for each in run.score_sets.filter(subject="A")}
        for run in (earlier, default_run(study, "verification"))
    )
    assert [matcher for matcher in old if old[matcher] == new[matcher]] == []
    catch_up_with_release()
    assert not study.runs.filter(state="active").exists()


def test_the_earlier_reading_can_be_kept_and_replaced_later(study, admin, upgraded):
    decide(admin, [], page="reread", action="leave", all="1")
    catch_up_with_release()
    run_jobs()
    assert "otherwise" not in admin.client.get(study.get_absolute_url()).text
    assert study.signatures.get(pk=upgraded.pk).digest == upgraded.digest
    assert "kept its earlier reading" in admin.client.get(upgraded.get_absolute_url()).text
    assert "upside down" in admin.client.get(reverse("review:reread", args=[study.pk]) + "?left").text
    decide(admin, [], "?left", page="reread", action="reread", all="1")
    assert study.signatures.get(pk=upgraded.pk).digest != upgraded.digest
    assert not study.origins.exclude(declined="").exists()


def test_a_cancelled_reading_can_be_decided_again(study, admin, upgraded):
    url = reverse("review:reread", args=[study.pk])
    admin.client.post(url, {"action": "reread", "all": "1"})
    admin.client.post(reverse("runs:cancel", args=[study.pk, study.runs.get(kind="reread").pk]))
    assert "Leave as they are" in admin.client.get(url).text
    decide(admin, [], page="reread", action="leave", all="1")
    assert not study.runs.exclude(state="done").exists()
    assert study.signatures.get(pk=upgraded.pk).digest == upgraded.digest


def test_a_misread_file_that_is_sent_again_is_a_duplicate(study, admin):
    admin.add({"A/1/a.csv": csv(*files.pen(1))})
    as_read_earlier(study.signatures.get(), read_bytes(turned(1), "a.csv"))
    study.origins.update(fingerprint="of the turned ink", checksum="")
    importlib.import_module("sigstudy.uploads.migrations.0010_checksums").add_checksums(apps)
    admin.add({"A/1/renamed.csv": csv(*files.pen(1)), "A/1/new.csv": csv(*files.pen(2))})
    assert sorted(filed(study)) == ["A/1/a.csv", "A/1/new.csv"]


def test_a_preview_of_an_earlier_release_is_read_again(study, admin):
    upload = admin.send(signatures("A/Online Forgeries/a.csv"))
    upload.readings.update(genuine=True)
    upload.set(reader=0)
    catch_up_with_release()
    run_jobs()
    assert (study.uploads.get().state, upload.readings.get().genuine) == ("preview", False)


def test_a_flip_is_seen_whatever_was_misread_beside_it():
    data = files.plain_csv()
    flipped = read_bytes(data, "a.csv", ReadOptions(flip_y=True))
    stored = replace(flipped, t=flipped.t**3, y=7 * flipped.y)
    assert options_behind(stored, data, "a.csv", {}).flip_y
    assert not options_behind(replace(stored, y=-stored.y), data, "a.csv", {}).flip_y


MAPPED = {"column1|column2|column3": Columns(0, 1, 2, y_down=True)}


@pytest.mark.parametrize(
    ("name", "data", "told"),
    [
        ("a.csv", files.plain_csv(), ReadOptions(flip_y=True)),
        ("a.csv", files.plain_csv(), ReadOptions(rate_hz=133.33, replace_clock=True)),
        ("a.hwr", files.every_layout()["001_07.hwr"][1], ReadOptions(rate_hz=75)),
        ("a.txt", files.lines(*files.pen()[[1, 2, 0]]).encode(), ReadOptions(columns=MAPPED)),
    ],
)
def test_what_an_uploader_had_corrected_is_no_difference(name, data, told):
    stored = read_bytes(data, name, told)
    assert differences(stored, read_bytes(data, name, options_behind(stored, data, name, MAPPED))) == []


def test_a_coarse_clock_is_a_difference():
    t = np.arange(300) / 200
    data = table(t, ticking(t, 4))
    fresh = read_bytes(data, "a.csv")
    stored = replace(
        fresh, t=ticking(t, 4) / 1000, recording=replace(fresh.recording, rate_hz=250, clock_evened=False)
    )
    assert differences(stored, read_bytes(data, "a.csv", options_behind(stored, data, "a.csv", {}))) == [
        "Its rate is 200 Hz, not 250.",
        "Its uneven steps of time are evened out.",
    ]


def test_migrations_turn_the_pads_azimuth_and_respell_names(study, admin):
    admin.add(
        {
            "A/1/pad.json": json.dumps([{"points": PAD}]).encode(),
            "A/1/U1S1.TXT": files.every_layout()["U3S12.TXT"][1],
        }
    )
    pad = study.signatures.get(layout="signature_pad")
    as_read_earlier(pad, replace(pad.ink.load(), azimuth=pad.ink.load().azimuth - 90))
    study.subjects.filter(code="A").update(code="Mu\u0308ller")
    study.subjects.get(code="U1").sessions.update(device="Slate\xa0Nine")
    importlib.import_module("sigstudy.studies.migrations.0009_azimuth").turn_azimuths(apps)
    importlib.import_module("sigstudy.uploads.migrations.0009_one_spelling").respell(apps)
    assert sorted(each.ink.load().azimuth[0] for each in study.signatures.all()) == [90, 135]
    assert set(study.subjects.values_list("code", "sessions__device")) == {
        ("Müller", ""),
        ("U1", "Slate Nine"),
    }
    catch_up_with_release()
    run_jobs()
    assert not study.signatures.exclude(reads_otherwise="").exists()
