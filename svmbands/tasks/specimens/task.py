"""Specimens as wholes: equal weights, and one decision each."""

from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from svmbands.analysis.comparison import search_sample
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.splitting.residuals import means_by
from svmbands.analysis.splitting.samples import SampleSet, split_samples
from svmbands.analysis.splitting.split import Split, given_sides, require_pixels
from svmbands.analysis.task import Prepared
from svmbands.analysis.units import check_one_unit
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.pixels import BACKDROP, PixelSet
from svmbands.core.seeds import named_seed, uniform_hash
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.class_objective import ClassObjective
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.classes import DiscriminantCriterion
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.discriminants import LdaFamily
from svmbands.selection.objective import Objective
from svmbands.selection.sample import Effort
from svmbands.selection.sampling import TrainingSet
from svmbands.study.plans import DatasetPlan
from svmbands.tasks.classes import Classes
from svmbands.tasks.specimens.backdrops import area_weights, check_backdrops, without_trays
from svmbands.tasks.specimens.bands import on_common_bands

# All specimens give as many pixels as the smallest, unless that is below both of these.
_FEWEST_PIXELS, _SMALLEST_SHARE = 25, 0.05  # the second is of the median specimen


@dataclass(frozen=True)
class Specimens(Classes):
    """Each cube is a specimen, and gets one decision."""

    def prepare(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> Prepared[Floats]:
        pixels = on_common_bands(pixels, plan)
        check_backdrops(pixels)
        inside = pixels.take(pixels.label != BACKDROP)
        require_pixels(inside, plan.classes)
        files, split = _split(inside, plan, named_seed(seed, "split"))
        trained = files[split.is_training]
        pixels = without_trays(pixels, trained, plan.classes)
        around = pixels.spectra[(pixels.label == BACKDROP) & np.isin(pixels.file, trained)]
        pixels = pixels.take(pixels.label != BACKDROP)
        own = np.searchsorted(files, pixels.file)
        is_test = split.is_test[own]
        split = replace(
            split,
            kept=split.kept[own] & _equal_shares(pixels, is_test),
            is_test=is_test,
            group=split.group[own],
            unit=split.unit[own],
            is_thinned=True,
        )
        return replace(self._learn(pixels, split, plan), background=around, specimen=pixels.file)

    def revised_objective(
        self, data: Dataset[Floats], cv: CrossValidation[BandSearch]
    ) -> Objective:
        """With many pixels of few specimens, the RBF score rewards bands that tell those apart."""
        objective = cv.objective
        if (
            objective.is_closed_form
            or cv.baseline(LdaFamily()).score < cv.full.score - cv.tolerance
        ):
            return objective

        def criterion(pixels: TrainingSet, effort: Effort) -> Criterion:
            return DiscriminantCriterion(search_sample(data, pixels, effort))

        return ClassObjective(len(data.classes), objective.families, criterion, objective.baselines)


def _split(pixels: PixelSet, plan: DatasetPlan, seed: int) -> tuple[Ints, Split]:
    """The specimens' files, and a split of those."""
    assert pixels.group is not None
    origin = pixels.provenance
    weights = area_weights(pixels)[:, None]
    sums, first, _ = means_by(np.hstack([pixels.spectra * weights, weights]), pixels.file)
    files, means = pixels.file[first], sums[:, :-1] / sums[:, -1:]
    paths = [PurePath(origin.files[file].name) for file in files]
    check_one_unit(means, pixels.label[first], lambda place: str(paths[place]))
    names = {
        "their names": [path.stem for path in paths],
        "their folders": [str(path.parent) for path in paths],
        "their paths": [str(path.with_suffix("")) for path in paths],
    }
    for heading in origin.names[files[0]]:
        names[f"the cells under {heading!r}"] = [origin.names[file][heading][0] for file in files]
    samples = SampleSet(means, pixels.label[first], files, pixels.group[first], names, "specimen")
    given = given_sides(pixels, plan.classes, plan, tests_every_class=False)
    sides = None if given is None else given[first]
    return files, split_samples(samples, plan, seed, sides, plan.split.by)


def _equal_shares(pixels: PixelSet, is_test: Bools) -> Bools:
    """The pixels to keep so that each specimen weighs the same, on either side by itself."""
    areas = np.array([file.pixels for file in pixels.provenance.files])
    order = np.lexsort((uniform_hash(pixels.place, 0), pixels.file))
    ranks = np.empty(len(order), dtype=int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(pixels.file[order], pixels.file[order])
    kept = np.zeros(len(order), dtype=bool)
    for side in (is_test, ~is_test):
        own = areas[np.unique(pixels.file[side])]
        kept |= side & (ranks < max(own.min(), _FEWEST_PIXELS, _SMALLEST_SHARE * np.median(own)))
    return kept & (ranks < pixels.provenance.mask_previews[0].quota)
