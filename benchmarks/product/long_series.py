"""One subject who signs very often."""

from pathlib import Path

from benchmarks.product.measuring import report, timed
from benchmarks.product.parts import SEED
from tests.installation import Installation

SESSIONS = (38, 150, 300)
THREE_THOUSAND = ((300, 10), (30, 100), (1, 3000))  # sessions, and signatures in each

# The study's default evaluation again, from nothing stored, by a worker that has loaded its kernels.
EVALUATE = """
import time
from sigstudy.runs.models import Run
from sigstudy.runs.rules import refresh_defaults
from sigstudy.runs.workers import this_worker
from sigstudy.studies.models import Study
from verification.models import Alignments, ScoreSet
def again():
    for stored in (Run.objects.filter(kind="verification"), ScoreSet.objects.all(), Alignments.objects.all()):
        stored.delete()
    began, used = time.perf_counter(), time.process_time()
    refresh_defaults(Study.objects.get())
    this_worker.drain()
    assert Run.objects.get(kind="verification").state == "done"
    return f"{time.perf_counter() - began:.2f} s, CPU {time.process_time() - used:.2f} s"
again()
print(again())
"""


def long_series(folder: Path, svc2004_zip: Path) -> None:
    for signatures, forgeries in ((2, 0), (4, 0), (8, 8)):
        for sessions in SESSIONS:
            with Installation(folder / f"series-{sessions}-{signatures}") as installation:
                cohort = _one_subject(installation, sessions, signatures, forgeries)
                installation.run("import", cohort, "--study", "Study")
                what = f"default evaluation of {sessions} sessions of {signatures}, {forgeries} forgeries"
                report(what, installation.python(EVALUATE).strip())

    for sessions, signatures in THREE_THOUSAND:
        with Installation(folder / f"series-{sessions}-{signatures}") as installation:
            cohort = _one_subject(installation, sessions, signatures, forgeries=8)
            shape = f"{sessions} × {signatures:,} signatures"
            with timed(f"sigstudy evaluate --ageing, {shape}"):
                installation.run("evaluate", cohort, "--ageing", "--out", installation.folder / "scores")
            with timed(f"sigstudy import, {shape}"):
                installation.run("import", cohort, "--study", "Study")
            installation.wait_until_idle()


def _one_subject(installation: Installation, sessions: int, signatures: int, forgeries: int) -> Path:
    path = installation.folder / "cohort.zip"
    # Planted ageing, kept up for 75 years, would make the last signatures thirteen times as long.
    design = ["--subjects", 1, "--sessions", sessions, "--signatures", signatures, "--forgeries", forgeries]
    installation.run("synthesize", "--out", path, "--seed", SEED, "--no-ageing", *design)
    return path
