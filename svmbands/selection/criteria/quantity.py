"""The criterion for a quantity: L1 regression proposes sets, and swaps under ridge refine them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmbands.core.arrays import Floats, Truth
from svmbands.selection.built_sensor import copies_for
from svmbands.selection.criteria.base import Criterion, FilterLoss, RoughDesign
from svmbands.selection.criteria.pixel_losses import PixelLoss
from svmbands.selection.criteria.ridge_score import RidgeScore
from svmbands.selection.families.regression import TUNING_ROWS, RidgeFit, curved_fit
from svmbands.selection.moves import MAX_FORWARD, Moves, Score
from svmbands.selection.sample import THOROUGH, Sample
from svmbands.selection.sampling import TrainingSet
from svmbands.selection.ties import ranked
from svmbands.solver.linear.svr import least_C, svr_path

EPSILON = 0.02  # of the quantity's spread, for the L1 regression
_STEPS = 2.0 ** np.arange(1, 11)  # multiples of the C at which the first band enters
_PATH_ROWS = 500  # enough to propose bands by
_LEAST_PENALTY = 1e-9  # of a band's variance
_FINALISTS = 6  # sets, which the model itself then ranks; half as many in a fold
_PENALTY_VALUES = 600_000  # of the spectra, from which the penalty is learned


def standardized(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1.0))


def sample_count(pixels: TrainingSet) -> int:
    """Repeats, which share a group and a value, are one sample."""
    return len(np.unique(np.column_stack([pixels.group, pixels.y]), axis=0))


@dataclass(eq=False)
class RidgeCriterion(Criterion):
    """The sets that the swaps end on are ranked by the held-out error of the model itself."""

    sample: Sample
    may_curve: bool = True
    solver: str = "auto"

    def score(self, count: int) -> RidgeScore:
        return RidgeScore(self.sample.standardized.X, self._y, self._penalty(count))

    def most_bands(self) -> int:
        return (sample_count(self.sample.measured) - 1) // 2

    def best_columns(self, count: int) -> list[int]:
        score, candidates = self.score(count), self.sample.candidates
        moves, is_thorough = Moves(score, candidates, count), self.sample.effort == THOROUGH
        proposals = self._heaviest if is_thorough or count <= MAX_FORWARD else self._heaviest[-1:]
        starts = {tuple(moves.forward(start)) for start in ([], *proposals)}
        found = sorted({tuple(sorted(score.swapped(list(each), candidates))) for each in starts})
        order = ranked([score.loss(list(each)) for each in found])
        sets = [list(found[n]) for n in order[: _FINALISTS if is_thorough else _FINALISTS // 2]]
        if len(sets) == 1 or (count > MAX_FORWARD and not is_thorough):
            return sets[0]
        return sets[ranked(list(map(self._held_out_error, sets)))[0]]

    def filter_loss(self, count: int, rough_design: RoughDesign) -> FilterLoss:
        pixels = replace(self.sample.measured, y=standardized(self.sample.measured.y))
        loss = RidgeLoss.of(pixels, errors=self.sample.channel_errors)
        return replace(loss, penalty=self._penalty(count))

    def _held_out_error(self, columns: list[int]) -> float:
        pixels, rows = self.sample.standardized, slice(TUNING_ROWS if self.may_curve else None)
        plane = RidgeFit(pixels.X[rows, columns], self._y[rows], pixels.group[rows])
        return curved_fit(plane)[1] if self.may_curve else plane.error

    def _penalty(self, count: int) -> float:
        """Fewer bands must each weigh more, so they get their share of the penalty on all."""
        return max(self._penalty_on_all * count / max(1, len(self.sample.useful)), _LEAST_PENALTY)

    @cached_property
    def _penalty_on_all(self) -> float:
        pixels = self.sample.standardized
        if not pixels.X.size:
            return 0.0
        rows = slice(max(_PATH_ROWS, _PENALTY_VALUES // pixels.X.shape[1]))
        return RidgeFit(pixels.X[rows], self._y[rows], pixels.group[rows]).penalty / len(self._y)

    @cached_property
    def _y(self) -> Floats:
        return standardized(self.sample.standardized.y)

    @cached_property
    def _heaviest(self) -> list[list[int]]:
        """The bands of each fit along the L1 path, by their weights."""
        X, y = self.sample.standardized.X[:_PATH_ROWS], self._y[:_PATH_ROWS]
        steps = _STEPS if self.sample.effort == THOROUGH else _STEPS[1:8:2]
        Cs = (steps * least_C(X, y, np.ones(len(y)))).tolist()
        fits = svr_path(X, y, np.ones(len(y)), Cs, EPSILON, solver=self.solver)
        return [ranked(-np.abs(fit.w))[: np.count_nonzero(fit.w)].tolist() for fit in fits]


@dataclass(eq=False)
class RidgeLoss(PixelLoss):
    penalty: float = _LEAST_PENALTY

    @staticmethod
    def _copies(count: int) -> int:
        return max(2, copies_for(count, TUNING_ROWS))

    def luck(self, parameters: int, loss: float) -> float:
        return 2 * loss * parameters / len(np.unique(self.pixels.group))

    def _design(self, y: Truth) -> Floats:
        return np.vander(y, 2).astype(float)

    def _score(self, outputs: Floats, pixels: TrainingSet) -> Score:
        return RidgeScore(outputs, pixels.y, self.penalty)

    def _loss(self, outputs: Floats, y: Truth, *, gradient: bool) -> tuple[float, Floats]:
        return RidgeScore(outputs, y, self.penalty).loss_and_gradient()
