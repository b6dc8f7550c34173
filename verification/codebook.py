"""What each exported file of an evaluation holds, and what its columns mean. Needs no Django."""

from sigstudy.results.tables import Column, Described
from verification.methods.catalogue import (
    BUILT_IN,
    FEATURES,
    POLICIES,
    SCORE_DIRECTION,
    SPACES,
    UNCAPPED_UNTIL,
)
from verification.methods.summary import FIXED_FMRS
from verification.methods.template_ages import QUANTILES

TASK = Column("task", "What was asked for. An evaluation takes the recordings of one task.")
_SHARED = [
    TASK,
    Column("matcher", f"One of {', '.join(BUILT_IN)}, or a user's own."),
    Column("subject", "The subject whose references were used."),
    Column("forgeries", "skilled: imitations of the subject; random: other subjects' own signatures."),
    Column("protocol", "How references and tests were chosen."),
    Column("trial", "The draw of references, from 1."),
    Column("n_genuine", "Genuine scores."),
    Column("n_forged", "Forgery scores."),
    Column("eer", "Equal error rate with one threshold for all subjects.", "fraction"),
    Column("eer_ci_low", "Lower end of its 95% interval, from resampling subjects.", "fraction"),
    Column("eer_ci_high", "Upper end of that interval.", "fraction"),
    Column("sessions_since_enrolment", "0 is the rest of the enrolment session."),
    Column("n_missing", "Scores that the matcher failed to give. Each counts as a rejection."),
    Column("days", "The subjects' median time since enrolment.", "days"),
    Column("score_change", "Of the mean genuine score, from the subject's first tested session to the last."),
    Column("parameter", "A lognormal measure, as in the ageing tables."),
    Column("n", "Subjects."),
    Column("ci_low", "Lower end of the estimate's 95% interval."),
    Column("ci_high", "Upper end of that interval."),
    Column("kind", "genuine, skilled or random."),
    Column("space", f"One of {', '.join(SPACES)}."),
    Column("score", f"{SCORE_DIRECTION} Empty if the matcher gave none."),
    Column("fmr", "Forgeries accepted at the threshold.", "fraction"),
    Column("fnmr", "Genuine signatures rejected at the threshold.", "fraction"),
]


def _file(description: str, *columns: Column) -> Described:
    return Described(description, [*_SHARED, *columns])


def _at_fmr(target: float) -> list[Column]:
    where = f"where FMR is at most {target:g}; empty if there are too few forgeries to tell."
    return [
        Column(f"fnmr_at_fmr_{target:g}", f"FNMR {where}", "fraction"),
        Column(f"fmr_at_fmr_{target:g}", f"The FMR itself {where}", "fraction"),
        Column(f"threshold_at_fmr_{target:g}", f"The lowest threshold {where}"),
    ]


FILES = {
    "verification_rates": _file(
        "Error rates of each matcher.",
        Column("n_subjects", "Subjects with such forgeries."),
        Column("threshold", "The score at the equal error."),
        Column(
            "per_writer_eer", "Mean EER with each subject's best threshold, chosen afterwards.", "fraction"
        ),
        *(column for target in FIXED_FMRS for column in _at_fmr(target)),
    ),
    "verification_subjects": _file(
        "Each subject's error rates; FMR and FNMR are at the common threshold.",
        Column("eer", "Equal error rate at the subject's own threshold.", "fraction"),
    ),
    "verification_not_enrolled": _file(
        "Subjects who could not be enrolled.",
        Column("subject", "The subject's code."),
        Column("reason", "Why not."),
    ),
    "det": _file("Points of the DET curves.", Column("threshold", "The lowest score that is accepted.")),
    "template_ageing": _file(
        "Error rates by time since enrolment.",
        Column(
            "template",
            " ".join(f"{name}: {policy.description}" for name, policy in POLICIES.items())
            + f" A run with a matcher_version of {UNCAPPED_UNTIL} or less had no cap on growth.",
        ),
        Column("n_subjects", "Subjects tested."),
        Column("mean_score", "Mean of the subjects' mean genuine scores."),
        Column("threshold", "Frozen at the equal error of the first well-attended session."),
        Column("frozen_at", "That session, in sessions since enrolment."),
        *(Column(f"score_p{share}", f"Percentile {share} of the genuine scores.") for share in QUANTILES),
    ),
    "template_ageing_subjects": _file(
        "Each subject's scores by session.",
        Column("days", "Time since enrolment.", "days"),
        Column("mean_score", "Mean genuine score against the fixed template."),
        Column("sd_score", "Their standard deviation."),
    ),
    "template_ageing_det": _file(
        "Points of the fixed template's DET curve at each time since enrolment.",
        Column("threshold", "The lowest score that is accepted."),
    ),
    "template_ageing_ranks": _file(
        "Subjects by how much their fixed template has aged.",
        Column("rank", "1 has the largest fall."),
        Column("change_in_sd", "The change over the subject's own standard deviation within a session."),
        Column("sd_ratio", "The standard deviation in their last session over that in the first."),
    ),
    "template_ageing_components": _file(
        "How stable each component of the score is; the largest fall comes first.",
        Column("component", "A term of the score."),
        Column("estimate", "Its mean change from the subjects' first tested session to their last."),
        Column("effect_size", "That over the standard deviation of their changes."),
    ),
    "template_ageing_drift": _file(
        "Whether subjects whose scores fell more also drifted more.",
        Column("drift", "size: the change in either direction; signed: its rise."),
        Column("estimate", "Spearman's correlation of the fall in score with that."),
        Column("p", "Two-sided."),
        Column("p_adjusted", "By Holm's method, over this matcher's rows."),
    ),
    "template_ageing_drift_subjects": _file(
        "Each subject's change in score and in each measure.",
        Column("change", "Of the measure's mean over the same signatures, where their fits are good."),
    ),
    "matcher_differences": _file(
        "Each two matchers compared on the same resamples of the subjects.",
        Column("versus", "The other matcher."),
        Column("n_subjects", "Subjects with such forgeries."),
        Column(
            "eer_difference",
            "The EER of matcher less that of versus. Below 0, matcher is the better.",
            "fraction",
        ),
    ),
    "verification_groups": _file(
        "Error rates by group, at the common threshold.",
        Column("variable", "age, sex, hand, device, or a variable of the study."),
        Column("level", "A category, or a band of a number."),
        Column("n_subjects", "Subjects with scores in this group."),
        Column("threshold", "That of the equal error over all subjects."),
        *(
            Column(f"{rate}_ci_{end}", f"The {end} end of the 95% interval of {rate}.", "fraction")
            for rate in ("fnmr", "fmr")
            for end in ("low", "high")
        ),
    ),
    "calibration": _file(
        "What the scores are worth as likelihood ratios, each writer's from other writers' scores.",
        Column("cllr", "Their cost: 0 is perfect, and 1 is that of no evidence.", "bits"),
        Column("cllr_min", "The cost under the best calibration that keeps the scores' order.", "bits"),
        Column("misleading_genuine", "Genuine signatures with a ratio below 1.", "fraction"),
        Column("misleading_forged", "Forgeries with a ratio above 1.", "fraction"),
        Column("lowest_log10_lr", "The lowest ratio, within the bounds that the data supports."),
        Column("highest_log10_lr", "The highest."),
    ),
    "tippett": _file(
        "Points of the Tippett plots.",
        Column("log10_lr", "log10 of a likelihood ratio."),
        Column("genuine_at_least", "Genuine signatures that reach it.", "fraction"),
        Column("forged_at_least", "Forgeries that reach it.", "fraction"),
    ),
    "missing_scores": _file(
        "Subjects for whom a matcher failed to give scores, in the trials or in template ageing.",
        Column("n_scores", "All that were asked for."),
        Column("cause", "The first few."),
    ),
    "listed_scores": _file(
        "The scores in the order of the list of comparisons.",
        Column("line", "Of the list."),
        Column("references", "Their files, joined by |."),
        Column("file", "The questioned signature."),
    ),
    "global_features": _file(
        "The ten global features of Tanaka and Bargiela's Table 1.",
        Column("file", "One of the subject's signatures, or a forgery of it."),
        *(Column(name, each.description) for name, each in FEATURES.items()),
        Column("unit", "Of length: mm, px, or device."),
    ),
    "error_planes": _file(
        "The points of the eigenspaces' planes, against the first trial's references.",
        Column("file", "The questioned signature."),
        Column("error1", "Its squared Mahalanobis distance within the subspace."),
        Column("error2", "Its mean squared distance from the subspace."),
    ),
    "eigenvalues": _file(
        "Those of the first trial's references.",
        Column("axis", "From 1, the largest first."),
        Column("eigenvalue", "The references' variance along it."),
        Column("share", "Of their whole variance.", "fraction"),
    ),
    "scores": _file(
        "Every score of the protocol's trials.",
        Column("file", "The questioned signature."),
    ),
    "references": _file("Each trial's references.", Column("file", "A reference.")),
}


def describe_score_lines(matcher: str, kind: str) -> str:
    return f"The {kind} scores of {matcher}, one a line, for pyeer. {SCORE_DIRECTION} A missing one is -inf."
