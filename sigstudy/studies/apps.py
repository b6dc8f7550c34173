from django.apps import AppConfig

from sigstudy.studies.extensions import TABS, Tab
from sigstudy.studies.roles import Right


class StudiesConfig(AppConfig):
    name = "sigstudy.studies"

    def ready(self) -> None:
        TABS.extend(
            [
                Tab("Data", "Overview", "studies:overview", Right.UPLOAD),
                Tab("Data", "Subjects", "studies:subjects", Right.UPLOAD),
                Tab("Data", "Sessions", "studies:sessions", Right.UPLOAD),
                Tab("Data", "Signatures", "studies:signatures", Right.UPLOAD),
                Tab("Manage", "Variables", "studies:variables", Right.MANAGE),
                Tab("Manage", "Members", "studies:members", Right.MANAGE),
                Tab("Manage", "Audit log", "studies:audit", Right.MANAGE),
                Tab("Manage", "Study settings", "studies:settings", Right.MANAGE),
            ]
        )
