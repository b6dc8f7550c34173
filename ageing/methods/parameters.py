"""What is reported for each fitted signature. Pages import this module, so it stays free of heavy imports."""

from typing import NamedTuple


class Parameter(NamedTuple):
    label: str
    unit: str
    description: str
    circular: bool = False


PARAMETERS = {
    "d_norm": Parameter("D/Dmax", "", "Mean stroke length, as a share of the signature's longest stroke."),
    "delta_t0": Parameter("Δt0", "s", "Mean time between the commands of successive strokes."),
    "mu": Parameter("μ", "ln s", "Mean log time delay of the strokes."),
    "sigma": Parameter("σ", "ln s", "Mean log response time of the strokes."),
    "theta_d": Parameter(
        "θd", "rad", "Circular mean of the strokes' start directions, from the first stroke's start.", True
    ),
    "theta_f": Parameter(
        "θf", "rad", "Circular mean of the strokes' end directions, from the first stroke's start.", True
    ),
    "n_strokes": Parameter("N", "strokes", "Number of lognormal strokes needed to reach the target SNR."),
    "snr_db": Parameter("SNR", "dB", "Signal-to-noise ratio of the rebuilt pen-down velocity."),
    "snr_per_stroke": Parameter("SNR/N", "dB per stroke", "SNR divided by the number of strokes."),
    "snr_budget_db": Parameter(
        "SNR at fixed budget", "dB", "SNR reached with one stroke for each peak of the pen's speed."
    ),
    "duration": Parameter("Duration", "s", "Time from the first ink to the last."),
    "size": Parameter(
        "Size", "tablet units", "Root mean square distance of the ink from its centre, in the file's units."
    ),
    "strokes_per_s": Parameter("Strokes per second", "strokes/s", "Strokes per second of pen-down time."),
    "peak_interval": Parameter(
        "Peak interval", "s", "Mean time between successive strokes' speed peaks, without gaps over 0.5 s."
    ),
    "in_air_time": Parameter("In-air time", "s", "Time between pen strokes."),
}
