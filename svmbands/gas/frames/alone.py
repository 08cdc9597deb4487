"""The stripes and the clutter of a cube that stands alone, with no reference image.

Its ground holds roofs, water and flares, and a few such pixels would steer a plain mean or
covariance. So each pixel is weighed as under Student's t: the farther out, the less it counts.
"""

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import median
from svmbands.gas.detection import clutter

_FREEDOM = 4  # tails as heavy as those of real ground; Gaussian noise loses little by it
_ROUNDS = 6  # each cuts the pull of a few outliers about tenfold
_FEWEST_ROWS = 12  # the mean of fewer would add more than 4 % to the noise


def column_means(frame: Floats, clear: Bools) -> Floats:
    """Columns × bands. Each column of a push-broom image has its own detector, and so a stripe."""
    frame = np.where(clear[..., None], frame, 0)
    rough = frame - _weighted_means(frame, clear.astype(float), clear)
    ground = Gaussian(ground_covariance(clutter.sample(rough, clear)))
    return _weighted_means(frame, clear / (_FREEDOM + ground.squared_distance(rough)), clear)


def ground_covariance(residuals: Floats) -> Floats:
    """Of pixels × bands. For Gaussian noise, it is the plain covariance."""
    moment = clutter.covariance(residuals)
    if len(residuals) < 2:
        return moment
    usual = scipy.special.chdtri(len(moment), 0.5)  # the median distance in Gaussian noise
    residuals = np.asfortranarray(residuals)  # as `covariance` reads them
    distances = Gaussian(moment).squared_distance(residuals)
    for _ in range(_ROUNDS):
        moment = clutter.covariance(residuals / np.sqrt(_FREEDOM + distances)[:, None])
        distances = Gaussian(moment).squared_distance(residuals)
        scale = float(median(distances)) / usual or 1.0
        moment, distances = scale * moment, distances / scale
    return moment


def _weighted_means(frame: Floats, weights: Floats, clear: Bools) -> Floats:
    sums = np.einsum("rc,rcb->cb", weights, frame)
    totals = weights.sum(axis=0)[:, None] + 1e-300
    enough = clear.sum(axis=0)[:, None] >= _FEWEST_ROWS
    return np.asarray(np.where(enough, sums / totals, sums.sum(axis=0) / totals.sum()))
