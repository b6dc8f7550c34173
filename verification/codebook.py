"""What each exported file of an evaluation holds, and what its columns mean. Needs no Django."""

from sigstudy.results.tables import Column, Described
from verification.methods.catalogue import MATCHERS, POLICIES, SCORE_DIRECTION, UNCAPPED_UNTIL
from verification.methods.summary import FIXED_FMRS
from verification.methods.template_ages import QUANTILES

TASK = Column("task", "What was asked for. An evaluation takes the recordings of one task.")
_SHARED = [
    TASK,
    Column("matcher", f"One of {', '.join(MATCHERS)}."),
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
        Column("days", "The subjects' median time since enrolment.", "days"),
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
    ),
    "scores": _file(
        "Every score of the protocol's trials.",
        Column("file", "The questioned signature."),
        Column("kind", "genuine, skilled or random."),
        Column("score", SCORE_DIRECTION),
    ),
    "references": _file("Each trial's references.", Column("file", "A reference.")),
}


def describe_score_lines(matcher: str, kind: str) -> str:
    return f"The {kind} scores of {matcher}, one a line, for pyeer. {SCORE_DIRECTION}"
