"""Where the training spectra of a quantity lie, and whether a batch of new ones lies there too.

One spectrum from another instrument or season looks ordinary, but the mean of a batch does not.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian

_CHANCE = 1e-3  # the false-alarm rate: how often a batch like the training data is flagged
# A larger batch counts as this many samples, or it would show shifts that are too small to matter.
MOST_SAMPLES = 30
_RIDGE = 1e-10  # a share of each channel's variance, since filters may overlap or repeat


@dataclass(frozen=True, eq=False)
class BatchShiftTest:
    """A model of the training spectra: each channel is a parabola in the value, plus scatter."""

    centre: float  # the mean training value; the parabola is in the distance from it
    parabola: Floats  # 3 × channels: the quadratic, linear and constant coefficients
    parabola_covariance: (
        Floats  # 3 × 3: the covariance of those coefficients, in units of the scatter
    )
    scatter: Floats  # channels × channels: the covariance of the residuals
    n_samples: int  # the number of independent training samples
    feature_covariance: Floats  # of the spectra after the model's preprocessing

    @classmethod
    def of(
        cls, outputs: Floats, features: Floats, values: Floats, n_samples: int
    ) -> "BatchShiftTest":
        """Return the least-squares fit to these spectra, which come from `n_samples` samples."""
        centre = float(values.mean())
        design = np.vander(values - centre, 3)
        inverse = np.linalg.pinv(design / (sizes := np.abs(design).max(axis=0))) / sizes[:, None]
        parabola = inverse @ outputs
        scatter = _covariance(outputs - design @ parabola) * n_samples / max(n_samples - 3, 1)
        return cls(
            centre=centre,
            parabola=parabola,
            parabola_covariance=inverse @ inverse.T * len(values) / n_samples,
            scatter=scatter + np.diag(_RIDGE * outputs.var(axis=0) + 1e-200),
            n_samples=n_samples,
            feature_covariance=_covariance(features),
        )

    def departures(self, outputs: Floats, values: Floats) -> Floats:
        """Return how far each spectrum lies from those of its value, in standard deviations.

        The direction in which the quantity moves the channels is left out, or a batch of rich
        samples would stand out. So there is one column fewer than there are channels.
        """
        offsets = values - self.centre
        whitener = Gaussian(self.scatter).whitener
        tangent = np.array([2 * offsets.mean(), 1, 0]) @ self.parabola @ whitener
        across = np.linalg.svd(tangent[None])[2][1:].T
        return np.asarray((outputs - np.vander(offsets, 3) @ self.parabola) @ whitener @ across)

    def of_one_kind(self, outputs: Floats, values: Floats, is_inside: Bools) -> Bools:
        """Return which spectra make up the batch: those that are inside, and any like them.

        Likeness is a chi-squared test of the Mahalanobis distance from the mean residual of those
        inside. If none is inside, all count. The rest are left out, since a foreign material among
        good samples says nothing of the instrument.
        """
        if not is_inside.any():
            return ~is_inside
        whitened = Gaussian(self.scatter).whiten(outputs - self.expected(values))
        distances = ((whitened - whitened[is_inside].mean(axis=0)) ** 2).sum(axis=1)
        return np.asarray(
            is_inside | (distances < scipy.special.chdtri(len(self.scatter), _CHANCE))
        )

    def expected(self, values: Floats) -> Floats:
        """Return the usual spectrum at each of these values."""
        return np.asarray(np.vander(values - self.centre, 3) @ self.parabola)

    def differs(self, outputs: Floats, values: Floats) -> bool:
        """Return whether the mean of these samples departs from training, by Hotelling's T² test.

        T² is the sum of the squared mean `departures`, each over its variance, and is compared with
        the F distribution. That variance includes the uncertainty of the parabola. With too few
        samples for the test, the answer is False.
        """
        count, freedom = len(values), len(self.scatter) - 1
        if count < 2 or not 0 < freedom < self.n_samples - 3:
            return False
        departures = self.departures(outputs, values)
        terms = np.vander(values - self.centre, 3).mean(axis=0)
        # Rows that vary less than samples do may be scans of one sample. They then share a part of
        # their error, which averaging does not reduce.
        least_usual = scipy.special.chdtri(count - 1, 1 - _CHANCE) / (count - 1)
        shared = (1 - departures.var(axis=0, ddof=1) / least_usual).clip(0)
        variances = (
            shared
            + (1 - shared) / min(count, MOST_SAMPLES)
            + terms @ self.parabola_covariance @ terms
        )
        t_squared = float((departures.mean(axis=0) ** 2 / variances).sum())
        within = self.n_samples - 3
        ratio = t_squared * (within - freedom + 1) / (within * freedom)
        return bool(scipy.special.fdtrc(freedom, within - freedom + 1, ratio) < _CHANCE)

    def widened_by(self, outputs: Floats, values: Floats, n_samples: int) -> "BatchShiftTest":
        """Return this model adapted to another instrument, from a few of its samples.

        The `outputs` already have that instrument's offsets removed. Its spectra may scatter more,
        and their mean is known only as well as those samples show it.
        """
        residuals = outputs - self.expected(values)
        observed = _covariance(residuals) * n_samples / (n_samples - 1)
        growth = max(1.0, float(np.trace(np.linalg.solve(self.scatter, observed))) / len(observed))
        covariance = self.parabola_covariance + np.diag([0, 0, 1 / n_samples])
        parabola = self.parabola + np.outer([0, 0, 1], residuals.mean(axis=0))
        return replace(
            self,
            parabola=parabola,
            scatter=growth * self.scatter + observed,
            parabola_covariance=covariance,
        )


def _covariance(spectra: Floats) -> Floats:
    return np.atleast_2d(np.cov(spectra.T, ddof=0))
