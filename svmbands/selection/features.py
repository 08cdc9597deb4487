"""The ways from all bands to what a model is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.selection.simulated_sensor import SimulatedSensor
from svmbands.selection.training_set import TrainingSet

# Fits the steps that lead from all bands to a model's features, given what the sensor measures.
Features: TypeAlias = Callable[[TrainingSet, Filters], Preprocessing]


SENSOR_SCALINGS = ("band", "length", "pixel")  # the latter two each cost a dimension


@dataclass(frozen=True, eq=False)
class FeatureSets:
    """The preprocessings that a cross-validation may try between the bands and a model."""

    sensor: Sequence[Features]  # of the kept bands alone. With K bands, the first K are tried.
    reduced: Features | None = None  # over all bands, if that mixes dropped ones into kept ones
    always_preprocesses: bool = False  # if False, all bands are also tried without `reduced`
    shape: Features | None = None  # of the kept bands alone, and blind to brightness
    built: SimulatedSensor | None = (
        None  # whose errors the sensor's models are trained and scored with
    )
    usual_for_pls: Callable[[], Sequence[Features]] = list  # the preprocessings that PLS tries


def band_by_band(scaling: Scaling) -> Features:
    """Return features that apply the filters, and then scale each output by itself.

    `scaling` must treat each band alone, so that it holds for any few of them. For designed
    filters, a scaling of the same kind is fitted to their outputs.
    """

    def fit(training: TrainingSet, filters: Filters) -> Preprocessing:
        if filters.response is not None:
            return Preprocessing([filters, Scaling.fit(filters.apply(training.X), scaling.by)])

        def kept(values: Floats | None) -> Floats | None:
            return None if values is None else values[filters.support]

        kept_scaling = Scaling(scaling.by, kept(scaling.centre), kept(scaling.spread))
        return Preprocessing([filters, kept_scaling])

    return fit


def after_all_bands(preprocessing: Preprocessing) -> Features:
    """Return features that preprocess the whole spectrum, and then take the kept bands."""
    return lambda training, filters: Preprocessing([*preprocessing.steps, filters])
