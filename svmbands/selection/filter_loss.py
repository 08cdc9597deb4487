"""How badly some filters do, and the gradient of that in their weights.

A loss is given one or two matrices of filters × bands. Two are the same filters with their centres
too low and too high.
"""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.seeds import lottery
from svmbands.selection.detection_score import DetectionScore
from svmbands.selection.linear_score import LinearScore
from svmbands.selection.rbf_score import FOR_FILTERS, LeaveOneOut, RbfScore
from svmbands.selection.sampling import TrainingSet, balancing_weights
from svmbands.selection.search import SCREEN_FOLDS

# Groups of up to this many rows, on average, are repeats of a sample, and are left out together.
# Larger ones are blocks or cubes: so few that leaving them out only makes the loss noisy.
_MOST_REPEATS = 10


@dataclass(eq=False)
class PixelLoss:
    """The band search's linear or RBF score, on the filters' standardized outputs."""

    pixels: TrainingSet
    weights: Floats
    is_linear: bool
    most: int  # pixels in one evaluation
    inside: Bools | None = None  # the last linear model's margin, from which the next one starts

    @classmethod
    def of(cls, pixels: TrainingSet, balance: float, is_linear: bool, most: int) -> "PixelLoss":
        repeats = len(pixels.y) <= _MOST_REPEATS * len(np.unique(pixels.group))
        group = pixels.group if repeats else pixels.identity
        centred = replace(pixels, X=pixels.X - pixels.X.mean(axis=0), group=group)
        weights = balancing_weights(pixels.y, 0.5 if is_linear else balance)
        return cls(centred, weights, is_linear, len(weights) if is_linear else most)

    def batch(self, share: float, seed: int) -> "PixelLoss":
        """On a random part of the pixels, where all would be dear."""
        size = len(self.weights) if self.is_linear else int(share * self.most)
        if size >= len(self.weights):
            return self
        rows = np.argsort(lottery(self.pixels.identity, seed))[:size]
        return PixelLoss(self.pixels.take(rows), self.weights[rows], self.is_linear, size)

    def luck(self, parameters: int) -> float:
        """What fitting them gains on mere noise, as Akaike's criterion has it."""
        groups = self.pixels.group[: self.most]
        return parameters * len(groups) / len(np.unique(groups))

    def screen(self, matrix: Floats) -> LinearScore | RbfScore:
        """With these filters in the place of bands."""
        pixels = self.pixels.subsample(self.most)
        outputs = _standardized(pixels.X @ matrix.T)[0]
        if self.is_linear:
            return LinearScore(outputs, pixels.y, self.weights)
        weights = self.weights[np.unique(self.pixels.y, return_index=True)[1]][pixels.y]
        return RbfScore(outputs, pixels.y, weights, pixels.folds(SCREEN_FOLDS, 0))

    def __call__(self, matrices: Floats, *, gradient: bool) -> tuple[float, Floats]:
        """Each pixel meets each filter in one of its versions, at random."""
        X, y = self.pixels.X[: self.most], self.pixels.y[: self.most]
        identity, count = self.pixels.identity[: self.most, None], matrices.shape[1]
        version = (len(matrices) * lottery(count * identity + np.arange(count), 0)).astype(int)
        meets = version == np.arange(len(matrices))[:, None, None]
        outputs, spread = _standardized((meets * (X @ matrices.transpose(0, 2, 1))).sum(axis=0))
        if self.is_linear:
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
        return loss, (meets * slopes).transpose(0, 2, 1) @ X


@dataclass(frozen=True, eq=False)
class GasLoss:
    """The share of thin plumes that is missed or misnamed."""

    score: DetectionScore
    gains: Floats  # of each band's radiance with its signal, since a filter adds radiances

    def batch(self, share: float, seed: int) -> "GasLoss":
        return self

    def luck(self, parameters: int) -> float:
        return 0.0

    def screen(self, matrix: Floats) -> DetectionScore:
        return self.score.through(matrix * self.gains)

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


def _standardized(outputs: Floats) -> tuple[Floats, Floats]:
    spread = np.where(np.ptp(outputs, axis=0) > 0, outputs.std(axis=0), 1)
    return (outputs - outputs.mean(axis=0)) / spread, spread
