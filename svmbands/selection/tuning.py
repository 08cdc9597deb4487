"""A model's settings, as cross-validation found them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from svmbands.core.arrays import Floats, Ints, Losses
from svmbands.core.filters import Filters
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.built_sensor import BuiltSensor
from svmbands.selection.families.base import Family, Predictor
from svmbands.selection.features import Features
from svmbands.selection.sampling import TrainingSet


@dataclass(frozen=True, eq=False)
class Tuning:
    """The settings that won a cross-validation, and how they did."""

    family: Family
    setting: int
    features: Features
    losses: Losses  # for the pixels in `CrossValidation.held_out`
    score: float
    built: BuiltSensor | None = None  # if it meets a sensor's errors

    def read(self, pixels: TrainingSet, preprocessing: Preprocessing) -> TrainingSet:
        return read_by(pixels, preprocessing, self.built)


class Fold(NamedTuple):
    """Its pixels as the filters' outputs, and the model that was trained on one side."""

    training: TrainingSet
    held: TrainingSet
    preprocessing: Preprocessing  # from those outputs on
    model: Predictor
    files: Ints  # of the held-out pixels


def read_by(
    pixels: TrainingSet, preprocessing: Preprocessing, built: BuiltSensor | None
) -> TrainingSet:
    """After the first step. For a sensor that is its filters, which have its errors."""
    first = preprocessing.steps[0]
    if built is None:
        return replace(pixels, X=first.apply(pixels.X))
    assert isinstance(first, Filters)
    return built.readings(pixels, first)


def after_filters(preprocessing: Preprocessing, outputs: Floats) -> Floats:
    return Preprocessing(preprocessing.steps[1:]).apply(outputs)


def mean_score(strata: Ints, losses: Losses) -> float:
    """One less the loss, with all strata weighed alike. For classes, the balanced accuracy."""
    sizes = np.bincount(strata)
    return float((np.bincount(strata, 1.0 - losses)[sizes > 0] / sizes[sizes > 0]).mean())
