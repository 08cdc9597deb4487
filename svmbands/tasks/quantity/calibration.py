"""From a set of filters to the stored model of a quantity, and its errors on the test data."""

from dataclasses import replace
from functools import partial

import numpy as np

from svmbands.analysis.built import Trial, sensor_model
from svmbands.analysis.comparison import Comparison
from svmbands.analysis.scores import Units
from svmbands.core.filters import Filters
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.spectral import step_names
from svmbands.selection.bands.substitutes import costs_without
from svmbands.selection.families.regression import RidgeFamily
from svmbands.selection.quantity_objective import fitted, half_width
from svmbands.selection.sampling import TrainingSet
from svmbands.selection.tuning import Fold, Tuning
from svmbands.sensor.heads.quantity.head import OUTSIDE, QuantityHead
from svmbands.sensor.training_range import TrainingRange
from svmbands.tasks.class_head import fitted_novelty
from svmbands.tasks.quantity.errors import Errors, rmse_difference, rmse_interval
from svmbands.tasks.quantity.results import Calibration
from svmbands.tasks.quantity.task import Measuring

NEED_RISE = 0.1  # of the RMSE, which a sensor's error may cost


def calibrate(
    comparison: Comparison, filters: Filters, tuning: Tuning, folds: list[Fold]
) -> Calibration:
    """It is named as the chosen bands are."""
    data, cv, test = comparison.data, comparison.cv, comparison.test_set()
    units, head = comparison.test_pixels()[2], _head(comparison, filters, tuning, folds)

    def score(read: TrainingSet) -> float:
        return -float(np.log(((head.values(read.X) - read.y) ** 2).mean() + 1e-300)) / 2

    trial = partial(Trial, score, float(np.log1p(NEED_RISE)), data.built_sensor, filters)
    tested = trial(test)
    read, predicted = tested.as_built(), head.values(filters.apply(test.X))
    as_built, verdicts = head.values(read.X), head.decide(read.X)
    squares = ((as_built - read.y) ** 2).reshape(-1, len(test.y)).mean(axis=0)
    built = None
    if data.plan.errors:
        built = replace(
            Errors.of(read.y, as_built, Units(read.group)), interval=rmse_interval(squares, units)
        )
    steps, linear = fitted(replace(tuning, family=RidgeFamily()), cv.training, filters)
    return Calibration(
        name="bands",
        is_given=False,
        model=sensor_model(data, filters, head, trial(cv.training)),
        kind=head.regressor.kind,
        errors=Errors.of(test.y, predicted, units),
        predicted=predicted,
        half_width=head.half_width,
        coverage=float((np.abs(predicted - test.y) <= head.half_width).mean()),
        outside=float((verdicts == OUTSIDE).mean()),
        backdrop=float((verdicts == 0).mean()),
        linear=linear,
        linear_errors=Errors.of(test.y, linear.predict(steps.apply(test.X)), units),
        steps=step_names(steps),
        needs=tested.needs(),
        built=built,
        built_coverage=float((np.abs(as_built - read.y) <= head.half_width).mean()),
        costliest=tested.costliest(),
        gain=rmse_difference((test.y - cv.training.y.mean()) ** 2, squares, units),
        costs=[head.spread * cost for cost in costs_without(cv, filters, tuning)],
    )


def _head(
    comparison: Comparison, filters: Filters, tuning: Tuning, folds: list[Fold]
) -> QuantityHead:
    data, training = comparison.data, comparison.cv.training
    steps, regressor = fitted(tuning, training, filters)
    read, preprocessing = tuning.read(training, steps), Preprocessing(steps.steps[1:])
    weights = np.ones(sum(len(fold.held.y) for fold in folds))
    head = QuantityHead(
        heading=data.classes[0],
        preprocessing=preprocessing,
        regressor=regressor,
        half_width=half_width(folds),
        value_range=np.array([training.y.min(), training.y.max()]),
        spread=float(training.y.std()),
        trend=np.linalg.lstsq(np.vander(read.y - training.y.min(), 2), read.X)[0],
        offsets=np.zeros(len(filters)),
        training_range=TrainingRange.of(read.X),
        novelty=fitted_novelty(read, preprocessing, folds, weights, data.plan.unknown_rate),
    )
    assert isinstance(data.task, Measuring)
    return data.task.in_frames(data, filters, head)
