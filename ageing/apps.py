from django.apps import AppConfig

from sigstudy import extensions
from sigstudy.extensions import RunKind, Tab
from sigstudy.studies.roles import Right


class AgeingConfig(AppConfig):
    name = "ageing"

    def ready(self) -> None:
        from ageing.dashboards.runs import ANALYSIS, CUTOFF_CHECK
        from ageing.fits.hooks import register

        extensions.TABS += [
            Tab("Ageing", "Drift", "ageing:drift", Right.ANALYSE),
            Tab("Ageing", "Age groups", "ageing:groups", Right.ANALYSE),
            Tab("Ageing", "Is it really ageing?", "ageing:validity", Right.ANALYSE),
        ]
        extensions.RUN_KINDS[ANALYSIS] = RunKind(
            "Ageing analysis",
            "ageing.dashboards.steps.start_analysis",
            "ageing:run",
            default_settings="ageing.dashboards.runs.analysis_settings",
        )
        extensions.RUN_KINDS[CUTOFF_CHECK] = RunKind(
            "Ageing at other cut-offs", "ageing.dashboards.cutoffs.start_check", "ageing:run"
        )
        extensions.OVERVIEW_PANELS.append("ageing.dashboards.views.overview_panel")
        extensions.SUBJECT_PANELS.append("ageing.dashboards.views.subject_panel")
        extensions.EXPORTERS.append("ageing.dashboards.exports.default_files")
        extensions.REPORT_SECTIONS.append("ageing.dashboards.exports.report_section")
        register()
