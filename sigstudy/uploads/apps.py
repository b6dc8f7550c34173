from django.apps import AppConfig

from sigstudy.studies.extensions import SIGNATURE_PANELS, TABS, Tab
from sigstudy.studies.roles import Right


class UploadsConfig(AppConfig):
    name = "sigstudy.uploads"

    def ready(self) -> None:
        from sigstudy.runs.kinds import RUN_KINDS, RunKind
        from sigstudy.uploads import receivers  # noqa: F401

        TABS.append(Tab("Data", "Upload", "uploads:new", Right.UPLOAD))
        for kind, title, first_step in (
            ("read-upload", "Reading an upload", "sigstudy.uploads.preview.steps.unpack"),
            ("add-upload", "Adding an upload", "sigstudy.uploads.commit.steps.add_subjects"),
            ("undo-upload", "Undoing an upload", "sigstudy.uploads.undo.steps.plan_removal"),
        ):
            RUN_KINDS[kind] = RunKind(
                title, first_step, "uploads:of_run", is_analysis=False, changes_data=kind != "read-upload"
            )
        SIGNATURE_PANELS.append("sigstudy.uploads.views.finished.origin_panel")
