"""All that a search and its cross-validation need to know of what is being predicted."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Protocol

from svmbands.core.arrays import Ints, Losses, Truth
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.families.base import Family
from svmbands.selection.sample import Effort
from svmbands.selection.sampling import TrainingSet
from svmbands.selection.tuning import mean_score


class Objective(Protocol):
    """It knows nothing of where the pixels came from."""

    # Whether a later family must win every fold, or only by more than a standard error.
    needs_every_fold: ClassVar[bool] = True
    families: Sequence[Family]  # that a sensor may use; the first stays unless it is beaten
    criterion: Callable[[TrainingSet, Effort], Criterion]
    baselines: Mapping[str, Family]  # further models on all bands, to measure the kept ones by

    @property
    def full_families(self) -> Sequence[Family]:
        """Those that compete to be the `full` model on all bands."""

    @property
    def is_closed_form(self) -> bool:
        """Whether the first family needs no solver. It then wins ties, and gets more folds."""

    def loss(self, truth: Truth, predicted: Truth) -> Losses:
        """For each sample: 0 if it is right, and 1 for the error that scores nothing."""

    def score(self, strata: Ints, losses: Losses) -> float:
        """1 if all are right."""
        return mean_score(strata, losses)

    def standard_error(self, score: float, of_loss: float, count: int) -> float:
        """Of a score on so many samples. A flawless one on few is not certain."""
        return max(of_loss, 1 / (count + 1))

    def score_without_bands(self, truth: Truth) -> float: ...

    def contenders(self, full: Family, *, full_is_best: bool) -> Sequence[Family]:
        """The families that are worth trying at every count, given which won on all bands."""
