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
RECORDINGS_PER_FILE = 1_000
LONGEST_NAME = 500  # of a path; a longer one keeps its end

WORKBOOK_BYTES = 150 * MB  # once unpacked
WORKBOOK_PARTS = 1_000  # each sheet is one
WORKBOOK_CELLS = 25_000_000  # from A1 to the last of each row, over all sheets
WORKBOOK_STYLE_TAGS = 60_000
