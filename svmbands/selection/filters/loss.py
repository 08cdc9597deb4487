"""How badly some filters do, and the gradient of that in their weights.

A loss is given one or two matrices of filters × bands. Two are the same filters with their centres
too low and too high.
"""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.seeds import uniform_hash
from svmbands.gas.selection.detection_score import DetectionScore
from svmbands.selection.bands.search import SCREEN_FOLDS
from svmbands.selection.criteria.discriminant_score import DiscriminantScore
from svmbands.selection.criteria.linear_score import LinearScore
from svmbands.selection.criteria.rbf_score import FOR_FILTERS, LeaveOneOut, RbfScore
from svmbands.selection.sampling import TrainingSet, balancing_weights

Kind: TypeAlias = Literal["linear", "rbf", "discriminant"]
# Groups of up to this many rows, on average, are repeats of a sample, and are left out together.
# Larger ones are blocks or cubes: so few that leaving them out only makes the loss noisy.
_MOST_REPEATS = 10
_RIDGE = 1e-6  # of a filter's variance; classes may have no spread of their own
_ERROR_REACH = 3**0.5  # tolerances; even errors that reach so far have the variance of ±1


@dataclass(eq=False)
class PixelLoss:
    """The band search's score, on the filters' standardized outputs."""

    pixels: TrainingSet
    mean: Floats  # spectrum, which `pixels` are without
    weights: Floats
    kind: Kind
    most: int  # pixels in one evaluation
    inside: Bools | None = None  # the last linear model's margin, from which the next one starts

    @classmethod
    def of(cls, pixels: TrainingSet, balance: float, kind: Kind, most: int) -> "PixelLoss":
        repeats = len(pixels.y) <= _MOST_REPEATS * len(np.unique(pixels.group))
        group = pixels.group if repeats else pixels.identity
        mean = pixels.X.mean(axis=0)
        centred = replace(pixels, X=pixels.X - mean, group=group)
        weights = balancing_weights(pixels.y, balance if kind == "rbf" else 0.5)
        return cls(centred, mean, weights, kind, most if kind == "rbf" else len(weights))

    def batch(self, share: float, seed: int) -> "PixelLoss":
        """On a random part of the pixels, where all would be dear."""
        size = int(share * self.most) if self.kind == "rbf" else len(self.weights)
        if size >= len(self.weights):
            return self
        rows = np.argsort(uniform_hash(self.pixels.identity, seed))[:size]
        return replace(self, pixels=self.pixels.take(rows), weights=self.weights[rows], most=size)

    def luck(self, parameters: int, loss: float) -> float:
        """What fitting them gains on mere noise, as Akaike's criterion has it."""
        groups = self.pixels.group[: self.most]
        if self.kind == "discriminant":  # which goes as a variance, not as a sum over pixels
            return 2 * loss * parameters / len(np.unique(groups))
        return parameters * len(groups) / len(np.unique(groups))

    def screen(self, matrices: Floats) -> LinearScore | RbfScore | DiscriminantScore:
        """With these filters in the place of bands."""
        pixels = self.pixels.subsample(self.most)
        offsets = _errors(pixels.identity, matrices.shape[1]) * (
            (matrices[-1] - matrices[0]) @ self.mean
        )
        outputs = _standardized(pixels.X @ matrices.mean(axis=0).T + offsets)[0]
        if self.kind == "discriminant":
            return DiscriminantScore(outputs, pixels.y)
        if self.kind == "linear":
            return LinearScore(outputs, pixels.y, self.weights)
        weights = self.weights[np.unique(self.pixels.y, return_index=True)[1]][pixels.y]
        return RbfScore(outputs, pixels.y, weights, pixels.folds(SCREEN_FOLDS, 0))

    def __call__(self, matrices: Floats, *, gradient: bool) -> tuple[float, Floats]:
        """Each pixel meets each filter with an error of its own, blended from the two matrices.

        Given just two errors, the SVM would learn both, as the stored model cannot.
        """
        X, y = self.pixels.X[: self.most], self.pixels.y[: self.most]
        errors = _errors(self.pixels.identity[: self.most], matrices.shape[1])
        meets = np.array([0.5 - errors, 0.5 + errors]) if len(matrices) == 2 else np.ones((1, 1, 1))
        outputs, spread = _standardized((meets * (X @ matrices.transpose(0, 2, 1))).sum(axis=0))
        if self.kind == "discriminant":
            loss, slopes = DiscriminantScore(outputs, y).loss_and_gradient()
        elif self.kind == "linear":
            score = LinearScore(outputs, y, self.weights)
            score.inside = score.inside if self.inside is None else self.inside
            (loss, slopes), self.inside = score.loss_and_gradient(), score.inside
        else:
            svm = LeaveOneOut(
                outputs,
                y,
                self.weights[: self.most],
                FOR_FILTERS,
                self.pixels.group[: self.most],
            )
            loss, slopes = svm.loss, svm.gradient() if gradient else np.zeros_like(outputs)
        slopes = (slopes - slopes.mean(axis=0) - outputs * (slopes * outputs).mean(axis=0)) / spread
        slopes = (meets * slopes).transpose(0, 2, 1) @ X
        if len(matrices) == 1:
            return loss, slopes
        factor, factor_slopes = _offset_charge(matrices, X, y, self.mean)
        return loss * factor, slopes * factor + loss * factor_slopes


@dataclass(frozen=True, eq=False)
class GasLoss:
    """The share of thin plumes that is missed or misnamed."""

    score: DetectionScore
    gains: Floats  # of each band's radiance with its signal, since a filter adds radiances

    def batch(self, share: float, seed: int) -> "GasLoss":
        return self

    def luck(self, parameters: int, loss: float) -> float:
        return 0.0

    def screen(self, matrices: Floats) -> DetectionScore:
        return self.score.through(matrices.mean(axis=0) * self.gains)

    def __call__(self, matrices: Floats, *, gradient: bool) -> tuple[float, Floats]:
        """The mean over sensors whose centres are all off one way, or each the other way."""
        rows, loss, slopes = np.arange(matrices.shape[1]), 0.0, np.zeros_like(matrices)
        patterns = (
            [0 * rows] if len(matrices) == 1 else [0 * rows, 0 * rows + 1, rows % 2, ~rows % 2]
        )
        for versions in patterns:
            own, slope = self.score.loss_and_gradient(matrices[versions, rows] * self.gains)
            loss += own
            slopes[versions, rows] += slope * self.gains
        return loss / len(patterns), slopes / len(patterns)


FilterLoss: TypeAlias = PixelLoss | GasLoss


def _errors(identity: Ints, count: int) -> Floats:
    """Pixels × filters, as shares of the way from a centre that is too low to one too high."""
    return _ERROR_REACH * (uniform_hash(count * identity[:, None] + np.arange(count), 0) - 0.5)


def _offset_charge(matrices: Floats, X: Floats, y: Ints, mean: Floats) -> tuple[float, Floats]:
    """A factor from 1 to 2 for filters on the mean spectrum's slopes, and its gradient.

    There, an error moves all pixels of a built sensor the same way, which hurts a stored model
    more than noise of that size. q is the squared Mahalanobis length of that move, for each filter.
    """
    outputs, members = X @ matrices.mean(axis=0).T, np.eye(y.max() + 1)[y]
    within = outputs - members @ (members.T @ outputs / members.sum(axis=0).clip(1)[:, None])
    ridge = np.diag(_RIDGE * outputs.var(axis=0) + 1e-300)
    precision = np.linalg.inv(within.T @ within / len(y) + ridge)
    offsets = (matrices[1] - matrices[0]) @ mean / 2
    q = offsets**2 @ precision.diagonal() / len(offsets)
    by_spread = -(precision * offsets**2) @ precision @ within.T @ X / len(y)
    by_offset = np.outer(offsets * precision.diagonal(), mean)
    slopes = np.array([by_spread - by_offset, by_spread + by_offset]) / len(offsets)
    return float(1 + q / (1 + q)), slopes / (1 + q) ** 2


def _standardized(outputs: Floats) -> tuple[Floats, Floats]:
    spread = np.where(np.ptp(outputs, axis=0) > 0, outputs.std(axis=0), 1)
    return (outputs - outputs.mean(axis=0)) / spread, spread
