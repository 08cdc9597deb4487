"""Splitting the pixels of images: by cubes, else by labelled regions, else by blocks."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from svmbands.analysis.splitting.related import Related, joined
from svmbands.analysis.splitting.residuals import means_by
from svmbands.analysis.splitting.split import Split
from svmbands.config.settings import SplitSettings
from svmbands.core.arrays import Bools, Ints
from svmbands.core.pixels import PixelSet
from svmbands.core.seeds import identify
from svmbands.errors import InputError
from svmbands.selection.holdout import (
    BlockSplit,
    Places,
    block_ids,
    cube_block_ids,
    split_blocks,
    split_groups,
)

_ENOUGH_FRAMES = 4  # of each release in the test, for intervals that resample whole frames
_LEAST_BESIDE = 0.1  # of a class must lie beside its largest region, or the others are specks


def split_images(
    pixels: PixelSet,
    classes: list[str],
    settings: SplitSettings,
    seed: int,
    given: Bools | None = None,
) -> Split:
    """`given` marks the pixels of the user's own test set."""
    everything = np.ones(len(pixels.label), dtype=bool)
    if pixels.is_test is not None and given is None:
        # One place shows the same ground in every cube of a still camera.
        blocks = block_ids(pixels.row, pixels.column, settings.block)
        is_cut = np.isin(pixels.file[pixels.is_test], pixels.file[~pixels.is_test]).any()
        sides = ["block" if is_cut else "cube"] * len(classes)
        return Split(
            sides, everything, pixels.is_test, blocks, blocks, "block", has_whole_units=False
        )
    if settings.by == "pixel":
        own = pixels.identity
        if given is not None:
            return Split(["given"] * len(classes), everything, given, own, own, "pixel")
        is_test = split_groups(pixels.label, own, classes, settings, "pixel", seed)
        return Split(["pixel"] * len(classes), everything, is_test, own, own, "pixel")
    images = _Images.of(pixels, classes, settings, seed, is_given=given is not None)
    nowhere = np.zeros(len(classes), dtype=bool)
    if given is not None:
        return images.split(~nowhere, given)
    if settings.by not in ("auto", "cube"):
        return images.split(nowhere)
    by_cube = images.spans(images.cube, everything) > 1
    if settings.by == "cube" and not by_cube.all():
        raise InputError(
            f"split.by: {classes[by_cube.argmin()]} has pixels in only one cube, so it cannot be "
            "split by cube. Use 'auto' or 'block'."
        )
    if settings.by == "cube" or images.spans(images.cube, everything).sum() == len(
        np.unique(images.cube)
    ):
        return images.split(by_cube)
    with suppress(InputError):  # whole scenes, if that leaves every class on both sides
        if by_cube.all():
            return images.split(by_cube)
    return images.split(nowhere)


@dataclass(frozen=True, eq=False)
class _Images:
    pixels: PixelSet
    classes: list[str]
    settings: SplitSettings
    seed: int
    cube: Ints  # of each pixel; related cubes have one number
    region: Ints  # likewise; -1 for a pixel of none

    @classmethod
    def of(
        cls,
        pixels: PixelSet,
        classes: list[str],
        settings: SplitSettings,
        seed: int,
        *,
        is_given: bool,
    ) -> "_Images":
        cube: Ints = pixels.file.astype(np.int64)
        region: Ints = np.full(len(cube), -1)
        if pixels.group is not None and settings.by != "block":
            region = np.where(pixels.group < 0, -1, identify(cube, pixels.group))
        if cube.any() and (region >= 0).any() and settings.by != "cube" and not is_given:
            cube, region = _with_related(pixels, region)
        return cls(pixels, classes, settings, seed, cube, region)

    def spans(self, group: Ints, rows: Bools) -> Ints:
        """For each class, the groups among these pixels."""
        own = (group[rows & (self.pixels.label == c)] for c in range(len(self.classes)))
        return np.array([len(np.unique(each)) for each in own])

    def split(self, by_cube: Bools, given: Bools | None = None) -> Split:
        pixels, settings, label = self.pixels, self.settings, self.pixels.label
        whole, kept = by_cube[label], np.ones(len(label), dtype=bool)
        blocks = cube_block_ids(Places(pixels.file, pixels.row, pixels.column), settings.block)
        is_test = ~kept if given is None else given
        if given is None and whole.any():
            own = label[whole], self.cube[whole]
            is_test[whole] = split_groups(*own, self.classes, settings, "cube", self.seed)
        by_region = ~by_cube
        if not whole.all():
            by_region, cut = self._cut(~whole)
            kept[~whole], is_test[~whole], blocks[~whole] = cut.kept, cut.is_test, cut.blocks
        # Blocks and regions get numbers that are unlike each other's, and any cube's.
        blocks = -1 - blocks
        region = np.where(self.region >= 0, identify(1, 0) + self.region, blocks)
        trained = kept & ~is_test
        group = np.where(self._has_regions(trained)[label], region, blocks)
        group = np.where((by_cube & (self.spans(self.cube, trained) > 1))[label], self.cube, group)
        sides = np.where(by_cube, "cube", np.where(by_region, "region", "block"))
        tested = self.spans(self.cube, is_test)
        units = np.where(
            by_cube & (tested != 1), "cube", np.where(sides == "block", sides, "region")
        )
        if pixels.group is None or settings.by == "block":  # frames of a release show one plume
            is_enough = by_cube.all() and tested.min() >= _ENOUGH_FRAMES
            units[:] = "cube" if is_enough else "block"
        unit = np.select(
            [units[label] == "cube", units[label] == "region"], [self.cube, region], blocks
        )
        name = max(("cube", "region", "block"), key=units.tolist().count)
        return Split(
            by=sides.tolist() if given is None else ["given"] * len(sides),
            kept=kept,
            is_test=is_test,
            group=group,
            unit=unit,
            unit_name=name,
            has_whole_units=pixels.group is not None and name != "block",
        )

    def _has_regions(self, rows: Bools) -> Bools:
        """For each class, whether these pixels lie in regions enough to hold some out."""
        found = []
        for label in range(len(self.classes)):
            own = self.region[rows & (self.pixels.label == label)]
            sizes = np.unique(own[own >= 0], return_counts=True)[1]
            beside = sizes.sum() - sizes.max(initial=0)
            found.append(2 * sizes.sum() > len(own) and beside >= _LEAST_BESIDE * len(own))
        return np.array(found)

    def _cut(self, rows: Bools) -> tuple[Bools, BlockSplit]:
        """Also gives the classes whose regions stayed whole."""
        pixels, settings = self.pixels.take(rows), self.settings
        places = Places(pixels.file, pixels.row, pixels.column)
        by_region = self._has_regions(rows)
        while True:
            if settings.by == "region" and not by_region.all():
                raise InputError(
                    f"split.by: {self.classes[by_region.argmin()]!r} has too few labelled regions "
                    "to hold one out. Label another, leave it out with scene.ignore, or use 'auto'."
                )
            regions = np.where(by_region[pixels.label], self.region[rows], -1)
            split = split_blocks(places, pixels.label, settings, self.seed, regions)
            if not by_region[split.failed].any():
                break
            by_region[split.failed] = False
        if split.failed:
            names = ", ".join(repr(self.classes[label]) for label in split.failed)
            raise InputError(
                f"Class {names} cannot be split into blocks with a gap of {settings.gap} pixels: "
                "it is too small or compact. Label more of it, leave it out with scene.ignore, "
                "lower split.gap, or accept an optimistic score with split: {by: pixel}."
            )
        return by_region, split


def _with_related(pixels: PixelSet, region: Ints) -> tuple[Ints, Ints]:
    """Each pixel's cube and region, where scenes may show the same plots or the same sample."""
    inside = np.flatnonzero(region >= 0)
    means, first, own = means_by(pixels.spectra[inside], region[inside])
    first = inside[first]
    file, names = pixels.file[first], [each.name for each in pixels.provenance.files]
    related = Related(means, pixels.label[first], np.arange(len(first)))
    places = region[first] - identify(file, 0)
    related.by_names({"place": list(map(str, places)), "file": [names[n] for n in file]})
    cube = np.arange(len(names))
    cube[file] = file[joined(file, related.group)]
    region = region.copy()
    region[inside] = region[first][related.group][own]
    return cube[pixels.file], region
