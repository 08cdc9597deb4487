"""What the analysis hands to the report. Band indices count from 0 over all bands of the study."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints, Losses
from svmbands.core.bands import Bands
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.selection.bands.substitutes import Substitutes
from svmbands.sensor.model import SensorModel


@dataclass(frozen=True, eq=False)
class Scores:
    """How well some predictions match the truth. Intervals are 95 %."""

    accuracy: float
    interval: tuple[float, float]
    balanced: float
    balanced_interval: tuple[float, float]
    recall: Floats  # NaN for a class that was not tested
    confusion: Ints  # true × predicted
    largest_class_share: float

    @property
    def recalls(self) -> list[float | None]:
        return [None if isnan(each) else each for each in self.recall.tolist()]


@dataclass(frozen=True)
class Difference:
    """One accuracy less another on the same pixels, with its 95 % interval."""

    value: float
    interval: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One model, tuned on the training pixels and scored on the test pixels."""

    scores: Scores
    kind: str
    scaling: str
    C: float | None
    gamma: float | None
    solvers: list[str]
    duality_gap: float | None
    training_pixels: int
    steps: list[str]  # of `preprocess`
    ignores_brightness: bool
    shrinkage: float | None
    components: int | None
    by_specimen: Scores | None
    decisions: Ints | None  # for each test specimen


@dataclass(frozen=True)
class MeanScores:
    """Where each spectrum is right for a share of the built units."""

    accuracy: float
    interval: tuple[float, float]
    balanced: float
    balanced_interval: tuple[float, float]


@dataclass(frozen=True)
class Needs:
    """The worst of each error, alone, that a stored model bears."""

    snr: float
    noise: float  # the same, for its faintest channel
    gain_error: float
    centre_error: float  # in the bands' unit


@dataclass(frozen=True, eq=False)
class Built:
    """How a stored model does on the test pixels, where `unknown` counts as wrong."""

    needs: Needs
    unknown: float  # the share that it calls so, with any stated errors
    backdrop: float  # and that it takes for the backdrop
    scores: MeanScores | None  # of built units, if errors are stated
    costliest: str | None  # the config's key for the error that costs most


@dataclass(frozen=True, eq=False)
class Stability:
    """Which bands each resample chose."""

    picks: Bools  # resamples × bands
    bands: Bands

    @property
    def by_band(self) -> Floats:
        return np.asarray(self.picks.mean(axis=0))

    @property
    def by_region(self) -> Floats:
        """For each band, the share of resamples that chose any band near it."""
        return np.asarray(self.bands.near(self.picks).mean(axis=0))


@dataclass(frozen=True, eq=False)
class KeptBands:
    """A set of bands, and how settled that choice is."""

    filters: Filters
    stability: Stability
    substitutes: list[Substitutes]  # one for each kept band

    @property
    def kept(self) -> Ints:
        return self.filters.support


@dataclass(frozen=True, eq=False)
class BandSet(KeptBands):
    """With its accuracies."""

    evaluations: dict[str, Evaluation]  # full, reduced, sensor, and the other models on all bands
    best_full: str  # the name of the model on all bands that cross-validation prefers
    loss: Difference  # its accuracy less the sensor's


@dataclass(frozen=True, eq=False)
class SparseFit:
    """An L1 SVM on all bands, standardized. A positive score means the pair's first class."""

    C: float
    bias: float
    weights: Floats


@dataclass(frozen=True, eq=False)
class PairResult(BandSet):
    """A pair's own bands, with a weight for every band of the study."""

    classes: tuple[int, int]
    weights: Floats  # of the reduced model; a positive score means the first class
    bias: float
    full_weights: Floats
    dense_weights: Floats
    l1: SparseFit
    is_from_l1: bool  # the kept bands are those of `l1`, and were not searched for


@dataclass(frozen=True, eq=False)
class Curve:
    """Nested cross-validated balanced accuracy or RMSE on the training pixels, by count."""

    counts: list[int]
    chosen: list[float]
    intervals: list[tuple[float, float]]
    evenly_spaced: list[float]
    all_bands: float
    best_full: float
    allowed_loss: float  # which `auto` accepts
    filters: list[Filters]  # by count: the kept set, or else one that is typical of the folds


@dataclass(frozen=True, eq=False)
class CurvePoint:
    losses: Losses  # of the held-out pixels
    filters: Filters  # typical of the folds


@dataclass(frozen=True, eq=False)
class SharedChoice:
    """The shared bands, before they are assessed."""

    filters: Filters
    points: dict[int, CurvePoint]  # by count: the points of the curve that the choice has needed


@dataclass(frozen=True, eq=False)
class SharedResult(BandSet):
    """The bands that serve all classes."""

    curve: Curve
    built: Built
    limit_ratios: list[float]  # how far the worst limit, if there are any, rises without each band


@dataclass(frozen=True, eq=False)
class Repeat:
    """The shared bands of one split, and their scores."""

    kept: Ints
    best_full: Evaluation
    sensor: Evaluation


@dataclass(frozen=True)
class Tolerance:
    """Test accuracies with every centre off by the maker's error, up or down."""

    mean: float  # of the model as it is stored
    worst: float
    retrained: float


@dataclass(frozen=True, eq=False)
class FilterSet:
    """Some filters, and all that was measured of them."""

    name: str
    is_given: bool
    model: SensorModel
    evaluation: Evaluation
    difference: Difference | None  # from our set, which has none
    tolerance: Tolerance | None
    built: Built
    costs: list[float]  # the cross-validated balanced accuracy that is lost without each filter
    limit_ratios: list[float]

    @property
    def filters(self) -> Filters:
        return self.model.filters


@dataclass(frozen=True, eq=False)
class FilterCurve:
    """Like `Curve`, on the same folds."""

    counts: list[int]
    designed: list[float]  # empty if none were designed
    even: list[float]


@dataclass(frozen=True, eq=False)
class FilterResult:
    """Ours comes first: the designed filters, or else the chosen bands."""

    sets: list[FilterSet]
    stored_place: int  # of the set whose model is stored
    curve: FilterCurve
    notices: list[Notice]

    @property
    def stored(self) -> FilterSet:
        return self.sets[self.stored_place]
