"""A questioned signature beside its references, in real units."""

import hashlib
import re
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from ageing.methods.synthesis import signature_csv
from sigstudy.pen import Signature
from sigstudy.pen.signature import Recording
from sigstudy.studies.models import Session, StoredSignature, Study
from tests.factories import make_member, store_signature
from verification.decisions.comparing import Comparison
from verification.figures.line_up import line_ups
from verification.figures.real_time import real_time_charts
from verification.methods import explain
from verification.models import Enrolment


def circle(radius=10.0, seconds=2.0, pressure=500.0, points=201, **recording):
    turn = np.linspace(0, 1, points)
    x, y = radius * np.cos(2 * np.pi * turn), radius * np.sin(2 * np.pi * turn)
    made = Recording(**{"layout": "table", "unit": "mm"} | recording)
    return Signature(seconds * turn, x, y, turn >= 0, pressure * (0.5 + turn), recording=made)


def compared(questioned, devices=("", "", ""), **recording):
    references = [
        (StoredSignature(session=Session(device=device)), circle(radius, seconds, **recording))
        for device, radius, seconds in zip(devices, (9, 10, 11), (1.9, 2, 2.1), strict=True)
    ]
    return Comparison(references, questioned, nearest=1)


def test_a_copy_that_is_twice_as_slow_shows_in_the_table_and_in_both_speed_charts():
    comparison = compared(slow := circle(seconds=4))
    ranges = comparison.ranges
    outside = {name: each.outside for name, each in ranges.items() if each.outside}
    assert outside == {"duration": "above", "mean_speed": "below", "peak_speed": "below"}
    assert (ranges["width"].low, ranges["width"].value, ranges["width"].high) == pytest.approx((18, 20, 22))
    assert (ranges["mean_speed"].unit, ranges["mean_speed"].ratio) == ("mm/s", pytest.approx(0.5))
    assert ranges["mean_pressure"].value == pytest.approx(500)
    reference, questioned = real_time_charts(comparison)[0]["data"]
    assert (reference["x"][-1], questioned["x"][-1]) == (2, 4)
    assert np.allclose([reference["y"], questioned["y"]], [[10 * np.pi], [5 * np.pi]], rtol=0.01)
    for unit in ("mm", "px"):
        theirs, own = explain([circle(unit=unit)], slow).profiles["speed"]
        assert np.allclose(own / theirs, 0.5, rtol=0.01)


def test_a_pen_lift_adds_neither_length_nor_speed():
    whole = circle()
    ranges = compared(replace(whole, pen_down=(whole.t <= 0.5) | (whole.t >= 1.5))).ranges
    values = [ranges[name].value for name in ("pen_strokes", "in_air_time", "path_length", "peak_speed")]
    assert values == pytest.approx([2, 1, 10 * np.pi, 10 * np.pi], rel=0.01)


def test_drawings_and_their_bar_share_one_scale():
    [line_up] = line_ups(compared(circle(radius=30, points=50_000)))
    per_mm = float(line_up.bar_percent) / 100 * line_up.width / float(line_up.bar)
    across = [np.array(re.findall(r"(\d+) \d+", each.path), int) for each in line_up.drawings]
    assert [np.ptp(x) / per_mm for x in across] == pytest.approx([60, 18, 20, 22], rel=0.01)
    assert len(across[0]) == len(line_up.drawings[0].times.split()) < 2100


@pytest.mark.parametrize(
    ("questioned", "references", "lengths", "pressures"),
    [
        (circle(unit="px"), {}, 0, 0),
        (circle(layout="svc2004"), {}, 3, 0),
        (circle(pressure=0.5), {}, 3, 0),
        (replace(circle(), pressure=None), {}, 3, 0),
        (circle(), {"devices": ("Intuos", "intuos", "")}, 3, 3),
        (circle(), {"devices": ("Intuos", "Cintiq", "Cintiq")}, 3, 0),
        (circle(unit="device"), {"unit": "device"}, 3, 3),
        (circle(unit="device", device="finger"), {"unit": "device"}, 0, 0),
        (circle(unit="device"), {"unit": "device", "devices": ("Intuos", "Cintiq", "")}, 1, 1),
    ],
)
def test_nothing_is_compared_across_scales(questioned, references, lengths, pressures):
    comparison = compared(questioned, **references)
    counts = [len(comparison.ranges[name].references) for name in ("duration", "width", "mean_pressure")]
    assert counts == [3, lengths, pressures]
    assert len(line_ups(comparison)[0].drawings) == 1 + lengths
    speed, *pressure = real_time_charts(comparison)
    assert ("own diagonals" in speed["csv"], bool(pressure)) == (not lengths, bool(pressures))


def test_a_dot_can_be_compared():
    dot = Signature(np.arange(3.0), np.zeros(3), np.zeros(3), np.array([True, False, True]))
    comparison = Comparison([(StoredSignature(session=Session()), dot)], dot, nearest=0)
    assert line_ups(comparison) and real_time_charts(comparison)
    assert not any(each.outside for each in comparison.ranges.values())


@pytest.fixture
def subject(db):
    subject = Study.objects.create(name="<i>Study").subjects.create(code="<i>P")
    enrolment = Enrolment.objects.create(subject=subject)
    for label, year in (("<i>a", 2021), ("<i>b", 2019)):
        session = subject.sessions.create(label=label, date=date(year, 3, 4))
        enrolment.references.add(store_signature(session, circle(year - 2010), file="<i>.csv"))
    return subject


def test_the_page_and_its_record_go_by_date_and_keep_text_as_text(client, subject):
    client.force_login(make_member(subject.study, "analyst", sees_ink=True))
    content = signature_csv(circle()).encode()
    asked = {"file": SimpleUploadedFile("<i>q.csv", content), "matcher": "fusion"}
    answer = client.post(subject.enrolment.get_absolute_url(), asked)
    record = answer.context["record"]["html"]
    for page in (answer.text, record):
        assert "<i>" not in page and page.count('aria-label="Drawn signature"') == 3
        assert page.index("1. Session &lt;i&gt;b") < page.index("2019-03-04") < page.index("2021-03-04")
    assert hashlib.sha256(content).hexdigest() in record and "Not decided" in record


@pytest.mark.parametrize("change", ["excluded", "removed", "moved", "re-tasked"])
def test_a_subject_with_no_reference_left_is_not_enrolled(client, subject, change):
    study = subject.study
    client.force_login(make_member(study, "analyst"))
    elsewhere = study.subjects.create(code="Q").sessions.create(label="1")
    changes = {"excluded": {"excluded_reason": "smudged"}, "moved": {"session": elsewhere}}
    listing = reverse("verification:enrolments", args=[study.pk])
    for left, pk in zip((2, 1), list(study.signatures.values_list("pk", flat=True)), strict=True):
        assert f">enrolled</span> with {left}" in client.get(listing).text
        reference = study.signatures.filter(pk=pk)
        if change == "removed":
            reference.delete()
        else:
            reference.update(**changes.get(change, {"task": "spiral"}))
    assert ">enrolled<" not in client.get(listing).text
    assert "no longer enrolled" in client.get(subject.enrolment.get_absolute_url(), follow=True).text
