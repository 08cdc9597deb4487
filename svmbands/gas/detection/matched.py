"""Matched filters for known gases, in standard deviations of plume-free pixels."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from svmbands.core.arrays import Floats, Ints
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import median, project, squared_lengths
from svmbands.gas.detection.clutter import clipped_spread
from svmbands.gas.detection.pooling import OBVIOUS
from svmbands.gas.detection.shapes import CHANCE

# The table behind `evidence` has so many entries to a standard deviation. It ends at an obvious
# plume's score, since the correction is small from there on.
_STEPS = 1024
# The least size of an output in `_damping`, as a share of the mean size. The logarithm of a smaller
# one would depend on rounding.
_SMALLEST = 0.01


@dataclass(frozen=True, eq=False)
class Targets:
    """What to look for and what to ignore, as rows of changes in each band's signal."""

    signatures: Floats  # one for each gas
    variants: Floats  # the gases when thick, or over unusual ground
    nulls: Floats  # what no filter may respond to, at a strength at which it may occur
    lookalikes: Floats  # the interferents when thin, thick, or over unusual ground
    two_sided: bool  # a plume may brighten a pixel as well as darken it

    @classmethod
    def plain(cls, signatures: Floats, two_sided: bool = True) -> "Targets":
        """Return targets with only these signatures: no other variants, nulls or interferents."""
        return cls(signatures, signatures, signatures[:0], signatures[:0], two_sided)

    def take(self, bands: Ints, two_sided: bool) -> "Targets":
        """Return the targets in these bands only."""
        rows = (self.signatures, self.variants, self.nulls, self.lookalikes)
        signatures, variants, nulls, lookalikes = (each[:, bands] for each in rows)
        return Targets(signatures, variants, nulls, lookalikes, two_sided)

    def clutter(self, covariance: Floats) -> Floats:
        """Return a covariance with the nulls added, which is all that a filter must suppress."""
        return np.asarray(covariance + self.nulls.T @ self.nulls)


@dataclass(frozen=True, eq=False)
class MatchedFilters:
    """One frame's filters.

    Real clutter has heavy tails: a pixel that is odd in other ways is likelier to mimic a gas too.
    So each output is divided by a power, fitted to the frame, of the pixel's Mahalanobis distance
    from the gas's direction. At 0 that is the plain matched filter, and at a half it nears the
    adaptive coherence estimator.
    """

    weights: Floats  # bands × gases
    background: Gaussian
    axes: Floats  # whitened bands × gases: the signatures' directions, of unit length
    variants: Floats  # the directions of the gases' variants, in the same form
    lookalikes: Floats  # the directions of the interferents, in the same form
    two_sided: bool
    damping: Floats  # for each gas, the power of the distance by which its output is divided
    usual_distances: Floats  # for each gas, the clear pixels' median distance from its direction
    levels: Floats  # for each gas, the median of the clear pixels' damped outputs
    spreads: Floats  # for each gas, the standard deviation of those outputs

    @classmethod
    def fit(cls, clear: Floats | None, background: Gaussian, targets: Targets) -> "MatchedFilters":
        """Return the filters for these targets, calibrated on the plume-free residuals `clear`.

        `background` is the distribution of those residuals. If `clear` is None, as where they are
        few, that distribution is taken to be exact, and nothing is damped.
        """
        weights = background.matched_filter(targets.signatures, targets.nulls)
        # Without interferents the only null is shade, which should not make a pixel count as odd.
        if not targets.lookalikes.size:
            background = Gaussian(targets.clutter(background.covariance))
        axes = background.directions(targets.signatures).T
        zeros: Floats = np.zeros(axes.shape[1])
        damping, usual_distances, levels, spreads = zeros, zeros + 1, zeros, zeros + 1
        if clear is not None:
            distances = _off_axis_distances(background.whiten(clear), axes)
            plain = project(clear, weights)
            damping, usual_distances = _damping(distances, plain), median(distances)
            outputs = plain * (usual_distances / distances) ** damping
            levels = median(outputs)
            spreads = clipped_spread(outputs - levels)

        return cls(
            weights=weights,
            background=background,
            axes=axes,
            variants=background.directions(targets.variants).T,
            lookalikes=background.directions(targets.lookalikes).T,
            two_sided=targets.two_sided,
            damping=damping,
            usual_distances=usual_distances,
            levels=levels,
            spreads=np.where(spreads > 0, spreads, 1),
        )

    def score_weights(self, residual: Floats) -> Floats:
        """Return the factor on each pixel's outputs, with the gases along the last axis.

        It is 1 for a usual pixel, less for one that is odd in other ways, and 0 for one that
        clearly shows an interferent.
        """
        if not self.damping.any() and not self.lookalikes.size:
            return np.ones(len(self.damping))
        whitened = self.background.whiten(residual)
        score_weights = (
            self.usual_distances / _off_axis_distances(whitened, self.axes)
        ) ** self.damping
        if self.lookalikes.size:
            gas = self._best_fit(whitened, self.variants)
            interferent = self._best_fit(whitened, self.lookalikes)
            # A fainter interferent is left to the filters, which are blind to it.
            stands_out = interferent > -scipy.special.ndtri(CHANCE / 2 / self.lookalikes.shape[1])
            # Too few bands cannot tell the two apart, and such a tie must not go by rounding.
            score_weights[stands_out & (interferent > gas * (1 - 1e-6))] = 0
        return np.asarray(score_weights)

    def signed(self, residual: Floats, score_weights: Floats | None = None) -> Floats:
        """Return each pixel's score for each gas, in standard deviations of clear pixels.

        It is positive where the change is like the signature, and negative where it is opposite.
        """
        outputs = project(residual, self.weights)
        outputs *= self.score_weights(residual) if score_weights is None else score_weights
        outputs -= self.levels
        outputs /= self.spreads
        return outputs

    def evidence(self, signed: Floats) -> Floats:
        """Return scores that rise with the evidence of gas, and are standard normal without it.

        Where either sign counts, a signed score s becomes Φ⁻¹(1 − 2 Φ(−|s|)), which is as rare on
        one side alone. Otherwise it stays as it is.
        """
        if not self.two_sided:
            return signed
        size, corrections = np.abs(signed), _one_sided_corrections()
        places = np.fmin(size * _STEPS, len(corrections) - 1).astype(np.intp)
        return np.asarray(size + corrections.take(places))

    def scores(self, residual: Floats) -> Floats:
        """Return the `evidence` of each gas in these residuals."""
        return self.evidence(self.signed(residual))

    def anomaly(self, residual: Floats) -> Floats:
        """Return how much of each pixel the best gas leaves unexplained.

        That is a χ², which is given as the normal deviate that is as rare.
        """
        whitened = self.background.whiten(residual)
        left = squared_lengths(whitened) - (project(whitened, self.axes) ** 2).max(axis=-1)
        # Wilson and Hilferty's cube root makes a chi-square nearly normal, however far out.
        freedom = max(1, whitened.shape[-1] - 1)
        variance = 2 / (9 * freedom)
        return np.asarray(
            (scipy.special.cbrt(left.clip(0) / freedom) - 1 + variance) / np.sqrt(variance)
        )

    def _best_fit(self, whitened: Floats, axes: Floats) -> Floats:
        lengths = project(whitened, axes)
        return np.asarray((np.abs(lengths) if self.two_sided else lengths).max(axis=-1))


@cache
def _one_sided_corrections() -> Floats:
    """Return a table of what `evidence` adds to the size of a two-sided score.

    Each entry is for the middle of its step, so none is for a score of 0, which is minus infinity.
    """
    sizes = (np.arange(_STEPS * OBVIOUS) + 0.5) / _STEPS
    log_chance = np.log(2) + scipy.special.log_ndtr(-sizes)
    return np.asarray(-scipy.special.ndtri_exp(log_chance) - sizes)


def _off_axis_distances(whitened: Floats, axes: Floats) -> Floats:
    """Return, for each pixel and gas, 1 + (squared distance across the gas's direction) / bands."""
    across = squared_lengths(whitened)[..., None] - project(whitened, axes) ** 2
    return np.asarray(1 + across.clip(0) / len(axes))


def _damping(distances: Floats, outputs: Floats) -> Floats:
    """Return, for each gas, the power of the distance with which its filter's spread grows.

    It is the slope of log |output| against log distance, less two standard errors, and is kept
    between 0 and a half.
    """
    across = np.log(distances)
    across -= across.mean(axis=0)
    sizes = np.abs(outputs - median(outputs))
    up = np.log(np.maximum(sizes, _SMALLEST * sizes.mean(axis=0) + 1e-300))
    leverage = (across**2).sum(axis=0) + 1e-6
    slope = (across * up).sum(axis=0) / leverage
    error = up.std(axis=0) / np.sqrt(leverage)
    return np.asarray(np.clip(slope - 2 * error, 0, 0.5))
