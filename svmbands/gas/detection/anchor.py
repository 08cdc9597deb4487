"""What is known to be plume-free, against which a frame's own zero is checked."""

from dataclasses import dataclass, replace

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import median
from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection import clutter
from svmbands.gas.detection.background_model import BackgroundModel
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.shapes import SAME_COSINE
from svmbands.gas.frames.alone import ground_covariance
from svmbands.gas.physics.radiance import RadianceModel

# How far each band's zero may drift since the reference image, as a standard deviation in multiples
# of a pixel's noise. A real camera's sky moved by nine times its noise in two minutes.
_ZERO_DRIFT = 4
# How far the camera's gain may drift since the reference image, as a relative standard deviation. A
# change of a few per cent in the whole spectrum is then not taken for gas.
_GAIN_DRIFT = 0.03
# Two grounds count as the same if their standard deviations differ by less than this factor, in
# every spectral direction.
_SAME_GROUND = 2


@dataclass(frozen=True, eq=False)
class ClearSpectrum:
    """A plume-free spectrum, and how others may differ from it."""

    mean: Floats
    covariance: Floats  # of the differences that noise and ground make
    drift: Floats | float = 0.0  # the covariance of those that light and temperature add

    @classmethod
    def of_training(cls, samples: list[BackgroundSample]) -> "ClearSpectrum":
        """Return the typical spectrum of the plume-free training pixels, with their covariance."""
        signal = np.vstack([each.signal for each in samples])
        if samples[0].is_table:
            return cls(signal.mean(axis=0), samples[0].covariance)
        signal = signal[:: 1 + len(signal) // clutter.SAMPLE]
        return cls(median(signal), ground_covariance(signal - signal.mean(axis=0)))

    @classmethod
    def of_reference(cls, model: BackgroundModel, radiance_model: RadianceModel) -> "ClearSpectrum":
        """Return what a frame without gas shows as its change since the reference image.

        That is no change, give or take a drift of the zero, of the gain and of the ground's warmth.
        """
        usual = median(model.signal) * ~radiance_model.logarithmic
        warming = usual * (1 - radiance_model.air) * (radiance_model.air > 0)
        drift = np.array([_GAIN_DRIFT * usual, warming])
        return cls(0 * usual, _ZERO_DRIFT**2 * model.sample.noise, drift.T @ drift)

    def with_ground_of(self, model: BackgroundModel) -> "ClearSpectrum":
        """Return a copy whose covariance is the mean of this one and that of a frame's pixels."""
        return replace(self, covariance=(self.covariance + model.pixel.covariance) / 2)

    def has_ground_of(self, model: BackgroundModel) -> bool:
        """Return whether a frame's ground varies about as these spectra do, in every direction."""
        frame_ground = Gaussian(ground_covariance(model.signal - model.signal.mean(axis=0)))
        ratios = frame_ground.principal_axes(self.covariance).variances
        return bool(np.abs(np.log(ratios.clip(1e-300))).max() < 2 * np.log(_SAME_GROUND))

    def gas_in(
        self, spectrum: Floats, targets: Targets, threshold: float, cosine: float = SAME_COSINE
    ) -> Floats | None:
        """Return the matched filter of the gas that a spectrum shows, or None if it shows none.

        The spectrum's difference from the mean must score above `threshold` for some variant of a
        gas. After whitening, it must also point along that variant with at least this `cosine`.
        """
        variation = self._non_gas_variation(targets)
        axes, whitened = (
            variation.directions(targets.variants),
            variation.whiten(spectrum - self.mean),
        )
        readings = np.abs(axes @ whitened) if targets.two_sided else axes @ whitened
        if readings.max() <= max(threshold, cosine * float(np.linalg.norm(whitened))):
            return None
        axis = axes[readings.argmax()]
        return np.asarray(variation.whitener @ axis * np.sign(axis @ whitened))

    def without_gas(self, spectrum: Floats, weights: Floats, targets: Targets) -> Floats:
        """Return the plume-free mean, plus the drift that a spectrum shows beside its gas.

        The gas that the `weights` read is taken out first. Of the rest, only the part that is
        likely to be drift or a null is kept.
        """
        variation, change = self._non_gas_variation(targets), spectrum - self.mean
        rest = change - (change @ weights) * (variation.covariance @ weights)
        drifts = variation.covariance - self.covariance
        return np.asarray(self.mean + drifts @ variation.whitener @ variation.whiten(rest))

    def _non_gas_variation(self, targets: Targets) -> Gaussian:
        """Return the distribution of all differences from the mean that are not gas."""
        return Gaussian(targets.clutter(self.covariance + self.drift))
