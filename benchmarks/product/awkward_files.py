"""Small files in shapes that can cost far more than their size suggests."""

import re
from pathlib import Path

import numpy as np

from benchmarks.product.measuring import browser, report, timed
from tests.browsing import PATIENCE_MS, create_administrator, create_study, open_tab
from tests.installation import Installation
from tests.pen.workbooks import LAST_ROW, SUBJECTS, book

_POINTS = 240_000
_CHANNELS = '<channel name="X"/><channel name="Y"/><channel name="T" units="ms"/>'


def awkward_files(folder: Path, svc2004_zip: Path) -> None:
    with Installation(folder / "awkward") as installation:
        _fit_pages(installation)
        _upload_workbooks(installation)


def _fit_pages(installation: Installation) -> None:
    out = installation.folder / "fits"
    installation.run("fit", _page(installation.folder, 4, 100), "--out", out)  # compiles, if need be
    for traces in (2_400, 10_000, 120_000):
        page = _page(installation.folder, traces, _POINTS // traces)
        with timed(f"sigstudy fit, {_POINTS:,} points of InkML in {traces:,} traces"):
            command = installation.start("fit", page, "--out", out)
            command.wait()
        report("it said", command.output().strip().splitlines()[0])


def _page(folder: Path, traces: int, points_each: int) -> Path:
    """Loops at 200 Hz, with a lift of 50 ms between traces."""
    index = np.arange(traces * points_each)
    t = 0.005 * index + 0.05 * (index // points_each)
    points = np.column_stack([400 * t + 1000 * np.sin(17 * t), 800 * np.sin(23 * t + np.sin(t)), 1000 * t])
    trace = f"<trace>{','.join(['%.0f %.0f %.0f'] * points_each)}</trace>"
    body = (trace * traces) % tuple(points.ravel())
    path = folder / f"{traces}.inkml"
    path.write_text(f"<ink><traceFormat>{_CHANNELS}</traceFormat>{body}</ink>", encoding="utf-8")
    return path


def _upload_workbooks(installation: Installation) -> None:
    workbooks = {
        "one clean sheet": [SUBJECTS],
        "700 sheets, each with an empty last row": [SUBJECTS + LAST_ROW, *[LAST_ROW] * 699],
    }
    path = installation.folder / "subjects.xlsx"
    installation.serve()
    with browser() as page:
        create_administrator(page, installation.setup_link)
        create_study(page, "Study")
        for what, sheets in workbooks.items():
            path.write_bytes(book(sheets))
            open_tab(page, "Upload")
            with timed(f"a workbook of {what} ({path.stat().st_size / 1000:.0f} KB), until its preview"):
                page.get_by_label("Choose files").set_input_files(path)
                page.get_by_role("button", name=re.compile("^Confirm")).wait_for(timeout=PATIENCE_MS)
