"""What the analysis hands to the report.

Band indices count from 0 over all bands of the study. Figures and costs are in the user's unit:
shares of accuracy, or the unit of a quantity.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmbands.analysis.outcomes import Outcome
from svmbands.core.arrays import Bools, Floats, Ints, Tree
from svmbands.core.bands import Bands
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.core.sensor_errors import SensorRequirements
from svmbands.preprocess.spectral import SpectralStep
from svmbands.selection.bands.substitutes import Substitutes
from svmbands.selection.filters.catalogue import Part
from svmbands.selection.metrics import Scores
from svmbands.selection.standard_errors import Estimate
from svmbands.selection.tuning import FamilyShortlist
from svmbands.sensor.model import SensorModel


@dataclass(frozen=True, eq=False)
class ModelFacts:
    """What is known of a trained model without a test."""

    kind: str
    scaling: str
    training_pixels: int
    steps: list[SpectralStep]  # of `preprocess`
    input: list[str]  # the names of all steps between the loaded pixels and the model
    mixes_all_bands: bool  # those steps read every band, and the kept ones are picked afterwards
    ignores_brightness: bool
    settings: Tree  # such as C and gamma, or a plane's weights


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One model, tuned on the training pixels and scored on the test pixels."""

    model: ModelFacts
    scores: Scores
    by_specimen: Scores | None


@dataclass(frozen=True, eq=False)
class ScoresWithErrors:
    """How simulated units of a sensor do on the test pixels, on average."""

    scores: Scores
    loss: Estimate  # against the best model on all bands
    coverage: float | None  # the share of values within the 90 % intervals, if there are any


@dataclass(frozen=True, eq=False)
class StoredModelResult:
    """A stored model, and how it does on the test pixels. A class that it rejects is wrong."""

    model: SensorModel
    needs: SensorRequirements
    unknown: float  # the share that it rejects or flags, with any stated errors
    backdrop: float  # the share that it takes for the backdrop
    as_delivered: ScoresWithErrors | None  # if errors are stated
    after_transfer: (
        ScoresWithErrors | None
    )  # if those are of a kind that a quantity's transfer lessens
    with_usual_gains: ScoresWithErrors | None  # if no error of gain is stated
    costliest: str | None  # the config's key for the error that costs most
    coverage: float | None  # the share of values within its 90 % intervals, if it gives any
    costs: list[float]  # what cross-validation loses without each filter
    limit_ratios: list[float]  # how far the worst detection limit, if any, rises without each


@dataclass(frozen=True, eq=False)
class Assessment:
    """Some filters, and the figures of every model that was trained with or against them."""

    filters: Filters
    evaluations: dict[str, Evaluation]
    best_full: str  # the model on all bands that cross-validation prefers
    loss: Estimate  # by how much the sensor is worse than that
    built: (
        StoredModelResult | None
    )  # None for a pair or a further split, whose models are not stored

    @property
    def kept(self) -> Ints:
        """Return the bands that the filters read."""
        return self.filters.support

    @property
    def stored(self) -> StoredModelResult:
        """Return the stored model with its figures, where there is one."""
        assert self.built is not None
        return self.built

    @property
    def beats_guessing(self) -> bool:
        """Return whether the sensor, as built with any stated errors, clearly beats guessing."""
        units = self.built and (self.built.after_transfer or self.built.as_delivered)
        return (units or self.evaluations["sensor"]).scores.beats_guessing


@dataclass(frozen=True, eq=False)
class Stability:
    """Which bands were chosen on other parts of the data."""

    picks: Bools  # choices × bands
    bands: Bands
    source: str  # what those parts are: "folds", "splits" or "resamples"

    @property
    def by_band(self) -> Floats:
        """Return, for each band, the share of the choices that hold it."""
        return np.asarray(self.picks.mean(axis=0))

    @property
    def by_region(self) -> Floats:
        """Return, for each band, the share of the choices that hold any band near it."""
        return np.asarray(self.bands.near(self.picks).mean(axis=0))


@dataclass(frozen=True, eq=False)
class BandSet(Assessment):
    """A set of bands, and how settled that choice is."""

    stability: Stability
    substitutes: list[Substitutes]  # one for each kept band


@dataclass(frozen=True, eq=False)
class SparseFit:
    """An L1 fit on all bands, standardized. For a pair, a positive score means its first class."""

    C: float
    bias: float
    weights: Floats


@dataclass(frozen=True, eq=False)
class PathAlongC:
    """A pair's L1 SVMs on all bands, at rising values of C."""

    C: Floats
    weights: Floats  # values of C × bands
    accuracy: list[float | None]  # cross-validated and balanced; None where a fold had no band
    full_accuracy: float  # the cross-validated, balanced accuracy of the SVM on all bands


@dataclass(frozen=True, eq=False)
class PairResult(BandSet):
    """A pair's own bands, with a weight for every band of the study."""

    classes: tuple[int, int]
    weights: Floats  # of the reduced model; a positive score means the first class
    bias: float
    full_weights: Floats
    dense_weights: Floats | None  # of the linear L2 SVM, if the pair has one
    l1: SparseFit
    is_from_l1: bool  # the kept bands are those of `l1`, and were not searched for
    reduced_loss: Estimate  # by how much the reduced model is worse than the full one
    path: PathAlongC | None  # only for the pairs whose path is drawn


@dataclass(frozen=True, eq=False)
class CurvePoint:
    """The cross-validation of one count."""

    estimate: Estimate
    filters: Filters  # the kept set, or else one that is typical of the folds


@dataclass(frozen=True, eq=False)
class Curve:
    """Nested cross-validated balanced accuracy or RMSE on the training pixels, by count."""

    points: dict[int, CurvePoint]  # by rising count
    evenly_spaced: list[float]
    all_bands: float
    best_full: float
    tolerance: float  # the loss that the config allows
    allowed_loss: float  # the loss that `auto` accepts
    shortlist: FamilyShortlist

    @property
    def counts(self) -> list[int]:
        """Return the numbers of bands."""
        return list(self.points)

    @property
    def filters(self) -> list[Filters]:
        """Return the bands of each count."""
        return [point.filters for point in self.points.values()]

    @property
    def chosen(self) -> list[float]:
        """Return the figure of the chosen bands at each count."""
        return [point.estimate.value for point in self.points.values()]

    @property
    def intervals(self) -> list[tuple[float, float]]:
        """Return the 95 % interval of each of those figures."""
        return [point.estimate.interval for point in self.points.values()]


@dataclass(frozen=True, eq=False)
class SharedResult(BandSet):
    """The bands that serve all classes, or measure the quantity."""

    curve: Curve
    outcome: Outcome
    repeats: list[Assessment]  # on the further splits of `split.repeats`
    single_band: tuple[int, Estimate] | None  # the best band alone, and its test figure
    fewest: tuple[Ints, Estimate] | None  # a smaller set's bands, and their test figure
    details: Any = None  # for the target's own sections of the report


@dataclass(frozen=True)
class CentreShiftScores:
    """Test figures with every centre off by the maker's error, up or down."""

    mean: float  # of the model as it is stored
    worst: float
    retrained: float


@dataclass(frozen=True, eq=False)
class FilterSet(Assessment):
    """One of the sets of filters that are compared."""

    name: str
    is_given: bool
    parts: list[Part] | None  # if they come from a catalogue
    shortfall: Estimate | None  # by how much it is worse than our set; None for ours
    tolerance: CentreShiftScores | None


@dataclass(frozen=True, eq=False)
class FilterCurve:
    """The cross-validated figure by the number of filters, on the same folds as `Curve`."""

    counts: list[int]
    designed: list[float]  # empty if none were designed
    even: list[float]


@dataclass(frozen=True, eq=False)
class FilterResult:
    """The sets of filters that were compared, with their figures.

    Our set comes first: the designed filters, or else the chosen bands.
    """

    sets: list[FilterSet]
    stored_place: int  # of the set whose model is stored
    curve: FilterCurve
    notices: list[Notice]

    @property
    def stored_set(self) -> FilterSet:
        """Return the set whose model is stored."""
        return self.sets[self.stored_place]
