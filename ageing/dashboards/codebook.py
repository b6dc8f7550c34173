"""What each exported file of the ageing analysis holds, and what its columns mean."""

from typing import NamedTuple

from ageing.methods.parameters import PARAMETERS
from sigstudy.results.tables import Column

_OWN_UNIT = "the parameter's"


class File(NamedTuple):
    description: str
    columns: tuple[Column, ...] = ()  # those that mean something particular in this file


def _test(description: str, estimate: str, effect: str, per: str = "") -> File:
    unit = _OWN_UNIT + per
    bounds = (
        Column(f"ci_{end}", f"The {end} end of its 95% interval, uncorrected.", unit)
        for end in ("low", "high")
    )
    return File(description, (Column("estimate", estimate, unit), Column("effect_size", effect), *bounds))


FILES = {
    "drift.csv": _test(
        "Paired t-tests of each session against the baseline.",
        "Mean over subjects of this session minus the baseline.",
        "Cohen's dz: the mean change over its standard deviation.",
    ),
    "slopes.csv": _test(
        "Change per year of elapsed time, from a mixed model with a random intercept and slope per subject.",
        "The fixed slope.",
        "t over the square root of n, which is Cohen's dz of the subjects' slopes in a balanced study.",
        " per year",
    ),
    "age_groups.csv": _test(
        "Each pair of age groups, compared by subject.",
        "Older group's mean minus the younger's. Welch's interval; the larger of Welch's and Student's p.",
        "Hedges' g.",
    ),
    "age_trends.csv": _test(
        "Regression of subjects' means on their age.", "The slope.", "Pearson's r.", " per decade"
    ),
    "within_session.csv": _test(
        "The trend from one signature to the next within a session.",
        "Mean over subjects of their own slope.",
        "Cohen's dz.",
        " per signature",
    ),
    "age_estimation.csv": File(
        "Cross-validated estimation of age against guessing the mean age.",
        (
            Column("estimate", "Fall in mean absolute error.", "years"),
            Column("effect_size", "Cohen's dz."),
            *(Column(f"ci_{end}", f"The {end} end of its 95% interval.", "years") for end in ("low", "high")),
        ),
    ),
    "sessions.csv": File("Each session's mean of every parameter, over the genuine signatures analysed."),
    "changes.csv": File(
        "Each session's means minus those of the subject's baseline session: the points of Figure 1.",
        (Column("years", "Time since the baseline session.", "years"),),
    ),
    "attendance.csv": File("Where the subjects with two or more sessions were at each session."),
    "age_group_subjects.csv": File("Each subject's means within their age group: the points of Figure 2."),
    "age_subjects.csv": File("Each subject's means over all sessions of known age, and their estimated age."),
    "within_session_curve.csv": File(
        "Deviation from the session's mean by order of signing.",
        (Column("estimate", "Mean deviation over subjects.", _OWN_UNIT),),
    ),
    "reliability.csv": File(
        "How well each parameter repeats.",
        tuple(Column(f"ci_{end}", f"The {end} end of the ICC's 95% interval.") for end in ("low", "high")),
    ),
    "confounds.csv": File("Where equipment changes together with time, age group or age."),
}
CUTOFFS = File(
    "Every test, repeated with the signatures fitted at other low-pass cut-offs.",
    (Column("estimate", "As in the file named by test.", _OWN_UNIT),),
)

_SHARED = [
    Column("parameter", "A column of sessions.csv, where its unit is given."),
    Column("subject", "The subject's code."),
    Column("session", "The session's label."),
    Column("compared_as", "The label under which it is compared with other subjects' sessions."),
    Column("baseline", "The session that changes are counted from."),
    Column("n", "Subjects in this result."),
    Column("ci_low", "The low end of the 95% interval.", _OWN_UNIT),
    Column("ci_high", "The high end of the 95% interval.", _OWN_UNIT),
    Column("p", "Two-sided p-value, uncorrected."),
    Column("p_adjusted", "p after Holm–Šidák correction for every test of the analysis, in all files."),
    Column("df", "Degrees of freedom."),
    Column("finding", "True where p_adjusted is below 0.05."),
    Column("note", "Why there is no result, where there is none."),
    Column("younger", "The younger group's ages.", "years"),
    Column("older", "The older group's ages.", "years"),
    Column("n_younger", "Subjects in the younger group."),
    Column("n_older", "Subjects in the older group."),
    Column("group", "The age group.", "years"),
    Column("years", "Time since the subject's first session.", "years"),
    Column("age", "Age at the session; for a subject, the mean over their sessions.", "years"),
    Column("sex", "As entered."),
    Column("hand", "The writing hand."),
    Column("device", "As entered."),
    Column("unit", "The files' unit: mm, px or device. Size is given only for the study's commonest."),
    Column("rate_hz", "Median sampling rate.", "Hz"),
    Column("signatures", "Genuine signatures analysed."),
    Column("months", "Median time since the subject's first session.", "months"),
    Column("earliest_months", "The shortest such time.", "months"),
    Column("latest_months", "The longest such time.", "months"),
    Column("subjects", "Subjects who signed at this session."),
    Column("paired", "Those of them who also signed at baseline; 0 for the baseline itself."),
    Column("missed", "Subjects who signed before and after, but not at this session."),
    Column("dropped_out", "Subjects whose last session was earlier."),
    Column("not_yet_joined", "Subjects whose first session was later."),
    Column("fewest_signatures", "The fewest signatures of any subject at this session."),
    Column("most_signatures", "The most signatures of any subject at this session."),
    Column("estimated_age", "Age estimated by a model learned from other subjects.", "years"),
    Column("guessed_age", "Mean age of those other subjects.", "years"),
    Column("error_years", "Mean absolute error of the estimates.", "years"),
    Column("guess_error_years", "Mean absolute error of guessing the mean.", "years"),
    Column("position", "Order of signing among the session's genuine signatures, from 1."),
    Column("between", "signatures: within the first session; sessions: the first two sessions' means."),
    Column("icc", "ICC(1), one-way."),
    Column("sem", "Standard error of measurement.", _OWN_UNIT),
    Column("sdc", "Smallest detectable change of one subject: 1.96 × √2 × sem.", _OWN_UNIT),
    Column("with", "time, group or age."),
    Column("factor", "device, rate or unit."),
    Column("statement", "The confound in words."),
    Column("test", "The file that holds this test at the study's own cut-off."),
    Column("contrast", "The sessions or age groups compared."),
    Column("cutoff_hz", "The low-pass filter's cut-off.", "Hz"),
    Column("verdict", "holds, weakens, reverses, only at other cut-offs, or empty if a finding at none."),
    *(Column(key, parameter.description, parameter.unit) for key, parameter in PARAMETERS.items()),
]


def describe_columns(file: File, names: list[str]) -> list[Column]:
    known = {column.name: column for column in (*_SHARED, *file.columns)}
    return [known[name] for name in names]
