"""Whether a spectrum is that of some trained gases, allowing for how a gas's own spectrum varies.

A gas has several *variants*, which are its spectra at other thicknesses and over other ground, and
a measured spectrum is fitted as a sum of them. Saturation may still change each band's depth by
some factor, but never makes a gas absorb where it is transparent. So the error allowed in a band
goes with the depth there.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from svmbands.core.arrays import Floats, Ints
from svmbands.core.gaussian import Gaussian

# The least cosine at which two whitened spectra point the same way. It is that of about 45°: any
# further off, more of a spectrum lies across a gas than along it.
MIN_COSINE = 0.7
# The least cosine at which two whitened spectra are those of the same thing. It is that of about
# 25°, which is how far one thing's spectrum turns with its thickness and its ground.
SAME_COSINE = 0.9
# The greatest error in one band's depth, as a share of that depth, which comes about as narrow
# lines saturate. An error of this size alone uses up the whole misfit that is allowed.
DEPTH_ERROR = 0.6
# The greatest error of a gas's spectrum in any direction, in radians. A signature is learned, or
# computed, no better. An error of this size alone uses up the whole misfit that is allowed.
SHAPE_ERROR = 0.1
# The usual size of those two errors, as a share of the greatest. Likelihoods use the usual size.
_USUAL = 0.4
# The significance level of the tests on a spectrum. Noise and clutter alone give a gas's spectrum a
# misfit above 1 with this probability.
CHANCE = 1e-3
# The log odds of an intruder above which one gas, or a mixture, is given up. One gas stands until
# an intruder is e times as likely. Two gases can add up to nearly anything smooth, and are rarer
# outdoors than dust, so a mixture must be e⁴ = 55 times as likely as an intruder.
_ODDS_ONE, _ODDS_MIXED = 1.0, -4.0


@dataclass(frozen=True, eq=False)
class MeanSpectrum:
    """A mean spectrum, how well it is known, and what else than a gas it might be."""

    spectrum: Floats
    covariance: Floats  # of the spectrum's error, from noise and clutter
    noise: Floats  # each band's standard deviation, which sets the scale of angles
    intruder: Floats  # the covariance of smooth changes, to any scale

    def misfit(self, variants: Floats) -> float:
        """Return the spectrum's distance from the nearest non-negative sum of these rows.

        It is a Mahalanobis distance, scaled so that up to 1 the spectrum may be such a sum.
        """
        return self._fit(variants)[0]

    def gas_sizes(self, variants: Floats) -> Floats:
        """Return how much each gas adds to the best fit of all, in units of the noise.

        `variants` is gases × variants × bands.
        """
        by_gas = self._fit_either_sign(variants)[1].sum(axis=1)
        return np.asarray(np.linalg.norm(by_gas / self.noise, axis=1))

    def least_misfit(self, variants: Floats) -> float:
        """Return the misfit to these rows in absorption or in emission, whichever is less."""
        return self._fit_either_sign(variants)[0]

    def anomaly(self, variants: Floats) -> float:
        """Return a figure that is above 1 if these gases do not explain the spectrum.

        `variants` is gases × variants × bands. The figure is the greater of two: the misfit with
        the better sign, and 1 plus the amount by which the log odds of a smooth intruder against
        the gases exceed `_ODDS_ONE`, or for a mixture `_ODDS_MIXED`.
        """
        misfit, parts = self._fit_either_sign(variants)
        by_gas = parts.sum(axis=1)
        errors = _USUAL**2 * self._depth_errors(by_gas.sum(axis=0)) / len(self.noise)
        # Both are marginal likelihoods, which penalise a model for its freedom. So few bands, which
        # either model could fit, favour neither.
        odds = self._smooth_likelihood[0] - self._likelihood(by_gas.T @ by_gas + errors)[0]
        return max(misfit, 1 + odds - (_ODDS_ONE if len(variants) == 1 else _ODDS_MIXED))

    def sharpness(self) -> float:
        """Return a figure that is above 1 if the spectrum has features that no smooth change has.

        It is √(χ² / limit), for the spectrum's χ² as a smooth change.
        """
        return float(np.sqrt(self._smooth_likelihood[1] / self._limit))

    def cosine(self, variants: Floats) -> float:
        """Return the absolute cosine of the spectrum's whitened angle to the nearest row."""
        error = Gaussian(self.covariance)
        rows = error.directions(variants.reshape(-1, len(self.noise)))
        return float(np.abs(rows @ error.directions(self.spectrum)).max(initial=0).clip(max=1))

    @cached_property
    def _smooth_likelihood(self) -> tuple[float, float]:
        return self._likelihood(self._smooth)

    @cached_property
    def _limit(self) -> float:
        """Return the χ² that noise and clutter exceed with the probability `CHANCE`."""
        return float(scipy.special.chdtri(len(self.noise), CHANCE))

    @property
    def _smooth(self) -> Floats:
        """Return the covariance of smooth changes, scaled to the size of this spectrum."""
        size = ((self.spectrum / self.noise) ** 2).sum()
        return np.asarray(self.intruder * size / (self.intruder.diagonal() / self.noise**2).sum())

    def _depth_errors(self, fit: Floats) -> Floats:
        return np.diag((DEPTH_ERROR * fit) ** 2)

    def _shape_errors(self, fit: Floats) -> Floats:
        return np.diag((SHAPE_ERROR * np.linalg.norm(fit / self.noise) * self.noise) ** 2)

    def _likelihood(self, covariance: Floats) -> tuple[float, float]:
        """Return the spectrum's log likelihood and χ², if it were drawn from this covariance.

        The spectrum's own error, and the usual error of shape, are added to the covariance.
        """
        errors = _USUAL**2 * self._shape_errors(self.spectrum) / len(self.noise)
        model = Gaussian(covariance + errors + self.covariance)
        return float(model.log_density(self.spectrum)), float(model.squared_distance(self.spectrum))

    def _fit_either_sign(self, variants: Floats) -> tuple[float, Floats]:
        """Return the better of the fits in absorption and in emission."""
        return min(self._fit(variants), self._fit(-variants), key=lambda fit: fit[0])

    def _fit(self, variants: Floats) -> tuple[float, Floats]:
        """Return the misfit by non-negative least squares, and each row's part of the sum."""
        from scipy.optimize import nnls  # slow to import, and most jobs fit nothing

        rows = variants.reshape(-1, len(self.noise))
        chance_errors = self._limit * self.covariance
        errors = self._shape_errors(self.spectrum)
        # The allowed errors depend on the fit, and the fit on them, so the two are found in turn.
        for _ in range(3):
            whiten = Gaussian(chance_errors + errors).whitener
            columns = (rows @ whiten).T
            sizes = np.linalg.norm(columns, axis=0) + 1e-150
            amounts, distance = nnls(columns / sizes, self.spectrum @ whiten, maxiter=500)
            fit = amounts / sizes @ rows
            errors = self._shape_errors(fit) + self._depth_errors(fit)
        return float(distance), ((amounts / sizes)[:, None] * rows).reshape(variants.shape)


@dataclass(frozen=True, eq=False)
class GasShapes:
    """How each gas may look. All rows have the sign of one kind of contrast."""

    thin: Floats  # gases × variants × bands; the first variant is the signature
    thick: Floats  # gases × bands: well past the thickest that was trained on
    intruder: Floats  # bands × bands: the covariance of smooth changes, at the size of the noise

    @property
    def signatures(self) -> Floats:
        """Return each gas's signature, as gases × bands."""
        return self.thin[:, 0]

    def take(self, bands: Ints) -> "GasShapes":
        """Return the shapes in these bands only."""
        square = np.ix_(bands, bands)
        return GasShapes(self.thin[..., bands], self.thick[:, bands], self.intruder[square])

    def also_scaled(self, gains: Floats) -> "GasShapes":
        """Return the shapes with one more variant of each gas: its signature times `gains`.

        That is how the gas looks where each band's contrast is so many times the usual one.
        """
        scaled = self.signatures * gains
        scaled *= np.where((scaled * self.signatures).sum(axis=1, keepdims=True) < 0, -1, 1)
        return replace(self, thin=np.concatenate([self.thin, scaled[:, None]], axis=1))

    def of(self, gases: Sequence[int]) -> Floats:
        """Return all variants of these gases, with the thick one last: gases × variants × bands."""
        return np.concatenate([self.thin[list(gases)], self.thick[list(gases), None]], axis=1)

    def least_anomaly(self, measured: MeanSpectrum) -> float:
        """Return a spectrum's least anomaly as one gas at any thickness, or failing that as two.

        Those two are the gases that add most when all are fitted together.
        """
        gases = range(len(self.thin))
        alone = min(measured.anomaly(self.of([gas])) for gas in gases)
        if alone <= 1 or len(gases) == 1:
            return alone
        pair = np.argsort(measured.gas_sizes(self.of(gases)))[-2:].tolist()
        return min(alone, measured.anomaly(self.of(pair)))

    def may_explain(self, measured: MeanSpectrum) -> bool:
        """Return whether one or two of the gases may have made this spectrum.

        A sharp spectrum that merely points along a gas passes too. The core of a plume may be so
        thick that only its place in the spectrum is still that of the gas.
        """
        alike = measured.cosine(self.of(range(len(self.thin)))) >= MIN_COSINE
        return (alike and measured.sharpness() > 1) or self.least_anomaly(measured) <= 1
