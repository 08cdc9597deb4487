"""The objective of measuring a quantity, whose score is 1 less the RMSE over its spread."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Floats, Ints, Losses, Truth
from svmbands.core.filters import Filters
from svmbands.errors import InputError
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.quantity import sample_count
from svmbands.selection.families.base import Family
from svmbands.selection.families.regression import CurvedFamily, PlsRegressionFamily, RidgeFamily
from svmbands.selection.objective import Objective
from svmbands.selection.sample import Effort
from svmbands.selection.sampling import TrainingSet
from svmbands.selection.tuning import Fold, Tuning, after_filters
from svmbands.solver.regressor import Regressor

COVERAGE = 0.9  # of the intervals around predictions
FEWEST_SAMPLES = 7  # to train on: three bands, or five folds


@dataclass(frozen=True, eq=False)
class QuantityObjective(Objective):
    """A difference of scores, times `spread`, is one of the RMSE in the quantity's unit."""

    needs_every_fold: ClassVar[bool] = False

    spread: float  # of the training values
    criterion: Callable[[TrainingSet, Effort], Criterion]
    families: Sequence[Family] = (RidgeFamily(), CurvedFamily())
    baselines: Mapping[str, Family] = field(default_factory=lambda: {"pls": PlsRegressionFamily()})

    @property
    def full_families(self) -> Sequence[Family]:
        return self.families

    @property
    def is_closed_form(self) -> bool:
        return True

    def loss(self, truth: Truth, predicted: Truth) -> Losses:
        return np.asarray(((predicted - truth) / self.spread) ** 2)

    def score(self, strata: Ints, losses: Losses) -> float:
        return 1 - float(np.sqrt(losses.mean()))

    def standard_error(self, score: float, of_loss: float, count: int) -> float:
        return of_loss / (2 * (1 - score)) if score < 1 else 0.0

    def score_without_bands(self, truth: Truth) -> float:
        return 0.0

    def contenders(self, full: Family, *, full_is_best: bool) -> Sequence[Family]:
        return self.families


def fitted(
    tuning: Tuning, training: TrainingSet, filters: Filters
) -> tuple[Preprocessing, Regressor]:
    """On all of these spectra. The preprocessing starts from all bands."""
    family = tuning.family.in_full() if isinstance(tuning.family, CurvedFamily) else tuning.family
    preprocessing = tuning.features(training, filters)
    read = tuning.read(training, preprocessing)
    (model,) = family.fit(after_filters(preprocessing, read.X), read.y, tuning.setting, read.group)
    assert isinstance(model, Regressor)
    return preprocessing, model


def held_out_residuals(fold: Fold) -> Floats:
    return np.asarray(fold.model.predict(fold.preprocessing.apply(fold.held.X)) - fold.held.y)


def half_width(folds: Iterable[Fold]) -> float:
    """Of the intervals, as conformal prediction has it. Each fold must choose its own bands."""
    errors, groups = map(
        np.concatenate, zip(*((held_out_residuals(f), f.held.group) for f in folds), strict=True)
    )
    level = min(1.0, COVERAGE * (1 + 1 / len(np.unique(groups))))
    return float(np.quantile(np.abs(errors), level))


def check_trainable(training: TrainingSet, count: int | None, key: str) -> None:
    samples = sample_count(training)
    if samples < FEWEST_SAMPLES:
        raise InputError(
            f"There are too few samples to train on: n_samples={samples}, not counting repeats, "
            f"and a calibration needs {FEWEST_SAMPLES}. Add samples."
        )
    if not np.ptp(training.y):
        raise InputError(f"The training values are constant, at {training.y[0]:g}. Add others.")
    if count and 2 * count + 1 > samples:
        raise InputError(
            f"{key}: {samples} training samples, not counting repeats, are too few for {count} "
            f"bands, which need {2 * count + 1}. Add samples, or keep at most {(samples - 1) // 2}."
        )
