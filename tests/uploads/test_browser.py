import math
import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browsing import log_in
from tests.factories import run_jobs
from tests.uploads.sending import filed, signatures

pytestmark = pytest.mark.django_db(transaction=True)


def check_accessibility(page):
    found = Axe().run(page)
    assert not found.violations_count, found.generate_report()


def let_workers_finish(page):
    """The page must then move on by itself."""
    page.locator(".run-progress").wait_for()
    run_jobs()


def test_a_folder_is_previewed_corrected_confirmed_and_undone(page, live_server, study, student, tmp_path):
    sent = signatures(*(f"lab/S{i % 3}/1/{i}.csv" for i in range(120)))  # more than one request holds
    sent |= {
        "lab/.DS_Store": b"",
        "lab/bad.csv": b"t,x,y\n0,1,oops\n",
        "lab/s.csv": b"id,dob\nS1,04/03/1951\n",
    }
    for name, data in sent.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    log_in(page, live_server.url, student.user)
    page.goto(live_server.url + student.url("new"))
    check_accessibility(page)
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "lab")
    let_workers_finish(page)

    confirm = page.get_by_role("button", name="Confirm and add 120 signatures")
    expect(confirm).to_be_disabled()
    expect(page.get_by_text("lab/bad.csv, line 2")).to_be_visible()
    expect(page.get_by_role("link", name=re.compile(r"1\s*passed over"))).to_be_visible()
    expect(page.locator(".samples svg")).to_have_count(4)
    check_accessibility(page)
    page.get_by_role("button", name="Day first").click()
    let_workers_finish(page)
    page.get_by_role("row", name="S2").get_by_role("link").click()
    check_accessibility(page)
    page.get_by_label("Subject", exact=True).fill("S9")
    page.get_by_role("button", name="Change all 40").click()
    assert not study.signatures.exists()
    confirm.click()
    let_workers_finish(page)

    expect(page.locator(".run-progress")).to_have_count(0, timeout=30_000)  # it reloads after each run
    page.get_by_role("link", name="Go to the study").wait_for()
    check_accessibility(page)
    assert {each[0] for each in filed(study).values()} == {"S0", "S1", "S9"}
    assert (study.signatures.count(), str(study.subjects.get(code="S1").birth_date)) == (120, "1951-03-04")
    page.get_by_role("link", name="Undo…").click()
    page.get_by_role("button", name="Undo upload").click()
    let_workers_finish(page)
    expect(page.get_by_text("This upload was undone")).to_be_visible()
    assert not study.subjects.exists()


def test_dropped_files_are_sent(page, live_server, student):
    log_in(page, live_server.url, student.user)
    page.goto(live_server.url + student.url("new"))
    transfer = page.evaluate_handle(
        "text => { const t = new DataTransfer(); t.items.add(new File([text], 'a.csv')); return t; }",
        signatures("a.csv")["a.csv"].decode(),
    )
    page.dispatch_event("form.drop", "drop", {"dataTransfer": transfer})
    let_workers_finish(page)
    expect(page.get_by_text("Whose is a.csv")).to_be_visible()


def test_the_pad_records_a_pen_and_refuses_a_dot(page, live_server, study, student):
    session = study.subjects.create(code="A").sessions.create(label="1")
    log_in(page, live_server.url, student.user)
    page.goto(live_server.url + student.url("capture", session))
    page.locator(".pad canvas").click()
    expect(page.get_by_text("A dot is not a signature")).to_be_visible()
    page.get_by_role("button", name="Save signature").click()
    expect(page.get_by_role("alert")).to_contain_text("Sign on the pad first")
    check_accessibility(page)

    box, device = page.locator(".pad canvas").bounding_box(), page.context.new_cdp_session(page)
    for stroke in range(2):
        for i, kind in enumerate(["mousePressed", *["mouseMoved"] * 14, "mouseReleased"]):
            place = {"x": box["x"] + 50 + 200 * stroke + 9 * i, "y": box["y"] + 150 - 5 * i + 9 * math.sin(i)}
            pen = {"pointerType": "pen", "force": 0.2 + i / 30, "tiltX": 30, "button": "left", "buttons": 1}
            device.send("Input.dispatchMouseEvent", {"type": kind, "clickCount": 1, **place, **pen})
    page.get_by_role("button", name="Save signature").click()
    expect(page.get_by_text("The signature was saved")).to_be_visible()

    points = session.signatures.get().ink.load()
    session.refresh_from_db()
    assert session.device == "Signing pad (pen)"
    assert [each.stop - each.start for each in points.pen_strokes] == [15, 15]
    assert points.y[-1] > points.y[0]
    assert points.pressure[:15] == pytest.approx(0.2 + np.arange(15) / 30, abs=0.01)
    assert points.altitude == pytest.approx(60)
