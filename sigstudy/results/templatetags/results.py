from typing import Any

from django import template
from django.template import Context
from django.urls import reverse

from sigstudy.results.charts import Chart
from sigstudy.results.plotly_js import plotly_version

register = template.Library()


@register.inclusion_tag("results/chart.html", takes_context=True)
def chart(context: Context, chart: Chart) -> dict[str, Any]:
    """A run may hold synthetic signatures that its study no longer does."""
    synthetic = any(getattr(context.get(name), "synthetic", False) for name in ("study", "run"))
    return {
        "chart": chart,
        "synthetic": synthetic,
        "formats": ("SVG", "PNG", "CSV"),
        # A report is rendered without a request, and holds Plotly itself.
        "plotly_url": reverse("plotly_js", args=[plotly_version()]) if "request" in context else "",
    }
