from dataclasses import replace

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from ageing.methods.synthesis import Cohort, signature_csv
from sigstudy import __version__
from sigstudy.runs.rules import cancel_run, refresh_defaults
from sigstudy.studies.changes import changing
from sigstudy.studies.consent import set_withdrawn
from sigstudy.studies.models import Ink
from sigstudy.studies.signatures import load_signatures
from tests.browsing import log_in, wait_for_charts
from tests.factories import make_member, make_study, run_jobs, store_signature
from verification import pages, runs
from verification.decisions import deciding
from verification.decisions.conditions import Conditions
from verification.decisions.deciding import decide
from verification.decisions.enrolling import enrol, in_signing_order, references_of, usable_signatures
from verification.decisions.thresholds import TARGETS, Lack, find_yardstick
from verification.methods import Design, Kind, Scores, curve
from verification.methods.catalogue import MATCHERS
from verification.results import Evaluation

pytestmark = pytest.mark.django_db

# Signatures of the first subject that no study here holds.
_UNSEEN = list(Cohort(subjects=1, sessions=1, signatures=4, forgeries=5))
GENUINE, FORGED = _UNSEEN[3].signature, _UNSEEN[-1].signature


def enrolled(count=3, **design):
    study = make_study(**{"subjects": 4, "forgeries": 3} | design)
    run_jobs()
    subject = study.subjects.get(code="SYN001")
    enrol(subject, in_signing_order(subject, usable_signatures(subject))[:count], None)
    return subject


def decided(subject, questioned):
    references = load_signatures(stored.pk for stored in references_of(subject))
    return decide(subject, list(references.values()), questioned, "fusion")


def ask(client, subject, text, **fields):
    upload = SimpleUploadedFile("questioned.csv", text.encode())
    return client.post(subject.enrolment.get_absolute_url(), {"file": upload, "matcher": "fusion", **fields})


def test_thresholds_come_from_the_other_subjects_alone():
    subject = enrolled()
    parts = Evaluation.latest(subject.study).scores("fusion")
    others = Scores.combine(part for part in parts if part.templates[0].subject != subject.code).select()
    genuine, forged = others.of(Kind.GENUINE), others.of(Kind.SKILLED)
    yardstick = find_yardstick(subject, Conditions("fusion", 3))
    assert (yardstick.kind, yardstick.subjects) == ("skilled", 3)
    for target in TARGETS.values():
        point = yardstick.point(target)
        assert point.fmr == pytest.approx(np.mean(forged >= point.threshold))
        assert point.fnmr == pytest.approx(np.mean(genuine < point.threshold))
        assert not target.rate or getattr(point, target.rate) <= target.limit
    assert yardstick.point(TARGETS["eer"]).mean_error == pytest.approx(curve(genuine, forged).eer)
    assert not yardstick.resolves(TARGETS["fmr-1"])
    assert yardstick.calibration.probability(forged.min()) < 0.2
    assert 0 < yardstick.calibration.log_ratio(99) <= np.log10(yardstick.signatures["fmr"] + 1)


def test_a_decision_is_explained_logged_and_not_stored(client):
    subject = enrolled()
    client.force_login(make_member(subject.study, "analyst"))
    stored = subject.study.signatures.count()
    for signature, verdict in ((GENUINE, "Accepted"), (FORGED, "Rejected")):
        answer = ask(client, subject, signature_csv(signature))
        page, record = answer.text, answer.context["record"]["html"]
        run = Evaluation.latest(subject.study).run
        for stated in (
            f"<strong>{verdict}<",
            f"From run {run.pk} ",
            __version__,
            "Synthetic data",
            "Duration",
        ):
            assert stated in record
        assert f"<strong>{verdict}</strong>" in page
        assert "Among 3 other subjects" in page
        assert "decision-components" in page and "decision-overlay" not in page
        assert "decision-speed" not in page and "<path" not in page and "003Cpath" not in page
        assert subject.study.audit_entries.last().detail.startswith(verdict.lower())
    assert subject.study.signatures.count() == stored
    lenient, strict = (
        ask(client, subject, signature_csv(GENUINE), target=target)
        .context["decision"]
        .yardstick.point(TARGETS[target])
        for target in ("fnmr-1", "fmr-0.1")
    )
    assert lenient.fnmr == strict.fmr == 0
    copy = bytes(references_of(subject)[0].ink.original).decode()
    assert b"point-for-point copy" in ask(client, subject, copy).content


def test_bad_files_are_refused_with_their_cause(client):
    subject = enrolled(subjects=1)
    client.force_login(make_member(subject.study, "analyst"))
    assert "questioned.csv" in ask(client, subject, "not a signature").context["form"].errors["file"][0]
    timeless = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(GENUINE.x, GENUINE.y, strict=True))
    assert b"holds no times" in ask(client, subject, timeless).content
    assert "decision" in ask(client, subject, timeless, rate_hz=100).context


@pytest.mark.parametrize("design", [{"subjects": 1, "sessions": 1, "signatures": 1}, {"forgeries": 0}])
def test_a_study_too_small_to_give_a_threshold_gets_the_built_in_one(design):
    subject = enrolled(1, **design)
    run_jobs()
    decision = decided(subject, GENUINE)
    assert (decision.yardstick, decision.threshold) == (None, MATCHERS["fusion"].threshold)
    assert decision.accepted


def test_without_skilled_forgeries_the_threshold_follows_genuine_signatures():
    decision = decided(enrolled(forgeries=0, sessions=4), FORGED)
    assert (decision.yardstick.kind, decision.target) == ("random", TARGETS["fnmr-5"])
    assert decision.threshold > decision.yardstick.point(TARGETS["eer"]).threshold


def test_other_conditions_get_thresholds_of_their_own(client):
    subject = enrolled(2)
    waiting = decided(subject, GENUINE)
    assert (waiting.lack, waiting.threshold, waiting.accepted) == (Lack.UNDER_WAY, None, None)
    run_jobs()
    assert decided(subject, GENUINE).yardstick.evaluation.design.references == 2

    client.force_login(make_member(subject.study, "analyst"))
    without_pressure = "\n".join(line.rsplit(",", 3)[0] for line in signature_csv(GENUINE).splitlines())
    fields = ask(client, subject, without_pressure).context["fitting_evaluation"]
    client.post(
        reverse("verification:evaluations", args=[subject.study_id]), dict(fields) | {"matchers": "fusion"}
    )
    run_jobs()
    design = decided(subject, replace(GENUINE, pressure=None)).yardstick.evaluation.design
    assert (design.references, design.xy_only) == (2, True)


def test_a_large_study_evaluates_the_default_matcher_and_offers_the_others(client, monkeypatch):
    monkeypatch.setattr(runs, "LARGE_STUDY", 10)
    subject = enrolled()
    client.force_login(make_member(subject.study, "analyst"))
    evaluation = Evaluation.latest(subject.study)
    assert evaluation.matchers == ["fusion"]
    assert len(pages.eigenspaces(evaluation)["planes"]) == 5
    assert b"to see DTW and Eigenspace too" in client.get(evaluation.run.get_absolute_url()).content
    unmeasured = ask(client, subject, signature_csv(GENUINE), matcher="dtw")
    assert b"have not been measured" in unmeasured.content
    url = reverse("verification:evaluations", args=[subject.study_id])
    client.post(url, dict(unmeasured.context["fitting_evaluation"]))
    run_jobs()
    assert ask(client, subject, signature_csv(GENUINE), matcher="dtw").context["decision"].yardstick


def test_warming_up_waits_for_a_finished_evaluation(transactional_db, monkeypatch):
    make_study(subjects=1)
    events = []
    monkeypatch.setattr(deciding, "sleep", lambda _: events.append("waited") or run_jobs())
    monkeypatch.setattr(deciding.methods, "explain", lambda *call, **_: events.append(call[2]))
    deciding.warm_up()
    assert events == ["waited", "fusion", "dtw", "eigenspace"]


def test_only_the_subjects_usable_signatures_are_references(client):
    subject = enrolled()
    study = subject.study
    client.force_login(make_member(study, "analyst"))
    url = reverse("verification:enrol", args=[study.pk, subject.pk])
    for unfit in (study.signatures.exclude(session__subject=subject), study.signatures.filter(genuine=False)):
        assert client.post(url, {"references": unfit.first().pk}).context["form"].errors
    study.signatures.filter(pk=references_of(subject)[0].pk).update(excluded_reason="smudged")
    assert len(references_of(subject)) == 2
    set_withdrawn(subject, True, None)
    assert ask(client, subject, signature_csv(GENUINE)).status_code == 404


def test_enrol_question_and_decide_in_a_browser(page, live_server):
    study = make_study(subjects=4, forgeries=3)
    run_jobs()
    log_in(page, live_server.url, make_member(study, "analyst", sees_ink=True))
    page.goto(live_server.url + study.get_absolute_url())
    page.get_by_label("Study").get_by_role("link", name="Verify a signature").click()
    page.get_by_role("link", name="SYN001").click()
    assert page.locator("input:checked").count() == 3
    page.get_by_role("button", name="Enrol").click()
    upload = {"name": "q.csv", "mimeType": "text/csv", "buffer": signature_csv(GENUINE).encode()}
    page.get_by_label("Questioned signature").set_input_files(upload)
    page.get_by_role("button", name="Decide").click()
    assert "Accepted" in page.locator(".verdict").inner_text()
    assert wait_for_charts(page) == 11
    assert Axe().run(page).violations_count == 0

    written = page.locator(".specimen path:nth-child(2)").first
    whole = written.get_attribute("d")
    page.get_by_label("Time in the replay").fill("0.3")
    assert whole.startswith(part := written.get_attribute("d")) and 0 < len(part) < len(whole)
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save as one page").click()
    saved = saving.value.path().read_text(encoding="utf-8")
    assert "Accepted" in saved and whole in saved and saved.count('src="data:image/svg+xml') == 2
    assert "<script" not in saved and "href=" not in saved

    page.get_by_role("link", name="Question another").click()
    pad = page.locator(".pad canvas")
    pad.hover(position={"x": 30, "y": 60})
    box = pad.bounding_box()
    page.mouse.down()
    for step in range(1, 30):
        page.mouse.move(box["x"] + 30 + 10 * step, box["y"] + 60 + 40 * np.sin(step))
    page.mouse.up()
    page.get_by_role("button", name="Decide").click()
    assert "Not decided" in page.locator(".verdict").inner_text()
    assert page.get_by_text("another kind of device").is_visible()
    assert page.get_by_role("button", name="Measure them").is_visible()


def from_the_pad(signature):
    recording = replace(signature.recording, unit="px", layout="signature_pad")
    return replace(signature, pressure=None, azimuth=None, altitude=None, recording=recording)


def test_references_from_another_device_get_the_threshold_of_x_y_and_time(client):
    study = enrolled().study
    with changing(study):
        subject = study.subjects.create(code="on the pad")
        session = subject.sessions.create(label="1")
        references = [store_signature(session, from_the_pad(each.signature)) for each in _UNSEEN[:3]]
    run_jobs()
    enrol(subject, references, None)
    assert decided(subject, from_the_pad(FORGED)).accepted is None
    run_jobs()
    decision = decided(subject, from_the_pad(FORGED))
    assert decision.yardstick.evaluation.design.xy_only and decision.other_equipment
    assert decision.threshold != decided(study.subjects.first(), FORGED).threshold


def test_a_study_without_pressure_needs_no_second_evaluation():
    study = make_study(subjects=4, forgeries=3)
    for ink in Ink.objects.all():
        Ink.objects.filter(pk=ink.pk).update(points=from_the_pad(ink.load()).to_bytes())
    run_jobs()
    subject = study.subjects.first()
    enrol(subject, in_signing_order(subject, usable_signatures(subject))[:3], None)
    assert decided(subject, from_the_pad(GENUINE)).yardstick.evaluation.run.automatic


@pytest.mark.parametrize("change", ["data", "matcher"])
def test_an_outdated_evaluation_gives_no_threshold(client, monkeypatch, change):
    subject = enrolled(2)
    run_jobs()
    client.force_login(make_member(subject.study, "analyst"))
    if change == "data":
        with changing(subject.study):
            pass
    else:
        monkeypatch.setattr(runs, "VERSION", -1)
        refresh_defaults(subject.study)
    assert ">not finished<" in ask(client, subject, signature_csv(GENUINE)).text
    run_jobs()
    for page in (
        client.get(subject.enrolment.get_absolute_url()),
        ask(client, subject, signature_csv(GENUINE)),
    ):
        assert "have not been measured" in page.text and "Accepted" not in page.text


def test_more_references_than_others_have_are_not_measured_again_and_again(client):
    subject = enrolled(5)
    run_jobs()
    client.force_login(make_member(subject.study, "analyst"))
    page = ask(client, subject, signature_csv(GENUINE)).text
    assert "can be enrolled with 5 references" in page
    assert "Measure them" not in page and "probability" not in page


def test_an_evaluation_that_enrols_others_of_another_device_is_not_offered_again():
    study = make_study(subjects=7, signatures=5, forgeries=3)
    codes = sorted(study.subjects.values_list("code", flat=True))
    study.signatures.filter(session__subject__code__in=codes[1:5], genuine=True, number__gt=2).delete()
    for ink in Ink.objects.filter(signature__session__subject__code__in=codes[5:]):
        Ink.objects.filter(pk=ink.pk).update(points=from_the_pad(ink.load()).to_bytes())
    with changing(study):
        pass
    run_jobs()
    subject = study.subjects.get(code=codes[0])
    enrol(subject, in_signing_order(subject, usable_signatures(subject))[:5], None)
    run_jobs()
    assert decided(subject, GENUINE).lack == Lack.MANY_REFERENCES


def test_a_cancelled_default_evaluation_leaves_a_current_one_in_use():
    subject = enrolled()
    with changing(subject.study):
        pass
    cancel_run(subject.study.runs.get(kind="verification", state="active"))
    assert decided(subject, GENUINE).lack == Lack.UNDER_WAY
    runs.request_evaluation(subject.study, ["fusion"], Design(references=3), None)
    run_jobs()
    assert decided(subject, GENUINE).accepted
