"""Find the lognormal strokes of a signature."""

import math
from dataclasses import dataclass

import numpy as np

from ageing.methods import solver
from ageing.methods.cleaning import RATE_HZ, Indices, Signal, clean
from ageing.methods.seeding import humps
from ageing.methods.settings import FitError, FitSettings
from sigstudy.pen.signature import Floats, Signature


@dataclass(frozen=True, eq=False)
class FitResult:
    strokes: Floats
    time: Floats
    velocity: Floats
    bounds: Indices
    snr_db: float
    snr_budget_db: float
    settings: FitSettings

    @property
    def poor(self) -> bool:
        return self.snr_db < self.settings.target_snr_db


def fit(signature: Signature, settings: FitSettings | None = None) -> FitResult:
    settings = settings or FitSettings()
    time, velocity, bounds = clean(signature, settings.cutoff_hz)
    rms = math.sqrt(np.vdot(velocity, velocity).real / len(time))
    if not rms > 0:
        raise FitError("The pen does not move while it is down.")
    v = velocity / rms
    n = np.diff(bounds)
    k = -(-n // max(int(RATE_HZ / 5 / settings.cutoff_hz), 1))
    own = np.repeat(np.arange(len(n)), k)
    at = bounds[own] + ((np.arange(k.sum()) - (np.cumsum(k) - k)[own] + 0.5) * (n / k)[own]).astype(int)
    coarse = time[at], np.sqrt((n / k)[own] / RATE_HZ), v[at].view(float)
    priors = solver.Priors(
        1e-3, 0.0, 0.0, 1e-4, 0.005, math.log(0.25), -1.7, math.log(0.012), 0.01, 0.02, 1e-3, 0.0, 0.01, 1e-4
    )
    seeds = humps(Signal(time, v, bounds), math.log(0.25), 1.3)
    shapes, snrs = seeds.shapes[seeds.peak > 0.1], []
    for _ in range(30):
        shapes = solver.refine(shapes, *coarse, priors, 12)[0]
        residual = solver.linearise(shapes, time, np.ones(len(time)), v.view(float), 6.0)[0]
        snrs.append(10 * math.log10(len(time) / (residual @ residual)))
        if snrs[-1] >= settings.target_snr_db:
            break
        extra = humps(Signal(time, residual.view(complex), bounds), math.log(0.25), 1.0)
        order = np.argsort(-extra.energy)
        deficit = (residual @ residual - len(time) * 10 ** (-settings.target_snr_db / 10)) / RATE_HZ
        wanted = np.searchsorted(np.cumsum(extra.energy[order]), 0.6 * deficit) + 1
        shapes = np.concatenate([shapes, extra.shapes[order[:wanted]]])
        shapes = shapes[np.argsort(shapes[:, 0])]
    median, log_width, log_sigma, log_length, direction, turn = shapes.T
    mu, sigma = log_width - log_sigma, np.exp(log_sigma)
    strokes = np.column_stack(
        [median - np.exp(mu), np.exp(log_length) * rms, direction - turn / 2, direction + turn / 2, mu, sigma]
    )
    strokes = strokes[np.argsort(strokes[:, 0] + np.exp(mu - sigma**2))]
    return FitResult(strokes, time, velocity.view(float).reshape(-1, 2), bounds, snrs[-1], snrs[0], settings)
