"""Planted values, and who may see each kind where."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.dateformat import format as format_date

MEMBERS = ("admin", "analyst", "uploader", "sender")  # the sender is an uploader too
_DATE_FORMATS = ("Y-m-d", "d/m/Y", "m/d/Y", "d.m.Y", "N j, Y", "F j, Y", "j F Y", "j M Y")


@dataclass(frozen=True)
class Planted:
    spellings: tuple[str, ...]
    may_show: Callable  # (page) -> bool, while its subject consents
    witnesses: tuple[str, ...]  # "viewer url-name" of pages that must show it, or the search proves nothing
    apart_from: str = ""  # a longer text that holds it, and may stay

    def is_in(self, lowered):
        text = lowered.replace(self.apart_from.lower(), "") if self.apart_from else lowered
        return any(spelling.lower() in text for spelling in self.spellings)

    def __str__(self):
        return self.spellings[0]


def name(text, *witnesses, apart_from=""):
    """A subject's code or a file's name."""
    return Planted((text,), lambda page: page.viewer in MEMBERS, witnesses, apart_from)


def exclusion_reason(text, *witnesses):
    return Planted((text,), lambda page: page.viewer in ("admin", "analyst"), witnesses)


def birth_date(day, table, *witnesses):
    """`table` is the upload that holds it, if it was not typed."""

    def may_show(page):
        if page.viewer == "admin":
            return page.address.is_record or _is_identified(page)
        return _is_own(page, table)

    return Planted(_spellings(day), may_show, witnesses)


def level(text, table, *witnesses):
    """Of a category. Without `table`, the upload that holds it, it was typed."""
    return Planted(
        (text,), lambda page: page.viewer in ("admin", "analyst") or _is_own(page, table), witnesses
    )


def private_value(text, table, *witnesses):
    """Of a variable that holds dates or text."""

    def may_show(page):
        return (
            (page.viewer == "admin" and page.address.is_record)
            or _is_identified(page)
            or _is_own(page, table)
        )

    return Planted((text,), may_show, witnesses)


def left_out(text):
    """Of a column that identifies someone."""
    return Planted((text,), lambda page: False, ())


def _is_own(page, table):
    return bool(table) and page.viewer == table.user.username and page.address.upload_id == table.pk


def session_date(day, *witnesses):
    def may_show(page):
        return _is_identified(page) if page.is_download else page.viewer in MEMBERS

    return Planted(_spellings(day), may_show, witnesses)


def _is_identified(page):
    return (page.viewer, page.address.name, page.address.ticked) == ("admin", "results:tables", "identified")


def _spellings(day):
    return tuple(format_date(day, each) for each in _DATE_FORMATS)
