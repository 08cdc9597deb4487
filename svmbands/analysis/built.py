"""The stored model, how built units of it would do, and what it needs of them."""

from bisect import bisect
from collections.abc import Callable
from functools import partial

import numpy as np

from svmbands.analysis.comparison import Comparison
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
    # `predict` goes by this, so it must owe nothing to the test pixels.
    allowed = _Trial(head, sensor, applied, cv.training).centre_error()
    if stated := sensor.errors.centre:
        centres = filters.among(data.used).channels(data.bands).positions
        allowed = max(allowed, _TOLERANCES * float(stated.at(centres, data.bands.unit).max()))
    model = SensorModel(
        data.bands, filters.among(data.used), head, data.plan.simulated, data.plan.reading, allowed
    )
    return model, _assessed(head, sensor, applied, comparison)


def _assessed(head: Head, sensor: BuiltSensor, filters: Filters, comparison: Comparison) -> Built:
    test = comparison.test_set()
    trial = _Trial(head, sensor, filters, test)
    read = sensor.readings(test, filters, copies_for(len(test.y), _DRAWS))
    verdicts, scores, costliest = head.decide(read.X), None, None
    if alone := sensor.errors.each_alone():
        losses = (verdicts != read.y + 1).reshape(-1, len(test.y)).mean(axis=0)
        scores = mean_scores(test.y, losses, comparison.test_pixels()[2])
        costliest = min(alone, key=lambda key: trial.accuracy(alone[key]))
    ratios = _LADDER[_LADDER >= 1][::-1].tolist()
    snr = trial.last_that_holds(lambda ratio: SensorErrors(snr=ratio), ratios)
    needs = Needs(
        snr=snr,
        noise=float(f"{np.abs(filters.apply(sensor.light)).min() / snr:.2g}"),
        gain_error=trial.worst(lambda size: SensorErrors(gain=size), _MOST_GAIN),
        centre_error=trial.centre_error(),
    )
    unknown = float((verdicts == len(head.legend) - 1).mean())
    return Built(needs, unknown, float((verdicts == 0).mean()), scores, costliest)


class _Trial:
    """A stored model on some pixels, which meet the same draws at every size of an error."""

    def __init__(
        self, head: Head, sensor: BuiltSensor, filters: Filters, pixels: TrainingSet
    ) -> None:
        self.head, self.sensor, self.filters = head, sensor, filters
        self.pixels = pixels.take(np.argsort(uniform_hash(pixels.identity, 0))[:_DRAWS])
        self.recorded = self.accuracy(SensorErrors())

    def accuracy(self, errors: SensorErrors) -> float:
        copies = copies_for(len(self.pixels.y), _DRAWS)
        read = self.sensor.with_errors(errors).readings(self.pixels, self.filters, copies)
        return float((self.head.decide(read.X) == read.y + 1).mean())

    def worst(self, errors: Callable[[float], SensorErrors], most: float) -> float:
        return self.last_that_holds(errors, _LADDER[most * 1.001 >= _LADDER].tolist())

    def last_that_holds(self, errors: Callable[[float], SensorErrors], sizes: list[float]) -> float:
        """Of sizes that grow worse, the last that costs no more than `NEED_LOSS`."""
        least = self.recorded - NEED_LOSS - 1e-9
        first = bisect(sizes, False, key=lambda size: self.accuracy(errors(size)) < least)
        return float(f"{sizes[max(first, 1) - 1]:.2g}")

    def centre_error(self) -> float:
        bands = self.sensor.bands
        most = _MOST_SHIFT * max(float(np.ptp(bands.positions)), bands.spacing)
        return self.worst(lambda size: SensorErrors(centre=Extent(size)), most)
