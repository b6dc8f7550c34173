"""What each exported file of the ageing analysis holds, and what its columns mean. Needs no Django."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from ageing.methods.parameters import LOGNORMAL, PARAMETERS, Parameter, Scale, defined_in
from ageing.methods.settings import EXTRACTOR_VERSION
from ageing.wording import describe_doubts, unit_of
from sigstudy.results.columns import DATASET_COLUMNS, INPUTS_FILE
from sigstudy.results.tables import Column, Described

if TYPE_CHECKING:
    from ageing.methods.statistics.results import Analysis

_OWN_UNIT = "the parameter's"
_SUMMARIES = ("mean", "median", "lowest", "highest")
_COMPARING = {
    Scale.LENGTH: "It compares only within one unit and, unless that is mm, one device.",
    Scale.DEVICE: "It compares only within one device.",
}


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
    "variability": _test(
        "Whether variability changes with time: the least-squares slope of a spread within subjects. For a "
        "parameter that is never negative, p is the larger of those for its values and their logarithms, "
        "and 1 if the two slopes differ in sign.",
        "The change of the spread in the time that per names.",
        "t over the square root of n.",
        " per year or session",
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
    "comparisons": _test(
        "Regression of subjects' means on a variable and any covariates.",
        "level minus reference; or, for a number, the slope for each of its units.",
        "The estimate over the residual standard deviation, as Hedges' g; for a number, the partial r.",
    ),
    "rate_comparisons": _test(
        "Whether the rate of change depends on a variable: its term with time, within subjects.",
        "The slope of level minus that of reference; or, for a number, for each unit of its first value.",
        "The estimate over the standard deviation of subjects' slopes; for a number, the partial r.",
        " per year or session",
    ),
    "within_comparisons": _test(
        "Regression of session means on a variable and time, within subjects.",
        "level minus reference; or, for a number, the slope for each of its units.",
        "t over the square root of n; for a number, the partial r.",
    ),
    "compared_subjects": Described(
        "Each subject's group or value, and their means: the members of each group.",
        (Column("value", "The subject's mean of the variable, if that is a number."),),
    ),
    "individual_changes": _test(
        "Each returning subject's own trend, against the noise of their sessions.",
        "The least-squares slope.",
        "",
        " per year or session",
    ),
    "participants": Described(
        "Who was analysed, in all and by group. What can change is taken at its first value.",
        (
            Column("group", "A level of the variable, or all."),
            Column("level", "A level of the characteristic, if that is a category."),
            *(Column(name, f"The {name} value, in the characteristic's unit.") for name in _SUMMARIES),
            Column("sd", "The standard deviation."),
        ),
    ),
    "flow": Described(
        "Who was left out, and why. Each later part starts from those analysed.",
        (
            Column("left_out", "True where the step counts those lost, and false where those who remain."),
            Column("subjects", "Subjects lost or remaining."),
        ),
    ),
    "age_group_bounds": Described("The age groups, in completed years."),
    "variables": Described(
        "The numbers and categories that the study's tables gave.", (Column("kind", "number or category."),)
    ),
    "problems": Described("Choices that the data did not allow.", (Column("statement", "Why."),)),
    "sessions": Described("Each session's mean of every parameter, over the genuine signatures analysed."),
    "changes": Described(
        "Each session's means minus those of the subject's baseline session: the points of Figure 1.",
        (Column("years", "Time since the baseline session.", "years"),),
    ),
    "change_quartiles": Described(
        "The boxes of Figure 1: the subjects' changes from baseline at each session."
    ),
    "attendance": Described("Where the subjects with two or more sessions were at each session."),
    "age_group_subjects": Described("Each subject's means within their age group: the points of Figure 2."),
    "age_group_summaries": Described(
        "Each age group's mean, spread and quartiles, over its subjects' means."
    ),
    "age_group_densities": Described(
        "Figure 2 as published: kernel densities over single signatures, which are not tested.",
        (Column("signatures", "Signatures of the group that have the parameter."),),
    ),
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
    "comparable": Described(
        "Each parameter that depends on the equipment is analysed only in the commonest, which is this.",
        (
            Column("unit", "The unit of the recordings analysed: mm, px or device."),
            Column("device", "Their device; empty if it has no name, or does not matter."),
            Column("signatures", "Signatures whose value is analysed."),
        ),
    ),
}
_SHARED = [
    *DATASET_COLUMNS,
    Column("parameter", "A column of sessions.csv, where its unit and any cautions are given."),
    Column("subject", "The subject's code."),
    Column("family", "primary or exploratory. p is corrected within each."),
    Column("adjusted_for", "The covariates."),
    Column("variable", "A variable, or age, sex, hand, device or rate_hz."),
    Column("level", "A group of the variable; empty for a number."),
    Column("reference", "The group that it is compared with."),
    Column("sessions_used", "all, or first where the length of follow-up goes with the variable."),
    Column("n_level", "Subjects in the level."),
    Column("n_reference", "Subjects in the reference."),
    Column("has_covariates", "False where a missing covariate keeps the subject out of the tests."),
    Column("sessions", "The subject's sessions that have the parameter."),
    Column("change", "The slope times the time from the first session to the last.", _OWN_UNIT),
    Column("z", "The slope over its standard error."),
    Column("reliable", "True where the change exceeds the subject's noise, as one in twenty does by chance."),
    Column("characteristic", "A variable, or a count of subjects, sessions or recordings."),
    Column("share", "Of those who have a value."),
    Column("part", "The analyses that these steps concern; empty for all."),
    Column("step", "Why some are lost, or which remain."),
    Column("recordings", "Recordings lost or remaining."),
    Column("youngest", "The lowest age in the group.", "years"),
    Column("oldest", "The highest.", "years"),
    Column("fitted", "True where the groups were chosen to fit the cohort, in place of the paper's."),
    Column("name", "The variable's column."),
    Column("label", "Its heading as it was written."),
    Column("of", "subject or session."),
    Column("baseline", "The session that changes are counted from."),
    Column("n", "Subjects in this result."),
    Column("ci_low", "The low end of the 95% interval.", _OWN_UNIT),
    Column("ci_high", "The high end of the 95% interval.", _OWN_UNIT),
    Column(
        "p", "Two-sided p-value, uncorrected. Like the interval, it allows for what a fit can't separate."
    ),
    Column("p_plain", "p without that allowance, as other software gives it."),
    Column("withheld", "Why a result that a plain test would have found is no finding."),
    Column(
        "p_adjusted", "p after Holm–Šidák correction for every test of its family, in all files and tasks."
    ),
    Column("df", "Degrees of freedom."),
    Column("finding", "True where p_adjusted is below 0.05, unless withheld gives a reason."),
    Column("note", "Why there is no result or no test, where there is none."),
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
    Column("unit", "The files' unit: mm, px or device. See comparable.csv for what that leaves out."),
    Column("rate_hz", "Median sampling rate.", "Hz"),
    Column("signatures", "Genuine signatures analysed. A parameter rests on those of them that have it."),
    Column(
        "incomparable", "Signatures whose value counts as missing, since their unit or device is another."
    ),
    Column(
        "spread",
        "between subjects: how far a subject's change lies from the session's median change; "
        "within sessions: the standard deviation of a session's signatures.",
    ),
    Column("per", "year, or session where most sessions have no date."),
    Column("mean_spread", "The mean of that spread over the sessions used.", _OWN_UNIT),
    Column("mean", "Mean over subjects.", _OWN_UNIT),
    Column("sd", "Standard deviation over subjects.", _OWN_UNIT),
    Column("q1", "25th percentile over subjects, interpolated linearly.", _OWN_UNIT),
    Column("median", "Median over subjects.", _OWN_UNIT),
    Column("q3", "75th percentile over subjects, interpolated linearly.", _OWN_UNIT),
    Column("lower_whisker", "The lowest value within 1.5 interquartile ranges of q1.", _OWN_UNIT),
    Column("upper_whisker", "The highest value within 1.5 interquartile ranges of q3.", _OWN_UNIT),
    Column("value", "A value of the parameter.", _OWN_UNIT),
    Column("density", "The density at that value.", f"1 / {_OWN_UNIT}"),
    Column("months", "Median time since the subject's first session.", "months"),
    Column("earliest_months", "The shortest such time.", "months"),
    Column("latest_months", "The longest such time.", "months"),
    Column("subjects", "Subjects who signed at this session."),
    Column("paired", "Those of them who also signed at baseline; 0 for the baseline itself."),
    Column("missed", "Subjects who signed before and after, but not at this session."),
    Column("dropped_out", "Subjects whose last session was earlier."),
    Column("not_yet_joined", "Subjects whose first session was later."),
    Column("not_analysed", "Subjects who signed, but whose signatures were all left out, as by exclusion."),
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
    Column("with", "time, group (of ages), age or variable."),
    Column("factor", "device, rate or unit."),
    Column("statement", "The confound in words."),
    Column("test", "The file that holds this test at the study's own cut-off."),
    Column("contrast", "The sessions or groups compared, or the spread."),
    Column(
        "cutoff_hz", "The low-pass filter's cut-off; empty where it follows each recording's tempo.", "Hz"
    ),
    Column("verdict", "holds, weakens, reverses, only at other cut-offs, or empty if a finding at none."),
]

CUTOFFS = Described(
    "Every test, repeated with the signatures fitted at other low-pass cut-offs.",
    [*_SHARED, Column("estimate", "As in the file named by test.", _OWN_UNIT)],
)


def files(analysis: "Analysis") -> dict[str, Described]:
    """By the table's name."""
    tasks = {task: analysis.of_task(task) for task in analysis.tasks}
    measures = [_analysed_column(analysis, tasks, key) for key in PARAMETERS]
    variables = analysis.tables["variables"].to_numpy() if "variables" in analysis.tables else ()
    own = [Column(name, f"The {of}'s {label}, a {kind}.") for name, label, kind, of in variables]
    described = {
        name: Described(each.description, [*_SHARED, *measures, *each.columns])
        for name, each in _FILES.items()
    }
    # Only these hold variables, whose names other files may use otherwise.
    for name, each in {"sessions": described["sessions"], "inputs": INPUTS_FILE}.items():
        described[name] = Described(each.description, [*each.columns, *own])
    return described


def _analysed_column(analysis: "Analysis", tasks: dict[str, "Analysis"], key: str) -> Column:
    more = ["No analysed recording has it."] * all(key in each.absent for each in tasks.values())
    for task, each in tasks.items():
        more += [f"In {task}: " * (len(tasks) > 1) + doubt for doubt in describe_doubts(each, key)]
    units = {each.recorded_unit(key) for each in tasks.values()} - {""}
    return _measure_column(key, analysis.parameter(key), recorded_unit(units), *more)


def measure_columns(units: Collection[str], version: int = EXTRACTOR_VERSION) -> list[Column]:
    """Of single recordings, which are in these units."""
    return [
        _measure_column(
            key, defined_in(version, key), recorded_unit(units), "It comes from the fit." * (key in LOGNORMAL)
        )
        for key in PARAMETERS
    ]


def _measure_column(key: str, parameter: Parameter, unit: str, *more: str) -> Column:
    comparing = _COMPARING.get(parameter.scale, "")
    sentences = [parameter.description, parameter.caution, parameter.untested, comparing, *more]
    return Column(key, " ".join(filter(None, sentences)), unit_of(key, unit))


def recorded_unit(units: Collection[str]) -> str:
    return "(the signature's unit in signatures.csv)" if len(units) > 1 else "".join(units)
