from typing import Any

from sigstudy.server.commands import DatabaseCommand


class Command(DatabaseCommand):
    help = "Add the synthetic demo study, unless it is there. Running workers import and analyse it."

    def handle(self, **options: Any) -> None:
        from ageing.demo import create_demo

        study, created = create_demo()
        self.stdout.write(f"The study “{study}” {'was added' if created else 'is already there'}.")
