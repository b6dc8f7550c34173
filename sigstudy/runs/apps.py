from django.apps import AppConfig

from sigstudy.studies.extensions import TABS, Tab
from sigstudy.studies.roles import Right


class RunsConfig(AppConfig):
    name = "sigstudy.runs"

    def ready(self) -> None:
        from sigstudy.runs import receivers  # noqa: F401

        TABS.append(Tab("Results", "Runs", "runs:list", Right.ANALYSE))
