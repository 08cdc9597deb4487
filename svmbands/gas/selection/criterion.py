"""Choosing bands and filters by how well they find thin plumes and name them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.gas.selection.detection_score import DetectionScore
from svmbands.selection.criteria.base import Criterion, FilterLoss, RoughDesign, Search
from svmbands.selection.moves import MAX_FORWARD, RememberingScore, Score
from svmbands.selection.search_data import SearchData

# The loss of score that a detection limit counts as, if it is twice that with all bands. Every band
# averages some noise away, so no few bands have the limit of all. The default tolerance then allows
# a limit half as high again, which is about what two sites differ by.
_DOUBLED_LIMIT = 0.01


@dataclass(eq=False)
class DetectionCriterion(Criterion):
    """Judges bands and filters by the share of thin plumes that they miss or misname."""

    sample: SearchData
    detection: DetectionScore  # over all bands
    # The derivative of each band's radiance in its signal, needed since a filter adds radiances.
    gains: Floats

    def score(self, count: int) -> Score:
        """Return the detection score for sets of `count` of the sample's useful bands."""
        return RememberingScore(self._among_distinct.for_count(count))

    def best_columns(self, count: int) -> list[int]:
        """Return the best set of `count` bands that forward selection and swaps find.

        A band that only cancels clutter is worth nothing alone, so many first bands are tried,
        unless `count` is above `MAX_FORWARD`.
        """
        moves = self.moves(count)
        firsts = moves.promising(self.sample.candidates.included, [])
        starts = [moves.forward([b]) for b in (firsts if count <= MAX_FORWARD else firsts[:1])]
        passes = self.sample.effort.passes
        # The screen gives exact losses, so only its best swap needs to be tried.
        return moves.least([moves.swapped(start, passes=passes, tried=1) for start in starts])

    def filter_loss(self, count: int, rough_design: RoughDesign) -> FilterLoss:
        """Return the detection score as a loss for filters. It needs no rough design."""
        return DetectionLoss(self.detection.for_count(count), self.gains)

    def limit_loss(self, search: Search, count: int) -> float:
        """Return the rise of the worst gas's limit with the best `count`, as a loss of score."""
        return self._limit_loss(search.best(count))

    def limit_ratios(self, filters: Filters) -> list[float]:
        """Return, for each filter, the largest factor by which a gas's limit rises without it."""
        if len(filters) == 1:
            return []
        fewer = np.array([self._shares(filters.without_filter(n)) for n in range(len(filters))])
        return list(((self._shares(filters) + 1e-6) / (fewer + 1e-6)).max(axis=1).tolist())

    def _limit_loss(self, filters: Filters) -> float:
        """Return `_DOUBLED_LIMIT` × (limit / all-band limit − 1), for the worst gas."""
        return _DOUBLED_LIMIT * (1 / (float(self._shares(filters).min()) + 1e-6) - 1)

    def _shares(self, filters: Filters) -> Floats:
        if filters.response is not None:
            filters = Filters(filters.support, filters.response * self.gains[filters.support])
        return self.detection.shares_of(filters)

    @cached_property
    def _among_distinct(self) -> DetectionScore:
        return self.detection.among(self.sample.distinct_bands)


@dataclass(frozen=True, eq=False)
class DetectionLoss:
    """The share of thin plumes that is missed or misnamed."""

    score: DetectionScore
    gains: Floats
    width_reward: float = 0.0  # none, since the loss rests on too many pixels to fit their noise

    def batch(self, share: float, seed: int) -> "DetectionLoss":
        """Return this same loss, which is in closed form and has no pixels to draw from."""
        return self

    def overfit_penalty(self, parameters: int, loss: float) -> float:
        """Return 0, since the loss rests on too many pixels for filters to fit their noise."""
        return 0.0

    def screen(self, matrices: Floats) -> DetectionScore:
        """Return the detection score with the mean of these filters in the place of the bands."""
        return self.score.with_filters(matrices.mean(axis=0) * self.gains)

    def __call__(self, matrices: Floats, *, gradient: bool) -> tuple[float, Floats]:
        """Return the loss of these filters, and its gradient in their weights.

        With two matrices, both are the mean over four sensors: with all centres too low, with all
        too high, and with the two alternating patterns.
        """
        rows = np.arange(matrices.shape[1])
        loss = 0.0
        slopes = np.zeros_like(matrices)
        patterns = (
            [0 * rows] if len(matrices) == 1 else [0 * rows, 0 * rows + 1, rows % 2, ~rows % 2]
        )
        for versions in patterns:
            sensor_loss, slope = self.score.loss_and_gradient(matrices[versions, rows] * self.gains)
            loss += sensor_loss
            slopes[versions, rows] += slope * self.gains
        return loss / len(patterns), slopes / len(patterns)
