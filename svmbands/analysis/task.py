"""What the analysis asks of the thing that is being predicted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Generic, Protocol, TypeVar

from svmbands.analysis.splitting.split import Split
from svmbands.config.settings import SvmSettings
from svmbands.core.arrays import Ints
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.built_sensor import BuiltSensor
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.features import FeatureSets
from svmbands.selection.objective import Objective
from svmbands.selection.sampling import TrainingSet
from svmbands.selection.tuning import Fold
from svmbands.sensor.heads.base import Head
from svmbands.solver.classifier import Classifier
from svmbands.study.plans import DatasetPlan

if TYPE_CHECKING:
    from svmbands.analysis.dataset import Dataset

B = TypeVar("B")  # what a task keeps of the pixels around the labelled ones


@dataclass(frozen=True, eq=False)
class Prepared(Generic[B]):
    """Split pixels, and what a task learned from their training side."""

    pixels: PixelSet
    split: Split
    preprocessing: Preprocessing  # over all used bands
    background: B
    mean_label: str  # for an axis of the classes' mean spectra
    notices: list[Notice]
    specimen: Ints | None = None  # what each pixel is part of, where that gets one decision
    clear_class: int | None = None  # a class that is mere background


@dataclass(frozen=True, eq=False)
class SensorFit:
    """A model that was trained on some filters' outputs."""

    filters: Filters
    preprocessing: Preprocessing  # from those outputs on
    classifier: Classifier
    training: TrainingSet  # as those outputs, with any errors
    folds: Callable[[], Iterator[Fold]]


class Task(Protocol[B]):
    """The input names one, and `tasks.registry` builds it. As a dataclass, jobs pass it on."""

    target: ClassVar[str]  # as summary.json has it

    def prepare(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> Prepared[B]: ...

    def features(self, data: "Dataset[B]", classes: Sequence[int]) -> FeatureSets:
        """For a comparison of these classes."""

    def as_searched(self, data: "Dataset[B]", pixels: TrainingSet) -> TrainingSet:
        """Bands are chosen on what each measures alone, since that is all a sensor gets."""

    def as_applied(self, data: "Dataset[B]", filters: Filters) -> Filters:
        """The filters as they act on the dataset's spectra."""
        return filters

    def objective(self, data: "Dataset[B]", training: TrainingSet, svm: SvmSettings) -> Objective:
        """For the bands that all classes share."""

    def revised_objective(self, data: "Dataset[B]", cv: CrossValidation[BandSearch]) -> Objective:
        """With another criterion, if the models on all bands call for one."""
        return cv.objective

    def as_judged(self, data: "Dataset[B]") -> "Dataset[B]":
        """With the spectra that the stored model decides on."""
        return data

    def built_sensor(self, data: "Dataset[B]", plain: BuiltSensor) -> BuiltSensor:
        """`plain` takes the spectra for what a sensor reads."""
        return plain

    def completed(
        self,
        data: "Dataset[B]",
        cv: CrossValidation[BandSearch],
        filters: Filters,
        count: int | None,
    ) -> Filters:
        """The shared bands, as the stored model needs them for more than its accuracy."""
        return filters

    def head(self, data: "Dataset[B]", fit: SensorFit) -> Head: ...
