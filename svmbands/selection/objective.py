"""All that a search and its cross-validation need to know of what is being predicted."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from svmbands.core.arrays import Losses, Truth
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.families.base import Family
from svmbands.selection.sample import Effort
from svmbands.selection.sampling import TrainingSet


class Objective(Protocol):
    """It knows nothing of where the pixels came from."""

    @property
    def families(self) -> Sequence[Family]:
        """The models that a sensor may use. The first keeps its place unless it is beaten."""

    @property
    def full_families(self) -> Sequence[Family]:
        """Those that compete to be the `full` model on all bands."""

    @property
    def baselines(self) -> Mapping[str, Family]:
        """Further models on all bands, which the kept bands are measured against."""

    @property
    def is_closed_form(self) -> bool:
        """Whether the first family needs no solver. It then wins ties, and gets more folds."""

    def criterion(self, training: TrainingSet, effort: Effort) -> Criterion: ...

    def loss(self, truth: Truth, predicted: Truth) -> Losses:
        """For each sample: 0 if it is right, and 1 for the error that scores nothing."""

    def score_without_bands(self, truth: Truth) -> float: ...

    def contenders(self, full: Family, *, full_is_best: bool) -> Sequence[Family]:
        """The families that are worth trying at every count, given which won on all bands."""
