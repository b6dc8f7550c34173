"""Opening every page and download of a study, found from the URL configuration."""

import html
import io
import re
import zipfile
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from urllib.parse import parse_qs, urljoin, urlsplit

from django.db import transaction
from django.urls import resolve, reverse

from sigstudy.results.plotly_js import plotly_source
from sigstudy.studies.models import Session
from sigstudy.uploads.models import Reading
from tests.site import url_parameters

_LINK_WITH_QUERY = re.compile(r'href="([^":#]*\?[^"#]+)')
_LISTS = {"page", "show"}  # each value of these is followed; of any other query, one example
_DOWNLOAD_CHOICES = {
    "results:tables": ["with_ink", "identified", "for_sharing"],
    "results:report": ["with_ink", "identified"],
}


@dataclass(frozen=True)
class Address:
    url: str
    ticked: str = ""  # a box of the download's form

    @cached_property
    def match(self):
        return resolve(urlsplit(self.url).path)

    @property
    def name(self):
        return self.match.view_name

    @property
    def upload_id(self):
        return self.match.kwargs.get("upload_id")

    @property
    def is_record(self):
        """Whether it lists what the study holds. Every other page counts as a result."""
        return self.match.namespace in ("studies", "uploads") and self.name != "studies:overview"

    def __str__(self):
        return f"{self.url} {self.ticked}".strip()


@dataclass(frozen=True)
class Page:
    viewer: str
    address: Address
    status: int
    is_download: bool
    text: str  # with the charts' JSON and CSV, or a zip's names and files

    @cached_property
    def lowered(self):
        return self.text.lower()

    def __str__(self):
        return f"{self.viewer} at {self.address}"


def crawl(study, clients, subject_ids, signature_ids):
    """The first client has every right, so what it does not find is not there for the others either."""
    (first, client), *others = clients.items()
    pages = _explore(first, client, _addresses(study, client, subject_ids, signature_ids))
    found = [page.address for page in pages if page.status != 404]
    for viewer, client in others:
        closed = set()
        for address in found:
            if address.name not in closed:
                pages.append(page := open_page(viewer, client, address))
                if page.status == 404 or (page.status == 403 and not address.upload_id) or _wants_login(page):
                    closed.add(address.name)
    return pages


def open_page(viewer, client, address):
    """What only takes POST is posted to, and whatever that changed is taken back."""
    response = client.get(address.url)
    if response.status_code == 405:
        cookies = client.cookies.output(header="")
        with transaction.atomic():
            response = client.post(address.url, {address.ticked: "on"} if address.ticked else {})
            transaction.set_rollback(True)
        client.cookies.load(cookies)
    disposition = response.get("Content-Disposition", "")
    text = "\n".join([response.get("Location", ""), disposition, _readable(response.getvalue())])
    return Page(viewer, address, response.status_code, bool(disposition), text)


def _explore(viewer, client, addresses):
    pages, queue, seen = [], list(addresses), set(map(_variety, addresses))
    for address in queue:
        pages.append(page := open_page(viewer, client, address))
        for link in [] if page.is_download else _LINK_WITH_QUERY.findall(page.text):
            linked = Address(urljoin(address.url, html.unescape(link)))
            if _variety(linked) not in seen:
                seen.add(_variety(linked))
                queue.append(linked)
    return pages


def _variety(address):
    query = parse_qs(urlsplit(address.url).query)
    return address.url if _LISTS & set(query) else (address.name, *sorted(query))


def _addresses(study, client, subject_ids, signature_ids):
    runs = list(study.runs.order_by("pk"))
    analyses = [run for run in runs if run.is_analysis]
    values = {
        "study_id": [study.pk],
        "run_id": [run.pk for run in runs],
        "upload_id": study.uploads.order_by("pk").values_list("pk", flat=True),
        "subject_id": subject_ids,
        "session_id": Session.objects.filter(subject__in=subject_ids[:1]).values_list("pk", flat=True),
        "signature_id": signature_ids,
        "variety": sorted(set(Reading.objects.exclude(variety="").values_list("variety", flat=True))),
        "membership_id": [study.memberships.first().pk],
        "user_id": [study.memberships.first().user_id],
        "variable_id": study.variables.order_by("pk").values_list("pk", flat=True)[:2],
        "invitation_id": [0],
        "trial": [1],
        "token": ["unknown"],
        "uidb64": ["unknown"],
        "version": [],  # of plotly.js, which is the same for every study
    }
    addresses = []
    for name, parameters in url_parameters().items():
        choices = values | ({"run_id": [run.pk for run in analyses]} if len(parameters) > 2 else {})
        for arguments in product(*(choices[parameter] for parameter in parameters)):
            url = reverse(name, args=arguments)
            addresses += [Address(url, ticked) for ticked in ["", *_DOWNLOAD_CHOICES.get(name, [])]]
            if parameters == ("study_id",) and client.get(f"{url}?run=0").status_code == 404:
                addresses += [Address(f"{url}?run={run.pk}") for run in analyses]
    compared = "&".join(f"run={run.pk}" for run in analyses if run.kind == "verification")
    return [*addresses, Address(f"{reverse('verification:compare', args=[study.pk])}?{compared}")]


def _wants_login(page):
    return page.text.startswith(f"{reverse('accounts:login')}?next=")


def _readable(body):
    if zipfile.is_zipfile(io.BytesIO(body)):
        archive = zipfile.ZipFile(io.BytesIO(body))
        return "\n".join(f"{name}\n{_readable(archive.read(name))}" for name in archive.namelist())
    return (body.replace(plotly_source(), b"") if len(body) > 1e6 else body).decode(errors="replace")
