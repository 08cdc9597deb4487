"""Telling classes of surface apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, ClassVar

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.problem import BALANCE
from svmbands.analysis.search_samples import sensor_sample
from svmbands.config.settings import SvmSettings
from svmbands.core.filters import Filters
from svmbands.preprocess.spectral import Absorbance, SensorStep, Shape, SpectralStep
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.class_objective import BASELINES, ClassObjective, surface_families
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.classes import DiscriminantCriterion, SvmCriterion
from svmbands.selection.criteria.discriminant_score import is_collinear
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.svm import SparseFamily
from svmbands.selection.features import (
    SENSOR_SCALINGS,
    Features,
    FeatureSets,
    after_all_bands,
    band_by_band,
)
from svmbands.selection.metrics import Accuracy
from svmbands.selection.objective import Objective
from svmbands.selection.search_data import Effort
from svmbands.selection.training_set import TrainingSet
from svmbands.selection.tuning import FittedModel, Fold
from svmbands.sensor.heads.base import Head
from svmbands.tasks.brightness import free_of_brightness
from svmbands.tasks.class_head import class_head
from svmbands.tasks.classifying import Classifying
from svmbands.tasks.pls_preprocessing import usual_for_pls
from svmbands.tasks.sensor_steps import band_alone, on_kept_bands


@dataclass(frozen=True)
class Classes(Classifying):
    """The target of scenes, tables and specimens that have labels."""

    name: ClassVar[str] = "surface"

    def features(self, data: Dataset[Any], classes: Sequence[int]) -> FeatureSets:
        """Return the preprocessings that the models of these classes may use.

        A sensor can take absorbance, and may correct scatter over its own channels. Smoothing and
        derivatives need the neighbouring bands, which it lacks.
        """
        steps = [step for step in data.preprocessing.steps if isinstance(step, SpectralStep)]
        sensor_steps: list[type[SensorStep]] = [type(s) for s in steps if isinstance(s, SensorStep)]
        per_band_steps: list[type[SensorStep]] = [
            kind for kind in sensor_steps if kind is Absorbance
        ]
        by_pixel = data.scaling.by == "pixel"
        sensor: list[Features] = [
            partial(on_kept_bands, per_band_steps, by) for by in SENSOR_SCALINGS
        ]
        if sensor_steps != per_band_steps:
            sensor[-1] = partial(on_kept_bands, sensor_steps, "band")
        elif steps and not by_pixel:
            sensor = [partial(on_kept_bands, per_band_steps, data.scaling.by)]
        elif not by_pixel:
            sensor = [band_by_band(data.scaling)]
        shape = None
        if data.is_light:
            shape = partial(on_kept_bands, [Shape, *per_band_steps], "band")
        mixes_bands = len(steps) > len(per_band_steps)
        features = FeatureSets(
            sensor, shape=shape, usual_for_pls=cache(partial(usual_for_pls, data))
        )
        if not (mixes_bands or by_pixel):
            return features
        reduced = after_all_bands(data.preprocessing)
        return replace(features, reduced=reduced, always_preprocesses=not mixes_bands)

    def transform_for_search(self, data: Dataset[Any], pixels: TrainingSet) -> TrainingSet:
        """Return the pixels as absorbance if the config asks for that, and else unchanged."""
        return band_alone(data, pixels)

    def objective(self, data: Dataset[Any], training: TrainingSet, svm: SvmSettings) -> Objective:
        """Return the objective of accuracy, with the criterion that suits the spectra.

        Collinear spectra and specimens' means are searched by a discriminant, and others by an SVM.
        """
        collinear = data.by_mean or is_collinear(self.transform_for_search(data, training))

        def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
            sample = sensor_sample(data, pixels, effort, copies=collinear)
            if collinear:
                return DiscriminantCriterion(sample)
            return SvmCriterion(sample, BALANCE, svm.solver)

        n_classes = len(data.classes)
        families = surface_families(SparseFamily(svm.C, svm.solver), n_classes, collinear=collinear)
        return ClassObjective(Accuracy(n_classes), families, criterion, BASELINES)

    def adjust_bands(
        self,
        data: Dataset[Any],
        cv: CrossValidation[BandSearch],
        filters: Filters,
        count: int | None,
    ) -> Filters:
        """Return other bands if those do as well without brightness, and else the given ones."""
        return free_of_brightness(data, cv, filters, count)

    def head(
        self, data: Dataset[Any], filters: Filters, sensor: FittedModel, folds: Sequence[Fold]
    ) -> Head:
        """Return the classifier with its probabilities, and its threshold for `unknown`."""
        return class_head(data, sensor, folds)
