"""Dividing pixels into training and test sets, by their places and labels alone."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from svmbands.config.settings import SplitSettings
from svmbands.core.arrays import Bools, Ints
from svmbands.core.pixels import PixelSet
from svmbands.errors import InputError
from svmbands.selection.holdout import Places, block_ids, cube_block_ids, split_blocks, split_groups
from svmbands.sources.base import require_every_class
from svmbands.study.plans import DatasetPlan

_ENOUGH_CUBES = 4  # test cubes a class, for intervals that resample whole cubes


@dataclass(frozen=True, eq=False)
class Split:
    """Each pixel's side, and the groups that later steps keep whole."""

    by: list[str]  # for each class
    kept: Bools  # False in the gaps between training and test blocks, or where pixels were thinned
    is_test: Bools
    group: Ints  # what cross-validation holds out together
    unit: Ints  # what intervals resample
    unit_name: str
    is_thinned: bool = False  # so that specimens weigh the same

    @property
    def in_gap(self) -> Bools:
        return ~self.kept & (not self.is_thinned)

    @property
    def is_training(self) -> Bools:
        return self.kept & ~self.is_test


def require_pixels(pixels: PixelSet, classes: list[str]) -> None:
    counts = np.bincount(pixels.label, minlength=len(classes))
    require_every_class(dict(zip(classes, counts.tolist(), strict=True)), "any file")


def given_sides(
    pixels: PixelSet, classes: list[str], plan: DatasetPlan, *, tests_every_class: bool
) -> Bools | None:
    """Which pixels are in the user's own test set, if there is one. A table marks its own rows."""
    if not plan.split.test:
        return None
    is_listed = np.isin([file.name for file in pixels.provenance.files], plan.test_cubes)
    is_test = is_listed[pixels.file] if pixels.is_test is None else pixels.is_test
    trained, tested = (np.bincount(pixels.label, side) for side in (~is_test, is_test))
    if few := [repr(name) for name, count in zip(classes, trained, strict=True) if count < 2]:
        raise InputError(
            f"split.test leaves fewer than 2 spectra of {', '.join(few)} to train on. Test on "
            "fewer, or leave the class out with 'ignore'."
        )
    if not (tested.all() if tests_every_class else tested.any()):
        raise InputError(
            f"split.test holds no usable pixel of {classes[tested.argmin()]!r}. Choose another."
        )
    return is_test


def split_pixels(
    pixels: PixelSet,
    classes: list[str],
    settings: SplitSettings,
    seed: int,
    given: Bools | None = None,
) -> Split:
    """`given` marks the pixels of the user's own test set."""
    label = pixels.label
    everything = np.ones(len(pixels.label), dtype=bool)
    if pixels.is_test is not None and given is None:
        # One place shows the same ground in every cube of a still camera.
        blocks = block_ids(pixels.row, pixels.column, settings.block)
        is_cut = np.isin(pixels.file[pixels.is_test], pixels.file[~pixels.is_test]).any()
        sides = ["block" if is_cut else "cube"] * len(classes)
        return Split(sides, everything, pixels.is_test, blocks, blocks, "block")
    if settings.by in ("pixel", "group"):
        own = None if settings.by == "pixel" else pixels.group
        by, group = ("pixel", pixels.identity) if own is None else ("group", own)
        if given is not None:
            return Split(["given"] * len(classes), everything, given, group, group, by)
        is_test = split_groups(label, group, classes, settings, by, seed)
        return Split([by] * len(classes), everything, is_test, group, group, by)
    share_cubes = len(np.unique(pixels.file * len(classes) + label)) > len(np.unique(pixels.file))
    if settings.by == "auto" and share_cubes and given is None:
        # Whole scenes, if that leaves every class on both sides.
        with suppress(InputError):
            return _split_images(pixels, classes, settings.model_copy(update={"by": "cube"}), seed)
        settings = settings.model_copy(update={"by": "block"})
    return _split_images(pixels, classes, settings, seed, given)


def _split_images(
    pixels: PixelSet,
    classes: list[str],
    settings: SplitSettings,
    seed: int,
    given: Bools | None = None,
) -> Split:
    label = pixels.label
    everything = np.ones(len(pixels.label), dtype=bool)
    cubes = [len(np.unique(pixels.file[label == c])) for c in range(len(classes))]
    if settings.by == "cube" and min(cubes) < 2 and given is None:
        raise InputError(
            f"split.by: {classes[np.argmin(cubes)]} has pixels in only one cube, so it cannot be "
            "split by cube. Use 'auto' or 'block'."
        )
    by_cube = (np.array(cubes) > 1) & (settings.by != "block") | (given is not None)
    whole, cut = by_cube[label], ~by_cube[label]
    blocks = cube_block_ids(places_of(pixels), settings.block)
    kept = everything.copy()
    is_test = ~everything
    group = pixels.file.astype(np.int64)
    if given is not None:
        is_test = given
    elif whole.any():
        is_test[whole] = split_groups(label[whole], group[whole], classes, settings, "cube", seed)
    if cut.any():
        kept[cut], is_test[cut], blocks[cut] = _split_blocks(
            pixels.take(cut), classes, settings, seed
        )
    test_cubes = []
    for c in range(len(classes)):
        test_cubes.append(len(np.unique(pixels.file[(label == c) & is_test])))
        if not by_cube[c] or cubes[c] - test_cubes[c] < 2:
            group[label == c] = -1 - blocks[label == c]  # unlike any cube's number
    enough = by_cube.all() and min(test_cubes) >= _ENOUGH_CUBES
    unit, name = (pixels.file, "cube") if enough else (blocks, "block")
    sides = ["given" if given is not None else "cube" if c else "block" for c in by_cube]
    return Split(sides, kept, is_test, group, unit, name)


def places_of(pixels: PixelSet) -> Places:
    return Places(pixels.file, pixels.row, pixels.column)


def _split_blocks(
    pixels: PixelSet, classes: list[str], settings: SplitSettings, seed: int
) -> tuple[Bools, Bools, Ints]:
    split = split_blocks(places_of(pixels), pixels.label, settings, seed)
    if split.failed:
        names = ", ".join(repr(classes[label]) for label in split.failed)
        raise InputError(
            f"Class {names} cannot be split into blocks with a gap of {settings.gap} pixels: "
            "it is too small or compact. Label more of it, leave it out with scene.ignore, "
            "lower split.gap, or accept an optimistic score with split: {by: pixel}."
        )
    return split.kept, split.is_test, split.blocks
