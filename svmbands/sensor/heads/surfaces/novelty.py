"""Novelty detection: telling a spectrum that belongs to none of the trained classes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from svmbands.core.arrays import Floats
from svmbands.core.gaussian import Gaussian
from svmbands.preprocess.chain import Preprocessing, Step
from svmbands.preprocess.spectral import Absorbance, Shape, ignores_brightness
from svmbands.selection.training_set import TrainingSet

_RIDGE = 1e-9  # a share of each channel's variance; classes may have no spread of their own
_SINGLE = 1e4  # terms up to this size leave three digits of a distance in single precision
_BRIGHTER = 1.5  # so many times brighter, or darker, than all training spectra is another material
_FEWEST_BEYOND = 10  # held-out groups past a quantile, for it to be trusted without extrapolation


@dataclass(frozen=True, eq=False)
class Novelty:
    """A test that calls a spectrum unknown if its Mahalanobis distance to every class is large."""

    space: Preprocessing  # turns the filters' outputs into features, by any of shape and absorbance
    means: Floats  # classes × features
    whiteners: Floats  # classes × features × features
    brightness: Floats | None  # the accepted range of the mean output, if `space` removes it
    threshold: float = 1.0  # on the squared Mahalanobis distance

    @classmethod
    def fit(cls, pixels: TrainingSet, preprocessing: Preprocessing) -> "Novelty":
        """Return the test with a Gaussian fitted to the filters' outputs for each class.

        Each class's covariance is shrunk toward the pooled one, the more so the fewer samples it
        has. If the classifier's `preprocessing` ignores brightness, so do the distances, and
        brightness is only checked against a wide range. `at_rate` sets the threshold.
        """
        steps: list[Step] = []
        X, levels, brightness = pixels.X, pixels.X.mean(axis=1), None
        if ignores_brightness(preprocessing) and X.shape[1] > 1 and levels.min() > 0:
            steps, X = [Shape()], Shape().apply(X)
            brightness = np.array([levels.min() / _BRIGHTER, levels.max() * _BRIGHTER])
        if preprocessing.step(Absorbance):
            steps.append(Absorbance.fit(X))
            X = steps[-1].apply(X)
        # A shape's last channel follows from the rest.
        X = X[:, :-1] if brightness is not None else X
        members = [X[pixels.strata == label] for label in np.unique(pixels.strata)]
        covariances = np.array([np.atleast_2d(np.cov(each.T, ddof=0)) for each in members])
        pooled = covariances.mean(axis=0) + np.diag(_RIDGE * X.var(axis=0) + 1e-200)
        counts = np.array(list(map(len, members)))[:, None, None] / pixels.copies
        # The pooled covariance weighs as much as one sample for each feature.
        shares = X.shape[1] / (X.shape[1] + counts)
        whiteners = [
            Gaussian(each).whitener for each in (1 - shares) * covariances + shares * pooled
        ]
        means = np.array([each.mean(axis=0) for each in members])
        return cls(Preprocessing(steps), means, np.array(whiteners), brightness)

    def at_rate(self, distances: Floats, weights: Floats, n_groups: int, rate: float) -> "Novelty":
        """Return the test with the threshold that a share `rate` of held-out `distances` exceed.

        If too few groups lie that far out, the tail is extrapolated as a log-normal one from the
        median and the 90th percentile, and the higher of the two thresholds is taken.
        """
        median, upper, threshold = np.quantile(
            distances, [0.5, 0.9, 1 - rate], weights=weights, method="inverted_cdf"
        )
        if rate * n_groups < _FEWEST_BEYOND:
            steps = scipy.special.ndtri(1 - rate) / scipy.special.ndtri(0.9)
            threshold = max(threshold, median * (upper / max(median, 1e-9)) ** steps)
        return replace(self, threshold=float(max(threshold, 1e-6)))

    def ratios(self, outputs: Floats) -> Floats:
        """Return each spectrum's squared distance to the nearest class, over the threshold.

        A ratio above 1 means unknown. A spectrum outside the range of brightness gets at least 2.
        """
        n_features = self.means.shape[1]
        X = self.space.apply(outputs)[:, :n_features] - self.centre
        whitened = (self.whiteners[0].T @ X.T).clip(-1e12, 1e12).astype(self._quadrics.dtype)
        # A squared distance is linear in the features and their products, so these are computed
        # once for all classes.
        terms, start = np.empty((self._quadrics.shape[1], len(X)), whitened.dtype), 0
        for feature, values in enumerate(whitened):
            np.multiply(
                whitened[feature:],
                values,
                out=terms[start : (start := start + n_features - feature)],
            )
        terms[start:-1], terms[-1] = whitened, 1
        ratios = ((self._quadrics @ terms).min(axis=0) / self.threshold).clip(0, 1e30)
        if self.brightness is not None:
            levels = outputs @ np.full(outputs.shape[1], 1 / outputs.shape[1])
            is_other = (levels < self.brightness[0]) | (levels > self.brightness[1])
            ratios = np.maximum(ratios, 2 * is_other)
        return np.asarray(ratios)

    @cached_property
    def centre(self) -> Floats:
        """Return the mean of the classes' means."""
        return np.asarray(self.means.mean(axis=0))

    @cached_property
    def _quadrics(self) -> Floats:
        """Return the coefficients of each class's squared distance, as classes × terms.

        The terms are the products of the features, the features themselves, and 1. The features are
        whitened by the first class, which keeps the terms from cancelling.
        """
        turns = np.linalg.solve(self.whiteners[0], self.whiteners)
        offsets = np.einsum("cf,cfg->cg", self.centre - self.means, self.whiteners)
        first, second = np.triu_indices(self.means.shape[1])
        squares = (turns @ turns.transpose(0, 2, 1))[:, first, second] * (1 + (first != second))
        slopes = 2 * np.einsum("cfg,cg->cf", turns, offsets)
        quadrics = np.column_stack([squares, slopes, (offsets**2).sum(axis=1)])
        return quadrics.astype(np.float32) if np.abs(quadrics).max() < _SINGLE else quadrics
