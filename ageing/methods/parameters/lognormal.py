"""The measures of a sigma-lognormal fit. Most are those of section 3.2 of Gomez-Barrero et al. (2013)."""

from typing import TYPE_CHECKING

from ageing.methods.parameters.record import Family, Parameter

if TYPE_CHECKING:
    from ageing.methods.summary import Strokes

LOGNORMAL: "dict[str, Parameter[Strokes]]" = {
    "d_norm": Parameter(
        "D/Dmax",
        "",
        "Mean stroke length, as a share of the signature's longest stroke.",
        Family.SHAPE,
        lambda fit: fit.length.mean() / fit.length.max(),
    ),
    "delta_t0": Parameter(
        "Δt0",
        "s",
        "Mean time between the commands of successive strokes.",
        Family.TEMPO,
        lambda fit: fit.command_interval,
    ),
    "mu": Parameter(
        "μ", "ln s", "Mean log time delay of the strokes.", Family.SHAPE, lambda fit: fit.mu.mean()
    ),
    "sigma": Parameter(
        "σ", "ln s", "Mean log response time of the strokes.", Family.SHAPE, lambda fit: fit.sigma.mean()
    ),
    "theta_d": Parameter(
        "θd",
        "rad",
        "Circular mean of the strokes' start directions, from the first stroke's start.",
        Family.SHAPE,
        lambda fit: fit.mean_direction(fit.theta_s),
        circular=True,
    ),
    "theta_f": Parameter(
        "θf",
        "rad",
        "Circular mean of the strokes' end directions, from the first stroke's start.",
        Family.SHAPE,
        lambda fit: fit.mean_direction(fit.theta_e),
        circular=True,
    ),
    "n_strokes": Parameter(
        "N",
        "strokes",
        "Number of lognormal strokes needed to reach the target SNR.",
        Family.FLUENCY,
        lambda fit: fit.count,
    ),
    "snr_db": Parameter(
        "SNR",
        "dB",
        "Signal-to-noise ratio of the rebuilt pen-down velocity.",
        Family.FLUENCY,
        lambda fit: fit.result.snr_db,
        untested="Fitting stops at a target SNR, so it is not tested. Compare SNR at fixed budget instead.",
    ),
    "snr_per_stroke": Parameter(
        "SNR/N",
        "dB per stroke",
        "SNR divided by the number of strokes.",
        Family.FLUENCY,
        lambda fit: fit.result.snr_db / fit.count,
        caution="It mostly repeats 1/N.",
    ),
    "snr_budget_db": Parameter(
        "SNR at fixed budget",
        "dB",
        "SNR reached with one stroke for each peak of the pen's speed.",
        Family.FLUENCY,
        lambda fit: fit.result.snr_budget_db,
    ),
    "strokes_per_s": Parameter(
        "Strokes per second",
        "strokes/s",
        "Strokes per second of pen-down time.",
        Family.TEMPO,
        lambda fit: fit.count / (fit.signature.duration - fit.signature.in_air_time),
    ),
    "peak_interval": Parameter(
        "Peak interval",
        "s",
        "Mean time between successive strokes' speed peaks, without gaps over 0.5 s.",
        Family.TEMPO,
        lambda fit: fit.peak_interval,
    ),
}
