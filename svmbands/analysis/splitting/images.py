"""Splitting the pixels of images: by cubes, else by labelled regions, else by blocks."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from svmbands.analysis.splitting.folds import dealt, fold_count, sides_of, untrained
from svmbands.analysis.splitting.patches import is_drawn, with_close_points_together, with_patches
from svmbands.analysis.splitting.related import Related, joined
from svmbands.analysis.splitting.residuals import means_by
from svmbands.analysis.splitting.split import Sides, Split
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
    near,
    split_blocks,
    split_groups,
    too_few_groups,
)

# With fewer test frames of each release, the spread between frames cannot be estimated.
_ENOUGH_FRAMES = 4
# This share of a class must lie outside its largest region, or its other regions are mere specks.
_LEAST_BESIDE = 0.1


def split_images(
    pixels: PixelSet,
    classes: list[str],
    settings: SplitSettings,
    seed: int,
    given: Bools | None = None,
) -> Split:
    """Return the pixels' folds, or their hold-out. `given` marks the user's own test set.

    With `split.by: auto`, the largest unit that leaves a class on both sides is held out: whole
    cubes, else labelled regions, else blocks of pixels. A gap around the test pixels is kept out of
    training, since neighbouring pixels are alike.
    """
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
        return _by_pixel(pixels, classes, settings, seed, given)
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
    are_cubes_pure = images.spans(images.cube, everything).sum() == len(np.unique(images.cube))
    if settings.by == "cube" or are_cubes_pure:
        return images.split(by_cube)
    with suppress(InputError):  # whole scenes, if that leaves every class on both sides
        if by_cube.all():
            return images.split(by_cube)
    return images.split(nowhere)


def _by_pixel(
    pixels: PixelSet, classes: list[str], settings: SplitSettings, seed: int, given: Bools | None
) -> Split:
    """Return a split in which each pixel is a group of its own."""
    label, alone = pixels.label, pixels.identity
    everything = np.ones(len(label), dtype=bool)
    split = Split(["pixel"] * len(classes), everything, ~everything, alone, alone, "pixel")
    if given is not None:
        return replace(split, by=["given"] * len(classes), is_test=given)
    if not (n_folds := fold_count(settings, alone, "samples")):
        return replace(split, is_test=split_groups(label, alone, classes, settings, "pixel", seed))
    folds = sides_of(dealt(label, alone, n_folds, seed), alone)
    if failed := untrained(label, folds):
        raise too_few_groups(classes[failed[0]], alone[label == failed[0]], "pixel")
    return replace(split, folds=folds)


@dataclass(frozen=True, eq=False)
class _Images:
    """The pixels of images, with the cube and the region of each, ready to be split."""

    pixels: PixelSet
    classes: list[str]
    settings: SplitSettings
    seed: int
    cube: Ints  # of each pixel; related cubes have one number
    region: Ints  # of each pixel; related regions have one number, and -1 means no region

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
        """Return the images with related scenes joined, and blocks as large as their patches."""
        cube: Ints = pixels.file.astype(np.int64)
        region: Ints = np.full(len(cube), -1)
        if pixels.group is not None and settings.by != "block":
            region = np.where(pixels.group < 0, -1, identify(cube, pixels.group))
        if cube.any() and (region >= 0).any() and settings.by != "cube" and not is_given:
            cube, region = _with_related(pixels, region)
        if pixels.group is not None:  # the pixels come from a labelled scene, and not a release
            settings, region = with_patches(pixels, settings, region)
        pixels = with_close_points_together(pixels, settings.block)
        return cls(pixels, classes, settings, seed, cube, region)

    def spans(self, group: Ints, rows: Bools) -> Ints:
        """Return, for each class, the number of groups that its pixels among `rows` lie in."""
        by_class = (group[rows & (self.pixels.label == c)] for c in range(len(self.classes)))
        return np.array([len(np.unique(each)) for each in by_class])

    def split(self, by_cube: Bools, given: Bools | None = None) -> Split:
        """Return folds if the settings and the pixels allow them, and else a hold-out."""
        return self._in_folds(by_cube) or self._held_out(by_cube, given)

    def _held_out(self, by_cube: Bools, given: Bools | None) -> Split:
        """Return a hold-out: of whole cubes for the classes in `by_cube`, else of their parts."""
        label, blocks = self.pixels.label, self._blocks()
        whole, kept = by_cube[label], np.ones(len(label), dtype=bool)
        is_test = ~kept if given is None else given
        if given is None and whole.any():
            is_test[whole] = split_groups(
                label[whole], self.cube[whole], self.classes, self.settings, "cube", self.seed
            )
        by_region = ~by_cube
        if not whole.all():
            by_region, cut = self._cut(~whole)
            kept[~whole], is_test[~whole], blocks[~whole] = cut.kept, cut.is_test, -1 - cut.blocks
        sides = Sides(kept, is_test, self._inner_groups(by_cube, blocks, kept & ~is_test))
        split = self._with_units(by_cube, by_region, blocks, sides, is_test)
        return split if given is None else replace(split, by=["given"] * len(self.classes))

    def _in_folds(self, by_cube: Bools) -> Split | None:
        """Return a split into folds, or None if a hold-out must serve.

        That is so if there are to be no folds, or with `auto` if a class is too compact for them.
        """
        if self.settings.folds == "none":
            return None
        label, blocks = self.pixels.label, self._blocks()
        everything = np.ones(len(label), dtype=bool)
        by_region = ~by_cube & self._has_regions(everything)
        self._check_regions(by_cube | by_region)
        group = np.select(
            [by_cube[label], by_region[label]], [self.cube, self._regions(blocks)], blocks
        )
        if not (n_folds := fold_count(self.settings, group, "cubes, regions and blocks")):
            return None

        fold = dealt(label, group, n_folds, self.seed)
        folds = self._with_gaps(fold, by_cube, blocks)
        if compact := [c for c in untrained(label, folds) if not (by_cube | by_region)[c]]:
            for rows in (np.flatnonzero(label == each) for each in compact):
                fold[rows] = _strips(self.pixels.take(rows), n_folds)
            folds = self._with_gaps(fold, by_cube, blocks)
        if failed := untrained(label, folds):
            if self.settings.folds == "auto":
                return None
            raise InputError(
                f"split.folds: {self.classes[failed[0]]!r} is too small or compact for "
                f"{n_folds} folds with a gap of {self.settings.gap} pixels. Label more of it, "
                "leave it out with scene.ignore, or use 'auto'."
            )
        sides = Sides(everything, ~everything, self._inner_groups(by_cube, blocks, everything))
        return replace(self._with_units(by_cube, by_region, blocks, sides, everything), folds=folds)

    def _with_gaps(self, fold: Ints, by_cube: Bools, blocks: Ints) -> list[Sides]:
        """Return each fold's sides, with a gap around its test pixels.

        A fold trains on no pixel that lies beside a test pixel of the same class.
        """
        pixels, folds = self.pixels, []
        places = Places(identify(self.cube, pixels.label), pixels.row, pixels.column)
        for is_test in (fold == number for number in np.unique(fold)):
            kept = is_test | ~near(places, is_test & ~by_cube[pixels.label], self.settings.gap)
            folds.append(Sides(kept, is_test, self._inner_groups(by_cube, blocks, kept & ~is_test)))
        return folds

    def _blocks(self) -> Ints:
        """Return each pixel's block, numbered below 0 to differ from every region and cube."""
        places = Places(self.cube, self.pixels.row, self.pixels.column)
        return -1 - cube_block_ids(places, self.settings.block)

    def _regions(self, blocks: Ints) -> Ints:
        """Return each pixel's region, or its block if it has none."""
        return np.where(self.region >= 0, identify(1, 0) + self.region, blocks)

    def _inner_groups(self, by_cube: Bools, blocks: Ints, trained: Bools) -> Ints:
        """Return what a cross-validation on these training pixels holds out together."""
        label = self.pixels.label
        group = np.where(self._has_regions(trained)[label], self._regions(blocks), blocks)
        return np.where((by_cube & (self.spans(self.cube, trained) > 1))[label], self.cube, group)

    def _with_units(
        self, by_cube: Bools, by_region: Bools, blocks: Ints, sides: Sides, tested: Bools
    ) -> Split:
        """Return the split, with the units that its confidence intervals treat as independent.

        In a labelled scene, a class's units are its cubes if several are tested, and else its
        regions or blocks. A release's units are its frames if `_ENOUGH_FRAMES` of each release are
        tested, and else the blocks of those frames.
        """
        pixels, label = self.pixels, self.pixels.label
        by = np.where(by_cube, "cube", np.where(by_region, "region", "block"))
        cubes = self.spans(self.cube, tested)
        units = np.where(by_cube & (cubes != 1), "cube", np.where(by == "block", by, "region"))
        if pixels.group is None or self.settings.by == "block":  # a release's frames show one plume
            is_enough = by_cube.all() and cubes.min() >= _ENOUGH_FRAMES
            units[:] = "cube" if is_enough else "block"
        unit = np.select(
            [units[label] == "cube", units[label] == "region"],
            [self.cube, self._regions(blocks)],
            blocks,
        )
        name = max(("cube", "region", "block"), key=units.tolist().count)
        return Split(
            by=by.tolist(),
            **vars(sides),
            unit=unit,
            unit_name=name,
            has_whole_units=pixels.group is not None and name != "block",
        )

    def _check_regions(self, is_whole: Bools) -> None:
        """Refuse `split.by: region` if the regions of some class cannot be held out whole."""
        if self.settings.by == "region" and not is_whole.all():
            raise InputError(
                f"split.by: {self.classes[is_whole.argmin()]!r} has too few labelled regions "
                "to hold one out. Label another, leave it out with scene.ignore, or use 'auto'."
            )

    def _has_regions(self, rows: Bools) -> Bools:
        """Return, for each class, whether these pixels lie in enough regions to hold some out."""
        found, drawn = [], is_drawn(self.pixels)
        for label in range(len(self.classes)):
            members = rows & (self.pixels.label == label)
            regions = self.region[members]
            sizes = np.unique(regions[regions >= 0], return_counts=True)[1]
            beside = sizes.sum() - sizes.max(initial=0)
            if drawn[members].any():  # a drawn field is cut only if the class has nothing else
                found.append(0 < sizes.max(initial=0) < len(regions))
            else:
                found.append(
                    2 * sizes.sum() > len(regions) and beside >= _LEAST_BESIDE * len(regions)
                )
        return np.array(found)

    def _cut(self, rows: Bools) -> tuple[Bools, BlockSplit]:
        """Return which classes kept their regions whole, and the hold-out of these pixels.

        A class that cannot be split by its regions is split by blocks instead.
        """
        pixels, settings = self.pixels.take(rows), self.settings
        places = Places(self.cube[rows], pixels.row, pixels.column)
        by_region = self._has_regions(rows)
        while True:
            self._check_regions(by_region)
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


def _strips(pixels: PixelSet, count: int) -> Ints:
    """Return each pixel's strip, when the pixels' longer side is cut into `count` parts.

    Strips in that direction leave the most pixels outside the gaps.
    """
    along = max(pixels.row, pixels.column, key=np.ptp)
    return np.asarray((along - along.min()) * count // (np.ptp(along) + 1))


def _with_related(pixels: PixelSet, region: Ints) -> tuple[Ints, Ints]:
    """Return each pixel's cube and region, with one number for those that are related.

    Different scenes may show the same plots, or the same sample.
    """
    inside = np.flatnonzero(region >= 0)
    means, first, region_index = means_by(pixels.spectra[inside], region[inside])
    first = inside[first]
    file, names = pixels.file[first], [each.name for each in pixels.provenance.files]
    related = Related(means, pixels.label[first], np.arange(len(first)))
    places = region[first] - identify(file, 0)
    related.by_names({"place": list(map(str, places)), "file": [names[n] for n in file]})
    cube = np.arange(len(names))
    cube[file] = file[joined(file, related.group)]
    region = region.copy()
    region[inside] = region[first][related.group][region_index]
    return cube[pixels.file], region
