"""Telling a spectrum of no trained class: it lies far from each, by that class's own covariance."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from svmbands.core.arrays import Floats
from svmbands.core.gaussian import Gaussian
from svmbands.preprocess.chain import Preprocessing, Step
from svmbands.preprocess.spectral import Absorbance, Shape, ignores_brightness
from svmbands.selection.sampling import TrainingSet

_RIDGE = 1e-9  # of a channel's variance; classes may have no spread of their own
_SINGLE = 1e4  # terms up to this size leave three digits of a distance in single precision
_BRIGHTER = 1.5  # than any training spectrum, or as much darker, is another material
_FEWEST_BEYOND = 10  # held-out groups, for a quantile to rest on them alone


@dataclass(frozen=True, eq=False)
class Novelty:
    space: Preprocessing  # from the filters' outputs: perhaps to their shape, perhaps to absorbance
    means: Floats  # classes × features
    whiteners: Floats  # classes × features × features
    brightness: Floats | None  # its range, where the space has none
    threshold: float = 1.0  # of the squared distance

    @classmethod
    def fit(cls, pixels: TrainingSet, preprocessing: Preprocessing) -> "Novelty":
        """From the filters' outputs.

        It ignores brightness if the classifier's `preprocessing` does.
        """
        steps: list[Step] = []
        X, levels, brightness = pixels.X, pixels.X.mean(axis=1), None
        if ignores_brightness(preprocessing) and X.shape[1] > 1 and levels.min() > 0:
            steps, X = [Shape()], Shape().apply(X)
            brightness = np.array([levels.min() / _BRIGHTER, levels.max() * _BRIGHTER])
        if preprocessing.step(Absorbance):
            steps.append(Absorbance.fit(X))
            X = steps[-1].apply(X)
        X = (
            X[:, :-1] if brightness is not None else X
        )  # a shape's last channel follows from the rest
        members = [X[pixels.strata == label] for label in np.unique(pixels.strata)]
        covariances = np.array([np.atleast_2d(np.cov(each.T, ddof=0)) for each in members])
        pooled = covariances.mean(axis=0) + np.diag(_RIDGE * X.var(axis=0) + 1e-200)
        counts = np.array(list(map(len, members)))[:, None, None] / pixels.copies
        shares = X.shape[1] / (X.shape[1] + counts)  # each class borrows a sample for each feature
        whiteners = [
            Gaussian(each).whitener for each in (1 - shares) * covariances + shares * pooled
        ]
        means = np.array([each.mean(axis=0) for each in members])
        return cls(Preprocessing(steps), means, np.array(whiteners), brightness)

    def at_rate(self, distances: Floats, weights: Floats, n_groups: int, rate: float) -> "Novelty":
        """With the threshold that such held-out `distances` pass at this rate."""
        median, upper, seen = np.quantile(
            distances, [0.5, 0.9, 1 - rate], weights=weights, method="inverted_cdf"
        )
        if rate * n_groups < _FEWEST_BEYOND:  # the tail is then followed on as a log-normal one
            steps = scipy.special.ndtri(1 - rate) / scipy.special.ndtri(0.9)
            seen = max(seen, median * (upper / max(median, 1e-9)) ** steps)
        return replace(self, threshold=float(max(seen, 1e-6)))

    def ratios(self, outputs: Floats) -> Floats:
        """The squared distance to the nearest class, over the threshold. Above 1 is unknown."""
        n_features = self.means.shape[1]
        X = self.space.apply(outputs)[:, :n_features] - self.centre
        whitened = (self.whiteners[0].T @ X.T).clip(-1e12, 1e12).astype(self._quadrics.dtype)
        # A distance is linear in the features' products, which serve every class.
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
        return np.asarray(self.means.mean(axis=0))

    @cached_property
    def _quadrics(self) -> Floats:
        """Classes × terms. Whitening by any one class first keeps the terms from cancelling."""
        turns = np.linalg.solve(self.whiteners[0], self.whiteners)
        offsets = np.einsum("cf,cfg->cg", self.centre - self.means, self.whiteners)
        first, second = np.triu_indices(self.means.shape[1])
        squares = (turns @ turns.transpose(0, 2, 1))[:, first, second] * (1 + (first != second))
        slopes = 2 * np.einsum("cfg,cg->cf", turns, offsets)
        quadrics = np.column_stack([squares, slopes, (offsets**2).sum(axis=1)])
        return quadrics.astype(np.float32) if np.abs(quadrics).max() < _SINGLE else quadrics
