"""The scores of classes, turned into losses of filters' standardized outputs, with gradients."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints, Truth
from svmbands.core.seeds import uniform_hash
from svmbands.selection.criteria.discriminant_score import DiscriminantScore
from svmbands.selection.criteria.linear_score import LinearScore
from svmbands.selection.criteria.rbf_score import FOR_FILTERS, SCREEN_FOLDS, LeaveOneOut, RbfScore
from svmbands.selection.moves import Score
from svmbands.selection.simulated_sensor import copied, copies_for, normal_draws
from svmbands.selection.training_set import TrainingSet, balancing_weights

# Groups of up to this many rows, on average, are repeats of a sample, and are left out together.
# Larger ones are blocks or cubes: so few that leaving them out only makes the loss noisy.
_MOST_REPEATS = 10
_RIDGE = 1e-6  # of a filter's variance; classes may have no spread of their own
# Uniform errors that reach this many tolerances have a standard deviation of one tolerance.
_ERROR_REACH = 3**0.5


# Where width helps, a filter that is e times as wide is worth this share of the loss. Without it,
# filters narrow onto bands whose noise happens to suit the training pixels.
_WIDTH_REWARD = 0.015
_DRAWS = 1000  # readings with a sensor's errors, for a small study


@dataclass(eq=False)
class PixelLoss(ABC):
    """A loss of filters that is computed from their outputs, with the sensor's errors added.

    Each subclass supplies the score of those outputs.
    """

    pixels: TrainingSet
    mean: Floats  # the mean spectrum, which has been subtracted from `pixels`
    weights: Floats
    most: int  # pixels in one evaluation
    errors: Floats | None = None  # the spread that noise and gain add to a filter at each band

    @classmethod
    def of(
        cls,
        pixels: TrainingSet,
        balance: float = 0.5,
        most: int | None = None,
        errors: Floats | None = None,
    ) -> Self:
        """Return the loss on these pixels, of which one evaluation uses the first `most`.

        `balance` runs from 0, where all pixels weigh the same, to 1, where all classes do.
        """
        if errors is not None:
            pixels = copied(pixels, cls._copies(len(pixels.y)))
        are_repeats = len(pixels.y) <= _MOST_REPEATS * len(np.unique(pixels.group))
        mean = pixels.X.mean(axis=0)
        centred = replace(
            pixels, X=pixels.X - mean, group=pixels.group if are_repeats else pixels.identity
        )
        return cls(
            centred, mean, balancing_weights(pixels.strata, balance), most or len(pixels.y), errors
        )

    @staticmethod
    def _copies(count: int) -> int:
        """Return how often each of `count` pixels is read, if the sensor has errors."""
        return 1

    def _noise(self, identity: Ints, matrices: Floats) -> tuple[Floats | float, Floats | float]:
        """Return the noise as pixels × filters, and the standard normal draws behind it.

        The noise belongs to the channel, so a wider filter does not average it away.
        """
        if self.errors is None:
            return 0.0, 0.0
        draws = normal_draws(identity, matrices.shape[1], 0)
        return draws * (matrices.mean(axis=0) @ self.errors), draws

    @property
    def width_reward(self) -> float:
        """Return the fixed share of the loss that a filter e times as wide is worth."""
        return _WIDTH_REWARD

    def batch(self, share: float, seed: int) -> Self:
        """Return this loss unchanged, so that every step uses all pixels."""
        return self

    def overfit_penalty(self, parameters: int, loss: float) -> float:
        """Return the gain by chance, after Akaike's criterion: parameters × mean group size."""
        groups = self.pixels.group[: self.most]
        return parameters * len(groups) / len(np.unique(groups))

    def screen(self, matrices: Floats) -> Score:
        """Return the score of these filters' standardized outputs, with the sensor's errors."""
        pixels = self.pixels.subsample(self.most)
        errors = _errors(pixels.identity, matrices.shape[1])
        offsets = errors * ((matrices[-1] - matrices[0]) @ self.mean)
        offsets += self._noise(pixels.identity, matrices)[0]
        return self._score(_standardized(pixels.X @ matrices.mean(axis=0).T + offsets)[0], pixels)

    def __call__(self, matrices: Floats, *, gradient: bool) -> tuple[float, Floats]:
        """Return the loss of these filters, and its gradient in their weights.

        With two matrices, each pixel meets each filter with a centre error of its own, which is
        blended from the two. Given just two errors, the SVM would learn both, as the stored model
        cannot.
        """
        X = self.pixels.X[: self.most]
        y = self.pixels.y[: self.most]
        errors = _errors(self.pixels.identity[: self.most], matrices.shape[1])
        blend = np.array([0.5 - errors, 0.5 + errors]) if len(matrices) == 2 else np.ones((1, 1, 1))
        noise, draws = self._noise(self.pixels.identity[: self.most], matrices)
        outputs, spread = _standardized(
            (blend * (X @ matrices.transpose(0, 2, 1))).sum(axis=0) + noise
        )
        loss, slopes = self._loss(outputs, y, gradient=gradient)
        slopes = (slopes - slopes.mean(axis=0) - outputs * (slopes * outputs).mean(axis=0)) / spread
        by_noise = 0 if self.errors is None else np.outer((slopes * draws).sum(axis=0), self.errors)
        slopes = (blend * slopes).transpose(0, 2, 1) @ X + by_noise / len(matrices)
        if len(matrices) == 1:
            return loss, slopes
        factor, factor_slopes = _offset_charge(matrices, X, self._design(y), self.mean)
        return loss * factor, slopes * factor + loss * factor_slopes

    def _design(self, y: Truth) -> Floats:
        """Return the design matrix that explains the wanted part of the outputs: the classes."""
        return np.asarray(np.eye(y.max() + 1)[y])

    @abstractmethod
    def _score(self, outputs: Floats, pixels: TrainingSet) -> Score:
        """Return the score whose columns are these outputs."""

    @abstractmethod
    def _loss(self, outputs: Floats, y: Ints, *, gradient: bool) -> tuple[float, Floats]:
        """Return the loss of these outputs, and its gradient in them."""


@dataclass(eq=False)
class LinearLoss(PixelLoss):
    """`LinearScore` as a loss of filters, for two classes."""

    inside: Bools | None = None  # the last model's margin, from which the next one starts

    def _score(self, outputs: Floats, pixels: TrainingSet) -> Score:
        return LinearScore(outputs, pixels.y, self.weights)

    def _loss(self, outputs: Floats, y: Ints, *, gradient: bool) -> tuple[float, Floats]:
        score = LinearScore(outputs, y, self.weights)
        if self.inside is not None:
            score.inside = self.inside
        result = score.loss_and_gradient()
        self.inside = score.inside
        return result


class RbfLoss(PixelLoss):
    """The leave-one-out loss of an RBF least-squares SVM, as a loss of filters."""

    def batch(self, share: float, seed: int) -> Self:
        """Return this loss on a random sample of pixels, which is `share` of the usual size."""
        size = int(share * self.most)
        if size >= len(self.weights):
            return self
        rows = np.argsort(uniform_hash(self.pixels.identity, seed))[:size]
        return replace(self, pixels=self.pixels.take(rows), weights=self.weights[rows], most=size)

    def _score(self, outputs: Floats, pixels: TrainingSet) -> Score:
        class_weights = self.weights[np.unique(self.pixels.y, return_index=True)[1]]
        return RbfScore(outputs, pixels.y, class_weights[pixels.y], pixels.folds(SCREEN_FOLDS, 0))

    def _loss(self, outputs: Floats, y: Ints, *, gradient: bool) -> tuple[float, Floats]:
        groups = self.pixels.group[: self.most]
        svm = LeaveOneOut(outputs, y, self.weights[: self.most], FOR_FILTERS, groups)
        return svm.loss, svm.gradient() if gradient else np.zeros_like(outputs)


class DiscriminantLoss(PixelLoss):
    """`DiscriminantScore` as a loss of filters."""

    @staticmethod
    def _copies(count: int) -> int:
        return max(2, copies_for(count, _DRAWS))

    def overfit_penalty(self, parameters: int, loss: float) -> float:
        """Return the gain by chance, which is 2 × loss × parameters / groups.

        This loss behaves as a variance does, and not as a sum over pixels.
        """
        return 2 * loss * parameters / len(np.unique(self.pixels.group))

    def _score(self, outputs: Floats, pixels: TrainingSet) -> Score:
        return DiscriminantScore(outputs, pixels.y)

    def _loss(self, outputs: Floats, y: Ints, *, gradient: bool) -> tuple[float, Floats]:
        return DiscriminantScore(outputs, y).loss_and_gradient()


def _errors(identity: Ints, count: int) -> Floats:
    """Return uniform errors of the centres, as pixels × filters.

    Each is a share of the way from a centre that is too low to one that is too high.
    """
    return _ERROR_REACH * (uniform_hash(count * identity[:, None] + np.arange(count), 0) - 0.5)


def _offset_charge(
    matrices: Floats, X: Floats, design: Floats, mean: Floats
) -> tuple[float, Floats]:
    """Return a factor from 1 to 2 on the loss of filters on slopes, and its gradient.

    On a slope of the mean spectrum, an error of the centre moves all pixels of a built sensor the
    same way, which hurts a stored model more than noise of that size. The factor is 1 + q / (1 +
    q), where q is the squared Mahalanobis length of that move, averaged over the filters.
    """
    outputs = X @ matrices.mean(axis=0).T
    within = outputs - design @ np.linalg.lstsq(design.T @ design, design.T @ outputs)[0]
    ridge = np.diag(_RIDGE * outputs.var(axis=0) + 1e-300)
    precision = np.linalg.inv(within.T @ within / len(X) + ridge)
    offsets = (matrices[1] - matrices[0]) @ mean / 2
    q = offsets**2 @ precision.diagonal() / len(offsets)
    by_spread = -(precision * offsets**2) @ precision @ within.T @ X / len(X)
    by_offset = np.outer(offsets * precision.diagonal(), mean)
    slopes = np.array([by_spread - by_offset, by_spread + by_offset]) / len(offsets)
    return float(1 + q / (1 + q)), slopes / (1 + q) ** 2


def _standardized(outputs: Floats) -> tuple[Floats, Floats]:
    """Return the outputs with a mean of 0 and a variance of 1, and their former spread."""
    spread = np.where(np.ptp(outputs, axis=0) > 0, outputs.std(axis=0), 1)
    return (outputs - outputs.mean(axis=0)) / spread, spread
