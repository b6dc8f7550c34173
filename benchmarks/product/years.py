"""What a study meets as it goes on: many small corrections, and an erasure at a bad moment."""

import threading
import time
from pathlib import Path

from benchmarks.product.measuring import report, time_a_write
from tests.installation import Installation, wait_for
from tests.visitor import Visitor

EXCLUSIONS = 300
BACKUP_SECONDS = 45
# A backup to a slow disk: the real one, held up halfway.
SLOW_BACKUP = """
import time
from pathlib import Path
from sigstudy.server import backup
write_table = backup._write_table
def slowly(archive, table):
    if table._meta.model_name == "ink":
        print("halfway", flush=True)
        time.sleep({seconds})
    return write_table(archive, table)
backup._write_table = slowly
backup.write_backup(Path({path!r}))
"""


def exclusions(folder: Path, svc2004_zip: Path) -> None:
    with Installation(folder / "exclusions") as installation:
        admin = _serve_study(installation, svc2004_zip)
        before = _megabytes(installation, "sigstudy.sqlite3")
        for (signature,) in installation.query("SELECT id FROM studies_storedsignature")[::5][:EXCLUSIONS]:
            page = f"/studies/1/signatures/{signature}/"
            admin.post(f"{page}exclude/", page, reason="smudged")
            installation.wait_until_idle()
        excluded = installation.count("studies_storedsignature WHERE excluded_reason != ''")
        after, log = (_megabytes(installation, f"sigstudy.sqlite3{ending}") for ending in ("", "-wal"))
        runs = f"{installation.count('runs_run')} runs"
        report(f"{excluded} exclusions", f"{runs}; {before:.1f} to {after:.1f} MB, and {log:.1f} MB of log")


def erasure_during_backup(folder: Path, svc2004_zip: Path) -> None:
    with Installation(folder / "erasure") as installation:
        admin = _serve_study(installation, svc2004_zip)
        slow = SLOW_BACKUP.format(seconds=BACKUP_SECONDS, path=str(folder / "slow.zip"))
        backup = installation.start("shell", "--command", slow)
        wait_for(lambda: "halfway" in backup.output())
        ((code,),) = installation.query("SELECT code FROM studies_subject WHERE id = 1")
        erase = threading.Thread(
            target=admin.post, args=["/studies/1/subjects/1/erase/"], kwargs={"confirmation": code}
        )
        erase.start()
        waits, silences, logs = [], [], []
        while backup.poll() is None:
            waits.append(time_a_write(installation))
            silence = "SELECT max(julianday() - julianday(seen_at)) * 86400 FROM runs_worker"
            silences.append(installation.query(silence)[0][0])
            logs.append(_megabytes(installation, "sigstudy.sqlite3-wal"))
        erase.join()
        assert installation.count("studies_subject") == 39
        report(
            f"during a backup of {BACKUP_SECONDS} s",
            f"longest write {max(waits):.2f} s, longest silence of a worker {max(silences):.1f} s, "
            f"log {max(logs):.0f} MB",
        )
        began, waits = time.perf_counter(), [0.0]
        while (installation.data / "scrub.pending").exists():
            waits.append(time_a_write(installation))
        report(
            "after it", f"scrubbed in {time.perf_counter() - began:.1f} s, longest write {max(waits):.2f} s"
        )


def _serve_study(installation: Installation, svc2004_zip: Path) -> Visitor:
    installation.run("import", svc2004_zip, "--study", "Study")
    installation.query("DELETE FROM runs_worker")
    installation.serve()
    admin = Visitor(installation.url)
    admin.create_administrator(installation.setup_link)
    return admin


def _megabytes(installation: Installation, name: str) -> float:
    return (installation.data / name).stat().st_size / 1e6
