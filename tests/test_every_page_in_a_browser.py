import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import User

from tests.browsing import PASSWORD, log_in, wait_for_charts
from tests.site import MARKUP, NEEDS, make_site

pytestmark = pytest.mark.django_db(transaction=True)

LAPTOP, TABLET = {"width": 1366, "height": 768}, {"width": 768, "height": 1024}
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture
def site(page, live_server):
    made = make_site()
    log_in(page, live_server.url, User.objects.create_superuser("root", password=PASSWORD))
    return made


def test_every_page_is_accessible_fits_a_tablet_and_shows_markup_as_text(page, live_server, site):
    faults, labels = [], []
    for name in NEEDS:
        answer = page.request.get(live_server.url + site.url(name), max_redirects=0)
        if answer.status != 200 or "<html" not in answer.text()[:40]:
            continue
        page.set_viewport_size(TABLET)
        page.goto(live_server.url + site.url(name))
        wait_for_charts(page)
        labels += page.locator(".plot text").all_text_contents()
        if page.evaluate(OVERFLOW) > 0:
            faults.append(f"{name} is wider than a tablet")
        if page.evaluate('document.querySelector("a[*|href$=planted]") !== null'):
            faults.append(f"{name} took text for markup")
        page.set_viewport_size(LAPTOP)
        if (found := Axe().run(page)).violations_count:
            faults.append(f"{name}: {found.generate_snapshot()}")
    assert faults == []
    assert any(MARKUP in label for label in labels)


def test_a_chart_downloads_with_its_data_and_the_report_draws_offline(page, live_server, site, tmp_path):
    def download(button):
        with page.expect_download() as started:
            button.click()
        started.value.save_as(tmp_path / started.value.suggested_filename)
        return tmp_path / started.value.suggested_filename

    page.goto(live_server.url + site.url("ageing:drift"))
    wait_for_charts(page)
    svg, png, table = (
        download(button) for button in page.locator("figure .downloads").first.locator("button").all()
    )
    assert "Synthetic data" in svg.read_text()
    assert png.read_bytes().startswith(b"\x89PNG")
    assert "SYN002" in table.read_text(encoding="utf-8")
    assert table.read_text(encoding="utf-8").startswith("\ufeff")

    page.goto(live_server.url + site.url("results:export"))
    report = download(page.get_by_role("button", name="Download report"))
    page.context.set_offline(True)
    page.goto(report.as_uri())
    assert wait_for_charts(page) > 10
    assert page.get_by_text("Synthetic data: this study").is_visible()
