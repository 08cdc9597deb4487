"""Correcting a quantity's model by a few known samples, as a Bayesian linear regression.

The model's errors on those samples are explained by a bias, a change of slope, a change of every
weight, and noise. The weights may move as far as if the whole training set counted as seven
samples, so a few known samples weigh about as much as it does. The noise is at least that of
training, and the correction is averaged over its size, which a few samples cannot fix.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from svmbands.core.arrays import Floats
from svmbands.selection.prediction_intervals import COVERAGE, PredictionIntervals
from svmbands.sensor.heads.quantity.head import QuantityHead
from svmbands.solver.regressor import Regressor

_TRAINING_COUNTS_AS = 7  # samples; on real pairs of instruments, 3 to 15 do about as well
_SLOPE_CHANGE = 0.2  # the prior standard deviation of the change of slope
_WORST_SLOPE_CHANGE = 0.5  # the wider prior that the intervals assume where the samples cannot tell
_NOISE_FACTORS = np.geomspace(1, 50, 18)  # times the error in training
_KNOTS = 9
_UNSEEN = (
    1e-12  # a share of the largest variance; SNV leaves directions in which spectra never vary
)
_NORMAL_HALF_WIDTH = float(scipy.special.ndtri((1 + COVERAGE) / 2))


@dataclass(frozen=True, eq=False)
class Refit:
    """A corrected model, and its errors on the known samples when each is left out in turn."""

    regressor: Regressor
    intervals: PredictionIntervals
    held_out_errors: Floats


def refitted(head: QuantityHead, features: Floats, values: Floats) -> Refit:
    """Return the head's model as corrected by known samples, with one row of `features` each."""
    predicted = head.regressor.predict(features)
    errors, centred = values - predicted, features - features.mean(axis=0)
    along = predicted - predicted.mean()
    by_weights = centred @ _weight_covariance(head)  # for a noise of 1

    # Contrasts between the samples are blind to the bias, which may be of any size.
    contrasts = scipy.linalg.null_space(np.ones((1, len(values))))
    least_noise = max(head.intervals.mean_half_width / _NORMAL_HALF_WIDTH, 1e-6 * head.spread)
    noises = least_noise * _NOISE_FACTORS
    covariances = np.multiply.outer(noises**2, np.eye(len(values)) + by_weights @ centred.T)
    covariances = (
        contrasts.T @ (covariances + _SLOPE_CHANGE**2 * np.outer(along, along)) @ contrasts
    )
    precisions = contrasts @ np.linalg.inv(covariances) @ contrasts.T
    pulls = precisions @ errors  # noises × samples

    # Before the samples are seen, a noise that is twice as large is half as likely.
    log_posterior = -(np.linalg.slogdet(covariances)[1] + pulls @ errors) / 2 - np.log(noises)
    posterior = scipy.special.softmax(log_posterior)

    slope = 1 + _SLOPE_CHANGE**2 * float(posterior @ pulls @ along)
    regressor = _scaled(head.regressor, slope)
    regressor = replace(
        regressor, weights=regressor.weights + posterior * noises**2 @ pulls @ by_weights
    )
    bias = float((values - regressor.predict(features)).mean())

    held_out_variances = 1 / np.einsum("nii->ni", precisions)
    slope_errors = _slope_errors(_SLOPE_CHANGE**2 * pulls @ along, precisions @ along @ along)
    knots = np.linspace(head.calibrated_range[0], head.calibrated_range[1], _KNOTS)
    # The samples' own distances from their mean are in the held-out variances already.
    beyond = ((knots - values.mean()) ** 2 - values.var()).clip(0)
    variances = held_out_variances.mean(axis=1)[:, None] + np.outer(slope_errors, beyond)
    refitted_widths = [_half_width(posterior, np.sqrt(each)) for each in variances.T]
    half_widths = np.maximum(refitted_widths, head.intervals.half_width(knots))
    return Refit(
        regressor=replace(regressor, intercept=regressor.intercept + bias),
        intervals=PredictionIntervals(knots, half_widths, float(half_widths[1:-1].mean())),
        held_out_errors=posterior @ (pulls * held_out_variances),
    )


def _slope_errors(changes: Floats, precisions: Floats) -> Floats:
    """Return the mean squared error of each estimated change of slope, under the wider prior."""
    usual = _SLOPE_CHANGE**2 - _SLOPE_CHANGE**4 * precisions  # the posterior variance
    worst = 1 / (1 / usual - _SLOPE_CHANGE**-2 + _WORST_SLOPE_CHANGE**-2)
    return np.asarray(worst + (changes * (worst / usual - 1)) ** 2)


def _weight_covariance(head: QuantityHead) -> Floats:
    """Return the prior covariance of the change in the weights, for a noise of 1.

    It is zero for a model from before format 10, which lacks the covariance of its features.
    """
    if head.batch_test is None:
        return np.zeros((len(head.offsets),) * 2)
    covariance = head.batch_test.feature_covariance
    spreads = np.sqrt(covariance.diagonal()).clip(np.finfo(float).tiny ** 0.25)
    scale = np.outer(spreads, spreads)
    inverse = np.linalg.pinv(covariance / scale, _UNSEEN, hermitian=True) / scale
    return np.asarray(inverse / _TRAINING_COUNTS_AS)


def _scaled(regressor: Regressor, factor: float) -> Regressor:
    curved = regressor.curved
    curved = curved and replace(curved, coefficients=factor * curved.coefficients)
    return Regressor(factor * regressor.weights, factor * regressor.intercept, curved)


def _half_width(shares: Floats, spreads: Floats) -> float:
    """Return the half-width that holds 90 % of this mixture of normal distributions."""

    def missed(half_width: float) -> float:
        return float(2 * shares @ scipy.special.ndtr(-half_width / spreads)) - (1 - COVERAGE)

    return float(scipy.optimize.brentq(missed, 0, 2 * spreads.max(), xtol=1e-9 * spreads.min()))
