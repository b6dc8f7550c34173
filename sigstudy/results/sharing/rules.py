"""What may be shared. A file, column or setting that is not named here is left out. Needs no Django."""

import re
from enum import Enum, auto

from sigstudy.results.tables import Column


class Holds(Enum):
    """What a column holds, which decides how its cells are shared."""

    NUMBER = auto()  # or True or False; it tells no date, id or age
    AGE = auto()
    AGE_GROUP = auto()
    GROUP = auto()  # an age group, unless its row names another variable
    TERM = auto()  # one of sigstudy's own fixed words
    PHRASE = auto()  # sigstudy's own sentence, shared unless it quotes something that is not
    SUBJECT = auto()
    SESSION = auto()
    TASK = auto()
    DEVICE = auto()
    CONTRAST = auto()  # two sessions, age groups or levels
    VARIABLE = auto()  # a variable's name. Its row is shared only if the variable is
    CHARACTERISTIC = auto()  # the same, or one of COUNTED
    VARIABLES = auto()  # a list of such names
    LEVEL = auto()  # of the characteristic or else the variable that its row names


_TABLES = """
    signatures sessions changes change_quartiles attendance drift slopes variability age_groups age_trends
    age_estimation age_group_bounds age_group_subjects age_group_summaries age_group_densities age_subjects
    within_session within_session_curve reliability confounds comparable cutoffs comparisons rate_comparisons
    within_comparisons compared_subjects individual_changes participants flow variables
    verification_rates verification_subjects verification_not_enrolled det template_ageing
    template_ageing_subjects scores calibration tippett matcher_differences template_ageing_det
    template_ageing_ranks template_ageing_components template_ageing_drift template_ageing_drift_subjects
    """
FILES = frozenset(f"{name}.csv" for name in _TABLES.split())
SCORE_FILES = re.compile(r"pyeer_[a-z_]+\.txt")
WITH_VARIABLES = frozenset(["signatures.csv", "sessions.csv"])  # these have a column for each

_COLUMNS = {
    Holds.NUMBER: """
        genuine number rate_hz elapsed_days synthetic cutoff_hz target_snr_db extractor_version follows_tempo
        n estimate ci_low ci_high p p_plain p_adjusted effect_size df finding n_younger n_older years
        signatures incomparable mean_spread mean sd q1 median q3 lower_whisker upper_whisker lowest highest
        value density months earliest_months latest_months subjects paired missed dropped_out not_yet_joined
        not_analysed fewest_signatures most_signatures error_years guess_error_years position icc sem sdc
        n_level n_reference has_covariates sessions change z reliable share fitted left_out recordings
        trial n_subjects n_genuine n_forged eer eer_ci_low eer_ci_high per_writer_eer threshold fmr fnmr
        sessions_since_enrolment days mean_score frozen_at score sd_score n_missing eer_difference rank
        score_change change_in_sd sd_ratio cllr cllr_min misleading_genuine misleading_forged
        lowest_log10_lr highest_log10_lr log10_lr genuine_at_least forged_at_least
        """,
    # Not guessed_age, which tells a subject's fold, and so their place among the old codes.
    Holds.AGE: "age estimated_age youngest oldest",
    Holds.AGE_GROUP: "younger older",
    Holds.GROUP: "group",
    Holds.TERM: """
        parameter fit unit sex hand spread per between with factor test verdict family of
        matcher forgeries kind template sessions_used versus component drift
        """,
    Holds.PHRASE: "protocol withheld part step",
    Holds.SUBJECT: "subject",
    Holds.SESSION: "session compared_as baseline",
    Holds.TASK: "task",
    Holds.DEVICE: "device",
    Holds.CONTRAST: "contrast",
    Holds.VARIABLE: "variable name",
    Holds.CHARACTERISTIC: "characteristic",
    Holds.VARIABLES: "adjusted_for",
    Holds.LEVEL: "level reference",
}
_HOLDS = {name: holds for holds, names in _COLUMNS.items() for name in names.split()}
_SERIES = re.compile(r"(fnmr|fmr|threshold)_at_fmr_[\d.]+|score_p\d+")
COUNTED = frozenset(["subjects", "sessions", "recordings", "years_followed"])
EVERYONE = "all"  # as a group
# In a row about a variable, these are in that variable's unit.
IN_THE_VARIABLES_UNIT = frozenset(["value", "mean", "sd", "median", "lowest", "highest"])

# Of a run's settings, by the innermost name.
SETTINGS = {
    **dict.fromkeys(["cutoff_hz", "target_snr_db", "extractor_version", "include_poor_fits"], Holds.NUMBER),
    **dict.fromkeys(
        ["matcher_version", "references", "trials", "xy_only", "fixed_frame", "ageing", "dimensions"],
        Holds.NUMBER,
    ),
    **dict.fromkeys(["groups", "min_age", "max_age"], Holds.AGE),
    **dict.fromkeys(["matchers", "protocol", "sex", "hand"], Holds.TERM),
    **dict.fromkeys(["compare", "adjust"], Holds.VARIABLES),
    **{"baseline": Holds.SESSION, "task": Holds.TASK, "device": Holds.DEVICE},
    "primary": Holds.PHRASE,
}


def holds(column: Column) -> Holds | None:
    if column.is_measure or _SERIES.fullmatch(column.name):
        return Holds.NUMBER
    return _HOLDS.get(column.name)
