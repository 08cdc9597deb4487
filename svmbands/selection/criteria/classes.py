"""The two criteria for classes: how well SVMs part them, and how well LDA does."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmbands.core.arrays import Ints
from svmbands.selection.criteria.base import Criterion, FilterLoss, RoughDesign
from svmbands.selection.criteria.discriminant_score import RIDGES, DiscriminantScore
from svmbands.selection.criteria.elimination import rank_bands
from svmbands.selection.criteria.linear_score import LinearScore
from svmbands.selection.criteria.pixel_losses import DiscriminantLoss, LinearLoss, RbfLoss
from svmbands.selection.criteria.rbf_score import SCREEN_FOLDS, RbfScore
from svmbands.selection.moves import MAX_FORWARD, Moves, RememberingScore, Score
from svmbands.selection.search_data import (
    MANY_CLASSES,
    MODERATE,
    QUICK,
    THOROUGH,
    Effort,
    SearchData,
)
from svmbands.selection.training_set import TrainingSet, balancing_weights

_CURVE_PIXELS = 400  # enough to show whether a curved boundary halves the loss


@dataclass(eq=False)
class SvmCriterion(Criterion):
    """Scores bands by an RBF SVM for more than two classes, and by a linear SVM for two.

    Elimination by L1 SVMs and forward selection propose sets, and swaps refine them.
    """

    sample: SearchData
    balance: float = 0.0  # from 0 to 1: how far the RBF score evens out the classes' weights
    solver: str = "auto"
    may_curve: bool = True  # two classes that no plane parts get the RBF score too

    def score(self, count: int) -> Score:
        """Return the linear score for two classes, and the RBF score for more."""
        return RememberingScore(self._linear) if self._is_pair else self._rbf

    def best_columns(self, count: int) -> list[int]:
        """Return the best `count` columns that elimination, forward selection and swaps find.

        Two classes get the best set by the linear score, unless forward selection by the RBF score
        does far better. The search is then repeated with that score.
        """
        best = self._refined(self.moves(count))
        if self._is_pair and self.may_curve and count <= MAX_FORWARD:
            moves = Moves(self._rbf, self.sample.candidates, count)
            curved = self._rbf.loss(moves.forward([]))
            if _far_better(curved, self._rbf.loss(best), len(self._rbf_pixels.y)):
                return self._refined(moves)
        return best

    def filter_loss(self, count: int, rough_design: RoughDesign) -> FilterLoss:
        """Return the linear loss for two classes that a plane parts, and else the RBF loss."""
        pixels, errors = self.sample.measured, self.sample.channel_errors
        if self._is_pair and not self._needs_curve(rough_design):
            return LinearLoss.of(pixels, errors=errors)
        return RbfLoss.of(pixels, self.balance, self.sample.effort.rbf_pixels, errors)

    def _refined(self, moves: Moves) -> list[int]:
        """Return the set that swaps reach from the better of elimination and forward selection."""
        starts = []
        # Elimination solves an SVM for every pair, and among many classes gains next to nothing.
        if not self._has_many_classes or moves.count > MAX_FORWARD:
            starts.append(moves.candidates.first_admitted(self._ranking.tolist(), moves.count))
        if moves.count <= MAX_FORWARD:
            starts.append(moves.forward([]))
        return self._swapped(moves, moves.least(starts))

    def _swapped(self, moves: Moves, start: list[int]) -> list[int]:
        effort = self._effort
        return moves.swapped(
            start, passes=effort.passes, tried=max(2, effort.trials // moves.count)
        )

    def _needs_curve(self, rough_design: RoughDesign) -> bool:
        """Return whether two classes need the RBF score, as when one lies inside the other."""
        pixels = self.sample.measured.subsample(_CURVE_PIXELS)
        rbf = RbfLoss.of(pixels, balance=0)
        flat = rbf(rough_design(LinearLoss.of(pixels)), gradient=False)[0]
        curved = rbf(rough_design(rbf), gradient=False)[0]
        return _far_better(curved, flat, len(pixels.y))

    @property
    def _effort(self) -> Effort:
        effort = self.sample.effort
        return MODERATE if self._has_many_classes and effort == THOROUGH else effort

    @property
    def _has_many_classes(self) -> bool:
        return bool(self.sample.measured.y.max() + 1 > MANY_CLASSES)

    @property
    def _is_pair(self) -> bool:
        return bool(self.sample.measured.y.max() == 1)

    @cached_property
    def _ranking(self) -> Ints:
        pixels = self.sample.standardized.subsample(self.sample.effort.search_pixels)
        return rank_bands(pixels.X, pixels.y, self.solver)

    @cached_property
    def _linear(self) -> LinearScore:
        pixels = self.sample.standardized
        return LinearScore(pixels.X, pixels.y, balancing_weights(pixels.y, 0.5))

    @cached_property
    def _rbf_pixels(self) -> TrainingSet:
        return self.sample.standardized.subsample(self._effort.rbf_pixels)

    @cached_property
    def _rbf(self) -> Score:
        pixels = self._rbf_pixels
        weights = balancing_weights(pixels.y, self.balance)
        return RememberingScore(
            RbfScore(pixels.X, pixels.y, weights, pixels.folds(SCREEN_FOLDS, 0))
        )


@dataclass(eq=False)
class DiscriminantCriterion(Criterion):
    """Scores bands by LDA, which suits collinear spectra with any number of classes."""

    sample: SearchData

    def score(self, count: int) -> Score:
        """Return the discriminant score, which is the same for every count."""
        return RememberingScore(self._score)

    def best_columns(self, count: int) -> list[int]:
        """Return the best `count` columns that forward selection and swaps find.

        A band that only cancels a baseline is worth nothing alone, so forward selection is also
        started from first bands all over the spectrum.
        """
        moves, effort = self.moves(count), self.sample.effort
        starts = [moves.forward([])]
        if count <= MAX_FORWARD:
            # Errors leave fewer good sets, which are harder to find.
            tries = effort.starts * (4 if self.sample.has_errors else 1)
            firsts = (np.arange(tries) + 0.5) * len(self.sample.distinct_bands) / tries
            starts += [moves.forward([int(first)]) for first in firsts]
        elif effort == QUICK:  # with so many bands, swaps are slow and gain little
            return starts[0]
        # The screen is exact and cheap, so only its first choice is tried, in more passes.
        return moves.least([moves.swapped(s, passes=2 * effort.passes, tried=1) for s in starts])

    def filter_loss(self, count: int, rough_design: RoughDesign) -> FilterLoss:
        """Return the discriminant score as a loss of filters."""
        return DiscriminantLoss.of(self.sample.measured, errors=self.sample.channel_errors)

    @cached_property
    def _score(self) -> DiscriminantScore:
        pixels = self.sample.standardized
        return DiscriminantScore(
            pixels.X, pixels.y, RIDGES[:1] if self.sample.has_errors else RIDGES
        )


def _far_better(loss: float, other: float, n_pixels: int) -> bool:
    """Return whether an RBF loss is under half the other, by more than 0.02 a pixel."""
    return loss < 0.5 * other - 0.02 * n_pixels
