"""What the columns of a dataset mean, for the codebook of every file that has them. Needs no Django."""

from sigstudy.pen.variables import Variable
from sigstudy.results.tables import SYNTHETIC, Column, Described

DATASET_COLUMNS = [
    Column("id", "The signature's number in the study, or among the files read."),
    Column("file", "The signature's file."),
    Column("subject", "The subject's code. For a forgery, the subject who was imitated."),
    Column("session", "The session's label."),
    Column("task", "What was asked for, such as a signature or a spiral. Tasks are never pooled."),
    Column("kind", "genuine or forgery."),
    Column("genuine", "False for a skilled forgery."),
    Column("number", "Order of signing."),
    Column("rate_hz", "Sampling rate of the recording.", "Hz"),
    Column("unit", "The unit of lengths: mm, px, or device for the tablet's own."),
    SYNTHETIC,
    Column("left_out", "Why the analysis did not use it; empty if it did."),
    Column("session_order", "The session's place among the subject's, from 0."),
    Column("compared_as", "The label under which the session is compared with other subjects' sessions."),
    Column("wave", "The place of compared_as, from 0; -1 for a session without a genuine signature."),
    Column("elapsed_days", "Time since the subject's first session.", "days"),
    Column(
        "age",
        "Age at the session. It counts from the first of the month of birth, and is cut to a tenth of a year "
        "at the first session, so that it gives away no birth date. "
        "An age that a table gave is taken as given.",
        "years",
    ),
    Column("sex", "The subject's sex."),
    Column("hand", "The subject's writing hand."),
    Column("device", "The session's device."),
]
INPUTS_FILE = Described(
    "Every signature that the analysis was given, and why any was left out.",
    [
        *DATASET_COLUMNS,
        Column(
            "fit",
            "good, poor or failed. A signature whose fit is left out still gives the measures that need "
            "none, unless left_out says otherwise.",
        ),
        Column("flagged", "True where quality control had flagged it. That excludes nothing."),
        Column("subject_id", "The subject's number in the study."),
        Column("session_id", "The session's number in the study."),
    ],
)


def variable_entry(variable: Variable) -> Column:
    return Column(
        variable.name, f"The {variable.of}'s variable “{variable.label}”, of the kind {variable.kind}."
    )
