from django.apps import AppConfig

from sigstudy import extensions
from sigstudy.extensions import RunKind, Tab
from sigstudy.studies.roles import Right

EVALUATION = "verification"  # the kind of run


class VerificationConfig(AppConfig):
    name = "verification"

    def ready(self) -> None:
        extensions.TABS.extend(
            Tab("Verification", label, f"verification:{name}", Right.ANALYSE)
            for label, name in [
                ("Error rates", "dashboard"),
                ("Template ageing", "template_ageing"),
                ("Eigenspaces", "eigenspaces"),
                ("Evaluations", "evaluations"),
                ("Verify a signature", "enrolments"),
            ]
        )
        extensions.RUN_KINDS[EVALUATION] = RunKind(
            "Verification",
            "verification.steps.planning.plan_evaluation",
            url_name="verification:run",
            default_settings="verification.results.default_settings",
        )
        extensions.OVERVIEW_PANELS.append("verification.panels.overview_panel")
        extensions.SUBJECT_PANELS.append("verification.panels.subject_panel")
        extensions.EXPORTERS.append("verification.exports.study_files")
        extensions.REPORT_SECTIONS.append("verification.report.report_section")
        extensions.WARM_UPS.append("verification.deciding.warm_up")
        extensions.ERASERS.append("verification.erasure.erase_scores")
