"""Find the lognormal strokes of a signature: seed, measure their shape, refine, then grow or prune."""

import math
from typing import NamedTuple

import numpy as np

from ageing.methods.cleaning import RATE_HZ, Signal, low_pass, resample, thin
from ageing.methods.model import peak_times
from ageing.methods.result import FitResult
from ageing.methods.screening import screen
from ageing.methods.seeding import humps
from ageing.methods.settings import CUTOFF_RANGE_HZ, FitSettings
from ageing.methods.skew import measure, wide_cutoff
from ageing.methods.solver import LOG_LENGTH, LOG_WIDTH, MEDIAN, SKEW, Priors, linearise, refine
from ageing.methods.tempo import USUAL_CUTOFF_HZ, natural_cutoff
from sigstudy.pen.signature import Floats, Signature

_PRIORS = Priors(width=4.3e-3, skew=1.5e-4, mean_skew=1e-2, turn=1.2e-4, length=5e-3)
_PRIORS_SNR_DB = 25.0  # the misfit that those weights suit; a higher target weakens them in proportion
_RELAXATION = 0.9  # of the priors at each round of growth, so that they can't hold a fit under its target

_NARROWEST = 0.2  # cycles of the cut-off; the filtered signal holds no narrower strokes

_MIN_PEAK = 0.1  # of the RMS speed; lower humps are not counted as speed peaks
_MIN_ENERGY = 1e-4  # seconds at the RMS speed; a weaker stroke has died. It falls as the priors weaken.
_GROWTH_ROUNDS, _PRUNING_ROUNDS = 30, 8
_COARSE_ROUNDS = 4  # a fit still short after these has strokes so narrow that they need closer samples
_GROWTH_SHARE = 0.6  # of the missing energy is seeded in a round; refining the neighbours finds the rest
_PRUNING_LOSS = 0.2  # of a removed stroke's energy is expected to be lost; its neighbours take over the rest


class _Trial(NamedTuple):
    shapes: Floats
    priors: Priors
    residual: Signal
    misfit: float  # seconds at the RMS speed


def fit(signature: Signature, settings: FitSettings | None = None) -> FitResult:
    """Describe the pen-down velocity with as few strokes as reach the target SNR.

    Raises `FitError` if the pen never moves on the surface, stays on it for more than an hour or is lifted
    far more often than in handwriting, and if the recording is a few points or mere noise.
    """
    settings = settings or FitSettings()
    raw = resample(signature)
    screen(signature, raw)
    natural, follows_tempo = natural_cutoff(raw)
    cutoff_hz = settings.cutoff_hz or natural
    # From here on the clock runs so that this writing has the usual tempo, which the constants suit.
    cutoff = min(max(cutoff_hz * USUAL_CUTOFF_HZ / natural, CUTOFF_RANGE_HZ[0]), CUTOFF_RANGE_HZ[1])
    stretch = cutoff_hz / cutoff
    raw, wide_hz = resample(signature, RATE_HZ * stretch).slowed(stretch), wide_cutoff(cutoff)
    recorded, wide = low_pass(raw, cutoff), low_pass(raw, wide_hz)
    rms = math.sqrt(np.vdot(recorded.velocity, recorded.velocity).real / len(raw.time))
    search = _Search(recorded._replace(velocity=recorded.velocity / rms), cutoff, settings.target_snr_db)

    peaks = humps(search.signal, skew=0.0, widening=1.3)
    seeds = peaks.shapes[peaks.peak > _MIN_PEAK]
    log_width, skew = measure(seeds, wide._replace(velocity=wide.velocity / rms), wide_hz)
    seeds[:, SKEW] = skew
    log_width = max(log_width, math.log(_NARROWEST / cutoff))
    budget = search.attempt(seeds, _PRIORS._replace(width_centre=log_width, skew_centre=skew))
    best = search.prune(search.grow(budget))
    recorded = recorded.slowed(1 / stretch)
    return FitResult(
        strokes=_strokes(best.shapes, rms, stretch),
        time=recorded.time,
        velocity=recorded.velocity.view(float).reshape(-1, 2),
        bounds=raw.bounds,
        rate_hz=recorded.rate_hz,
        tempo_hz=natural,
        follows_tempo=follows_tempo and not settings.cutoff_hz,
        snr_db=search.snr_db(best),
        snr_budget_db=search.snr_db(budget),
        settings=settings,
    )


class _Search:
    """Adds and removes strokes in batches, so that a longer signal takes no more rounds."""

    def __init__(self, signal: Signal, cutoff_hz: float, target_snr_db: float) -> None:
        self.signal, self.cutoff_hz, self.target_snr_db = signal, cutoff_hz, target_snr_db
        self.thinned = thin(signal, cutoff_hz)
        self.unweighted = np.ones(len(signal.time))
        self.seconds = len(signal.time) / RATE_HZ  # also the signal's energy, at an RMS speed of 1
        self.allowed = self.seconds * 10 ** (-target_snr_db / 10)

    def snr_db(self, trial: _Trial) -> float:
        return 10 * math.log10(self.seconds / trial.misfit)

    def attempt(self, shapes: Floats, priors: Priors) -> _Trial:
        """Refine on the thinned signal, and score on all of it."""
        shapes = shapes[shapes[:, MEDIAN].argsort()]
        shapes = refine(shapes, *self.thinned, priors, steps=10, tolerance=0.02)
        energy = _energy(shapes)
        shapes = shapes[energy >= min(_MIN_ENERGY * priors.length / _PRIORS.length, energy.max())]
        time, velocity, *_ = self.signal
        residual = linearise(shapes, time, self.unweighted, velocity.view(float), 6.0, False)[0]
        misfit = max(float(residual @ residual), 1e-12) / RATE_HZ
        return _Trial(shapes, priors, self.signal._replace(velocity=residual.view(complex)), misfit)

    def grow(self, trial: _Trial) -> _Trial:
        """Seed the largest humps of the residual until the target is reached."""
        priors = trial.priors.scaled(min(10 ** ((_PRIORS_SNR_DB - self.target_snr_db) / 10), 1))
        # More than this would give the strokes more numbers than the filtered signal holds.
        most = len(trial.shapes) + len(self.signal.bounds) + self.seconds * self.cutoff_hz * 2
        for round_ in range(_GROWTH_ROUNDS):
            if trial.misfit <= self.allowed or len(trial.shapes) >= most:
                break
            if round_ == _COARSE_ROUNDS:
                self.thinned = thin(self.signal, 2 * self.cutoff_hz)
            extra = humps(trial.residual, priors.skew_centre, widening=1.0)
            order = (-extra.energy).argsort()
            missing = trial.misfit - self.allowed
            wanted = extra.energy[order].cumsum().searchsorted(_GROWTH_SHARE * missing)
            priors = priors.scaled(_RELAXATION)
            trial = self.attempt(np.concatenate([trial.shapes, extra.shapes[order[: wanted + 1]]]), priors)
        return trial

    def prune(self, trial: _Trial) -> _Trial:
        """Remove the weakest strokes for as long as the target is still met."""
        batch = len(trial.shapes)
        for _ in range(_PRUNING_ROUNDS):
            spare = (self.allowed - trial.misfit) / _PRUNING_LOSS
            energy = _energy(trial.shapes)
            if energy.min() > spare:
                break
            energy[self._mainstays(trial.shapes, energy)] = math.inf
            order = energy.argsort()
            batch = min(batch, int(energy[order].cumsum().searchsorted(spare)))
            if not batch:
                break
            leaner = self.attempt(trial.shapes[order[batch:]], trial.priors)
            if leaner.misfit <= self.allowed:
                trial = leaner
            else:
                batch //= 2
        return trial

    def _mainstays(self, shapes: Floats, energy: Floats) -> np.ndarray:
        """The strongest stroke of each pen stroke. It stays, however little a small mark adds to the SNR."""
        order = np.argsort(-energy)
        return order[np.unique(self.signal.pen_stroke_at(shapes[order, MEDIAN]), return_index=True)[1]]


def _energy(shapes: Floats) -> Floats:
    """Each stroke's time integral of squared speed, taking its profile as Gaussian."""
    return np.exp(2 * shapes[:, LOG_LENGTH] - shapes[:, LOG_WIDTH]) / (2 * math.sqrt(math.pi))


def _strokes(shapes: Floats, rms_speed: float, stretch: float) -> Floats:
    """From the solver's form and clock to the model's and the recording's."""
    median, log_width, skew, log_length, direction, turn = shapes.T
    mu, sigma = (log_width - skew) / 2 - math.log(stretch), np.exp((log_width + skew) / 2)
    theta_s = np.angle(np.exp(1j * (direction - turn / 2)))
    strokes = np.column_stack(
        [median / stretch - np.exp(mu), np.exp(log_length) * rms_speed, theta_s, theta_s + turn, mu, sigma]
    )
    return strokes[np.argsort(peak_times(strokes))]
