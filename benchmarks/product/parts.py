import re
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.product.measuring import browser, report, time_a_write, time_charts, time_pages, timed
from tests.browsing import create_administrator, create_study, open_tab, upload
from tests.installation import Installation, wait_for

_PATHS = """? subjects/ subjects/1/ sessions/ sessions/1/ signatures/ signatures/?q=SYN1 signatures/1/
    uploads/ runs/ export/ audit/ ageing/drift/ ageing/drift/trajectories/ ageing/age-groups/
    ageing/age-groups/trend/ ageing/validity/ ageing/fits/ verification/ verification/template-ageing/
    verification/eigenspaces/ verification/evaluations/ verification/subjects/"""
PAGES = [f"/studies/1/{path}" for path in _PATHS.split()]
SEED = 2718  # not one that any method was tuned on

IN_PYTHON = """
import sys, time
from ageing.methods import analyse, measure
from sigstudy.pen import load
from verification.methods import evaluate
def timed(function, given):
    began = time.perf_counter()
    result = function(given)
    print(f"  in Python, on one core: {function.__name__} {time.perf_counter() - began:.2f} s")
    return result
dataset = timed(load, sys.argv[1])
timed(analyse, timed(measure, dataset))
timed(evaluate, dataset)
"""

# Nine more copies of every subject with their sessions, signatures and fits; then the default analyses.
MULTIPLY = """
from django.db import connection
from ageing.models import Fit
from sigstudy.studies.changes import changing
from sigstudy.studies.models import Ink, Session, StoredSignature, Study, Subject
tables, step = [Subject, Session, StoredSignature, Ink, Fit], 10**6
with changing(Study.objects.get()), connection.cursor() as cursor:
    for table in tables:
        fields, name = table._meta.concrete_fields, table._meta.db_table
        for copy in range(1, 10):
            values = [
                f"{f.column} + {copy * step}" if f.primary_key or f.related_model in tables
                else f"code || '-{copy}'" if f.name == "code" else f'"{f.column}"'
                for f in fields
            ]
            columns = ", ".join(f'"{f.column}"' for f in fields)
            rows = f"SELECT {', '.join(values)} FROM {name} WHERE {table._meta.pk.column} < {step}"
            cursor.execute(f"INSERT INTO {name} ({columns}) {rows}")
"""


def first_start(folder: Path, svc2004_zip: Path) -> None:
    with Installation(folder / "first") as installation, browser() as page:
        with timed("sigstudy --help"):
            installation.run("--help")
        installation.environment["NUMBA_CACHE_DIR"] = str(folder / "nothing compiled yet")
        with timed("serve --demo, until the dashboards are full"):
            with timed("serve --demo, until the first page"):
                installation.serve("--demo")
                page.goto(installation.setup_link)
            _wait_for_dashboards(installation)


def svc2004(folder: Path, svc2004_zip: Path) -> None:
    with Installation(folder / "svc2004") as installation, browser() as page:
        installation.run("evaluate", svc2004_zip, "--out", folder / "scores")  # compiles, if need be
        with timed("sigstudy fit"):
            installation.run("fit", svc2004_zip, "--out", folder / "fits")
        with timed("sigstudy analyse"):
            installation.run("analyse", svc2004_zip, "--out", folder / "ageing")
        with timed("sigstudy evaluate"):
            installation.run("evaluate", svc2004_zip, "--out", folder / "scores")
        with timed("sigstudy import"):
            installation.run("import", svc2004_zip, "--study", "S", SIGSTUDY_DATA_DIR=str(folder / "import"))
        print(subprocess.check_output([sys.executable, "-c", IN_PYTHON, svc2004_zip], text=True), end="")
        _start_study(installation, page)
        with timed("in the browser, from zip to every dashboard"):
            upload(page, svc2004_zip)
            _wait_for_dashboards(installation)
        time_charts(page, PAGES)
        _undo_a_table(installation, page, folder)


def _undo_a_table(installation: Installation, page: Page, folder: Path) -> None:
    table = folder / "500 subjects.csv"
    table.write_text("subject,birth_year\n" + "".join(f"P{number},1950\n" for number in range(500)))
    upload(page, table)
    _wait_for_dashboards(installation)
    open_tab(page, "Upload")
    page.get_by_role("link", name=table.name).click()
    page.get_by_role("link", name="Undo…").click()
    page.get_by_role("button", name="Undo upload").click()
    waits = []
    with timed("undoing a table of 500 subjects"):
        while installation.count("uploads_upload WHERE state = 'undoing'"):
            waits.append(time_a_write(installation))
    waits += [time_a_write(installation) for _ in range(500)]  # the database may be rewritten now
    report("the longest wait of another write, then and for 5 s after", f"{max(waits):.2f} s")
    _wait_for_dashboards(installation)


def two_workers(folder: Path, svc2004_zip: Path) -> None:
    seconds = {}
    for workers in (1, 2):
        with Installation(folder / f"workers-{workers}", "postgres") as installation:
            installation.environment["SIGSTUDY_WORKERS"] = str(workers)
            cohort = _synthesize(installation, folder / "medium.zip", subjects=60, sessions=6)
            installation.serve()
            installation.queue_upload(cohort)
            wait_for(lambda installation=installation: installation.count("runs_job"))
            began = time.perf_counter()
            _wait_for_dashboards(installation)
            seconds[workers] = time.perf_counter() - began
            report(f"5,400 signatures with {workers} worker(s)", f"{seconds[workers]:.1f} s")
    report("two workers against one", f"{seconds[1] / seconds[2]:.2f}×")


def large_study(folder: Path, svc2004_zip: Path) -> None:
    with Installation(folder / "large") as installation, browser() as page:
        cohort = _synthesize(installation, folder / "cohort.zip", subjects=200, sessions=10)
        _start_study(installation, page)
        first_eight = _take(cohort, range(1, 9), ".*")
        with timed("24,000 signatures, from zip to every dashboard"):
            upload(page, first_eight)
            _wait_for_dashboards(installation)
        time_pages("one user", page, PAGES, users=1, rounds=3)
        time_pages("ten users", page, PAGES, users=10, rounds=5)
        time_charts(page, PAGES)
        with timed("sigstudy export"):
            installation.run("export", "Study", "--out", folder / "export")

        for what, batch in [
            ("one more session of one subject", _take(cohort, range(10, 11), "SYN001")),
            ("one more session of all 200 subjects", _take(cohort, range(9, 10), ".*")),
        ]:
            with timed(f"{what}, until the dashboards are current"):
                upload(page, batch)
                _wait_for_dashboards(installation)

        _undo_a_table(installation, page, folder)

        page.goto(f"{installation.url}/studies/1/verification/subjects/2/enrol/")
        page.get_by_role("button", name="Enrol").click()
        question = page.url
        open_tab(page, "Fit settings")
        page.get_by_label(re.compile("cut-off", re.IGNORECASE)).fill("12")
        page.get_by_role("button", name=re.compile("^Save")).click()  # refits everything
        time_pages("one user, workers busy", page, PAGES, users=1, rounds=2)
        with zipfile.ZipFile(cohort) as archive:
            questioned = archive.extract("SYN002/10/genuine-01.csv", folder)
        for _ in range(3):
            page.goto(question)
            page.get_by_label("Questioned signature").set_input_files(questioned)
            with timed("a questioned signature, workers busy"), page.expect_navigation(wait_until="commit"):
                page.locator("main button.primary").first.click()
        assert installation.count("runs_job"), "the workers finished too soon"
        _wait_for_dashboards(installation)


def tenfold_study(folder: Path, svc2004_zip: Path) -> None:
    for subjects in (20, 200):
        with Installation(folder / f"import-{subjects}") as installation:
            cohort = _synthesize(installation, folder / f"{subjects}.zip", subjects, sessions=8)
            with timed(f"sigstudy import of {subjects * 120:,} signatures"):
                installation.start("import", cohort, "--study", "Study").wait()
    with Installation(folder / "import-200") as installation, browser() as page:
        with timed("sigstudy export of 24,000 signatures"):
            installation.run("export", "Study", "--out", folder / "export")
        installation.python(MULTIPLY)
        server = installation.serve()
        create_administrator(page, installation.setup_link)
        with timed("both analyses of 240,000 signatures, fits given"):
            _wait_for_dashboards(installation)
        time_pages("one user", page, PAGES, users=1, rounds=3)
        server.terminate()
        server.wait()
        with timed("sigstudy export of 240,000 signatures"):
            installation.start("export", "Study", "--out", folder / "export").wait()


def _synthesize(installation: Installation, path: Path, subjects: int, sessions: int) -> Path:
    if not path.exists():
        design = ["--subjects", subjects, "--sessions", sessions, "--signatures", 15, "--forgeries", 0]
        installation.run("synthesize", "--out", path, "--seed", SEED, *design)
    return path


def _take(cohort: Path, sessions: range, subjects: str) -> Path:
    """A zip of those sessions of those subjects, with the rows of the tables that concern them."""
    labels = "|".join(map(str, sessions))
    part = cohort.with_name(f"sessions-{sessions.start}.zip")
    with (
        zipfile.ZipFile(cohort) as whole,
        zipfile.ZipFile(part, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out,
    ):
        for name in whole.namelist():
            if re.match(f"({subjects})/({labels})/", name) or (name == "subjects.csv" and 1 in sessions):
                out.writestr(name, whole.read(name))
        rows = whole.read("sessions.csv").decode().splitlines(keepends=True)
        out.writestr(
            "sessions.csv", "".join(r for r in rows if re.match(f"#|subject|({subjects}),({labels}),", r))
        )
    return part


def _start_study(installation: Installation, page: Page) -> None:
    installation.serve()
    create_administrator(page, installation.setup_link)
    create_study(page, "Study")


def _wait_for_dashboards(installation: Installation) -> None:
    current = (
        "runs_run r JOIN studies_study s ON s.id = r.study_id WHERE automatic AND r.revision = s.revision"
    )
    while installation.count(f"{current} AND state != 'active'") < 2:
        time.sleep(0.1)
    installation.wait_until_idle()
