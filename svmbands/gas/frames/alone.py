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

# The degrees of freedom of Student's t. They give tails as heavy as those of real ground, and lose
# little if the noise is Gaussian.
_FREEDOM = 4
# The number of times that the pixels are reweighted. Each cuts the pull of a few outliers about
# tenfold.
_ROUNDS = 6
# The fewest clear pixels from which a column gets its own mean, and not the whole frame's. The mean
# of fewer would add more than 4 % to the noise.
_FEWEST_ROWS = 12


def column_means(frame: Floats, clear: Bools) -> Floats:
    """Return a robust mean of each column's clear pixels, as columns × bands.

    Each column of a push-broom image has its own detector elements, and so a stripe.
    """
    frame = np.where(clear[..., None], frame, 0)
    rough = frame - _weighted_means(frame, clear.astype(float), clear)
    ground = Gaussian(ground_covariance(clutter.sample(rough, clear)))
    return _weighted_means(frame, clear / (_FREEDOM + ground.squared_distance(rough)), clear)


def ground_covariance(residuals: Floats) -> Floats:
    """Return a robust covariance of pixels × bands, which is the plain one for Gaussian noise.

    It is the M-estimate of Student's t, by iterative reweighting. It is scaled so that the median
    Mahalanobis distance is that of Gaussian noise.
    """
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


def ground_threshold(rate: float) -> float:
    """Return the score that ground reaches at this rate, in robust standard deviations.

    It is a quantile of Student's t, scaled to the quartiles of the standard normal distribution.
    """
    scale = scipy.special.ndtri(0.75) / scipy.special.stdtrit(_FREEDOM, 0.75)
    return float(-scale * scipy.special.stdtrit(_FREEDOM, rate))


def _weighted_means(frame: Floats, weights: Floats, clear: Bools) -> Floats:
    sums = np.einsum("rc,rcb->cb", weights, frame)
    totals = weights.sum(axis=0)[:, None] + 1e-300
    enough = clear.sum(axis=0)[:, None] >= _FEWEST_ROWS
    return np.asarray(np.where(enough, sums / totals, sums.sum(axis=0) / totals.sum()))
