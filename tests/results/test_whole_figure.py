"""Several charts as one file, from a page that is offline and has the report's policy on content."""

import struct
import zlib
from xml.etree import ElementTree

import pytest
from django.template import Context, Template

from sigstudy.results.charts import make_chart, plain
from sigstudy.results.export import Extras
from sigstudy.results.report import render_report
from sigstudy.studies.models import Study

HOSTILE = '<a href="x">R&D</a>\x0b'
SVG = "{http://www.w3.org/2000/svg}"
SECTION = """{% load results %}
<div data-figure="alone">{% chart charts.0 %}</div>
<div class="grid two" data-figure="drift" data-figure-title="{{ title }}">
{% for each in charts %}{% chart each %}{% endfor %}</div>"""


def panel(title, note, caption=""):
    layout = {"annotations": [{"text": plain(note), "x": 1, "y": 2}]}
    traces = [{"type": "scatter", "x": [0, 1, 2], "y": [1, 3, 2]}]
    return make_chart("panel", title, traces, layout, columns=[], rows=[], caption=caption, height=200)


@pytest.fixture
def report(db, tmp_path):
    study = Study.objects.create(name="Study", synthetic=True)
    charts = [panel("Size", "Confounded"), panel(HOSTILE, HOSTILE), panel("Long " * 30, "Women", "Of 900.")]
    context = Context({"study": study, "charts": charts, "title": f"Drift {HOSTILE}"})
    html = render_report(study, [], Extras())
    path = tmp_path / "report.html"
    path.write_text(html.replace("<main>", "<main>" + Template(SECTION).render(context), 1), "utf-8")
    return path.as_uri()


def downloaded(page, kind):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download the whole figure as {kind}").click()
    assert download.value.suggested_filename == f"drift.{kind.lower()}"
    return download.value.path().read_bytes()


def test_undrawn_charts_download_lettered_and_annotated_at_a_print_size(page, report):
    # The page's own drawing never ends, so that no chart is drawn.
    page.add_init_script("""let plotly; Object.defineProperty(window, "Plotly", {
        get: () => plotly && { ...plotly, newPlot: () => new Promise(() => {}) },
        set: (it) => { plotly = it; } })""")
    page.goto(report)
    assert page.locator(".whole-figure").count() == 1
    svg = ElementTree.fromstring(downloaded(page, "SVG"))
    assert not page.locator("[data-state=drawn]").count()
    texts, as_text = ["".join(text.itertext()) for text in svg.iter(f"{SVG}text")], HOSTILE.strip()
    assert {f"Drift {as_text}", "(a) Size", f"(b) {as_text}", as_text, "Confounded", "Women", "Of 900."} <= {
        *texts
    }
    assert texts.count("Synthetic data") == 3
    assert sum(text.count("Long") for text in texts) == 30 > max(text.count("Long") for text in texts)
    assert not [*svg.iter(f"{SVG}a")]
    assert svg.get("width") == "180mm"

    page.set_viewport_size({"width": 400, "height": 600})
    png = downloaded(page, "PNG")
    millimetres = [pixels / 300 * 25.4 for pixels in struct.unpack(">II", png[16:24])]
    assert millimetres == pytest.approx([180, float(svg.get("height").removesuffix("mm"))], abs=0.1)
    per_metre = round(300 / 0.0254)
    assert struct.unpack(">4sIIBI", png[37:54]) == (b"pHYs", per_metre, per_metre, 1, zlib.crc32(png[37:50]))
