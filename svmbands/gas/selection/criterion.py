"""Choosing bands and filters by how well they find thin plumes and name them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.gas.selection.detection_score import DetectionScore
from svmbands.selection.count import ladder
from svmbands.selection.criteria.base import Criterion, FilterLoss, RoughDesign, Search
from svmbands.selection.criteria.elimination import rank_bands
from svmbands.selection.moves import MAX_FORWARD, RememberingScore, Score
from svmbands.selection.sample import Sample

# Every band averages some noise away, so no few bands have the limit of all. This much worse is
# about what two sites differ by.
_LIMIT_RATIO = 1.5
_LEAST_LIMIT_GAIN = 0.01  # a band that lowers the worst limit by less than this share buys nothing
_DETECTION_LOSS = 0.01  # of thin plumes' pixels, which naming the others better may cost
_FEW_BANDS = 6  # with fewer, several must come together before the worst gas gains


@dataclass(eq=False)
class DetectionCriterion(Criterion):
    sample: Sample
    detection: DetectionScore  # over all bands
    gains: Floats  # of each band's radiance with its signal, since a filter adds radiances
    solver: str = "auto"

    def score(self, count: int) -> Score:
        return RememberingScore(self.detection.among(self.sample.useful).for_count(count))

    def best_columns(self, count: int) -> list[int]:
        """A band that only cancels clutter is worth nothing alone, so it tries many first bands."""
        moves = self.moves(count)
        candidates = self.sample.candidates
        starts = [candidates.taken(ranking.tolist(), count) for ranking in self._rankings]
        firsts = moves.promising(candidates.included, [])
        starts += [moves.forward([b]) for b in (firsts if count <= MAX_FORWARD else firsts[:1])]
        passes = self.sample.effort.passes
        # The screen is exact.
        return moves.least([moves.swapped(start, passes=passes, tried=1) for start in starts])

    def filter_loss(self, count: int, rough_design: RoughDesign) -> FilterLoss:
        return DetectionLoss(self.detection.for_count(count), self.gains)

    def fewest(self, search: Search) -> int:
        """The first count at which each gas's limit is near that of all bands, or stops falling."""
        counts, worst = ladder(search.counts), 0.0
        for before, count in pairwise([0, *counts]):
            share = float(self._shares(search.best(count)).min())
            if share * _LIMIT_RATIO >= 1:
                return count
            if before >= _FEW_BANDS and share < worst * (1 + _LEAST_LIMIT_GAIN * (count - before)):
                return before
            worst = share
        return counts[-1]

    def allows(self, before: Filters, after: Filters) -> bool:
        """Whether thin plumes stay as easy to find."""
        held, holds = (self._shares(each).min() * _LIMIT_RATIO >= 1 for each in (before, after))
        score = self.detection.for_count(len(after))
        rise = score.loss(after.support.tolist()) - score.loss(before.support.tolist())
        return bool(holds >= held) and rise <= _DETECTION_LOSS

    def limit_ratios(self, filters: Filters) -> list[float]:
        if len(filters) == 1:
            return []
        fewer = np.array([self._shares(filters.without_filter(n)) for n in range(len(filters))])
        return list(((self._shares(filters) + 1e-6) / (fewer + 1e-6)).max(axis=1).tolist())

    def _shares(self, filters: Filters) -> Floats:
        if filters.response is not None:
            filters = Filters(filters.support, filters.response * self.gains[filters.support])
        return self.detection.shares_of(filters)

    @cached_property
    def _rankings(self) -> list[Ints]:
        return rank_bands(self.sample.standardized.X, self.sample.standardized.y, self.solver)


@dataclass(frozen=True, eq=False)
class DetectionLoss:
    """The share of thin plumes that is missed or misnamed."""

    score: DetectionScore
    gains: Floats
    width_reward: float = 0.0  # it rests on too many pixels to fit their noise

    def batch(self, share: float, seed: int) -> "DetectionLoss":
        return self

    def luck(self, parameters: int, loss: float) -> float:
        return 0.0

    def screen(self, matrices: Floats) -> DetectionScore:
        return self.score.through(matrices.mean(axis=0) * self.gains)

    def __call__(self, matrices: Floats, *, gradient: bool) -> tuple[float, Floats]:
        """The mean over sensors whose centres are all off one way, or each the other way."""
        rows = np.arange(matrices.shape[1])
        loss = 0.0
        slopes = np.zeros_like(matrices)
        patterns = (
            [0 * rows] if len(matrices) == 1 else [0 * rows, 0 * rows + 1, rows % 2, ~rows % 2]
        )
        for versions in patterns:
            own, slope = self.score.loss_and_gradient(matrices[versions, rows] * self.gains)
            loss += own
            slopes[versions, rows] += slope * self.gains
        return loss / len(patterns), slopes / len(patterns)
