from django.apps import AppConfig

from sigstudy.extensions import ERASERS, QUALITY_CHECKS, RUN_KINDS, SIGNATURE_PANELS, TABS, RunKind, Tab
from sigstudy.studies.roles import Right


class UploadsConfig(AppConfig):
    name = "sigstudy.uploads"

    def ready(self) -> None:
        TABS.append(Tab("Data", "Upload", "uploads:new", Right.UPLOAD))
        for kind, title, first_step in (
            ("read-upload", "Reading an upload", "sigstudy.uploads.previewing.unpack"),
            ("add-upload", "Adding an upload", "sigstudy.uploads.adding.add_subjects"),
            ("undo-upload", "Undoing an upload", "sigstudy.uploads.undoing.plan_removal"),
        ):
            RUN_KINDS[kind] = RunKind(title, first_step, "uploads:of_run", is_analysis=False)
        SIGNATURE_PANELS.append("sigstudy.uploads.views.batches.origin_panel")
        QUALITY_CHECKS.append("sigstudy.uploads.flags.check_after_edit")
        ERASERS.append("sigstudy.uploads.erasure.erase_from_uploads")
