import pytest

pytest.register_assert_rewrite(*(f"tests.any_order.{name}" for name in ("actions", "checks", "model")))


@pytest.fixture(autouse=True)
def small_jobs(db, monkeypatch):
    """So that even a tiny import or undo can be stopped halfway."""
    monkeypatch.setattr("sigstudy.uploads.receive.files._JOB_FILES", 3)
    monkeypatch.setattr("sigstudy.uploads.undo.steps.IDS_PER_QUERY", 3)
    monkeypatch.setattr("sigstudy.uploads.undo.steps._SUBJECTS_PER_JOB", 1)
