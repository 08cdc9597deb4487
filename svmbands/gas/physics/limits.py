"""From samples of plume-free pixels to an alarm threshold, and to detection limits."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection.clutter import SMALL_SAMPLE
from svmbands.gas.detection.few_spectra import student_threshold
from svmbands.gas.detection.matched import MatchedFilters, Targets
from svmbands.gas.physics.absorber import Absorber
from svmbands.gas.physics.radiance import RadianceModel

# The share of single pixels that score above the threshold at the detection limit, by definition.
DETECTED = 0.9
# The fewest pixels that must lie above a quantile for it to be used. With fewer, its rate is
# uncertain by more than a seventh.
_FEWEST_ALARMS = 50
# The number of bisections between two amounts of the ladder. They fix a limit to 1 %.
_HALVINGS = 6


@dataclass(frozen=True, eq=False)
class ScoredSample:
    """One cube's plume-free pixels, with the filters that `predict` would fit to that cube."""

    residual: Floats
    signal: Floats
    usual: Floats  # the spectrum of the usual background
    filters: MatchedFilters
    radiance_model: RadianceModel
    is_table: bool = False

    @classmethod
    def fit(
        cls, sample: BackgroundSample, targets: Targets, radiance_model: RadianceModel
    ) -> "ScoredSample":
        """Return the sample with matched filters for these targets fitted to it."""
        clear = None if sample.is_table else sample.residual
        filters = MatchedFilters.fit(clear, Gaussian(sample.covariance), targets)
        return cls(
            sample.residual,
            sample.signal,
            radiance_model.usual(sample.signal),
            filters,
            radiance_model,
            sample.is_table,
        )

    def take(self, rows: Bools | slice) -> "ScoredSample":
        """Return only these pixels, with the same filters."""
        return replace(self, residual=self.residual[rows], signal=self.signal[rows])

    def highest_scores(self) -> Floats:
        """Return each pixel's highest score over the gases, as `MatchedFilters.evidence`."""
        return self.filters.evidence(_strongest(self.filters, self.residual))


def _strongest(filters: MatchedFilters, residual: Floats) -> Floats:
    signed = filters.signed(residual)
    return np.asarray((np.abs(signed) if filters.two_sided else signed).max(axis=1))


def gaussian_threshold(rate: float, n_gases: int) -> float:
    """Return the score that Gaussian noise reaches at this rate, for any of some unalike gases.

    It is Φ⁻¹(1 − rate / n_gases), by Bonferroni's correction.
    """
    return float(-scipy.special.ndtri(rate / n_gases))


def alarm_threshold(samples: list[ScoredSample], rate: float) -> float:
    """Return the score that a share `rate` of single plume-free pixels reach for some gas.

    It is a quantile of their highest scores. Past what the pixels can show, the tail is continued
    as a Gaussian one, stretched to match. It is never below the Gaussian threshold for one gas. A
    table has too few rows for a quantile, so its threshold comes from Student's t.
    """
    n_bands, n_gases = samples[0].filters.axes.shape
    if samples[0].is_table:
        signs = 2 if samples[0].filters.two_sided else 1
        signed = student_threshold(rate / n_gases / signs, len(samples[0].residual), n_bands)
        return float(samples[0].filters.evidence(np.array([signed]))[0])
    scores = np.concatenate([sample.highest_scores() for sample in samples])
    seen = float(np.clip(_FEWEST_ALARMS / len(scores), rate, 0.1))
    rates = rate, seen, min(10 * seen, 0.5)
    wanted, high, low = (gaussian_threshold(each, n_gases) for each in rates)
    upper, lower = np.quantile(scores, 1 - np.array(rates[1:]))
    stretch = max(1, (upper - lower) / (high - low))
    return max(float(upper + stretch * (wanted - high)), gaussian_threshold(rate, 1))


def detection_limit(
    samples: list[ScoredSample], gas: int, target: Absorber | Floats, threshold: float
) -> float | None:
    """Return the least amount at which nine in ten pixels score above the threshold, or None.

    The gas is put into the plume-free pixels, in ever greater amounts. `target` is the gas's
    spectrum, or else its signature, whose multiples then stand for amounts.
    """
    step = 1 + sum(len(sample.residual) for sample in samples) // SMALL_SAMPLE
    samples = [sample.take(slice(None, None, step)) for sample in samples]

    def change(sample: ScoredSample, amount: float) -> Floats:
        if isinstance(target, Absorber):
            return sample.radiance_model.change(target.depth(amount), sample.signal, sample.usual)
        return amount * target

    def detected(amount: float) -> bool:
        signed = [s.filters.signed(s.residual + change(s, amount))[:, gas] for s in samples]
        score = np.concatenate(signed)
        filters = samples[0].filters
        weakest = np.quantile(np.abs(score) if filters.two_sided else score, 1 - DETECTED)
        if samples[0].is_table:  # too few for a quantile
            without = filters.signed(samples[0].residual)[:, gas]
            spread = max(1, np.sqrt((without**2).mean()))
            weakest = max(0, (score - without).mean() - scipy.special.ndtri(DETECTED) * spread)
        return bool(filters.evidence(np.array([weakest]))[0] > threshold)

    # A learned signature is about as strong as the noise.
    ladder = target.amounts[::2] if isinstance(target, Absorber) else np.geomspace(1, 1e4, 17)
    # Saturation only lowers a reading. So an amount need not be tried if it would miss the
    # threshold even as thin gas.
    reading = max(
        np.abs(change(s, ladder[0]) @ s.filters.weights[:, gas]).mean() / s.filters.spreads[gas]
        for s in samples
    )
    hopeless = int(np.searchsorted(ladder / ladder[0] * reading, threshold))
    return _first(detected, ladder[min(hopeless, len(ladder) - 2) :])


def _first(holds: Callable[[float], bool], ladder: Floats) -> float | None:
    """Return the least amount for which `holds` is true, or None if none on the ladder is.

    The geometric `ladder` is climbed from below, since a plume that is thick enough to look grey is
    lost again. Bisection then refines the step.
    """
    high = next((float(amount) for amount in ladder if holds(amount)), None)
    if high is None:
        return None
    low = high / (step := ladder[1] / ladder[0])
    while holds(low) and low > 1e-6 * ladder[0]:  # an instrument with hardly any noise
        low, high = low / step, low
    for _ in range(_HALVINGS):
        middle = float(np.sqrt(low * high))
        low, high = (low, middle) if holds(middle) else (middle, high)
    return float(np.sqrt(low * high))
