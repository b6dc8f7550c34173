"""The largest input that is taken. docs/formats.md states the same figures."""

MB = 1_000_000

POINTS_PER_FILE = 250_000
BYTES_PER_FILE = 32 * MB
FILES_PER_UPLOAD = 250_000
BYTES_PER_UPLOAD = 4_000 * MB  # once unpacked
COLUMNS = 100
SECONDS_PER_FILE = 4 * 3600
ZIP_DEPTH = 3
PEN_STROKES_PER_FILE = 10_000

WORKBOOK_SHEETS = 1_000
WORKBOOK_PARTS = 10_000
WORKBOOK_BYTES = 150 * MB  # once unpacked
WORKBOOK_EXPANSION = 30
WORKBOOK_SPARE_ELEMENTS = 500_000  # of XML, besides those of empty rows and of cells that hold values
