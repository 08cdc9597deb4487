"""Measuring a quantity, in a scene, a table or specimens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, ClassVar

import numpy as np

from svmbands.analysis.dataset import Answers, Dataset, Target
from svmbands.analysis.results import SharedResult
from svmbands.analysis.search_samples import sensor_sample
from svmbands.config.settings import SvmSettings
from svmbands.core.arrays import Floats, Ints, Truth
from svmbands.core.filters import Filters
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.spectral import Absorbance, SensorStep, Snv, SpectralStep
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.quantity import RidgeCriterion, sample_count
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.regression import RidgeFamily
from svmbands.selection.features import FeatureSets, after_all_bands
from svmbands.selection.objective import Objective
from svmbands.selection.prediction_intervals import PredictionIntervals
from svmbands.selection.quantity_objective import QuantityObjective
from svmbands.selection.search_data import Effort
from svmbands.selection.training_set import TrainingSet
from svmbands.selection.tuning import FittedModel, Fold, Tuning
from svmbands.sensor.heads.base import Head
from svmbands.sensor.heads.quantity.batch_test import BatchShiftTest
from svmbands.sensor.heads.quantity.head import QuantityHead
from svmbands.sensor.training_range import TrainingRange
from svmbands.solver.regressor import Regressor
from svmbands.tasks.class_head import fitted_novelty
from svmbands.tasks.pls_preprocessing import usual_for_pls
from svmbands.tasks.quantity.checks import check_decimal_points, check_enough_samples
from svmbands.tasks.quantity.details import QuantityDetails, quantity_details
from svmbands.tasks.sensor_steps import band_alone, on_kept_bands


@dataclass(frozen=True)
class QuantityTarget(Target):
    """The target of scenes, tables and specimens that have values."""

    name: ClassVar[str] = "quantity"
    curve_baseline: ClassVar[str] = "pls"

    def check(self, data: Dataset[Any]) -> None:
        """Refuse a quantity with too few samples, or with a misplaced decimal point."""
        for quantity_data in map(data.of_quantity, range(len(data.plan.quantities))):
            check_enough_samples(quantity_data)
            check_decimal_points(quantity_data)

    def features(self, data: Dataset[Any], classes: Sequence[int]) -> FeatureSets:
        """Return the preprocessings that the models may use, without any scaling of bands.

        The models scale the bands themselves, and so give their weights in the data's unit.
        """
        steps = [step for step in data.preprocessing.steps if isinstance(step, SpectralStep)]
        if data.scaling.by == "pixel":
            steps.append(Snv())
        sensor_steps: list[type[SensorStep]] = [type(s) for s in steps if isinstance(s, SensorStep)]
        per_band_steps: list[type[SensorStep]] = [
            kind for kind in sensor_steps if kind is Absorbance
        ]
        ways = (
            [per_band_steps, sensor_steps] if sensor_steps != per_band_steps else [per_band_steps]
        )
        reduced = (
            after_all_bands(Preprocessing([*steps])) if len(steps) > len(per_band_steps) else None
        )
        sensor = [partial(on_kept_bands, way, "none") for way in ways]
        # The first of the usual ways has no steps, like the sensor's own.
        return FeatureSets(sensor, reduced, usual_for_pls=cache(lambda: usual_for_pls(data)[1:]))

    def transform_for_search(self, data: Dataset[Any], pixels: TrainingSet) -> TrainingSet:
        """Return the pixels as absorbance if the config asks for that, and else unchanged."""
        return band_alone(data, pixels)

    def objective(self, data: Dataset[Any], training: TrainingSet, svm: SvmSettings) -> Objective:
        """Return the objective of a quantity, whose search goes by a ridge regression's error."""

        def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
            return RidgeCriterion(
                sensor_sample(data, pixels, effort, copies=True), True, svm.solver
            )

        return QuantityObjective(criterion)

    def comparison_models(
        self, cv: CrossValidation[Any], filters: Filters
    ) -> dict[str, tuple[Filters, Tuning]]:
        """Return no models, since PLS and the best model on all bands are baselines already."""
        return {}

    def variants(self, sensor: Tuning) -> dict[str, Tuning]:
        """Return the linear model, whose equation can be printed."""
        return {"linear": replace(sensor, family=RidgeFamily())}

    def predictions(
        self, fitted: FittedModel, spectra: Floats, specimen: Ints | None
    ) -> tuple[Truth, Ints | None]:
        """Return each spectrum's predicted value. A specimen gets no separate verdict."""
        return fitted.predict(spectra), None

    def head(
        self, data: Dataset[Any], filters: Filters, sensor: FittedModel, folds: Sequence[Fold]
    ) -> Head:
        """Return the regressor with its prediction intervals, and its checks of new spectra."""
        assert isinstance(sensor.model, Regressor)
        read, preprocessing = sensor.training, sensor.reader.after_filters
        weights = np.ones(sum(len(fold.held.y) for fold in folds))
        return QuantityHead(
            heading=data.classes[0],
            preprocessing=preprocessing,
            regressor=sensor.model,
            intervals=PredictionIntervals.fit(folds),
            value_range=np.array([read.y.min(), read.y.max()]),
            spread=float(read.y.std()),
            trend=np.linalg.lstsq(np.vander(read.y - read.y.min(), 2), read.X)[0],
            offsets=np.zeros(len(filters)),
            batch_test=BatchShiftTest.of(
                read.X, preprocessing.apply(read.X), read.y, sample_count(read)
            ),
            training_range=TrainingRange.of(read.X),
            novelty=fitted_novelty(read, preprocessing, folds, weights, data.plan.unknown_rate),
        )

    def answers(self, head: Head, outputs: Floats) -> Answers:
        """Return the predicted values, with the half-width of each one's interval."""
        assert isinstance(head, QuantityHead)
        values = head.values(outputs)
        return Answers(values, head.intervals.half_width(values))

    def details(
        self,
        data: Dataset[Any],
        cv: CrossValidation[BandSearch],
        svm: SvmSettings,
        folds: Sequence[Fold],
        result: SharedResult,
    ) -> QuantityDetails:
        """Return the L1 weights, every sample's error and the spectra of the values' thirds."""
        return quantity_details(data, cv, svm, folds, result)
