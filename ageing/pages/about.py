"""What every page says about an analysis."""

from collections import defaultdict
from typing import TypedDict

from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.eligibility import bad_fits, unfitted
from ageing.methods.statistics.leaks import measured_here
from ageing.methods.statistics.plan import offered_in
from ageing.results import Answer, Compared, Results
from ageing.wording import describe_pool
from sigstudy.pen.variables import Variable
from sigstudy.results.charts import jsonable


class About(TypedDict):
    baseline: str
    sessions: list[str]
    devices: list[str]
    measures: list[str]
    absent: list[str]  # labels
    untested: list[str]  # labels
    allowances: bool  # whether the tests allow for leaks
    subjects: int
    youngest: float | None
    oldest: float | None
    incomparable: list[str]  # sentences
    flagged: int | None  # None where the analysis did not record it
    poor_fits: int
    failed_fits: int
    partly_used: int  # those of the fits left out whose signature gives other measures
    bad_fits_by: list[str]
    questions: dict[str, Answer]
    comparisons: list[Compared]
    recordings: int
    age_groups: list[str]
    offered: list[tuple[str, str, list[str] | None]]  # the name, label and levels of each variable
    adjusted: dict[str, list[str]]  # by question, the covariates' labels
    problems: list[str]  # choices that the data did not allow


def about_page(results: Results) -> About:
    analysis, inputs, sessions = results.analysis, results.tables["inputs"], results.tables["sessions"]
    bad = bad_fits(inputs).sort_values("wave")
    # Fits that go wrong more often late or in the old would bias a result by being left out.
    bad_fits_by = [
        f"session {wave} ({n})" for wave, n in bad.groupby("compared_as", sort=False).size().items()
    ]
    group_of = results.tables["age_group_subjects"].set_index("subject").group
    bad_fits_by += [
        f"ages {group} ({n})" for group, n in bad.groupby(bad.subject.map(group_of)).size().items()
    ]
    summary, variables = (
        results.summary(),
        {row["name"]: Variable(**row) for row in results.rows("variables")},
    )
    return About(
        baseline=analysis.baseline,
        sessions=analysis.waves,
        devices=sorted(set(inputs.device[inputs.genuine.astype(bool)]) - {""}),
        measures=results.keys,
        absent=[PARAMETERS[key].label for key in analysis.absent if results.keys],
        untested=[PARAMETERS[key].label for key in results.keys if _is_untested(results, key)],
        allowances=measured_here(sessions),
        subjects=sessions.subject.nunique(),
        youngest=jsonable(sessions.age.min() // 1),
        oldest=jsonable(sessions.age.max() // 1),
        incomparable=_incomparable(results),
        flagged=int(inputs.flagged[inputs.left_out == ""].sum()) if "flagged" in inputs else None,
        poor_fits=int((bad.fit == "poor").sum()),
        failed_fits=int((bad.fit == "failed").sum()),
        partly_used=int((unfitted(bad, results.options) & (bad.left_out == "")).sum()),
        bad_fits_by=bad_fits_by,
        questions=summary["questions"],
        comparisons=summary["comparisons"],
        recordings=int(sessions.signatures.sum()),
        age_groups=[group.label for group in results.age_groups],
        offered=[(name, *each) for name, each in offered_in(analysis.all_inputs, variables).items()],
        adjusted={
            question: [results.label_of(name) for name in results.adjusted_for(question).split(", ") if name]
            for question in ("time", "group", "age")
        },
        problems=[row["statement"] for row in results.rows("problems")],
    )


def _is_untested(results: Results, key: str) -> bool:
    """By the tables, since an earlier release may have tested what this one does not."""
    notes = {test["note"] for name in results.analysis.tests for test in results.tests(name, key)}
    return bool(PARAMETERS[key].untested) and notes == {PARAMETERS[key].untested}


def _incomparable(results: Results) -> list[str]:
    labels = defaultdict(list)
    for key, pool in results.analysis.pools.items():
        if sentence := describe_pool(pool):
            labels[sentence].append(PARAMETERS[key].label)
    return [f"{', '.join(measures)}: {sentence}" for sentence, measures in labels.items()]
