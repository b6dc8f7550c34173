from functools import partial

from django.apps import AppConfig

from sigstudy.studies.extensions import SIGNATURE_PANELS, TABS, Tab
from sigstudy.studies.roles import Right


class UploadsConfig(AppConfig):
    name = "sigstudy.uploads"

    def ready(self) -> None:
        from sigstudy.runs.kinds import RUN_KINDS, RunKind
        from sigstudy.uploads import receivers  # noqa: F401

        TABS.append(Tab("Data", "Upload", "uploads:new", Right.UPLOAD))
        work = partial(RunKind, url_name="uploads:of_run", is_analysis=False)
        RUN_KINDS["read-upload"] = work("Reading an upload", "sigstudy.uploads.preview.steps.unpack")
        RUN_KINDS["add-upload"] = work(
            "Adding an upload", "sigstudy.uploads.commit.steps.add_subjects", changes_data=True
        )
        RUN_KINDS["undo-upload"] = work(
            "Undoing an upload",
            "sigstudy.uploads.undo.steps.plan_removal",
            changes_data=True,
            resume_check="sigstudy.uploads.undo.steps.check_resuming",
        )
        second_reading = partial(RunKind, is_analysis=False, changes_data=True)
        RUN_KINDS["check-originals"] = second_reading(
            "Checking the originals with this release", "sigstudy.uploads.review.rereading.plan_check"
        )
        RUN_KINDS["reread"] = second_reading(
            "Reading originals again", "sigstudy.uploads.review.rereading.plan_rereading"
        )
        SIGNATURE_PANELS.append("sigstudy.uploads.views.finished.origin_panel")
