"""The stored model, how built units of it would do, and what it requires of their hardware."""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svmbands.analysis.outcomes import Outcome
from svmbands.analysis.problem import SelectionProblem
from svmbands.analysis.results import ScoresWithErrors, StoredModelResult
from svmbands.core.arrays import Bools, Floats, Losses
from svmbands.core.bands import Extent
from svmbands.core.filters import Filters
from svmbands.core.seeds import uniform_hash
from svmbands.core.sensor_errors import USUAL_GAIN_ERROR, SensorErrors, SensorRequirements
from svmbands.selection.bands.substitutes import costs_without
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.simulated_sensor import SimulatedSensor, copies_for
from svmbands.selection.training_set import TrainingSet
from svmbands.selection.tuning import FittedModel, Fold, Tuning
from svmbands.sensor.heads.base import Head
from svmbands.sensor.model import SensorModel

_DRAWS = 4000  # simulated readings, which estimate a loss to a quarter of a percentage point
# Requirements are stated in round figures, such as one would put on an order.
_LADDER = np.outer(10.0 ** np.arange(-7, 8), [1, 1.5, 2, 3, 5, 7]).ravel()
# A transfer estimates a unit's bias as the mean error of n known samples. The uncertainty of that
# mean raises the squared error by a factor of 1 + 1/n.
_KNOWN_SAMPLES = 5
_MOST_GAIN = 0.3
_MOST_SHIFT = 0.1  # of the bands' span
_TOLERANCES = 2  # a built centre may be off by this many of the tolerances that were trained for


@dataclass(frozen=True, eq=False)
class StoredSensor:
    """The sensor's model of one split, with all that it learned beside its predictions."""

    problem: SelectionProblem
    filters: Filters
    tuning: Tuning
    head: Head
    folds: list[Fold]  # of the cross-validation on the training pixels, if the head needed them

    @classmethod
    def of(
        cls,
        problem: SelectionProblem,
        filters: Filters,
        tuning: Tuning,
        sensor: FittedModel,
        designs: CrossValidation[Any] | None,
    ) -> "StoredSensor":
        """Return the sensor with its head.

        `designs` is the cross-validation that designed the filters, if any did.
        """
        data, folds = problem.data, []
        if data.target.learns_from_folds:
            folds = list((designs or problem.cv).folds(filters, tuning, designed=bool(designs)))
        head = data.target.head(data, filters, sensor, folds)
        head = data.sampling.add_object_finding(data, filters, head, folds)
        return cls(problem, filters, tuning, head, folds)

    def model(self) -> SensorModel:
        """Return what model.h5 holds."""
        data = self.problem.data
        filters = self.filters.among(data.used)
        # `predict` uses this limit, so it must not depend on the test pixels.
        allowed = _Trial(self, self.problem.cv.training).centre_error()
        if stated := data.plan.errors.centre:
            centres = filters.channels(data.bands).positions
            allowed = max(allowed, _TOLERANCES * float(stated.at(centres, data.bands.unit).max()))
        return SensorModel(
            data.bands, filters, self.head, data.plan.simulated, data.plan.reading, allowed
        )

    @cached_property
    def applied(self) -> Filters:
        """Return the filters as they act on the dataset's spectra."""
        data = self.problem.data
        return data.target.filters_for_dataset(data, self.filters)

    def losses(self, read: TrainingSet) -> Losses:
        """Return the loss on each of these readings. A class that is rejected counts as wrong."""
        answers = self.problem.data.target.answers(self.head, read.X)
        return self.problem.cv.metric.losses(read.y, answers.predicted)

    def measured(self, test: TrainingSet) -> dict[str, Floats]:
        """Return how simulated units with the stated errors do on each test pixel, by measure.

        Each measure, such as a loss or a rejection, is the mean over the units that read the pixel.
        """
        data, count = self.problem.data, len(test.y)
        sensor, errors = data.simulated_sensor, data.plan.errors

        def readings(of: SimulatedSensor) -> TrainingSet:
            return of.readings(test, self.applied, copies_for(count, _DRAWS))

        read = readings(sensor.as_delivered(errors))
        verdicts, unknown = self.head.decide(read.X), len(self.head.legend) - 1
        by_reading = {
            "built_loss": self.losses(read),
            "unknown": verdicts == unknown,
            "backdrop": verdicts == 0,
        }
        if not errors.gain:
            usual = sensor.as_delivered(replace(errors, gain=USUAL_GAIN_ERROR))
            by_reading["usual_gain_loss"] = self.losses(readings(usual))
        if sensor.is_transferred and (errors.gain or errors.centre):
            read = readings(sensor)
            by_reading["transferred_loss"] = self.losses(read) * (1 + 1 / _KNOWN_SAMPLES)
        half_width = data.target.answers(self.head, self.applied.apply(test.X)).half_width
        if half_width is not None:
            by_reading |= {
                "built_covered": self._covered(readings(sensor.as_delivered(errors))),
                "transferred_covered": self._covered(read),
                "half_width": half_width,
                "outside": self.head.decide(self.applied.apply(test.X)) == unknown,
            }
        return {name: each.reshape(-1, count).mean(axis=0) for name, each in by_reading.items()}

    def _covered(self, read: TrainingSet) -> Bools:
        """Return which readings have their true value within the model's prediction interval."""
        predicted, half_width = self.problem.data.target.answers(self.head, read.X)
        assert half_width is not None
        return np.asarray(np.abs(predicted - read.y) <= half_width)

    def costliest(self) -> str | None:
        """Return the config's key for the error that, alone, costs most in cross-validation."""
        cv, sensor = self.problem.cv, self.problem.data.simulated_sensor
        alone = sensor.errors.each_alone()

        def score(key: str) -> float:
            tuning = replace(self.tuning, built=sensor.with_errors(alone[key]))
            return cv.score_with_settings(self.filters, tuning).score

        return min(alone, key=score) if len(alone) > 1 else next(iter(alone), None)

    def needs(self, pixels: TrainingSet) -> SensorRequirements:
        """Return the sensor requirements: the largest bearable size of each error on these pixels.

        Each error is tried as if it were the sensor's only one.
        """
        return _Trial(self, pixels).needs()


def built_figures(stored: StoredSensor, outcome: Outcome, best_full: Losses) -> StoredModelResult:
    """Return how the stored model does, from the outcome of its test or of its folds."""
    problem, measured = stored.problem, outcome.measured
    data, cv, metric = problem.data, problem.cv, problem.cv.metric
    if data.n_folds:
        # A model tolerates larger errors on its own training pixels, and the folds had other
        # bands. Neither estimate is enough alone, so the stricter one is taken.
        needs = stored.needs(cv.training).at_least_as_strict(outcome.needs)
    else:
        (needs,) = outcome.needs

    truth, predicted = outcome.truth, outcome.predicted["sensor"]

    def units(loss_key: str, covered_key: str = "") -> ScoresWithErrors | None:
        if (losses := measured.get(loss_key)) is None:
            return None
        return ScoresWithErrors(
            metric.scores(truth, predicted, losses, outcome.units),
            metric.shortfall(losses, best_full, outcome.units),
            float(measured[covered_key].mean()) if covered_key in measured else None,
        )

    coverage = None
    if "half_width" in measured:
        coverage = float((np.abs(predicted - truth) <= measured["half_width"]).mean())
    return StoredModelResult(
        model=stored.model(),
        needs=needs,
        unknown=float(measured["unknown"].mean()),
        backdrop=float(measured["backdrop"].mean()),
        as_delivered=units("built_loss", "built_covered") if data.plan.errors else None,
        after_transfer=units("transferred_loss", "transferred_covered"),
        with_usual_gains=units("usual_gain_loss"),
        costliest=stored.costliest(),
        coverage=coverage,
        costs=[metric.scale * each for each in costs_without(cv, stored.filters, stored.tuning)],
        limit_ratios=cv.search.criterion.limit_ratios(stored.filters),
    )


class _Trial:
    """A trial of a stored model on some pixels, with sensor errors of various sizes.

    Every size of an error uses the same random draws.
    """

    def __init__(self, stored: StoredSensor, pixels: TrainingSet) -> None:
        self._stored, self._sensor = stored, stored.problem.data.simulated_sensor
        self._pixels = pixels.take(np.argsort(uniform_hash(pixels.identity, 0))[:_DRAWS])
        self._bearable = stored.problem.cv.metric.tolerated_loss(self._mean_loss(SensorErrors()))

    def needs(self) -> SensorRequirements:
        """Return the worst noise, gain error and centre error that are bearable, each alone."""
        ratios = _LADDER[_LADDER >= 1][::-1].tolist()
        snr = self._last_that_holds(lambda ratio: SensorErrors(snr=ratio), ratios)
        faintest = np.abs(self._stored.applied.apply(self._sensor.light)).min()
        return SensorRequirements(
            snr=snr,
            noise=float(f"{faintest / snr:.2g}"),
            gain_error=self._largest(lambda size: SensorErrors(gain=size), _MOST_GAIN),
            centre_error=self.centre_error(),
        )

    def centre_error(self) -> float:
        """Return the largest error of the filters' centres whose cost is bearable."""
        bands = self._sensor.bands
        most = _MOST_SHIFT * max(float(np.ptp(bands.positions)), bands.spacing)
        return self._largest(lambda size: SensorErrors(centre=Extent(size)), most)

    def _mean_loss(self, errors: SensorErrors) -> float:
        """Return the model's mean loss on readings by units with these errors."""
        sensor, copies = self._sensor.as_delivered(errors), copies_for(len(self._pixels.y), _DRAWS)
        read = sensor.readings(self._pixels, self._stored.applied, copies)
        return float(self._stored.losses(read).mean())

    def _largest(self, errors: Callable[[float], SensorErrors], most: float) -> float:
        """Return the largest round size of an error, up to `most`, whose cost is bearable."""
        return self._last_that_holds(errors, _LADDER[most * 1.001 >= _LADDER].tolist())

    def _last_that_holds(
        self, errors: Callable[[float], SensorErrors], sizes: list[float]
    ) -> float:
        """Return the last of the `sizes` whose cost is bearable, or the first if none is.

        The sizes must run from the best to the worst, since they are searched by bisection.
        """
        first = bisect(
            sizes, False, key=lambda size: self._mean_loss(errors(size)) > self._bearable
        )
        return float(f"{sizes[max(first, 1) - 1]:.2g}")
