"""What each exported file of the ageing analysis holds, and what its columns mean. Needs no Django."""

from collections.abc import Collection

from ageing.methods.parameters import PARAMETERS
from sigstudy.results.columns import DATASET_COLUMNS
from sigstudy.results.tables import Column, Described

_OWN_UNIT = "the parameter's"


def _test(description: str, estimate: str, effect: str, per: str = "") -> Described:
    unit = _OWN_UNIT + per
    bounds = (
        Column(f"ci_{end}", f"The {end} end of its 95% interval, uncorrected.", unit)
        for end in ("low", "high")
    )
    return Described(
        description, (Column("estimate", estimate, unit), Column("effect_size", effect), *bounds)
    )


# Each with the columns that mean something particular in it.
_FILES = {
    "drift": _test(
        "Paired t-tests of each session against the baseline.",
        "Mean over subjects of this session minus the baseline.",
        "Cohen's dz: the mean change over its standard deviation.",
    ),
    "slopes": _test(
        "Change per year of elapsed time, from a mixed model with a random intercept and slope per subject.",
        "The fixed slope.",
        "t over the square root of n, which is Cohen's dz of the subjects' slopes in a balanced study.",
        " per year",
    ),
    "age_groups": _test(
        "Each pair of age groups, compared by subject.",
        "Older group's mean minus the younger's. Welch's interval; the larger of Welch's and Student's p.",
        "Hedges' g.",
    ),
    "age_trends": _test(
        "Regression of subjects' means on their age.", "The slope.", "Pearson's r.", " per decade"
    ),
    "within_session": _test(
        "The trend from one signature to the next within a session.",
        "Mean over subjects of their own slope.",
        "Cohen's dz.",
        " per signature",
    ),
    "age_estimation": Described(
        "Cross-validated estimation of age against guessing the mean age.",
        (
            Column("estimate", "Fall in mean absolute error.", "years"),
            Column("effect_size", "Cohen's dz."),
            *(Column(f"ci_{end}", f"The {end} end of its 95% interval.", "years") for end in ("low", "high")),
        ),
    ),
    "sessions": Described("Each session's mean of every parameter, over the genuine signatures analysed."),
    "changes": Described(
        "Each session's means minus those of the subject's baseline session: the points of Figure 1.",
        (Column("years", "Time since the baseline session.", "years"),),
    ),
    "attendance": Described("Where the subjects with two or more sessions were at each session."),
    "age_group_subjects": Described("Each subject's means within their age group: the points of Figure 2."),
    "age_subjects": Described(
        "Each subject's means over all sessions of known age, and their estimated age."
    ),
    "within_session_curve": Described(
        "Deviation from the session's mean by order of signing.",
        (Column("estimate", "Mean deviation over subjects.", _OWN_UNIT),),
    ),
    "reliability": Described(
        "How well each parameter repeats.",
        tuple(Column(f"ci_{end}", f"The {end} end of the ICC's 95% interval.") for end in ("low", "high")),
    ),
    "confounds": Described("Where equipment changes together with time, age group or age."),
}
_SHARED = [
    *DATASET_COLUMNS,
    Column("parameter", "A column of sessions.csv, where its unit is given."),
    Column("subject", "The subject's code."),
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
    Column(
        "age",
        "Age at the session, rounded as in signatures.csv; for a subject, the mean over sessions.",
        "years",
    ),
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
    Column("not_analysed", "Subjects who signed, but whose signatures were all left out, as for poor fits."),
    Column("fewest_signatures", "The fewest analysed signatures of any subject at this session."),
    Column("most_signatures", "The most analysed signatures of any subject at this session."),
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
]

CUTOFFS = Described(
    "Every test, repeated with the signatures fitted at other low-pass cut-offs.",
    [*_SHARED, Column("estimate", "As in the file named by test.", _OWN_UNIT)],
)


def files(size_unit: str) -> dict[str, Described]:
    """By the table's name."""
    shared = [*_SHARED, *measure_columns(length_unit([size_unit]))]
    return {name: Described(own.description, [*shared, *own.columns]) for name, own in _FILES.items()}


def measure_columns(size_unit: str) -> list[Column]:
    return [
        Column(key, parameter.description, size_unit if key == "size" else parameter.unit)
        for key, parameter in PARAMETERS.items()
    ]


def length_unit(units: Collection[str]) -> str:
    """Of sizes and stroke lengths, given the recordings' units."""
    if len(units) > 1:
        return "each signature's own; see unit in signatures.csv"
    return next((unit for unit in units if unit not in ("", "device")), PARAMETERS["size"].unit)
