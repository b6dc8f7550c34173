from typing import Any

import numpy as np
from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from sigstudy.pen import Signature
from sigstudy.studies.access import Access
from sigstudy.studies.extensions import TABS
from sigstudy.studies.roster import describe_unordered

register = template.Library()
register.simple_tag(describe_unordered)

_GROUPS = ("Data", "Ageing", "Verification", "Results", "Manage")
_CANVAS = 1000
_MOST_POINTS = 2000


@register.inclusion_tag("studies/navigation.html")
def study_navigation(request: HttpRequest, access: Access) -> dict[str, Any]:
    """The tab whose URL is the longest start of this page's is the current one."""
    links = [
        (tab, reverse(tab.url_name, args=[access.study.pk])) for tab in TABS if tab.right in access.rights
    ]
    current = max((url for _, url in links if request.path.startswith(url)), key=len, default="")
    groups = {group: [(tab.label, url) for tab, url in links if tab.group == group] for group in _GROUPS}
    return {"groups": groups.items(), "current": current}


@register.simple_tag
def thumbnail(signature: Signature | None, label: str = "Signature") -> str:
    """Inline SVG. Pass None for a user who may not see ink."""
    if signature is None:
        return format_html('<span class="ink hidden-ink">{}</span>', "no ink shown")
    ink = signature.pen_down
    points = np.column_stack([signature.x - signature.x[ink].min(), signature.y[ink].max() - signature.y])
    points = np.rint(points * (_CANVAS / (points[ink].max() or 1))).astype(int)
    step = len(points) // _MOST_POINTS + 1
    # "h0" gives a one-point pen stroke a length, so that it shows as a dot.
    path = "".join(
        f"M{' '.join(map(str, points[run][::step].ravel().tolist()))}h0" for run in signature.pen_strokes
    )
    width, height = points[ink].max(axis=0) + 40
    svg = '<svg class="ink" viewBox="-20 -20 {} {}" role="img" aria-label="{}"><path d="{}"/></svg>'
    return format_html(svg, width, height, label, path)
