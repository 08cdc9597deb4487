"""What the analysis of a quantity hands to the report. Errors and costs are in its unit."""

from dataclasses import dataclass

from svmbands.analysis.results import Curve, Difference, FilterCurve, KeptBands, Needs, SparseFit
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.notice import Notice
from svmbands.sensor.model import SensorModel
from svmbands.solver.regressor import Regressor
from svmbands.tasks.quantity.errors import Errors


@dataclass(frozen=True, eq=False)
class Calibration:
    """A set of filters, its stored model, and how that does on the test data."""

    name: str
    is_given: bool
    model: SensorModel
    kind: str  # "linear" or "curved"
    errors: Errors
    predicted: Floats  # for the test spectra
    half_width: float  # of the 90 % intervals
    coverage: float
    outside: float  # the share that is flagged, with any stated errors
    backdrop: float  # and that is taken for the backdrop
    linear: Regressor  # on the same filters
    linear_errors: Errors
    steps: list[str]  # of `preprocess`, which come before both
    needs: Needs
    built: Errors | None  # of built units, if errors are stated
    built_coverage: float
    costliest: str | None
    gain: Difference  # the error of guessing the training mean, less that of any built units
    costs: list[float]  # the rise of the cross-validated RMSE without each filter


@dataclass(frozen=True, eq=False)
class SampleErrors:
    """Each test spectrum by the stored model, and each training one by a fold that lacked it."""

    file: Ints
    row: Ints
    column: Ints
    is_test: Bools
    reference: Floats
    predicted: Floats
    is_outside: Bools
    is_outlier: Bools


@dataclass(frozen=True, eq=False)
class QuantityResult(KeptBands):
    """The kept bands, against all bands."""

    sensor: Calibration
    pls: Errors
    pls_components: int
    best_full: Errors
    best_kind: str
    loss: Difference  # the sensor's RMSE less that of `best_full`
    curve: Curve
    l1: SparseFit  # on standardized bands, for a standardized quantity
    samples: SampleErrors
    spread: float  # of the training values
    edges: Floats  # of those values' thirds
    thirds: Floats  # the mean spectrum of each, over all bands


@dataclass(frozen=True, eq=False)
class CalibratedSets:
    """Ours comes first: the designed filters, or else the chosen bands."""

    sets: list[Calibration]
    differences: list[Difference | None]  # each one's RMSE less ours
    stored_place: int
    curve: FilterCurve
    notices: list[Notice]

    @property
    def stored(self) -> Calibration:
        return self.sets[self.stored_place]


@dataclass(frozen=True, eq=False)
class CalibratedSplit:
    kept: Ints
    best_full: float
    sensor: float
