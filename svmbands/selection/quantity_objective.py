"""The objective of measuring a quantity."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from svmbands.errors import InputError
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.quantity import sample_count
from svmbands.selection.families.base import Family
from svmbands.selection.families.regression import CurvedFamily, PlsRegressionFamily, RidgeFamily
from svmbands.selection.metrics import Rmse
from svmbands.selection.objective import Objective
from svmbands.selection.search_data import Effort
from svmbands.selection.training_set import TrainingSet

FEWEST_SAMPLES = 7  # the training samples that three bands, or five folds, need


@dataclass(frozen=True, eq=False)
class QuantityObjective(Objective):
    """A curved model competes with ridge regression, and PLS is the baseline."""

    needs_every_fold: ClassVar[bool] = False

    criterion: Callable[[TrainingSet, Effort], Criterion]
    metric: Rmse = field(default_factory=lambda: Rmse(0, 1))  # `for_each_quantity` sets it
    families: Sequence[Family] = (RidgeFamily(), CurvedFamily())
    baselines: Mapping[str, Family] = field(default_factory=lambda: {"pls": PlsRegressionFamily()})

    @property
    def full_families(self) -> Sequence[Family]:
        """Return all of the families."""
        return self.families

    @property
    def is_closed_form(self) -> bool:
        """Return True, since ridge regression needs no solver."""
        return True

    def families_to_try(self, full: Family, *, full_is_best: bool) -> Sequence[Family]:
        """Return all of the families, whichever won on all bands."""
        return self.families

    def check_trainable(self, training: TrainingSet, count: int | None, key: str) -> None:
        """Refuse samples that are too few for `count` bands, or whose values are constant."""
        samples = sample_count(training)
        if samples < FEWEST_SAMPLES:
            raise InputError(
                f"There are too few samples to train on: n_samples={samples}, not counting "
                f"repeats, and a calibration needs {FEWEST_SAMPLES}. Add samples."
            )
        if not np.ptp(training.y):
            raise InputError(f"The training values are constant, at {training.y[0]:g}. Add others.")
        if count and 2 * count + 1 > samples:
            raise InputError(
                f"{key}: {samples} training samples, not counting repeats, are too few for {count} "
                f"bands, which need {2 * count + 1}. Add samples, or keep at most "
                f"{(samples - 1) // 2}."
            )
