"""Matched filters for known gases, in standard deviations of plume-free pixels."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import median, project, squared_lengths
from svmbands.gas.detection.clutter import robust_spread

_CLIP_SIGMAS = 5  # plume that was not found must not inflate the spread, but heavy tails should
_LOOKALIKE_SIGMAS = 4  # a fainter interferent is left to the filters, which are blind to it
_LOWEST_SCORE = -5.0  # a two-sided score has no lower bound, and nobody asks about that end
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
    axes: Floats  # whitened bands × gases, of unit length, as are the next three
    variants: Floats
    lookalikes: Floats
    seen: Floats  # the gases and their mixtures, as this frame shows them
    two_sided: bool
    damping: Floats  # for each gas, as are the next two
    levels: Floats
    spreads: Floats

    @classmethod
    def fit(cls, clear: Floats, background: Gaussian, targets: Targets) -> "MatchedFilters":
        """`clear` holds plume-free residuals, and `background` is their distribution."""
        axes = background.directions(targets.signatures).T
        weights = background.matched_filter(targets.signatures, targets.nulls)
        distances = _off_axis_distances(background.whiten(clear), axes)
        plain = project(clear, weights)
        damping = _damping(distances, plain)
        outputs = plain / distances**damping
        levels = median(outputs)
        limit = _CLIP_SIGMAS * robust_spread(outputs - levels)
        spreads = np.sqrt((np.clip(outputs - levels, -limit, limit) ** 2).mean(axis=0))
        return cls(
            weights=weights,
            background=background,
            axes=axes,
            variants=background.directions(targets.variants).T,
            lookalikes=background.directions(targets.lookalikes).T,
            seen=axes,
            two_sided=targets.two_sided,
            damping=damping,
            levels=levels,
            spreads=np.where(spreads > 0, spreads, 1),
        )

    def also_like(self, spectra: Floats) -> "MatchedFilters":
        return replace(self, seen=self.background.directions(spectra).T)

    def signed(self, residual: Floats) -> Floats:
        """… × gases; positive where the change is like the signature, and not its opposite."""
        whitened = self.background.whiten(residual)
        outputs = project(residual, self.weights)
        if self.damping.any():
            outputs /= _off_axis_distances(whitened, self.axes) ** self.damping
        outputs -= self.levels
        outputs /= self.spreads
        if self.lookalikes.size:
            gas, other = (self._best_fit(whitened, v) for v in (self.variants, self.lookalikes))
            # Too few bands cannot tell the two apart, and such a tie must not go by rounding.
            outputs[(other > _LOOKALIKE_SIGMAS) & (other > gas * (1 - 1e-6))] = 0
        return outputs

    def evidence(self, signed: Floats) -> Floats:
        """Scores that are higher the likelier the gas, and still standard normal without it.

        Where either sign counts, a score is the one that would be as rare on one side alone.
        """
        if not self.two_sided:
            return signed
        log_chance = np.minimum(np.log(2) + scipy.special.log_ndtr(-np.abs(signed)), 0)
        return np.asarray(np.maximum(-scipy.special.ndtri_exp(log_chance), _LOWEST_SCORE))

    def scores(self, residual: Floats) -> Floats:
        return self.evidence(self.signed(residual))

    def resembles(self, change: Floats, least_cosine: float) -> Bools:
        whitened = change @ self.background.whitener
        length = np.linalg.norm(whitened, axis=-1)
        axes = np.hstack([self.variants, self.seen])
        return np.asarray(self._best_fit(whitened, axes) >= least_cosine * length)

    def _best_fit(self, whitened: Floats, axes: Floats) -> Floats:
        lengths = project(whitened, axes)
        return np.asarray((np.abs(lengths) if self.two_sided else lengths).max(axis=-1))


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
