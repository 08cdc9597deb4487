"""The covariance of everything in a residual that is not plume: noise and clutter."""

from functools import lru_cache

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import median, quantile
from svmbands.core.seeds import uniform_hash
from svmbands.gas.detection.pooling import POOLED_PIXELS
from svmbands.gas.detection.shapes import CHANCE

# The number of pixels from which statistics are taken. They fix a standard deviation to 0.6 %, and
# a drift that is fitted to them adds no noise.
SAMPLE = 14_000
# The number of pixels for a step that is repeated many times over. They fix a detection limit to
# 1 %, and a plume that covers a hundredth of the frame still has dozens among them.
SMALL_SAMPLE = 6000
# The weight of the cells' covariance against the pixels' in `pooled_ground`. Pooling cuts the
# noise's variance by 50. Half of that weight leaves a covariance that few cells can fix.
_GROUND_WEIGHT = 25


def sample(cube: Floats, where: Bools) -> Floats:
    """Return up to about `SAMPLE` of the pixels in a mask, as pixels × bands."""
    return at(cube, np.flatnonzero(thinned(where, SAMPLE)))


def at(cube: Floats, places: Ints) -> Floats:
    """Return the pixels at these flat indices, which count along the rows."""
    return cube.reshape(-1, *cube.shape[2:]).take(places, axis=0)


def thinned(where: Bools, most: int) -> Bools:
    """Return the mask with at most about `most` of its pixels left.

    They are drawn by a hash of their place, so that one pixel more or less moves no other.
    """
    count = np.count_nonzero(where)
    return where if count <= most else where & (_place_hashes(where.shape) < most / count)


@lru_cache(maxsize=4)
def _place_hashes(shape: tuple[int, ...]) -> Floats:
    return uniform_hash(np.arange(np.prod(shape)), 0).reshape(shape)


def covariance(residuals: Floats) -> Floats:
    """Return the second moment of pixels × bands, with outliers clipped, and never singular.

    Each band is clipped at five times the 98th percentile of its size, and a small ridge is added.
    Apart from that ridge, each entry depends on its own two bands alone, so a sensor model may take
    a submatrix.
    """
    if len(residuals) < 2:
        return np.eye(residuals.shape[1])
    place = int(0.98 * (len(residuals) - 1) + 0.5)
    clipped = np.array(residuals.T, order="C")
    for band in clipped:
        size = np.abs(band)
        if np.count_nonzero(size < size.max() / 5) > place:  # else there is nothing to clip
            limit = 5 * np.partition(size, place)[place]
            band.clip(-limit, limit, out=band)
    moment = clipped @ clipped.T / len(residuals)
    ridge = 1e-9 + (len(moment) / len(residuals)) ** 2
    return moment + np.diag(ridge * moment.diagonal() + 1e-60)


def robust_spread(scores: Floats) -> Floats:
    """Return the standard deviation that the median absolute score implies, 1.4826 × MAD."""
    sizes = np.abs(scores.T, order="C")
    return np.asarray(np.maximum(1.4826 * median(sizes.T), 1e-6 * sizes.max(axis=-1) + 1e-300))


def clipped_spread(scores: Floats) -> Floats:
    """Return the root mean square along the first axis, with far outliers clipped.

    Scores are clipped where Gaussian noise would put any of them only by `CHANCE`, which is at
    about five robust standard deviations. A plume or a flare then cannot inflate the spread.
    """
    limit = -scipy.special.ndtri(CHANCE / len(scores)) * robust_spread(scores)
    return np.asarray(np.sqrt((np.clip(scores, -limit, limit) ** 2).mean(axis=0)))


def pooled_ground(pixel: Floats, pooled: Floats) -> Floats:
    """Return the covariance that a pooled score must see through.

    It is a weighted sum of the covariances of pixels and of cells, scaled so that white noise has
    the size that it has in a single pixel.
    """
    return (pixel + _GROUND_WEIGHT * pooled) / (1 + _GROUND_WEIGHT / POOLED_PIXELS)


def leading_part(moment: Floats, noise: Gaussian) -> Floats:
    """Return the part of a covariance in the directions that stand well above its floor."""
    axes = noise.principal_axes(moment)
    return axes.moment(above_floor(axes.variances))


def above_floor(variances: Floats) -> Floats:
    """Return each variance less their floor, or 0 if it is not over twice that floor.

    The variances are in units of the noise's. The floor is their lower quartile, and at least 1.
    """
    floor = max(1.0, float(np.quantile(variances, 0.25)))
    return np.where(variances > 2 * floor, variances - floor, 0)


def widespread_clutter(
    residuals: Floats, scene: Floats, noise: Gaussian, plume_free: Floats | None
) -> Floats:
    """Return a generous covariance of how the background may have changed, whatever the plume.

    A scene changes over time in the spectral directions in which it varies from place to place, and
    in those in which its plume-free cubes differ. Both are scaled to this frame's residuals.
    """
    clutter = np.zeros_like(scene)
    for moment, least in ((scene, 0.0), (plume_free, 1.0)):
        if moment is not None:
            part = leading_part(moment, noise)
            values, vectors = np.linalg.eigh(part)
            if values[-1] > 0:
                change = quantile(np.abs(residuals @ vectors[:, -1]), 0.8) ** 2 / values[-1]
                clutter += 2 * part * max(change, least)
    return clutter
