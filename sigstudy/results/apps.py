from django.apps import AppConfig

from sigstudy.studies.extensions import TABS, WARM_UPS, Tab
from sigstudy.studies.roles import Right


class ResultsConfig(AppConfig):
    name = "sigstudy.results"

    def ready(self) -> None:
        TABS.append(Tab("Results", "Export and report", "results:export", Right.ANALYSE))
        WARM_UPS.append("sigstudy.results.plotly_js.plotly_gzipped")
