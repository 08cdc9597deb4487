"""Measuring a quantity, in a scene, a table or specimens. Its name is the study's only class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.search_samples import sensor_sample
from svmbands.analysis.task import Prepared
from svmbands.config.settings import SvmSettings
from svmbands.core.filters import Filters
from svmbands.core.pixels import PixelSet
from svmbands.errors import InputError
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.spectral import Absorbance, SensorStep, Snv, SpectralStep
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.quantity import RidgeCriterion
from svmbands.selection.features import FeatureSets, after_all_bands
from svmbands.selection.objective import Objective
from svmbands.selection.quantity_objective import QuantityObjective
from svmbands.selection.sample import Effort
from svmbands.selection.sampling import TrainingSet
from svmbands.sensor.heads.quantity.head import QuantityHead
from svmbands.study.plans import DatasetPlan
from svmbands.tasks.classes import Classes, Samples, on_kept_bands
from svmbands.tasks.specimens.task import Specimens
from svmbands.tasks.specimens.wholes import surroundings

_FEWEST_SAMPLES = 10  # seven to train on, and three to test


@dataclass(frozen=True)
class Measuring(Classes):
    """It splits and preprocesses as the class that it is mixed with does."""

    target: ClassVar[str] = "quantity"

    def prepare(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> Prepared[Any]:
        assert pixels.value is not None
        own = pixels.identity if pixels.group is None else pixels.group
        own = np.where((own == -1) & (pixels.is_test is None), pixels.identity, own)
        if (
            count := len(np.unique(np.column_stack([own, pixels.value]), axis=0))
        ) < _FEWEST_SAMPLES:
            raise InputError(
                f"There are too few samples with a value of {plan.classes[0]!r}: {count}, not "
                f"counting repeats. A calibration needs {_FEWEST_SAMPLES}. Add samples."
            )
        prepared = super().prepare(pixels, plan, seed)
        split = prepared.split
        if len(np.unique(split.unit[split.kept & split.is_test])) < 2:
            raise InputError(
                "The test set holds a single sample or group, whose error says little. Add "
                "samples, or test on more with split.test_fraction or split.test."
            )
        return prepared

    def features(self, data: Dataset[Any], classes: Sequence[int]) -> FeatureSets:
        """The models scale the bands themselves, and so give their weights in the data's unit."""
        steps = [step for step in data.preprocessing.steps if isinstance(step, SpectralStep)]
        steps += [Snv()] * (data.scaling.by == "pixel")
        own: list[type[SensorStep]] = [type(s) for s in steps if isinstance(s, SensorStep)]
        alone: list[type[SensorStep]] = [kind for kind in own if kind is Absorbance]
        ways = [alone, own] if own != alone else [alone]
        reduced = after_all_bands(Preprocessing([*steps])) if len(steps) > len(alone) else None
        return FeatureSets([partial(on_kept_bands, way, "none") for way in ways], reduced)

    def objective(self, data: Dataset[Any], training: TrainingSet, svm: SvmSettings) -> Objective:
        def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
            return RidgeCriterion(
                sensor_sample(data, pixels, effort, copies=True), True, svm.solver
            )

        return QuantityObjective(float(training.y.std()) or 1.0, criterion)

    def in_frames(self, data: Dataset[Any], filters: Filters, head: QuantityHead) -> QuantityHead:
        """With what it needs beside its calibration, to map a frame."""
        return head


@dataclass(frozen=True)
class QuantityOfScenes(Measuring):
    """Each pixel has a value."""


@dataclass(frozen=True)
class QuantityOfSamples(Measuring, Samples):
    """Each row has a value."""


@dataclass(frozen=True)
class QuantityOfSpecimens(Measuring, Specimens):
    """Each cube has a value, which goes with its mean spectrum."""

    def in_frames(self, data: Dataset[Any], filters: Filters, head: QuantityHead) -> QuantityHead:
        known, backdrop, rule = surroundings(data, filters, head.preprocessing, None)
        return replace(head, training_range=known, backdrop=backdrop, objects=rule)
