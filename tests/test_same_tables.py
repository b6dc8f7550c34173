"""The browser, the commands and Python give equal tables."""

import io
import zipfile

import pandas as pd

from ageing.methods import analyse, measure
from ageing.methods.drifting import of_good_fits
from sigstudy.pen import load
from tests.browsing import PATIENCE_MS, create_administrator, create_study, open_tab, upload
from tests.installation import Installation
from verification.methods import evaluate
from verification.methods.catalogue import MATCHERS


def as_written(table):
    return pd.read_csv(io.StringIO(table.to_csv(index=False))) if len(table.columns) else table


def assert_equal(found, expected, name):
    """On the expected columns. The study's export adds some of its own."""
    pd.testing.assert_frame_equal(
        found[list(expected)], expected, check_dtype=False, rtol=1e-9, atol=1e-12, obj=name
    )


def test_on_svc2004(page, tmp_path, svc2004_zip, test_data):
    subjects = tmp_path / "subjects.csv"  # invented, so that the tables on age have rows
    births = {n: f"{1984 if n % 2 else 1942 - n % 7}-{n % 12 + 1:02}-17" for n in range(1, 41)}
    subjects.write_text("subject,birth_date\n" + "".join(f"U{n},{day}\n" for n, day in births.items()))
    paths = [svc2004_zip, test_data / "SVC2004-Task2-sessions.csv", subjects]

    with Installation(tmp_path / "installation") as installation:
        installation.serve()
        create_administrator(page, installation.setup_link)
        create_study(page, "SVC2004")
        upload(page, paths)
        open_tab(page, "Export and report")
        with page.expect_download(timeout=PATIENCE_MS) as download:
            page.get_by_role("button", name="Download tables").click(timeout=PATIENCE_MS)
        browser = zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes()))
        installation.run("analyse", *paths, "--out", tmp_path / "commands")
        installation.run("fit", *paths, "--out", tmp_path / "fit")
        matchers = [f"--matcher={name}" for name in MATCHERS]
        installation.run("evaluate", *paths, *matchers, "--ageing", "--out", tmp_path / "evaluate")

    dataset = load(*paths)
    measures = measure(dataset)
    ageing = dict(analyse(measures).tables)
    del ageing["inputs"]  # its ids are each interface's own
    assert len(ageing["age_groups"].dropna(subset="p")) > 20
    for name, table in ageing.items():
        for source in (browser.open(f"{name}.csv"), tmp_path / "commands" / f"{name}.csv"):
            assert_equal(pd.read_csv(source), as_written(table), name)

    signatures = pd.read_csv(tmp_path / "fit/signatures.csv")
    assert len(signatures) == 1600
    for source in (browser.open("signatures.csv"), tmp_path / "commands/signatures.csv"):
        assert_equal(pd.read_csv(source), signatures, "signatures")
    assert_equal(
        signatures, as_written(measures[[name for name in signatures if name in measures]]), "measures"
    )

    verification = evaluate(dataset, list(MATCHERS), ageing=True, measures=of_good_fits(measures)).tables
    assert len(verification["scores"]) == 3 * 40 * 10 * (10 + 20 + 20)
    for name, table in verification.items():
        assert_equal(pd.read_csv(browser.open(f"{name}.csv")), as_written(table), name)
        assert_equal(pd.read_csv(tmp_path / "evaluate" / f"{name}.csv"), as_written(table), name)
