"""Specimens as wholes: equal weights, and one decision each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.mixed_units import check_one_unit
from svmbands.analysis.prepared import Prepared
from svmbands.analysis.search_samples import sensor_sample
from svmbands.analysis.splitting.samples import SplitCandidates, split_samples
from svmbands.analysis.splitting.split import Split, given_sides, require_pixels
from svmbands.core.arrays import Bools
from svmbands.core.filters import Filters
from svmbands.core.pixels import BACKDROP, PixelSet
from svmbands.core.seeds import named_seed, uniform_hash
from svmbands.core.steps import StepRecord
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import fit_steps
from svmbands.selection.bands.choice import choose_bands
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.class_objective import ClassObjective
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.classes import DiscriminantCriterion
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.discriminants import LdaFamily
from svmbands.selection.objective import Objective
from svmbands.selection.search_data import Effort
from svmbands.selection.simulated_sensor import SimulatedSensor
from svmbands.selection.ties import ranked
from svmbands.selection.training_set import TrainingSet
from svmbands.selection.tuning import Fold
from svmbands.sensor.heads.base import Head
from svmbands.sensor.heads.surfaces.surface import SurfaceHead
from svmbands.study.plans import DatasetPlan
from svmbands.tasks.specimens.backdrops import check_backdrops, without_trays
from svmbands.tasks.specimens.bands import on_common_bands
from svmbands.tasks.specimens.whole_specimens import (
    SpecimenData,
    backdrop_of,
    mean_spectra,
    specimen_data_of,
    with_objects,
)
from svmbands.tasks.surfaces import Scenes

# All specimens give as many pixels as the smallest, unless that is below both of these.
_FEWEST_PIXELS, _SMALLEST_SHARE = 25, 0.05  # the second is of the median specimen
_BACKDROP_PIXELS = 1500
_MOST_LOST = 0.02  # this share of the specimens' pixels may be taken for the backdrop
_PIXELS_STEP = StepRecord("mask", "Pixels were drawn at random from each specimen's mask.")
_MEAN_STEP = StepRecord("mask", "Each specimen was represented by the mean spectrum of its mask.")


@dataclass(frozen=True)
class Specimens(Scenes):
    """The sampling of specimens, in which each cube is a specimen and gets one decision."""

    def split(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> tuple[PixelSet, Split]:
        """Return the usable pixels, and the split of their specimens.

        The split has a row for each specimen, in the order of their files.
        """
        pixels = on_common_bands(pixels, plan)
        check_backdrops(pixels)
        inside = pixels.take(pixels.label != BACKDROP)
        require_pixels(inside, plan.classes)
        return pixels, _split(inside, plan, named_seed(seed, "split"))

    def prepare(
        self, pixels: PixelSet, split: Split, plan: DatasetPlan, seed: int
    ) -> Prepared[Any]:
        """Return an equal share of each specimen's pixels, without the backdrop and any tray."""
        files = np.unique(pixels.file[pixels.label != BACKDROP])
        trained = files[split.is_training]
        pixels = without_trays(pixels, trained, plan.classes)
        around = pixels.take((pixels.label == BACKDROP) & np.isin(pixels.file, trained))
        pixels = pixels.take(pixels.label != BACKDROP)
        split = split.take(np.searchsorted(files, pixels.file))
        kept = split.kept & _equal_shares(pixels, split.is_test)
        split = replace(split, kept=kept, is_thinned=True)
        prepared = super().prepare(pixels, split, plan, seed)
        specimens = specimen_data_of(
            pixels, split, around, prepared.preprocessing, named_seed(seed, "wholes")
        )
        return replace(
            prepared,
            steps=[*prepared.steps, _PIXELS_STEP if pixels.value is None else _MEAN_STEP],
            task_data=specimens,
            specimen=pixels.file,
            by_mean=specimens.by_mean,
        )

    def at_decision_level(self, data: Dataset[SpecimenData]) -> Dataset[SpecimenData]:
        """Return the dataset of mean spectra if specimens are judged by those, else `data`."""
        if not data.task_data.by_mean:
            return data
        files, first = np.unique(data.pixels.file, return_index=True)
        means, _ = self.samples(data)
        is_test, plan = data.is_test[first], data.plan
        steps, spectra = fit_steps(self.preprocess, means.spectra[~is_test], plan.bands, data.used)
        return replace(
            data,
            pixels=means,
            is_test=is_test,
            fold=data.fold[first],
            group=data.group[first],
            units=data.units.take(first),
            preprocessing=Preprocessing([*steps, Scaling.fit(spectra, plan.standardize)]),
            specimen=files,
        )

    def samples(self, data: Dataset[SpecimenData]) -> tuple[PixelSet, list[str]]:
        """Return each specimen's mean spectrum, and the name of its file."""
        files, first = np.unique(data.pixels.file, return_index=True)
        means = replace(data.pixels.take(first), spectra=mean_spectra(data.pixels, files))
        return means, [means.provenance.files[file].name for file in files]

    def simulated_sensor(
        self, data: Dataset[SpecimenData], plain: SimulatedSensor
    ) -> SimulatedSensor:
        """Return the sensor, whose noise is averaged if specimens are judged by their means.

        It is averaged over as many pixels as the median specimen has.
        """
        specimens = data.task_data
        return replace(plain, averaged=float(specimens.areas[1])) if specimens.by_mean else plain

    def adjust_bands(
        self,
        data: Dataset[SpecimenData],
        cv: CrossValidation[BandSearch],
        filters: Filters,
        count: int | None,
    ) -> Filters:
        """Return the bands with one that tells the backdrop from the specimens, if none does.

        If the `count` is given, the others are chosen again to leave room for it. The bands stay as
        they are unless the new one at least halves the share of the specimens' pixels that are
        taken for the backdrop.
        """
        specimens, sensor = data.task_data, replace(data.simulated_sensor, averaged=1.0)
        specimens = replace(specimens, pixels=specimens.pixels.subsample(_BACKDROP_PIXELS))

        def lost(bands: list[int]) -> float:
            """Return the share of the specimens' pixels that these bands take for the backdrop."""
            tried = Filters.of_bands(bands)
            backdrop = backdrop_of(specimens, sensor, tried)
            if not backdrop:
                return 0.0
            return float(backdrop.holds(sensor.readings(specimens.pixels, tried).X).mean())

        def nearness(bands: list[int]) -> float:
            backdrop = backdrop_of(specimens, sensor, Filters.of_bands(bands))
            return 1 / (1 + backdrop.gap) if backdrop else 0.0

        kept = filters.support.tolist()
        if count == 1 or lost(kept) <= _MOST_LOST:
            return filters
        if count:
            if count - 1 not in cv.search.counts:
                return filters
            fewer = choose_bands(cv, count - 1)
            kept = data.target.adjust_bands(data, cv, fewer, count - 1).support.tolist()
        others = [band for band in range(len(data.used)) if band not in kept]
        others = list(data.candidates.admitted(others, kept, len(kept) + 1))
        if not others:
            return filters
        losses = np.round([lost([*kept, band]) for band in others], 3)
        if losses.min() > lost(filters.support.tolist()) / 2:
            return filters
        tied = np.array(others)[losses == losses.min()].tolist()
        return Filters.of_bands([*kept, tied[ranked([nearness([*kept, n]) for n in tied])[0]]])

    def add_object_finding(
        self, data: Dataset[SpecimenData], filters: Filters, head: Head, folds: Sequence[Fold]
    ) -> Head:
        """Return the head with the backdrop, and its rule for judging each object in a frame."""
        assert isinstance(head, SurfaceHead)
        return with_objects(head, data, filters, folds)

    def revised_objective(
        self, data: Dataset[SpecimenData], cv: CrossValidation[BandSearch]
    ) -> Objective:
        """Return the objective with the discriminant criterion, if LDA does as well as the SVM.

        With many pixels of few specimens, the RBF score rewards bands that tell the specimens apart
        rather than their classes.
        """
        objective = cv.objective
        if (
            objective.is_closed_form
            or cv.baseline(LdaFamily()).score < cv.full.score - cv.tolerance
        ):
            return objective

        def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
            return DiscriminantCriterion(sensor_sample(data, pixels, effort, copies=True))

        assert isinstance(objective, ClassObjective)
        return replace(objective, criterion=criterion)


def _split(pixels: PixelSet, plan: DatasetPlan, seed: int) -> Split:
    """Return the split of the specimens, made from their mean spectra and their names."""
    assert pixels.group is not None
    origin = pixels.provenance
    files, first = np.unique(pixels.file, return_index=True)
    means = mean_spectra(pixels, files)
    paths = [PurePath(origin.files[file].name) for file in files]
    check_one_unit(means, pixels.label[first], lambda n: str(paths[n]), pixels.take(first).values)
    names = {
        "their names": [path.stem for path in paths],
        "their folders": [str(path.parent) for path in paths],
        "their paths": [str(path.with_suffix("")) for path in paths],
    }
    for heading in origin.names[files[0]]:
        names[f"the cells under {heading!r}"] = [origin.names[file][heading][0] for file in files]
    values = None if pixels.values is None else pixels.values[first]
    samples = SplitCandidates(
        means, pixels.label[first], files, pixels.group[first], names, "specimen", values
    )
    given = given_sides(pixels, plan.classes, plan, tests_every_class=False)
    sides = None if given is None else given[first]
    return split_samples(samples, plan, seed, sides, plan.split.by)


def _equal_shares(pixels: PixelSet, is_test: Bools) -> Bools:
    """Return which pixels to keep so that each specimen weighs the same.

    The training side and the test side are each made equal by themselves.
    """
    areas = np.array([file.pixels for file in pixels.provenance.files])
    order = np.lexsort((uniform_hash(pixels.place, 0), pixels.file))
    ranks = np.empty(len(order), dtype=int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(pixels.file[order], pixels.file[order])
    kept = np.zeros(len(order), dtype=bool)
    for side in filter(np.any, (is_test, ~is_test)):
        side_areas = areas[np.unique(pixels.file[side])]
        kept |= side & (
            ranks < max(side_areas.min(), _FEWEST_PIXELS, _SMALLEST_SHARE * np.median(side_areas))
        )
    return kept & (ranks < pixels.provenance.specimens[0].quota)
