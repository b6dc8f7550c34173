from xml.etree import ElementTree

import pytest

from sigstudy.studies.models import Session
from tests.ageing.dashboards.studies import analysed
from tests.browsing import log_in, wait_for_charts
from tests.factories import make_member, make_study

pytestmark = pytest.mark.django_db(transaction=True)


def test_from_the_drift_page_to_a_figure_a_cutoff_check_and_a_points_signatures(page, live_server):
    study = make_study(subjects=15, signatures=2, forgeries=0)
    Session.objects.update(device="Old tablet")
    Session.objects.filter(label="2").update(label="<b>2</b>", device="New tablet")
    analysed(study)
    log_in(page, live_server.url, make_member(study, "analyst"))
    page.goto(live_server.url + study.get_absolute_url())
    tabs = page.get_by_role("navigation", name="Ageing results")

    page.get_by_role("link", name="Drift", exact=True).click()
    assert wait_for_charts(page) == 7
    with page.expect_download() as download:
        page.get_by_role("button", name="Download μ: change from session 1 as SVG").click()
    figure = "".join(ElementTree.parse(download.value.path()).getroot().itertext())
    assert "Time is confounded with device" in figure
    assert "<b>2</b>" in figure

    tabs.get_by_role("link", name="Age groups").click()
    assert wait_for_charts(page) == 9
    assert "18–21 years (n = 5)" in page.locator("#mu .legend").text_content()

    page.goto(f"{page.url}#size")  # as a link from before there were families
    page.wait_for_url("**?family=size#size")
    wait_for_charts(page)

    tabs.get_by_role("link", name="Is it really ageing?").click()
    page.get_by_role("button", name="Compare 6, 10, 15, 20 Hz").click()
    page.locator("#cutoffs progress").wait_for()
    page.goto("about:blank")  # The live server shares this test's connection, so it must not poll meanwhile.
    analysed(study)
    page.go_back()
    page.reload()
    assert "By tempo (as analysed)" in page.locator("#cutoffs").inner_text()

    tabs.get_by_role("link", name="Drift").click()
    wait_for_charts(page)
    point = page.locator("#d_norm .scatterlayer .point").first
    point.scroll_into_view_if_needed()
    point.click(force=True)
    page.get_by_role("heading", name="Session <b>2</b> of SYN001").wait_for()
