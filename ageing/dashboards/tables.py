"""The tidy tables of an analysis, by the name of their exported file."""

import pandas as pd

from ageing.methods.statistics.analysis import Analysis


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    tables = analysis.tests | {
        "sessions": analysis.visits.rename(columns={"wave": "compared_as"}),
        "changes": analysis.changes.drop(columns=["session", "baseline_visit"]).rename(
            columns={"wave": "session"}
        ),
        "attendance": analysis.attendance,
        "age_group_subjects": analysis.grouped_subjects,
        "age_subjects": analysis.aged_subjects.merge(analysis.estimated_ages.drop(columns="age"), how="left"),
        "within_session_curve": analysis.practice_curve,
        "reliability": analysis.reliability,
        "confounds": analysis.confounds,
    }
    return {f"{name}.csv": table for name, table in tables.items()}
