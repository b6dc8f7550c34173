from django.apps import AppConfig

from sigstudy.studies import extensions
from sigstudy.studies.extensions import Tab
from sigstudy.studies.roles import Right


class VerificationConfig(AppConfig):
    name = "verification"

    def ready(self) -> None:
        from sigstudy.runs.kinds import RUN_KINDS, RunKind
        from verification import receivers  # noqa: F401
        from verification.runs import EVALUATION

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
        RUN_KINDS[EVALUATION] = RunKind(
            "Verification",
            "verification.steps.planning.plan_evaluation",
            url_name="verification:run",
            basis="verification.runs.basis",
            default_choices="verification.runs.default_choices",
            export="verification.exports.study_files",
            report_section="verification.report.report_section",
        )
        extensions.OVERVIEW_PANELS.append("verification.views.panels.overview_panel")
        extensions.SUBJECT_PANELS.append("verification.views.panels.subject_panel")
        extensions.WARM_UPS.append("verification.decisions.deciding.warm_up")
