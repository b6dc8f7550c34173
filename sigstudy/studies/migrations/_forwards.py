"""For migrations that convert data one way."""

from collections.abc import Callable
from typing import Any

from django.db import migrations
from django.db.migrations.exceptions import IrreversibleError


def convert(function: Callable[[Any], None]) -> migrations.RunPython:
    """`function` takes the app registry. Only an empty database can go back, as a restore needs it to."""

    def refuse_unless_empty(apps: Any, schema_editor: Any) -> None:
        if apps.get_model("studies", "Study").objects.exists():
            raise IrreversibleError("Go back with a backup of the earlier release.")

    return migrations.RunPython(lambda apps, schema_editor: function(apps), refuse_unless_empty)
