"""The criterion for quantities: L1 regression proposes sets, and swaps under ridge refine them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from svmbands.core.arrays import Floats, Truth
from svmbands.selection.criteria.base import Criterion, FilterLoss, RoughDesign
from svmbands.selection.criteria.pixel_losses import PixelLoss
from svmbands.selection.criteria.ridge_score import RidgeScore, geometric_mean
from svmbands.selection.families.regression import TUNING_ROWS, RidgeFit, curved_fit
from svmbands.selection.moves import MAX_FORWARD, Moves, Score
from svmbands.selection.search_data import THOROUGH, SearchData
from svmbands.selection.simulated_sensor import copies_for
from svmbands.selection.ties import ranked
from svmbands.selection.training_set import TrainingSet
from svmbands.solver.linear.svr import least_C, svr_path

EPSILON = 0.02  # of the quantity's spread, for the L1 regression
FEWEST_TO_FIT = 3  # with this many values, a model can still leave one out
_STEPS = 2.0 ** np.arange(1, 11)  # multiples of the C at which the first band enters
_PATH_ROWS = 500  # enough to propose bands by
_LEAST_PENALTY = 1e-9  # of a band's variance
# The model itself ranks this many sets. A fold spends half as many fits, over all quantities.
_FINALISTS = 6
_PENALTY_VALUES = 600_000  # the penalty is learned from about this many values of the spectra


def standardized(values: Floats) -> Floats:
    """Return each column with a mean of 0 and a variance of 1, over the rows that are not NaN."""
    spread = np.nanstd(values, axis=0)
    return np.asarray((values - np.nanmean(values, axis=0)) / np.where(spread > 0, spread, 1))


def sample_count(pixels: TrainingSet) -> int:
    """Return how many samples there are. Repeats, which share a group and a value, are one."""
    return len(np.unique(np.column_stack([pixels.group, pixels.y]), axis=0))


def of_quantity(pixels: TrainingSet, column: int) -> TrainingSet:
    """Return the pixels that have a value in this column, with that value alone."""
    values = pixels.y[:, column]
    pixels, is_known = replace(pixels, y=values), np.isfinite(values)
    return pixels if is_known.all() else pixels.take(is_known)


@dataclass(eq=False)
class RidgeCriterion(Criterion):
    """Scores bands by ridge regression, for one quantity or several.

    The sample has a column of values for each quantity. Their errors are joined by the geometric
    mean, so that neither a quantity's unit nor how well it can be measured gives it more weight.
    """

    sample: SearchData
    may_curve: bool = True
    solver: str = "auto"

    def score(self, count: int) -> RidgeScore:
        """Return the ridge score, with the penalties that suit `count` bands."""
        pixels = self.sample.standardized
        return RidgeScore(pixels.X, self._values_of(pixels), self._penalties(count))

    def most_bands(self) -> int:
        """Return (n − 1) // 2, where n is the number of samples of the rarest quantity."""
        by_quantity = (of_quantity(self.sample.measured, column) for column in self._columns)
        return (min(map(sample_count, by_quantity)) - 1) // 2

    def best_columns(self, count: int) -> list[int]:
        """Return the best `count` columns for all quantities together.

        Forward selection starts from nothing, and from the bands that L1 regression weighs most.
        Swaps under the ridge score refine each start. The best few of the sets that they end on are
        then ranked by the held-out error of the model itself.
        """
        score, candidates = self.score(count), self.sample.candidates
        moves, is_thorough = Moves(score, candidates, count), self.sample.effort == THOROUGH
        proposals = self._heaviest if is_thorough or count <= MAX_FORWARD else self._heaviest[-1:]
        starts = {tuple(moves.forward(start)) for start in ([], *proposals)}
        found = sorted({tuple(sorted(score.swapped(list(each), candidates))) for each in starts})
        order = ranked([score.loss(list(each)) for each in found])
        most = _FINALISTS if is_thorough else -(-_FINALISTS // 2 // len(self._columns))
        sets = [list(found[n]) for n in order[:most]]
        if len(sets) == 1 or (count > MAX_FORWARD and not is_thorough):
            return sets[0]
        errors = [
            [self._held_out_error(pixels, each) for each in sets] for pixels in self._by_quantity
        ]
        return sets[ranked(geometric_mean(np.array(errors)))[0]]

    def filter_loss(self, count: int, rough_design: RoughDesign) -> FilterLoss:
        """Return the ridge score as a loss of filters."""
        pixels = replace(self.sample.measured, y=self._values_of(self.sample.measured))
        loss = RidgeLoss.of(pixels, errors=self.sample.channel_errors)
        return replace(loss, penalties=self._penalties(count))

    def _held_out_error(self, pixels: TrainingSet, columns: list[int]) -> float:
        rows = slice(TUNING_ROWS if self.may_curve else None)
        plane = RidgeFit(pixels.X[rows, columns], pixels.y[rows], pixels.group[rows])
        return curved_fit(plane)[1] if self.may_curve else plane.error

    def _penalties(self, count: int) -> Floats:
        """Return each quantity's ridge penalty for `count` bands.

        Fewer bands must each weigh more, so they get only their share of the penalty on all bands.
        """
        share = count / max(1, len(self.sample.distinct_bands))
        return np.asarray(np.maximum(share * self._penalties_on_all, _LEAST_PENALTY))

    @cached_property
    def _penalties_on_all(self) -> Floats:
        X = self.sample.standardized.X
        if not X.size:
            return np.zeros(len(self._columns))
        rows = slice(max(_PATH_ROWS, _PENALTY_VALUES // X.shape[1]))
        return np.array(
            [
                RidgeFit(pixels.X[rows], pixels.y[rows], pixels.group[rows]).penalty / len(pixels.y)
                for pixels in self._by_quantity
            ]
        )

    @cached_property
    def _columns(self) -> list[int]:
        """Return the quantities that have a say. A fold may leave a rare one next to no values."""
        counts = np.isfinite(self.sample.measured.y).sum(axis=0)
        return np.flatnonzero(counts >= min(FEWEST_TO_FIT, counts.max())).tolist()

    def _values_of(self, pixels: TrainingSet) -> Floats:
        return standardized(pixels.y[:, self._columns])

    @cached_property
    def _by_quantity(self) -> list[TrainingSet]:
        pixels = replace(self.sample.standardized, y=self._values_of(self.sample.standardized))
        return [of_quantity(pixels, column) for column in range(len(self._columns))]

    @cached_property
    def _heaviest(self) -> list[list[int]]:
        """Return the bands of each step along the quantities' L1 paths, by their weights."""
        steps = _STEPS if self.sample.effort == THOROUGH else _STEPS[1:8:2]
        shares = np.zeros((len(steps), self.sample.standardized.X.shape[1]))
        for pixels in self._by_quantity:
            X, y = pixels.X[:_PATH_ROWS], pixels.y[:_PATH_ROWS]
            Cs = (steps * least_C(X, y, np.ones(len(y)))).tolist()
            fits = svr_path(X, y, np.ones(len(y)), Cs, EPSILON, solver=self.solver)
            shares += [np.abs(fit.w) / (np.abs(fit.w).sum() or 1) for fit in fits]
        return [ranked(-weights)[: np.count_nonzero(weights)].tolist() for weights in shares]


@dataclass(eq=False)
class RidgeLoss(PixelLoss):
    """`RidgeScore` as a loss of filters."""

    penalties: Floats = field(default_factory=lambda: np.array([_LEAST_PENALTY]))
    importance: Floats | None = None

    @staticmethod
    def _copies(count: int) -> int:
        return max(2, copies_for(count, TUNING_ROWS))

    def overfit_penalty(self, parameters: int, loss: float) -> float:
        """Return the gain by chance, which is 2 × loss × parameters / groups."""
        return 2 * loss * parameters / len(np.unique(self.pixels.group))

    def _design(self, y: Truth) -> Floats:
        return np.column_stack([np.nan_to_num(y), np.ones(len(y))])

    def _score(self, outputs: Floats, pixels: TrainingSet) -> Score:
        return RidgeScore(outputs, pixels.y, self.penalties, self.importance)

    def _loss(self, outputs: Floats, y: Truth, *, gradient: bool) -> tuple[float, Floats]:
        return RidgeScore(outputs, y, self.penalties, self.importance).loss_and_gradient()
