"""Specimens as wholes: equal weights, one decision each, and what their backdrops show."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc

from svmbands.analysis.comparison import search_sample
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.split import Split
from svmbands.analysis.task import Prepared
from svmbands.core.arrays import Bools, Floats
from svmbands.core.notice import Notice
from svmbands.core.pixels import BACKDROP, PixelSet
from svmbands.core.seeds import uniform_hash
from svmbands.io.limits import listing
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.class_objective import ClassObjective
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.criteria.classes import DiscriminantCriterion
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.discriminants import LdaFamily
from svmbands.selection.holdout import split_groups
from svmbands.selection.objective import Objective
from svmbands.selection.sample import Effort
from svmbands.selection.sampling import TrainingSet
from svmbands.study.plans import DatasetPlan
from svmbands.tasks.classes import Classes

# All specimens give as many pixels as the smallest, unless that is below both of these.
_FEWEST_PIXELS, _SMALLEST_SHARE = 25, 0.05  # the second is of the median specimen
_MOST_OF_BORDER = 0.25  # a specimen seldom touches more, but a backdrop that leaked in does
_CHANCE = 1e-4  # that like backdrops are called different, over all bands
_LEAST_DIFFERENCE = 0.02  # of the specimens' level; less could not part their classes


@dataclass(frozen=True)
class Specimens(Classes):
    """Each cube is a specimen, and gets one decision."""

    def prepare(self, pixels: PixelSet, plan: DatasetPlan, seed: int) -> Prepared[Floats]:
        is_backdrop = pixels.label == BACKDROP
        backdrop = _with_classes(pixels.take(is_backdrop))
        pixels = pixels.take(~is_backdrop)
        prepared = super().prepare(pixels, plan, seed)
        trained = pixels.file[prepared.split.is_training]
        return replace(
            prepared,
            background=backdrop.spectra[np.isin(backdrop.file, trained)],
            notices=prepared.notices + _backdrop_notices(pixels, backdrop),
            specimen=pixels.file,
        )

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

    def _split(self, pixels: PixelSet, plan: DatasetPlan, seed: int, given: Bools | None) -> Split:
        """Whole specimens or groups of them, each of which counts once, whatever its size."""
        assert pixels.group is not None
        n_classes, by = len(plan.classes), plan.split.by
        is_test = given
        if is_test is None:
            wholes, whole_of = np.unique(
                pixels.group * n_classes + pixels.label, return_inverse=True
            )
            group, label = np.divmod(wholes, n_classes)
            is_test = split_groups(label, group, plan.classes, plan.split, by, seed)[whole_of]
        return Split(
            by=[by if given is None else "given"] * n_classes,
            kept=_equal_shares(pixels, is_test),
            is_test=is_test,
            group=pixels.group,
            unit=pixels.group,
            unit_name=by,
            is_thinned=True,
        )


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
    return kept


def _with_classes(backdrop: PixelSet) -> PixelSet:
    """Backdrop pixels, labelled as the specimen that they surround."""
    labels = np.array([preview.label for preview in backdrop.provenance.mask_previews], dtype=int)
    return replace(backdrop, label=labels[backdrop.file])


def _backdrop_notices(pixels: PixelSet, backdrop: PixelSet) -> list[Notice]:
    files = np.unique(backdrop.file)
    if not len(files):
        return []
    around, inside = (
        np.array([each.spectra[each.file == file].mean(axis=0) for file in files])
        for each in (backdrop, pixels)
    )
    usual, notices = np.median(around, axis=0), []
    inverted = np.linalg.norm(inside - usual, axis=1) < np.linalg.norm(around - usual, axis=1) / 2
    masks = (pixels.provenance.mask_previews[file].mask for file in files)
    edges = [np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean() for mask in masks]
    if (doubtful := inverted | (np.array(edges) > _MOST_OF_BORDER)).any():
        names = listing((pixels.provenance.files[file].name for file in files[doubtful]), 5)
        message = (
            f"In {names}, the mask covers much of the border, or its contents look like the other "
            "cubes' backdrop. Check the contact sheet, and give masks of your own if need be."
        )
        notices.append(Notice("mask-doubtful", message))
    labels = backdrop.label[np.unique(backdrop.file, return_index=True)[1]]
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    means = np.array([around[labels == label].mean(axis=0) for label in range(len(sizes))])
    freedom = len(sizes) - 1, len(files) - len(sizes)
    if min(freedom) < 1:
        return notices
    # An analysis of variance in each band, with a cube as one observation.
    between = sizes @ (means - around.mean(axis=0)) ** 2 / freedom[0]
    within = ((around - means[labels]) ** 2).sum(axis=0) / freedom[1]
    is_sure = fdtrc(*freedom, between / (within + 1e-12 * between + 1e-300)) < _CHANCE / len(usual)
    levels = np.minimum(np.abs(usual), np.abs(inside).mean(axis=0))
    if (is_sure & (np.ptp(means, axis=0) > _LEAST_DIFFERENCE * levels)).any():
        message = (
            "The backdrops differ from class to class, so the lamp, the camera or the tray did "
            "too. A model may learn that and not the specimens. Use 'calibration' with each "
            "session's own references, or record the classes mixed."
        )
        notices.append(Notice("backgrounds-differ", message))
    return notices
