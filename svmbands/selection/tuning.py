"""A model's settings as cross-validation found them, and the one way from those to a model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from svmbands.core.arrays import Floats, Ints, Losses, Truth
from svmbands.core.filters import Filters
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.families.base import Family, Predictor
from svmbands.selection.features import Features
from svmbands.selection.simulated_sensor import SimulatedSensor
from svmbands.selection.training_set import TrainingSet


@dataclass(frozen=True, eq=False)
class FeaturePipeline:
    """The fitted steps from all bands to a model's features."""

    preprocessing: Preprocessing  # for a sensor, the first step is its filters
    built: SimulatedSensor | None  # whose errors that first step has

    @property
    def after_filters(self) -> Preprocessing:
        """Return the steps from the filters' outputs on."""
        return Preprocessing(self.preprocessing.steps[1:])

    def outputs(self, pixels: TrainingSet) -> TrainingSet:
        """Return the pixels after the first step, as built sensors would read them."""
        first = self.preprocessing.steps[0]
        if self.built is None:
            return replace(pixels, X=first.apply(pixels.X))
        assert isinstance(first, Filters)
        return self.built.readings(pixels, first)

    def features(self, pixels: TrainingSet) -> TrainingSet:
        """Return the pixels after all steps, as built sensors would read them."""
        read = self.outputs(pixels)
        return replace(read, X=self.after_filters.apply(read.X))


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A trained model, with the steps before it."""

    reader: FeaturePipeline
    model: Predictor
    recorded: TrainingSet  # the training pixels in all bands, which all models of a split share

    @cached_property
    def training(self) -> TrainingSet:
        """Return the training pixels as the filters' outputs, with any errors of a built sensor.

        They are made only when asked for, or each model on all bands would hold a copy of them.
        """
        return self.reader.outputs(self.recorded)

    def features(self, spectra: Floats) -> Floats:
        """Return what the model is given for these spectra, as they were recorded in all bands."""
        return self.reader.preprocessing.apply(spectra)

    def predict(self, spectra: Floats) -> Truth:
        """Return the predictions for these spectra, as they were recorded in all bands."""
        return self.model.predict(self.features(spectra))


@dataclass(frozen=True, eq=False)
class Tuning:
    """One model's settings, and its cross-validated losses."""

    family: Family
    setting: int
    features: Features
    losses: Losses  # for the pixels in `CrossValidation.held_out`
    score: float
    built: SimulatedSensor | None = None  # if it meets a sensor's errors

    def fit(self, training: TrainingSet, filters: Filters) -> FittedModel:
        """Return the model with these settings, trained on these filters' outputs."""
        reader = FeaturePipeline(self.features(training, filters), self.built)
        features = reader.features(training)
        (model,) = self.family.fit(features.X, features.y, self.setting, features.group)
        return FittedModel(reader, model, training)

    def in_full(self) -> "Tuning":
        """Return these settings for a final model, which may use more pixels than a fold's."""
        return replace(self, family=self.family.in_full())


class Fold(NamedTuple):
    """One fold's pixels as the filters' outputs, and the model fitted to its training side."""

    training: TrainingSet
    held: TrainingSet
    preprocessing: Preprocessing  # from those outputs on
    model: Predictor
    files: Ints  # of the held-out pixels

    def predicted(self) -> Truth:
        """Return the model's predictions for the held-out pixels."""
        return self.model.predict(self.preprocessing.apply(self.held.X))


@dataclass(frozen=True)
class FamilyShortlist:
    """The families that compete for some bands, the preferred one first."""

    families: list[Family]
    enough: float  # the score at which no dearer family is tried
