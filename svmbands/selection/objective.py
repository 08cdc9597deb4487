"""All that a search and its cross-validation need to know of what is being predicted."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Protocol

from svmbands.selection.criteria.base import Criterion
from svmbands.selection.families.base import Family
from svmbands.selection.metrics import Metric
from svmbands.selection.search_data import Effort
from svmbands.selection.training_set import TrainingSet


class Objective(Protocol):
    """A target's metric, models and criterion. It knows nothing of where the pixels came from."""

    # Whether a later family must lose no fold, or else must lead by a standard error.
    needs_every_fold: ClassVar[bool] = True
    metric: Metric
    families: Sequence[Family]  # that a sensor may use; the first stays unless it is beaten
    criterion: Callable[[TrainingSet, Effort], Criterion]
    baselines: Mapping[str, Family]  # further models on all bands, to measure the kept ones by

    @property
    def full_families(self) -> Sequence[Family]:
        """Return the families that compete to be the `full` model on all bands."""

    @property
    def is_closed_form(self) -> bool:
        """Return whether the first family needs no solver. It then wins ties, with more folds."""

    def families_to_try(self, full: Family, *, full_is_best: bool) -> Sequence[Family]:
        """Return the families that are worth trying at every count, given which won on all."""

    def check_trainable(self, training: TrainingSet, count: int | None, key: str) -> None:
        """Refuse training pixels that cannot bear `count` bands, naming the config's `key`."""
        return
