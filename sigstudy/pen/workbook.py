"""An xlsx workbook as lines of tab-separated text, so that one reader serves both."""

import datetime
from collections.abc import Iterator
from functools import cache

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.workbook_xml import Element, Package, past_limit

_Cell = tuple[int, int, dict[str, str], list[str]]  # row, column, attributes, and the pieces of its value

_HEADER_ROWS = 100
_ELEMENTS_PER_VALUE = 10  # more than a filled cell takes, with its formula and its row
_LONGEST_FORMAT = 255  # as in Excel


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK") and b"xl/workbook" in data


def workbook_lines(data: bytes, top: int | None = None) -> dict[str, list[str]]:
    """By title, each sheet that is not empty, down to its last value or to row `top`."""
    try:
        book = _Workbook(Package(data))
        return {title: lines for title, part in book.sheets if (lines := book.lines(title, part, top))}
    except ReadError:
        raise
    except Exception as error:  # the zip and XML parsers raise many kinds, and so do missing parts
        raise ReadError("it is a damaged workbook; save it again as xlsx or CSV") from error


class _Workbook:
    def __init__(self, package: Package) -> None:
        from openpyxl.utils import column_index_from_string

        self._package, self._column_of = package, column_index_from_string
        self._rows_left, self._text_left = limits.POINTS_PER_FILE + _HEADER_ROWS, limits.BYTES_PER_FILE
        main = dict(package.links("").values())["officeDocument"]
        links = package.links(main)
        self.sheets: list[tuple[str, str]] = []  # each one's title and part
        self._from_1904 = False
        for tag, attributes, _ in package.elements(main):
            if tag == "workbookPr" and "date1904" in attributes:
                self._from_1904 = attributes["date1904"] in ("1", "true")
            elif tag == "sheet":
                link = next((value for name, value in attributes.items() if name.endswith(":id")), "")
                kind, part = links.get(link, ("", ""))
                if kind == "worksheet":
                    self.sheets.append((attributes["name"], part))
                if len(self.sheets) > limits.WORKBOOK_SHEETS:
                    raise past_limit(f"has more than {limits.WORKBOOK_SHEETS:,} sheets")
        if len({part for _, part in self.sheets}) < len(self.sheets):
            raise ValueError("sheets share a part")
        parts = dict(links.values())
        self._strings = _strings(package.elements(parts["sharedStrings"])) if "sharedStrings" in parts else []
        self._formats = _number_formats(package.elements(parts["styles"])) if "styles" in parts else []
        self._is_date = cache(_is_date)

    def lines(self, title: str, part: str, top: int | None) -> list[str]:
        lines: list[str] = []
        for row, cells in self._filled_rows(part, top):
            if row > self._rows_left:
                most = f"{limits.POINTS_PER_FILE:,} rows"
                raise past_limit(f"has more than {most}, counted to row {row:,} of sheet “{title[:40]}”")
            if row <= len(lines):
                raise ValueError("rows out of order")
            lines += [""] * (row - len(lines) - 1)
            lines.append("\t".join(cells))
        self._rows_left -= len(lines)
        return lines

    def _filled_rows(self, part: str, top: int | None) -> Iterator[tuple[int, list[str]]]:
        """Each with its number, so that the gaps between them cost nothing."""
        current, width, texts = 0, 0, dict[int, str]()
        for row, column, attributes, pieces in self._cells(part):
            if row != current:
                if texts:
                    yield current, self._laid_out(texts, width)
                current, width, texts = row, 0, {}
                if top and row > top:
                    return
            if column <= limits.COLUMNS:
                width = column if column > width else width
                if pieces and (text := self._text(attributes, "".join(pieces))):
                    texts[column] = text
        if texts:
            yield current, self._laid_out(texts, width)

    def _laid_out(self, texts: dict[int, str], width: int) -> list[str]:
        self._package.spend(width - _ELEMENTS_PER_VALUE * len(texts))
        return [texts.get(column, "") for column in range(1, width + 1)]

    def _cells(self, part: str) -> Iterator[_Cell]:
        row = column = 0
        cell: _Cell | None = None
        past_value = False
        for tag, attributes, text in self._package.elements(part):
            if tag == "c":
                if cell:
                    yield cell
                place = attributes.get("r")
                column = self._column_of(place.rstrip("0123456789")) if place else column + 1
                cell, past_value = (row, column, attributes, []), False
            elif tag in ("v", "t") and cell and not past_value:
                cell[3].extend(text)
            elif tag == "row":
                row, column = int(float(attributes.get("r", row + 1))), 0
            elif tag in ("rPh", "extLst"):
                past_value = True
        if cell:
            yield cell

    def _text(self, attributes: dict[str, str], value: str) -> str:
        kind = attributes.get("t", "n")
        if kind == "s":
            value = self._strings[int(value)]
        elif kind == "n":
            value = self._number(value, int(attributes.get("s") or 0))
        elif kind == "b":
            value = str(bool(int(value)))
        elif kind == "d":
            value = value.partition("T")[0] or value
        self._text_left -= len(value) + 1  # one long text can be shared by every cell
        if self._text_left < 0:
            raise past_limit(f"holds more than {limits.BYTES_PER_FILE // limits.MB} MB of text")
        return value if kind == "n" else " ".join(value.replace('"', "'").split())

    def _number(self, value: str, style: int) -> str:
        number = float(value) if "." in value or "e" in value or "E" in value else int(value)
        shown_as = self._formats[style] if style < len(self._formats) else ""
        if self._is_date(shown_as):
            return _date(number, shown_as, self._from_1904)
        if isinstance(number, int) and not shown_as.strip("0"):  # 7 shown as 007
            return str(number).zfill(len(shown_as))
        return str(number)


def _strings(elements: Iterator[Element]) -> list[str]:
    """Each is the runs of one `si`, without the guide to their pronunciation that may follow."""
    runs: list[str] = []
    phonetic = False
    for tag, _, text in elements:
        if tag == "si":
            runs.append("\0")  # which XML can't hold
            phonetic = False
        elif tag == "t" and not phonetic:
            runs += text
        elif tag == "rPh":
            phonetic = True
    return "".join(runs).replace("x005F_", "").split("\0")[1:]


def _number_formats(elements: Iterator[Element]) -> list[str]:
    """That of each cell style."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    codes, used, section = dict(BUILTIN_FORMATS), [], ""
    for tag, attributes, _ in elements:
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
        elif (section, tag) == ("numFmts", "numFmt"):
            codes[int(attributes["numFmtId"])] = attributes["formatCode"][:_LONGEST_FORMAT]
        elif (section, tag) == ("cellXfs", "xf"):
            used.append(int(attributes.get("numFmtId", 0)))
    return [codes.get(each, "General") for each in used]


def _is_date(number_format: str) -> bool:
    from openpyxl.styles.numbers import is_date_format

    return bool(is_date_format(number_format))


def _date(serial: float, number_format: str, from_1904: bool) -> str:
    from openpyxl.styles.numbers import is_timedelta_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    try:
        moment = from_excel(
            serial, MAC_EPOCH if from_1904 else WINDOWS_EPOCH, is_timedelta_format(number_format)
        )
    except (OverflowError, ValueError):
        return "#VALUE!"
    return str(moment.date() if isinstance(moment, datetime.datetime) else moment)
