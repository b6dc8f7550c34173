from django.apps import AppConfig

from sigstudy.studies import extensions
from sigstudy.studies.extensions import Tab
from sigstudy.studies.roles import Right


class AgeingConfig(AppConfig):
    name = "ageing"

    def ready(self) -> None:
        from ageing import receivers  # noqa: F401
        from ageing.runs import ANALYSIS, CUTOFF_CHECK
        from sigstudy.runs.kinds import RUN_KINDS, RunKind

        extensions.TABS += [
            Tab("Ageing", "Drift", "ageing:drift", Right.ANALYSE),
            Tab("Ageing", "Age groups", "ageing:groups", Right.ANALYSE),
            Tab("Ageing", "Compare", "ageing:compare", Right.ANALYSE),
            Tab("Ageing", "Who changes", "ageing:people", Right.ANALYSE),
            Tab("Ageing", "Participants", "ageing:participants", Right.ANALYSE),
            Tab("Ageing", "Is it really ageing?", "ageing:validity", Right.ANALYSE),
            Tab("Ageing", "Fits", "ageing:fits", Right.ANALYSE),
            Tab("Manage", "Primary outcomes", "ageing:primary_outcomes", Right.MANAGE),
            Tab("Manage", "Fit settings", "ageing:fit-settings", Right.MANAGE),
        ]
        RUN_KINDS[ANALYSIS] = RunKind(
            "Ageing analysis",
            "ageing.steps.analysis.start_analysis",
            "ageing:run",
            basis="ageing.runs.analysis_basis",
            default_choices="ageing.runs.default_choices",
            export="ageing.exports.run_files",
            report_section="ageing.report.report_section",
        )
        RUN_KINDS[CUTOFF_CHECK] = RunKind(
            "Ageing at other cut-offs",
            "ageing.steps.cutoffs.start_check",
            "ageing:run",
            basis="ageing.runs.check_basis",
        )
        extensions.OVERVIEW_PANELS.append("ageing.views.panels.overview_panel")
        extensions.SUBJECT_PANELS.append("ageing.views.panels.subject_panel")
        extensions.SIGNATURE_PANELS.append("ageing.views.inspector.signature_panel")
        extensions.MEASURES_OF_RUN.append("ageing.shared_measures.measures_for")
        extensions.WARM_UPS.append("ageing.views.inspector.warm_up")
