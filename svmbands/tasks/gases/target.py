"""Telling gases from each other, and a lone gas from plume-free pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.search_samples import search_sample
from svmbands.config.settings import SvmSettings
from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.core.seeds import file_of
from svmbands.gas.detection.anchor import ClearSpectrum
from svmbands.gas.detection.clear import training_part
from svmbands.gas.detection.signatures import GasSignatures
from svmbands.gas.selection.criterion import DetectionCriterion
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.class_objective import BASELINES, ClassObjective
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.families.base import Family
from svmbands.selection.families.svm import SparseFamily, rbf_family
from svmbands.selection.features import SENSOR_SCALINGS, FeatureSets, after_all_bands
from svmbands.selection.metrics import Accuracy
from svmbands.selection.objective import Objective
from svmbands.selection.search_data import Effort
from svmbands.selection.training_set import TrainingSet
from svmbands.selection.tuning import FittedModel, Fold
from svmbands.sensor.heads.base import Head
from svmbands.sensor.heads.gases.alarms import AlarmRule
from svmbands.sensor.heads.gases.head import GasHead
from svmbands.sensor.training_range import TrainingRange
from svmbands.solver.classifier import Classifier
from svmbands.tasks.classifying import Classifying
from svmbands.tasks.gases.data import GasData
from svmbands.tasks.gases.sampling import fit_gas_steps

_ERROR_PIXELS = 1000
_THIN_SHARE = 0.4  # the share of the pixels, the weakest, that count as thin plume


@dataclass(frozen=True, eq=False)
class GasTarget(Classifying):
    """The target of gases, whose spectra are residuals: what a plume changes in the background."""

    name: ClassVar[str] = "plume"
    learns_from_folds: ClassVar[bool] = False

    def features(self, data: Dataset[GasData], classes: Sequence[int]) -> FeatureSets:
        """Return the preprocessings that turn the sign, damp clutter and scale the residuals."""
        gas = data.task_data

        def on_kept_bands(scaling: str, training: TrainingSet, filters: Filters) -> Preprocessing:
            filters = gas.linearised_filters(filters)
            steps = fit_gas_steps(
                filters.apply(training.X),
                np.asarray(classes)[training.y],
                scaling,
                gas.physics.take(filters.support),
                filters.covariance(gas.covariance),
            )
            return Preprocessing([filters, *steps])

        sensor = [partial(on_kept_bands, scaling) for scaling in SENSOR_SCALINGS]
        return FeatureSets(sensor, after_all_bands(data.preprocessing), always_preprocesses=True)

    def transform_for_search(self, data: Dataset[GasData], pixels: TrainingSet) -> TrainingSet:
        """Return the pixels with their signs turned, and thick plume scaled down to thin.

        Thick plume is easy with any bands. Unchecked, its range would drown the thin edges.
        """
        signatures = data.preprocessing.step(GasSignatures)
        assert signatures is not None
        X = pixels.X * signatures.signs(pixels.X)
        strength = data.task_data.distribution.signal_to_clutter(X)[:, None]
        return replace(pixels, X=X / np.maximum(strength, np.quantile(strength, _THIN_SHARE)))

    def filters_for_dataset(self, data: Dataset[GasData], filters: Filters) -> Filters:
        """Return the filters as they act on residuals."""
        return data.task_data.linearised_filters(filters)

    def objective(
        self, data: Dataset[GasData], training: TrainingSet, svm: SvmSettings
    ) -> Objective:
        """Return the objective of accuracy, whose criterion also scores detection.

        LDA is only a baseline, since a plume ranges from thin to thick.
        """
        gas = data.task_data
        gains = gas.physics.radiance_model.gains(gas.radiance)

        def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
            score = gas.detection_score(
                file_of(pixels.identity), pixels.group, _error_variances(data, pixels)
            )
            return DetectionCriterion(search_sample(data, pixels, effort), score, gains)

        n_classes = len(data.classes)
        families: list[Family] = [SparseFamily(svm.C, svm.solver), rbf_family(n_classes)]
        return ClassObjective(Accuracy(n_classes), families, criterion, BASELINES)

    def head(
        self, data: Dataset[GasData], filters: Filters, sensor: FittedModel, folds: Sequence[Fold]
    ) -> Head:
        """Return the classifier with all that it takes to find plumes and to raise alarms."""
        assert isinstance(sensor.model, Classifier)
        gas = data.task_data.with_filters(filters)
        clear = training_part(gas.clear)
        radiance = gas.physics.radiance_model.radiance(
            np.vstack([sample.signal for sample in clear])
        )
        return GasHead(
            classes=data.classes,
            preprocessing=sensor.reader.after_filters,
            classifier=sensor.model,
            training_range=TrainingRange.of(radiance),
            radiance_model=gas.physics.radiance_model,
            targets=gas.targets,
            shapes=gas.shapes,
            spectra=gas.physics.gases,
            alarms=AlarmRule.fit(clear, gas.physics, gas.targets),
            training=ClearSpectrum.of_training(clear),
        )


def _error_variances(data: Dataset[GasData], pixels: TrainingSet) -> Floats:
    """Return the variance that a built sensor's errors add to each band of a thin plume."""
    if not data.plan.errors:
        return np.zeros(len(data.used))
    some = pixels.subsample(_ERROR_PIXELS)
    strength = data.task_data.distribution.signal_to_clutter(some.X)
    some = some.take(strength <= np.quantile(strength, _THIN_SHARE))
    read = data.simulated_sensor.readings(some, Filters.of_bands(np.arange(len(data.used))))
    return np.asarray(((read.X.reshape(-1, *some.X.shape) - some.X) ** 2).mean(axis=(0, 1)))
