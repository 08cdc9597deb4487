"""A study's split pixels, and the two things that differ between studies.

Those are the `Sampling`, which splits and prepares the samples, and the `Target`, which is what is
predicted. A `Dataset` holds one of each, and their methods take a dataset, so the three are defined
together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Protocol

import numpy as np

from svmbands.analysis.prepared import B, Prepared
from svmbands.analysis.results import SharedResult
from svmbands.analysis.splitting.split import Split
from svmbands.config.settings import SvmSettings
from svmbands.core.arrays import Bools, Floats, Ints, Truth
from svmbands.core.bands import Bands
from svmbands.core.filters import Filters
from svmbands.core.pixels import PixelSet
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.constraints import Candidates
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.features import FeatureSets
from svmbands.selection.objective import Objective
from svmbands.selection.simulated_sensor import SimulatedSensor
from svmbands.selection.standard_errors import ErrorClusters
from svmbands.selection.training_set import TrainingSet
from svmbands.selection.tuning import FittedModel, Fold, Tuning
from svmbands.sensor.heads.base import Head
from svmbands.study.plans import DatasetPlan


@dataclass(frozen=True, eq=False)
class FoldSource:
    """What it takes to build the dataset of each fold."""

    pixels: PixelSet | None  # as they were split; None if they are the dataset's own
    split: Split
    seed: int


@dataclass(frozen=True, eq=False)
class Dataset(Generic[B]):
    """The pixels that are trained and tested on, with their split and their preprocessing.

    The pixels' spectra are kept as they were before `preprocessing`, so no band has been mixed with
    another.
    """

    plan: DatasetPlan
    sampling: "Sampling[B]"
    target: "Target"
    pixels: PixelSet
    is_test: Bools
    fold: Ints  # the fold that tests each pixel, from 1; 0 in a study without folds
    group: Ints  # what cross-validation holds out together
    units: ErrorClusters
    task_data: B
    preprocessing: Preprocessing  # over all used bands
    specimen: Ints | None  # what each pixel is part of, where that gets one decision
    by_mean: bool  # a specimen is judged by its mean spectrum
    fold_source: FoldSource | None = None  # in a study with folds

    @property
    def n_folds(self) -> int:
        """Return the number of folds that test the stored model's method; 0 with a hold-out."""
        return len(self.fold_source.split.folds) if self.fold_source else 0

    def of_fold(self, number: int) -> "Dataset[B]":
        """Return the dataset that holds out this fold, and learns nothing from it."""
        assert self.fold_source is not None
        pixels, split = (
            self.fold_source.pixels or self.pixels,
            self.fold_source.split.of_fold(number),
        )
        prepared = self.sampling.prepare(pixels, split, self.plan, self.fold_source.seed)
        data = dataset_of(prepared, self.sampling, self.target, self.plan)
        return replace(data, fold=number * data.is_test)

    def of_quantity(self, column: int) -> "Dataset[B]":
        """Return the dataset of one quantity, with the pixels that have its value."""
        assert self.pixels.values is not None
        heading, values = self.plan.quantities[column], self.pixels.values[:, [column]]
        rows = np.flatnonzero(np.isfinite(values))
        return replace(
            self,
            plan=replace(self.plan, classes=[heading], quantities=[heading]),
            pixels=replace(self.pixels, values=values).take(rows),
            is_test=self.is_test[rows],
            fold=self.fold[rows],
            group=self.group[rows],
            units=self.units.take(rows),
            specimen=None if self.specimen is None else self.specimen[rows],
        )

    @property
    def classes(self) -> list[str]:
        """Return the names of the classes, which the pixels' labels index."""
        return self.plan.classes

    @property
    def bands(self) -> Bands:
        """Return all bands of the study, including those that are not used."""
        return self.plan.bands

    @property
    def candidates(self) -> Candidates:
        """Return the used bands as candidates for a search, with the config's constraints."""
        return self.plan.constraints.of_bands(self.bands, self.used)

    @cached_property
    def simulated_sensor(self) -> SimulatedSensor:
        """Return the description of how a built sensor, with the stated errors, reads spectra."""
        mean = self.pixels.spectra[~self.is_test].mean(axis=0)
        plain = SimulatedSensor(self.plan.errors, self.bands, self.used, mean, mean)
        if self.pixels.value is not None:
            plain = plain.for_quantity()
        return self.sampling.simulated_sensor(self, plain)

    @cached_property
    def is_light(self) -> bool:
        """Return whether the training spectra are positive, as light is and a difference is not."""
        return bool(np.quantile(self.pixels.spectra[~self.is_test], 0.01) > 0)

    @property
    def used(self) -> Ints:
        """Return, for each column of the spectra, its index among all bands of the study."""
        return self.pixels.provenance.used

    @property
    def scaling(self) -> Scaling:
        """Return the scaling step of the preprocessing."""
        scaling = self.preprocessing.step(Scaling)
        assert scaling is not None
        return scaling

    def held_out_rows(self, cv: CrossValidation[Any]) -> Ints:
        """Return the dataset's rows in the order of this cross-validation's losses."""
        identity, held = self.pixels.identity, np.concatenate(cv.held_out)
        order = np.argsort(identity)
        places = np.searchsorted(identity, cv.pixels.identity[held], sorter=order)
        return np.asarray(order[places])

    def unscaled(self) -> Floats:
        """Return the spectra after every step but the scaling, as pixels × all bands."""
        return self.widen(Preprocessing(self.preprocessing.steps[:-1]).apply(self.pixels.spectra))

    def widen(self, values: Floats, columns: Ints | slice = slice(None)) -> Floats:
        """Return the values with their last axis widened to all bands, and filled with zeros.

        `columns` says which of the used bands the values belong to.
        """
        wide = np.zeros((*values.shape[:-1], self.bands.count))
        wide[..., self.used[columns]] = values
        return wide


class Sampling(Protocol[B]):
    """How a study's samples are split and prepared: as scenes, rows, specimens or releases.

    The input names one, and `tasks.registry` builds it. As a dataclass, jobs pass it on.
    """

    def split(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> tuple[PixelSet, Split]:
        """Return the usable pixels, and their hold-out or their folds."""

    def prepare(self, pixels: PixelSet, split: Split, plan: DatasetPlan, seed: int) -> Prepared[B]:
        """Return the pixels with all that is learned from the training side before a search."""

    def at_decision_level(self, data: Dataset[B]) -> Dataset[B]:
        """Return the dataset with the spectra that the stored model decides on."""
        return data

    def samples(self, data: Dataset[B]) -> tuple[PixelSet, list[str]] | None:
        """Return a spectrum and a name for each sample, if the study has such samples."""
        return None

    def simulated_sensor(self, data: Dataset[B], plain: SimulatedSensor) -> SimulatedSensor:
        """Return the description of how a built sensor errs on these samples.

        `plain` is the default, which assumes that the spectra are what a sensor reads.
        """
        return plain

    def revised_objective(self, data: Dataset[B], cv: CrossValidation[BandSearch]) -> Objective:
        """Return the objective with another criterion, if the models on all bands call for one."""
        return cv.objective

    def adjust_bands(
        self,
        data: Dataset[B],
        cv: CrossValidation[BandSearch],
        filters: Filters,
        count: int | None,
    ) -> Filters:
        """Return the shared bands plus any band that tells specimens from their backdrop."""
        return filters

    def add_object_finding(
        self, data: Dataset[B], filters: Filters, head: Head, folds: Sequence[Fold]
    ) -> Head:
        """Return the head with what it needs to find its samples in a frame."""
        return head


class Answers(NamedTuple):
    """What a stored model says of some spectra."""

    predicted: Truth  # a rejected spectrum has no class's number
    half_width: Floats | None = None  # of the 90 % interval around each value


class Target(Protocol):
    """What is predicted: classes of surface, gases, or a quantity."""

    name: ClassVar[str]  # as summary.json has it
    curve_baseline: ClassVar[str] = "full"  # the model on all bands that the curve shows
    learns_from_folds: ClassVar[bool] = True  # its head needs held-out predictions

    def check(self, data: Dataset[Any]) -> None:
        """Refuse samples from which this target cannot be learned."""

    def features(self, data: Dataset[Any], classes: Sequence[int]) -> FeatureSets:
        """Return the ways from all bands to a model's input, for these classes."""

    def transform_for_search(self, data: Dataset[Any], pixels: TrainingSet) -> TrainingSet:
        """Return the pixels after the target's own transform, which mixes no bands."""

    def filters_for_dataset(self, data: Dataset[Any], filters: Filters) -> Filters:
        """Return the filters as they act on the dataset's spectra."""
        return filters

    def objective(self, data: Dataset[Any], training: TrainingSet, svm: SvmSettings) -> Objective:
        """Return the objective of the search for the shared bands."""

    def adjust_bands(
        self,
        data: Dataset[Any],
        cv: CrossValidation[BandSearch],
        filters: Filters,
        count: int | None,
    ) -> Filters:
        """Return the shared bands, changed if the stored model needs more than a good score."""
        return filters

    def comparison_models(
        self, cv: CrossValidation[Any], filters: Filters
    ) -> dict[str, tuple[Filters, Tuning]]:
        """Return by name the models that the report compares with the sensor's."""

    def variants(self, sensor: Tuning) -> dict[str, Tuning]:
        """Return further models of the sensor's own filters, by name."""
        return {}

    def for_storage(self, sensor: FittedModel) -> FittedModel:
        """Return the sensor's model as it is stored."""
        return sensor

    def predictions(
        self, fitted: FittedModel, spectra: Floats, specimen: Ints | None
    ) -> tuple[Truth, Ints | None]:
        """Return a prediction for each spectrum, and the verdict on its specimen, if any."""

    def head(
        self, data: Dataset[Any], filters: Filters, sensor: FittedModel, folds: Sequence[Fold]
    ) -> Head:
        """Return the part of the stored model that follows the filters."""

    def answers(self, head: Head, outputs: Floats) -> Answers:
        """Return what the stored model says of these outputs of its filters."""

    def details(
        self,
        data: Dataset[Any],
        cv: CrossValidation[BandSearch],
        svm: SvmSettings,
        folds: Sequence[Fold],
        result: SharedResult,
    ) -> Any:
        """Return what the target's own sections of the report need, if anything.

        `folds` are those from which the stored model's head was made.
        """
        return None


def dataset_of(
    prepared: Prepared[B], sampling: Sampling[B], target: Target, plan: DatasetPlan
) -> Dataset[B]:
    """Return the dataset of the prepared pixels that their split keeps."""
    rows = np.flatnonzero(prepared.split.kept)
    pixels, split = prepared.pixels.take(rows), prepared.split.take(rows)
    return Dataset(
        plan=plan,
        sampling=sampling,
        target=target,
        pixels=replace(pixels, clear=[], provenance=replace(pixels.provenance, names=[])),
        is_test=split.is_test,
        fold=split.fold,
        group=split.group,
        units=ErrorClusters(split.unit, split.has_whole_units, split.unit_name == "stretch"),
        task_data=prepared.task_data,
        preprocessing=prepared.preprocessing,
        specimen=None if prepared.specimen is None else prepared.specimen[rows],
        by_mean=prepared.by_mean,
    )
