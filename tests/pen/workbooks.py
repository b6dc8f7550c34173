"""Workbooks written as XML, in shapes that a spreadsheet library would be slow to make or would refuse."""

from tests.pen.files import zipped

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"

LAST_ROW = '<row r="1048576" s="0" customFormat="1"><c r="A1048576" s="0"/></row>'


def row(number, *texts, more=""):
    cells = "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)
    return f'<row r="{number}">{cells}{more}</row>'


SUBJECTS = row(1, "subject", "sex") + row(2, "P1", "f") + row(5, "P2", "?")


def book(sheets, strings="", styles="", names_per_sheet=1, more=()):
    """`sheets` holds each one's rows; `strings` and `styles` are the insides of those parts."""
    links = [("worksheet", f"worksheets/{number}.xml") for number in range(len(sheets))]
    names = "".join(
        f'<sheet name="S{number + 1}" sheetId="{number + 1}" r:id="r{number % len(sheets)}"/>'
        for number in range(len(sheets) * names_per_sheet)
    )
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/strings.xml" ContentType="{_TYPE}.sharedStrings+xml"/></Types>',
        "_rels/.rels": _links([("officeDocument", "xl/workbook.xml")]),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_OFFICE}"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _links(
            [*links, ("sharedStrings", "strings.xml"), ("styles", "styles.xml")]
        ),
        "xl/strings.xml": f"<sst {_MAIN}>{strings}</sst>",
        "xl/styles.xml": f"<styleSheet {_MAIN}>{styles}</styleSheet>",
    }
    for (_, name), rows in zip(links, sheets, strict=True):
        parts[f"xl/{name}"] = f"<worksheet {_MAIN}><sheetData>{rows}</sheetData></worksheet>"
    return zipped(parts | dict(more))


def _links(links):
    each = "".join(
        f'<Relationship Id="r{number}" Type="{_OFFICE}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(links)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{each}</Relationships>'
