import numpy as np
import pytest
from playwright.sync_api import expect

from ageing.figures.rebuilding import rebuild, snr_profile
from ageing.methods import FitSettings, fit, model
from ageing.methods.cleaning import low_pass, resample
from ageing.methods.outcome import try_fit
from ageing.stored_fits import save_outcomes
from sigstudy.studies.models import Study
from tests.ageing.methods.lognormals import decibels, known_strokes, path, written
from tests.browsing import log_in, wait_for_charts
from tests.factories import make_member, store_signature

SIGNATURE = written(known_strokes(0), lifts=[(0.8, 1.1)])


def fitted(signature):
    study = Study.objects.create(name="Study")
    stored = store_signature(study.subjects.create(code="A").sessions.create(label="1"), signature)
    save_outcomes({stored.pk: try_fit(signature, FitSettings())}, FitSettings())
    return stored


def test_the_rebuilt_path_lies_on_the_ink_after_a_lift_too():
    result = fit(SIGNATURE)
    rebuilt = rebuild(SIGNATURE, low_pass(resample(SIGNATURE), result.cutoff_hz), result.strokes, 0, 15)
    for rows in (rebuilt.path, rebuilt.speed):
        assert np.isnan(rows[:, 0]).sum() == 1
    _, x, y, rebuilt_x, rebuilt_y = rebuilt.path[~np.isnan(rebuilt.path[:, 0])].T
    centre = np.array([[x.mean()], [y.mean()]])
    assert decibels(np.array([x, y]) - centre, np.array([rebuilt_x, rebuilt_y]) - centre) > 30
    assert rebuilt.arcs[-1, -1] == pytest.approx([x[-1], y[-1]], abs=50)


@pytest.mark.parametrize(
    ("role", "ink", "summary", "drawings"),
    [("uploader", True, False, False), ("analyst", False, True, False), ("analyst", True, True, True)],
)
def test_strokes_are_shown_only_with_the_right_to_see_ink(db, client, role, ink, summary, drawings):
    stored = fitted(SIGNATURE)
    client.force_login(make_member(stored.study, role, ink))
    html = client.get(stored.get_absolute_url()).text
    assert ("SNR at fixed budget" in html) == summary
    assert ("rebuilt_x" in html, "stroke-table" in html) == (drawings, drawings)


def test_a_long_recording_shows_each_stroke_in_exactly_one_stretch(db, client):
    signature = written(known_strokes(0, count=330), lifts=[(14, 31)])
    stored = fitted(signature)
    client.force_login(make_member(stored.study, "analyst", True))
    pages = [client.get(stored.get_absolute_url(), {"page": number}).text for number in (1, 2, 3)]
    assert "Showing 30 to 45 s" in pages[1]
    assert "Later" not in pages[2]
    assert all("snr_db" in html for html in pages)  # the profile of the whole recording
    assert sum(html.count('class="swatch"') for html in pages) == len(fit(signature).strokes)


def test_the_profile_shows_the_stretch_that_is_missed():
    signature = written(known_strokes(0, count=100))
    result = fit(signature)
    signal = low_pass(resample(signature), result.cutoff_hz)
    without = result.strokes[np.floor(model.peak_times(result.strokes)) != 7]
    start, snr_db = snr_profile(signal, without, 1).T[:2]
    assert start[snr_db.argmin()] == 7
    assert snr_db.min() < 5 < 20 < np.median(snr_db)


def test_a_stretch_that_holds_only_a_dot(db, client):
    points = np.r_[SIGNATURE.x + 1j * SIGNATURE.y, 0, 0]
    stored = fitted(path(np.r_[SIGNATURE.t, 50, 100], points, np.r_[SIGNATURE.pen_down, False, True]))
    client.force_login(make_member(stored.study, "analyst", True))
    assert "Showing 90 to 100 s" in client.get(stored.get_absolute_url(), {"page": 2}).text


def test_replay(live_server, page):
    stored = fitted(SIGNATURE)
    log_in(page, live_server.url, make_member(stored.study, "analyst", True))
    page.goto(live_server.url + stored.get_absolute_url())
    assert wait_for_charts(page) == 3

    def points_drawn():
        return page.evaluate("document.querySelector('#fit .plot').data[0].x.length")

    whole = points_drawn()
    page.get_by_label("Time in the replay").fill("0.505")
    assert points_drawn() == 51
    page.get_by_label("Speed of the replay").select_option("0.2")
    page.get_by_role("button", name="Replay").click()
    page.get_by_role("button", name="Pause").click()
    assert 51 <= points_drawn() < whole
    page.get_by_label("Speed of the replay").select_option("1")
    page.get_by_role("button", name="Replay").click()
    expect(page.locator(".replay-time")).to_have_text(f"{SIGNATURE.duration:.2f} s")
    expect(page.get_by_role("button", name="Replay")).to_be_visible()
    assert points_drawn() == whole
