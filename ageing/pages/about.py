"""What every page says about an analysis."""

from typing import TypedDict

from ageing.results import Answer, Results
from sigstudy.results.charts import jsonable


class About(TypedDict):
    baseline: str
    sessions: list[str]
    devices: list[str]
    measures: list[str]
    subjects: int
    youngest: float | None
    oldest: float | None
    other_sizes: int
    poor_fits: int
    failed_fits: int
    bad_fits_by: list[str]
    questions: dict[str, Answer]


def about_page(results: Results) -> About:
    analysis, inputs, sessions = results.analysis, results.tables["inputs"], results.tables["sessions"]
    bad = inputs[(inputs.fit != "good") & inputs.left_out.isin(["", "poor fit", "failed fit"])].sort_values(
        "wave"
    )
    # Fits that go wrong more often late or in the old would bias a result by being left out.
    bad_fits_by = [
        f"session {wave} ({n})" for wave, n in bad.groupby("compared_as", sort=False).size().items()
    ]
    group_of = results.tables["age_group_subjects"].set_index("subject").group
    bad_fits_by += [
        f"ages {group} ({n})" for group, n in bad.groupby(bad.subject.map(group_of)).size().items()
    ]
    return About(
        baseline=analysis.baseline,
        sessions=analysis.waves,
        devices=sorted(set(inputs.device[inputs.genuine.astype(bool)]) - {""}),
        measures=results.keys,
        subjects=sessions.subject.nunique(),
        youngest=jsonable(sessions.age.min() // 1),
        oldest=jsonable(sessions.age.max() // 1),
        other_sizes=results.sizes_in_other_units,
        poor_fits=int((bad.fit == "poor").sum()),
        failed_fits=int((bad.fit == "failed").sum()),
        bad_fits_by=bad_fits_by,
        questions=results.summary()["questions"],
    )
