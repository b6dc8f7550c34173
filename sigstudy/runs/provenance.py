from typing import Any

from sigstudy.runs.models import Run


def describe_run(run: Run) -> dict[str, Any]:
    return {
        "run": run.pk,
        "title": run.title,
        "finished": run.finished_at and run.finished_at.isoformat(timespec="seconds"),
        "sigstudy_version": run.version,
        "settings": run.settings,
        "seed": run.seed,
        "inputs": run.inputs,
        "outdated_by_newer_data": run.outdated,
    }
