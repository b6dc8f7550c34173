import io
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from sigstudy.server import backup_folder, backup_schedule
from sigstudy.server.backup import read_column
from sigstudy.server.backup_folder import automatic_backups
from sigstudy.server.backup_schedule import backup_is_coming, look_after_backups
from sigstudy.server.models import Installation
from sigstudy.studies.consent import erase_study, erase_subject
from sigstudy.studies.scrubbing import note_erasure, scrub
from tests.factories import make_member, make_study
from tests.uploads.sending import Sender, signatures

pytestmark = pytest.mark.django_db(transaction=True)


class Clock:
    now = datetime(2030, 1, 1, 9, tzinfo=UTC)

    def pass_(self, **time):
        """Then looks after the backups, and returns the day and hour of each."""
        self.now += timedelta(**time)
        look_after_backups()
        return [f"{backup.begun:%d %H}" for backup in automatic_backups()]


@pytest.fixture(autouse=True)
def clock(settings, tmp_path, monkeypatch):
    settings.DATA_DIR, settings.BACKUP_DIR = tmp_path, tmp_path / "drive" / "backups"
    settings.DEFAULT_BACKUP_DIR = tmp_path / "backups"
    (tmp_path / "drive").mkdir()
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


@pytest.fixture
def study():
    return make_study(subjects=2, sessions=1, signatures=1, forgeries=0)


def change(study, clock):
    study.audit_entries.create(action="upload", at=clock.now + timedelta(seconds=1))


def codes(backup):
    return read_column(backup.path, "studies.subject", "code")


def test_one_is_made_daily_and_soon_after_changes_and_a_few_are_kept(clock, settings):
    assert clock.pass_(days=0) == []
    study = make_study(subjects=2, sessions=1, signatures=1, forgeries=0)
    assert clock.pass_(days=0) == clock.pass_(hours=2) == ["01 09"]
    for _ in range(3):
        change(study, clock)
        clock.pass_(hours=1)
    change(study, clock)
    assert clock.pass_(seconds=59) == ["01 14", "01 13"]
    assert clock.pass_(days=1) == ["02 14", "01 14"]
    for _ in range(5):
        clock.pass_(days=2)
    change(study, clock)
    assert clock.pass_(hours=1) == ["12 15", "12 14", "10 14", "08 14", "06 14", "04 14"]
    assert {backup.path.stat().st_mode & 0o077 for backup in automatic_backups()} == {0}
    settings.BACKUP_DAYS = 0
    assert clock.pass_(days=9)[0] == "12 15"


@pytest.mark.parametrize("erased", ["subject", "study"])
def test_an_erasure_replaces_them_all_and_touches_no_other_file(clock, study, settings, erased):
    clock.pass_(days=0)
    clock.pass_(days=1)
    others = [settings.BACKUP_DIR / name for name in ("sigstudy-auto-0123abcd-20300101-090000.zip", "my.zip")]
    for path in others:
        path.touch()
    erase_subject(study.subjects.get(code="SYN001"), None) if erased == "subject" else erase_study(study)
    assert sorted(settings.BACKUP_DIR.iterdir()) == sorted(others) and backup_is_coming()
    assert clock.pass_(seconds=1) == clock.pass_(seconds=1) == ["02 09"]
    assert codes(automatic_backups()[0]) == ({"SYN002"} if erased == "subject" else set())


def test_an_erasure_reaches_a_drive_that_was_away(clock, study, settings, tmp_path):
    clock.pass_(days=0)
    (tmp_path / "drive").rename(tmp_path / "pocket")
    (tmp_path / "drive").mkdir()  # its mount point
    erase_subject(study.subjects.get(code="SYN001"), None)
    with pytest.raises(OSError, match="Connect its drive"):
        clock.pass_(hours=1)
    (tmp_path / "drive").rmdir()
    (tmp_path / "pocket").rename(tmp_path / "drive")
    assert clock.pass_(hours=1) == ["01 11"]
    assert codes(automatic_backups()[0]) == {"SYN002"}


def test_an_erasure_reaches_a_folder_that_is_no_longer_set(clock, study, settings):
    clock.pass_(days=0)
    earlier, settings.BACKUP_DIR = settings.BACKUP_DIR, settings.DEFAULT_BACKUP_DIR
    erase_subject(study.subjects.get(code="SYN001"), None)
    assert list(earlier.iterdir()) == []


def test_an_erasure_reaches_a_backup_that_was_under_way(clock, study, monkeypatch):
    def write_then_erase(path, write=backup_folder.write_backup):
        write(unnamed := path.with_suffix(""))
        erase_subject(study.subjects.get(code="SYN001"), None)
        unnamed.rename(path)

    monkeypatch.setattr(backup_folder, "write_backup", write_then_erase)
    assert clock.pass_(days=0) == []


def test_an_undo_deletes_only_those_that_hold_a_subject_whom_it_removes(clock, study):
    sender = Sender(study, make_member(study, "admin"))
    clock.pass_(days=0)
    upload = sender.add(signatures("MISTAKE/1/a.csv"))
    assert clock.pass_(days=1) == ["02 09", "01 09"]
    sender.post("undo", upload)
    assert clock.pass_(hours=1) == ["02 10", "01 09"]
    assert all("MISTAKE" not in codes(backup) for backup in automatic_backups())


def test_a_new_database_leaves_the_backups_of_a_lost_one_alone(clock, study, settings):
    clock.pass_(days=0)
    (precious,) = settings.BACKUP_DIR.iterdir()
    Installation.objects.all().delete()
    erase_study(study)
    clock.pass_(days=1)
    assert precious.exists()


@pytest.mark.parametrize("in_data_folder", [True, False])
def test_a_restored_copy_takes_over_its_originals_backups_only_in_its_own_data_folder(
    clock, study, settings, admin_client, in_data_folder
):
    if in_data_folder:
        settings.BACKUP_DIR = settings.DEFAULT_BACKUP_DIR
    clock.pass_(days=0)
    (original,) = settings.BACKUP_DIR.iterdir()
    Installation.take_new_name()
    erase_subject(study.subjects.get(code="SYN001"), None)
    assert clock.pass_(hours=1) == ["01 10"]
    assert original.exists() != in_data_folder
    assert (original.name in admin_client.get(reverse("server:backups")).text) != in_data_folder


def test_one_that_a_wrong_clock_dated_in_the_future_stops_no_other(clock, study):
    clock.pass_(days=20)
    assert clock.pass_(days=-20) == ["21 09", "01 09"]
    assert clock.pass_(days=1) == ["21 09", "02 09", "01 09"]


def test_none_begins_until_an_erasure_has_been_scrubbed(clock, study, admin_client):
    note_erasure()
    assert clock.pass_(days=0) == []
    assert "Erased data is still" in admin_client.get("/").text
    scrub()
    assert "Erased data is still" not in admin_client.get("/").text
    assert clock.pass_(days=0) == ["01 09"]


def test_a_site_administrator_makes_one_and_its_download_is_logged(clock, study, admin_client):
    page, download = reverse("server:backups"), reverse("server:download_backup")
    assert "No backup yet" in admin_client.get(page).text
    assert "is being made" in admin_client.post(page, follow=True).text
    clock.pass_(days=0)
    (backup,) = automatic_backups()
    assert "2030-01-01 09:00" in admin_client.get(page).text
    assert admin_client.post(download, {"name": "../secret_key"}).status_code == 302
    answer = admin_client.post(download, {"name": backup.path.name})
    assert "studies.ink.jsonl" in zipfile.ZipFile(io.BytesIO(answer.getvalue())).namelist()
    logged = study.audit_entries.values_list("actor", "action", "detail")
    assert list(logged) == [("admin", "backup", "downloaded")]


def test_a_failure_shows_on_every_page_until_a_backup_succeeds(clock, study, admin_client, monkeypatch):
    def stop(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr(backup_schedule, "_wait_for_request", stop)
    with monkeypatch.context() as large, pytest.raises(KeyboardInterrupt):
        large.setattr(backup_folder, "database_bytes", lambda: 10**18)
        backup_schedule.keep_backing_up()
    assert "failing" in admin_client.get("/").text
    assert "of free space" in admin_client.get(reverse("server:backups")).text
    assert clock.pass_(minutes=5) == ["01 09"]
    assert "failing" not in admin_client.get("/").text
