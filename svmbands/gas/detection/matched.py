"""Matched filters for known gases, in standard deviations of plume-free pixels."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from svmbands.core.arrays import Floats, Ints
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import median, project, squared_lengths
from svmbands.gas.detection.clutter import clipped_spread

_LOOKALIKE_SIGMAS = 4  # a fainter interferent is left to the filters, which are blind to it
_LOWEST_SCORE = -5.0  # a two-sided score has no lower bound, and nobody asks about that end
_STEPS, _LAST = 1024, 16  # to each deviation, in a table of scores that reaches so far
_SMALLEST = 0.01  # of the mean output; the logarithm of a smaller one would hang on rounding


@dataclass(frozen=True, eq=False)
class Targets:
    """What to look for and what to ignore, as rows of changes in each band's signal."""

    signatures: Floats  # one for each gas
    variants: Floats  # the gases when thick, or over unusual ground
    nulls: Floats  # what no filter may respond to, at a strength at which it may occur
    lookalikes: Floats  # the interferents, likewise thin, thick and over unusual ground
    two_sided: bool

    @classmethod
    def plain(cls, signatures: Floats, two_sided: bool = True) -> "Targets":
        return cls(signatures, signatures, signatures[:0], signatures[:0], two_sided)

    def take(self, bands: Ints, two_sided: bool) -> "Targets":
        rows = (self.signatures, self.variants, self.nulls, self.lookalikes)
        signatures, variants, nulls, lookalikes = (each[:, bands] for each in rows)
        return Targets(signatures, variants, nulls, lookalikes, two_sided)

    def clutter(self, covariance: Floats) -> Floats:
        """All that the filters must see through."""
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
    axes: Floats  # whitened bands × gases, of unit length, as are the next two
    variants: Floats
    lookalikes: Floats
    two_sided: bool
    damping: Floats  # for each gas, as are the next three
    usual_distances: Floats
    levels: Floats
    spreads: Floats

    @classmethod
    def fit(cls, clear: Floats | None, background: Gaussian, targets: Targets) -> "MatchedFilters":
        """`clear` holds plume-free residuals, and `background` is their distribution.

        Without them, as where they are few, that distribution is taken at its word.
        """
        weights = background.matched_filter(targets.signatures, targets.nulls)
        if not targets.lookalikes.size:  # the only null is then shade, which makes no pixel odd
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

    def trust(self, residual: Floats) -> Floats:
        """… × gases: the factor on each pixel's outputs, which is 1 for a usual one."""
        if not self.damping.any() and not self.lookalikes.size:
            return np.ones(len(self.damping))
        whitened = self.background.whiten(residual)
        trust = (self.usual_distances / _off_axis_distances(whitened, self.axes)) ** self.damping
        if self.lookalikes.size:
            gas, other = (self._best_fit(whitened, v) for v in (self.variants, self.lookalikes))
            # Too few bands cannot tell the two apart, and such a tie must not go by rounding.
            trust[(other > _LOOKALIKE_SIGMAS) & (other > gas * (1 - 1e-6))] = 0
        return np.asarray(trust)

    def signed(self, residual: Floats, trust: Floats | None = None) -> Floats:
        """… × gases; positive where the change is like the signature, and not its opposite."""
        outputs = project(residual, self.weights)
        outputs *= self.trust(residual) if trust is None else trust
        outputs -= self.levels
        outputs /= self.spreads
        return outputs

    def evidence(self, signed: Floats) -> Floats:
        """Scores that are higher the likelier the gas, and still standard normal without it.

        Where either sign counts, a score is the one that would be as rare on one side alone.
        """
        if not self.two_sided:
            return signed
        size, corrections = np.abs(signed), _one_sided_corrections()
        places = np.fmin(size * _STEPS + 0.5, len(corrections) - 1).astype(np.intp)
        return np.asarray(size + corrections.take(places))

    def scores(self, residual: Floats) -> Floats:
        return self.evidence(self.signed(residual))

    def anomaly(self, residual: Floats) -> Floats:
        """What the best gas leaves of each pixel, as a normal deviate that is as rare."""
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
    sizes = np.arange(_STEPS * _LAST) / _STEPS
    log_chance = np.minimum(np.log(2) + scipy.special.log_ndtr(-sizes), 0)
    return np.asarray(np.maximum(-scipy.special.ndtri_exp(log_chance), _LOWEST_SCORE) - sizes)


def _off_axis_distances(whitened: Floats, axes: Floats) -> Floats:
    """… × gases: 1 plus the squared distance across each gas's direction, for each band."""
    across = squared_lengths(whitened)[..., None] - project(whitened, axes) ** 2
    return np.asarray(1 + across.clip(0) / len(axes))


def _damping(distances: Floats, outputs: Floats) -> Floats:
    """For each gas, the power of the distance with which its filter's spread grows.

    It is the slope of one logarithm against the other, less what chance could give.
    """
    across = np.log(distances)
    across -= across.mean(axis=0)
    sizes = np.abs(outputs - median(outputs))
    up = np.log(np.maximum(sizes, _SMALLEST * sizes.mean(axis=0) + 1e-300))
    leverage = (across**2).sum(axis=0) + 1e-6
    slope = (across * up).sum(axis=0) / leverage
    error = up.std(axis=0) / np.sqrt(leverage)
    return np.asarray(np.clip(slope - 2 * error, 0, 0.5))
