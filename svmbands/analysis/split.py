"""Dividing pixels into training and test sets, by their places and labels alone."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from svmbands.config.settings import SplitSettings
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.pixels import PixelSet
from svmbands.core.seeds import identify, uniform_hash
from svmbands.errors import InputError
from svmbands.gas.detection.clear import block_ids
from svmbands.selection.sampling import NEARLY_HALF, rarest_first
from svmbands.sources.base import require_every_class
from svmbands.study.plans import DatasetPlan

_MIN_TRAINING = 2  # pixels a class, so that cross-validation can hold one out
_ATTEMPTS = 20  # where classes share blocks, the best of these suits them all fairly well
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
    label, everything = pixels.label, np.ones(len(pixels.label), dtype=bool)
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
    label, everything = pixels.label, np.ones(len(pixels.label), dtype=bool)
    cubes = [len(np.unique(pixels.file[label == c])) for c in range(len(classes))]
    if settings.by == "cube" and min(cubes) < 2 and given is None:
        raise InputError(
            f"split.by: {classes[np.argmin(cubes)]} has pixels in only one cube, so it cannot be "
            "split by cube. Use 'auto' or 'block'."
        )
    by_cube = (np.array(cubes) > 1) & (settings.by != "block") | (given is not None)
    whole, cut = by_cube[label], ~by_cube[label]
    blocks = cube_block_ids(pixels, np.full(len(label), settings.block))
    kept, is_test, group = everything.copy(), ~everything, pixels.file.astype(np.int64)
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


def split_groups(
    label: Ints,
    group: Ints,
    classes: list[str],
    settings: SplitSettings,
    by: str,
    seed: int,
) -> Bools:
    for is_test in _candidates(label, group, settings.test_fraction, seed):
        failed = _one_sided(label, is_test, ~is_test)
        if not failed:
            return is_test
    members = label == failed[0]
    raise InputError(
        f"Class {classes[failed[0]]!r} cannot be split by {by}: it has {members.sum()} spectra in "
        f"{len(np.unique(group[members]))} {by}(s), and needs {_MIN_TRAINING} to train and 1 to "
        "test. Add data, leave the class out with 'ignore', or change split.by."
    )


def _split_blocks(
    pixels: PixelSet, classes: list[str], settings: SplitSettings, seed: int
) -> tuple[Bools, Bools, Ints]:
    """Blocks are halved, but only where a class is too compact to lie on both sides."""
    size = np.full(len(pixels.label), settings.block)
    while True:
        blocks, fewest = cube_block_ids(pixels, size), None
        for is_test in _candidates(pixels.label, blocks, settings.test_fraction, seed):
            kept = is_test | _far_from(pixels, is_test, settings.gap)
            failed = _one_sided(pixels.label, is_test, kept & ~is_test)
            if not failed:
                return kept, is_test, blocks
            fewest = min(failed, fewest or failed, key=len)
        crowded = np.isin(blocks, blocks[np.isin(pixels.label, fewest or [])]) & (size > 2)
        if not crowded.any():
            names = ", ".join(repr(classes[c]) for c in fewest or [])
            raise InputError(
                f"Class {names} cannot be split into blocks with a gap of {settings.gap} pixels: "
                "it is too small or compact. Label more of it, leave it out with scene.ignore, "
                "lower split.gap, or accept an optimistic score with split: {by: pixel}."
            )
        size[crowded] = (size[crowded] + 1) // 2


def cube_block_ids(pixels: PixelSet, size: Ints) -> Ints:
    """Unique across cubes and block sizes, and the same whichever other pixels there are."""
    ids = pixels.file.astype(np.int64)
    for part in (size, pixels.row // size, pixels.column // size):
        ids = (uniform_hash(identify(part, 0) ^ ids, 0) * 2**52).astype(np.int64)
    return ids


def _candidates(label: Ints, group: Ints, fraction: float, seed: int) -> list[Bools]:
    """Random test sets; where classes share groups, those that suit them all best come first."""
    (ids, group), totals = np.unique(group, return_inverse=True), np.bincount(label)
    draws = (_assign(label, group, fraction, uniform_hash(ids, seed + n)) for n in range(_ATTEMPTS))
    if len(np.unique(group * len(totals) + label)) == group.max() + 1:
        return list(islice(draws, 3))

    def misfit(is_test: Bools) -> float:
        excess = np.bincount(label, is_test) - fraction * totals
        return float((excess**2 / np.maximum(totals, 1)).sum())

    # The misfit is a chi-square, so all within 1 of the best are as good, and keep their order.
    tests = list(draws)
    misfits = np.array([misfit(is_test) for is_test in tests])
    return [tests[n] for n in np.argsort(misfits.clip(misfits.min() + 1), kind="stable")]


def _assign(label: Ints, group: Ints, fraction: float, hashes: Floats) -> Bools:
    """Rarest class first, send groups to the test side while that nears the class's share."""
    side = np.full(group.max() + 1, -1)
    for c in rarest_first(label):
        own, sizes = np.unique(group[label == c], return_counts=True)
        total, tested = sizes.sum(), sizes[side[own] == 1].sum()
        waiting = np.flatnonzero(side[own] < 0)
        waiting = waiting[np.argsort(hashes[own[waiting]])]
        side[own[waiting]] = 0
        for index, count in zip(waiting.tolist(), sizes[waiting].tolist(), strict=True):
            is_nearer = tested + NEARLY_HALF * count <= fraction * total
            if is_nearer and total - tested - count >= _MIN_TRAINING:
                side[own[index]], tested = 1, tested + count
        if tested == 0 and len(waiting):
            is_small = sizes[waiting] < 1.1 * sizes[waiting].min()
            side[own[waiting[is_small][0]]] = 1
    return np.asarray(side[group] == 1)


def _far_from(pixels: PixelSet, is_test: Bools, gap: int) -> Bools:
    """More than `gap` rows or columns from every test pixel of the same cube."""
    from scipy.spatial import KDTree  # slow to import, and few jobs split

    places = np.column_stack([pixels.file * (gap + 1.0), pixels.row, pixels.column])
    tree = KDTree(places[is_test])
    return np.asarray(np.isinf(tree.query(places, p=np.inf, distance_upper_bound=gap + 0.5)[0]))


def _one_sided(label: Ints, is_test: Bools, is_training: Bools) -> list[int]:
    """Classes with no test pixels, or too few left for training."""
    totals, tested, trained = (np.bincount(label, w) for w in (None, is_test, is_training))
    enough = np.maximum(_MIN_TRAINING, 0.2 * (totals - tested))
    return np.flatnonzero((totals > 0) & ((tested == 0) | (trained < enough))).tolist()
