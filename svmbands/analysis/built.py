"""The stored model, how built units of it would do, and what it needs of them."""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from svmbands.analysis.comparison import Comparison
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import Built, Needs
from svmbands.analysis.scores import mean_scores
from svmbands.analysis.task import SensorFit
from svmbands.core.bands import Extent
from svmbands.core.filters import Filters
from svmbands.core.seeds import uniform_hash
from svmbands.core.sensor_errors import SensorErrors
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.built_sensor import BuiltSensor, copies_for
from svmbands.selection.sampling import TrainingSet
from svmbands.selection.tuning import Tuning
from svmbands.sensor.heads.base import Head
from svmbands.sensor.model import SensorModel
from svmbands.solver.classifier import Classifier

NEED_LOSS = 0.02  # of accuracy
_DRAWS = 4000  # readings; they fix a loss to a quarter of a point
_LADDER = np.outer(10.0 ** np.arange(-7, 8), [1, 1.5, 2, 3, 5, 7]).ravel()  # round figures to order
_MOST_GAIN = 0.3
_MOST_SHIFT = 0.1  # of the bands' span
_TOLERANCES = 2  # by which a built centre may be off, where the model was trained for it


def stored_model(
    comparison: Comparison,
    filters: Filters,
    tuning: Tuning,
    preprocessing: Preprocessing,
    classifier: Classifier,
) -> tuple[SensorModel, Built]:
    data, cv = comparison.data, comparison.cv
    fit = SensorFit(
        filters=filters,
        preprocessing=Preprocessing(preprocessing.steps[1:]),
        classifier=classifier,
        training=tuning.read(cv.training, preprocessing),
        folds=partial(cv.folds, filters, tuning),
    )
    head, sensor = data.task.head(data, fit), data.built_sensor
    applied = data.task.as_applied(data, filters)

    def accuracy(read: TrainingSet) -> float:
        return float((head.decide(read.X) == read.y + 1).mean())

    trial = partial(Trial, accuracy, NEED_LOSS, sensor, applied)
    model = sensor_model(data, filters, head, trial(cv.training))
    return model, _assessed(head, trial(comparison.test_set()), comparison)


def sensor_model(
    data: Dataset[Any], filters: Filters, head: Head, training: "Trial"
) -> SensorModel:
    # `predict` goes by this, so it must owe nothing to the test pixels.
    allowed = training.centre_error()
    if stated := data.plan.errors.centre:
        centres = filters.among(data.used).channels(data.bands).positions
        allowed = max(allowed, _TOLERANCES * float(stated.at(centres, data.bands.unit).max()))
    return SensorModel(
        data.bands, filters.among(data.used), head, data.plan.simulated, data.plan.reading, allowed
    )


def _assessed(head: Head, trial: "Trial", comparison: Comparison) -> Built:
    test, read = trial.pixels, trial.as_built()
    verdicts, scores = head.decide(read.X), None
    if trial.sensor.errors:
        losses = (verdicts != read.y + 1).reshape(-1, len(test.y)).mean(axis=0)
        scores = mean_scores(test.y, losses, comparison.test_pixels()[2])
    unknown = float((verdicts == len(head.legend) - 1).mean())
    return Built(trial.needs(), unknown, float((verdicts == 0).mean()), scores, trial.costliest())


@dataclass(eq=False)
class Trial:
    """A stored model on some pixels, which meet the same draws at every size of an error."""

    score: Callable[[TrainingSet], float]  # of the filters' outputs; higher is better
    allowed_loss: float
    sensor: BuiltSensor
    filters: Filters
    pixels: TrainingSet

    def as_built(self) -> TrainingSet:
        """All pixels, as units with the stated errors read them."""
        return self.sensor.readings(
            self.pixels, self.filters, copies_for(len(self.pixels.y), _DRAWS)
        )

    def costliest(self) -> str | None:
        alone = self.sensor.errors.each_alone()
        return min(alone, key=lambda key: self._score_with(alone[key]), default=None)

    def needs(self) -> Needs:
        ratios = _LADDER[_LADDER >= 1][::-1].tolist()
        snr = self.last_that_holds(lambda ratio: SensorErrors(snr=ratio), ratios)
        return Needs(
            snr=snr,
            noise=float(f"{np.abs(self.filters.apply(self.sensor.light)).min() / snr:.2g}"),
            gain_error=self.worst(lambda size: SensorErrors(gain=size), _MOST_GAIN),
            centre_error=self.centre_error(),
        )

    @cached_property
    def _some(self) -> TrainingSet:
        return self.pixels.take(np.argsort(uniform_hash(self.pixels.identity, 0))[:_DRAWS])

    def _score_with(self, errors: SensorErrors) -> float:
        copies = copies_for(len(self._some.y), _DRAWS)
        return self.score(
            self.sensor.with_errors(errors).readings(self._some, self.filters, copies)
        )

    def worst(self, errors: Callable[[float], SensorErrors], most: float) -> float:
        return self.last_that_holds(errors, _LADDER[most * 1.001 >= _LADDER].tolist())

    def last_that_holds(self, errors: Callable[[float], SensorErrors], sizes: list[float]) -> float:
        """Of sizes that grow worse, the last that costs no more than is allowed."""
        least = self._score_with(SensorErrors()) - self.allowed_loss - 1e-9
        first = bisect(sizes, False, key=lambda size: self._score_with(errors(size)) < least)
        return float(f"{sizes[max(first, 1) - 1]:.2g}")

    def centre_error(self) -> float:
        bands = self.sensor.bands
        most = _MOST_SHIFT * max(float(np.ptp(bands.positions)), bands.spacing)
        return self.worst(lambda size: SensorErrors(centre=Extent(size)), most)
