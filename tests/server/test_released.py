"""What each release stored still opens. `released/` has its backups of synthetic studies.

0.1.0-in-use.zip has members, an erasure, a withdrawal, manual runs, a waiting upload and one half added.
`released/downloads/` has the tables that the release itself gave for its finished runs.
"""

import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from tests.installation import SETUPS, Installation

RELEASED = Path(__file__).with_name("released")
IN_USE = RELEASED / "0.1.0-in-use.zip"

AS_ADMIN = """
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from sigstudy.runs.workers import this_worker
from sigstudy.studies.models import Study
study, client = Study.objects.get(), Client(HTTP_HOST="localhost")
client.force_login(User.objects.get_or_create(username="root", is_superuser=True)[0])
def url(name, *more):
    return reverse(name, args=[study.pk, *more])
"""
OPEN_EVERYTHING = """
from sigstudy.studies.extensions import TABS
records = [*study.signatures.all(), *study.runs.all(), *study.uploads.all()]
urls = [each.get_absolute_url() for each in records] + [url(tab.url_name) for tab in TABS]
for run in study.runs.filter(kind="ageing"):
    for name in ("trajectories", "groups", "ages", "validity"):
        urls.append(url(f"ageing:{name}") + f"?run={run.pk}")
for run in study.runs.filter(kind="verification"):
    urls += [url("verification:run_template_ageing", run.pk), url("results:inputs", run.pk)]
    urls += [url("verification:errors", run.pk, study.subjects.first().pk)]
answers = [client.get(each, follow=True) for each in urls]
drawn = ["<figure" in client.get(run.get_absolute_url(), follow=True).text for run in study.runs.all()]
print({answer.status_code for answer in answers}, sum(drawn))
"""
DOWNLOAD_RUNS = """
for run in study.runs.filter(kind__in=["ageing", "verification"]):
    answer = client.post(url("ageing:tables" if run.kind == "ageing" else "verification:download", run.pk))
    if answer.status_code == 200:
        open(f"{FOLDER}/{run.pk}.zip", "wb").write(answer.getvalue())
"""
# Puts the rows into the schema of 0.1.0 and leaves them there, as that release's data folder has them.
UNMIGRATED = """
from pathlib import Path
from sigstudy.server import backup
backup.migrate = lambda: None
backup.restore_backup(Path({!r}))
"""
CARRY_ON = """
from sigstudy.studies.members import open_invitations
from sigstudy.runs.rules import default_runs
def facts():
    chosen = study.subjects.filter(code__in=["SYN001", "SYN002", "LATE"]).order_by("code")
    return " ".join(map("/".join, chosen.values_list("code", "sex", "hand")))
def post(name, upload):
    client.post(url(name, upload))
    this_worker.drain()
print(open_invitations().get().invited_by, study.subjects.get(code="SYN001").enrolment.references.count())
post("uploads:confirm", 3)
print(study.signatures.count(), [run.outdated for run in default_runs(Study.objects.get())], facts())
for upload in (2, 3, 4, 1):
    post("uploads:undo", upload)
    print(study.signatures.count(), study.subjects.count(), facts())
print(Study.objects.get().synthetic, study.runs.filter(state="active").count())
"""


@pytest.mark.parametrize(("backup", "drawn"), [("0.1.0.zip", 2), ("0.1.0-in-use.zip", 10)])
def test_every_page_of_a_restored_backup_opens_with_its_finished_analyses(backup, drawn, tmp_path):
    with Installation(tmp_path) as installation:
        installation.run("restore", RELEASED / backup)
        assert installation.python(AS_ADMIN + OPEN_EVERYTHING).split() == ["{200}", str(drawn)]


@pytest.mark.parametrize("setup", SETUPS)
def test_an_upgraded_database_gives_the_tables_that_the_release_gave(setup, tmp_path):
    with Installation(tmp_path, setup) as installation:
        installation.run("migrate")
        installation.python(UNMIGRATED.format(str(IN_USE)))
        assert installation.count("uploads_change")  # a table that only 0.1.0 has
        installation.run("export", "In use", "--out", tmp_path / "export", SIGSTUDY_WORKERS="0")
        installation.python(AS_ADMIN + f"FOLDER = {str(tmp_path)!r}" + DOWNLOAD_RUNS)

    released = zipfile.ZipFile(RELEASED / "downloads" / IN_USE.name)
    assert len(released.namelist()) > 35
    for path in released.namelist():
        _, run, name = path.split("/")
        now = zipfile.ZipFile(tmp_path / f"{run}.zip")
        expected = pd.read_csv(released.open(path))
        if expected.empty and name not in now.namelist():
            continue
        found = pd.read_csv(io.BytesIO(now.read(name)))[list(expected)]
        ages = [column for column in expected if column.endswith("age")]
        pd.testing.assert_frame_equal(found.drop(columns=ages), expected.drop(columns=ages), obj=path)
        pd.testing.assert_frame_equal(found[ages], expected[ages], rtol=0, atol=0.11, obj=path)
    # Old runs give no more of a birth date than new ones do.
    old = pd.read_csv(io.BytesIO(zipfile.ZipFile(tmp_path / "15.zip").read("sessions.csv")))
    new = pd.read_csv(tmp_path / "export/sessions.csv").query("session < 3")
    assert old.age.tolist() == pytest.approx(new.age.tolist(), abs=1e-9)
    # Their fits are kept beside the new ones, and still give the means that the run has.
    fits = pd.read_csv(io.BytesIO(zipfile.ZipFile(tmp_path / "15.zip").read("signatures.csv")))
    assert (set(fits.extractor_version), set(fits.cutoff_hz)) == ({2}, {10})
    means = fits[fits.genuine & fits.excluded.isna()].groupby(["subject", "session"]).sigma.mean()
    assert old.sigma.tolist() == pytest.approx(
        old[["subject", "session"]].join(means, ["subject", "session"]).sigma.tolist()
    )
    assert old.sigma.tolist() != pytest.approx(new.sigma.tolist(), abs=1e-3)
    assert not (tmp_path / "5.zip").exists()  # someone in it has withdrawn since


def test_work_that_a_release_left_goes_on_and_its_uploads_can_be_undone(tmp_path):
    with Installation(tmp_path) as installation:
        installation.run("restore", IN_USE)
        assert installation.python(AS_ADMIN + CARRY_ON).splitlines() == [
            "admin 2",
            "57 [False, False] LATE/female/left SYN001/other/right SYN002/female/both",
            "57 12 LATE//left SYN001/male/right SYN002/female/both",
            "56 11 SYN001/male/right SYN002/female/both",
            "55 11 SYN001/male/right SYN002/female/both",
            "0 2 SYN002//both",  # who was edited by hand, and SYN011, who has withdrawn
            "False 0",
        ]
