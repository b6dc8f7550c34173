"""Names and descriptions of the matchers, protocols and their parts. Light enough for any page to import."""

from enum import IntEnum
from typing import NamedTuple

# Raise this when a score, an alignment or the choice of references changes: stored ones are then made again.
VERSION = 5

SCORE_DIRECTION = "A higher score is more likely genuine; a signature is accepted at or above the threshold."


class Described(NamedTuple):
    label: str
    description: str


class Matcher(NamedTuple):
    label: str
    description: str
    code: str = ""  # `module:name`, as `--matcher` takes it; empty for scores that were uploaded
    threshold: float | None = None  # for a study too small to give one of its own


class Kind(IntEnum):
    """What a questioned signature really is."""

    GENUINE = 0
    SKILLED = 1
    RANDOM = 2


KINDS = {kind.name.lower(): kind for kind in Kind}
FORGERIES = ("skilled", "random")  # the harder first

DEFAULT_MATCHER = "fusion"
MATCHERS = {
    "fusion": Matcher(
        "Fusion",
        "Aligns the movement with each reference, then combines differences in shape, speed, acceleration, "
        "turning, pressure, duration and tilt, each relative to how much the references differ "
        "among themselves.",
        "verification.methods.matchers:FUSION",
        -0.25,
    ),
    "dtw": Matcher(
        "DTW",
        "The cost of aligning the movement with the references by dynamic time warping, relative to the cost "
        "of aligning the references with each other.",
        "verification.methods.matchers:DTW",
        -0.25,
    ),
    "eigenspace": Matcher(
        "Eigenspace",
        "Tanaka and Bargiela's method: distances within (error1) and from (error2) the references' principal "
        "subspaces of global features, coordinates, pressure, pen angle and pen direction.",
        "verification.methods.matchers:EIGENSPACE",
        -1.0,
    ),
}
# Tanaka and Bargiela claim that both kinds of feature together do best. These are evaluated only on request.
HALVES = {
    "eigenspace-global": Matcher(
        "Eigenspace, global",
        "Eigenspace with the ten global features alone.",
        "verification.methods.matchers:EIGENSPACE_GLOBAL",
        -1.0,
    ),
    "eigenspace-local": Matcher(
        "Eigenspace, local",
        "Eigenspace with the local features alone.",
        "verification.methods.matchers:EIGENSPACE_LOCAL",
        -1.0,
    ),
}
BUILT_IN = MATCHERS | HALVES
TIME_LIMIT = 60.0  # seconds for one enrolment or score by a user's matcher

PROTOCOLS = {
    "cross-session": Described(
        "Cross-session",
        "References are drawn from each subject's first session and tested on the later sessions.",
    ),
    "mixed": Described(
        "Mixed sessions",
        "References are drawn from all of a subject's genuine signatures and tested on the rest. "
        "This hides ageing, so it gives lower error rates than real use would.",
    ),
    "first": Described(
        "First signatures",
        "Each subject's first signatures are the references, tested on all later ones, in a single trial.",
    ),
}
CHOSEN_SESSIONS, LISTED = "sessions", "list"
ALL_PROTOCOLS = PROTOCOLS | {
    CHOSEN_SESSIONS: Described(
        "Chosen sessions", "References are drawn from some sessions and tested on others."
    ),
    LISTED: Described(
        "Listed comparisons", "A list names each comparison's references and questioned signature."
    ),
}

# A growing template's most references, in multiples of the number enrolled. Every signature is aligned with
# each of them, so without a cap the work would grow with the square of the sessions.
GROWTH_CAP = 3
ACCEPTED = "accepted"  # the policy that depends on the scores, and so can't be planned
POLICIES = {
    "fixed": Described("Fixed", "The references from enrolment are never changed."),
    "growing": Described(
        "Growing",
        f"After each session its latest signatures are added to the references, up to {GROWTH_CAP} times "
        "the number enrolled. From then on they replace the oldest additions.",
    ),
    "sliding": Described("Sliding", "After each session the latest signatures replace the references."),
    ACCEPTED: Described(
        "Accepted",
        "It grows only by what it accepted, as in a deployed system: the session's genuine signatures, and "
        "one attempted forgery.",
    ),
}
UNCAPPED_UNTIL = 3  # the last VERSION whose growing templates had no cap

SPACES = {
    "global": Described("Global features", "Signing time, pen strokes, peaks, pen angles, width and height."),
    "coordinates": Described("Coordinates", "The normalised path, point by point."),
    "pressure": Described("Pressure", "The pressure along the path."),
    "angle": Described("Pen angle", "The pen's altitude along the path."),
    "direction": Described("Pen direction", "The pen's azimuth along the path."),
}

# The paper's Table 1, by column. Lengths are in the recording's own unit.
FEATURES = {
    "signing_time": Described("Signing time (s)", "From the first ink to the last, in seconds."),
    "pen_strokes": Described("Pen strokes", "Runs from pen-down to pen-up."),
    "peak_pressure": Described("Peak pressure", "In the device's own unit."),
    "peak_speed": Described("Peak speed", "In the unit of length a second."),
    "highest_angle": Described("Highest angle (°)", "The pen's highest altitude, in degrees."),
    "lowest_angle": Described("Lowest angle (°)", "Its lowest altitude, in degrees."),
    "highest_direction": Described("Highest direction (°)", "Its highest azimuth, unwrapped, in degrees."),
    "lowest_direction": Described("Lowest direction (°)", "Its lowest azimuth, unwrapped, in degrees."),
    "width": Described("Width", "In the unit of length."),
    "height": Described("Height", "In the unit of length."),
}
FACTS = {"age": "Age", "sex": "Sex", "hand": "Hand", "device": "Device"}  # by which any study can group rates


def fallback_threshold(matcher: str) -> float | None:
    return BUILT_IN[matcher].threshold if matcher in BUILT_IN else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
