"""Holding out whole groups or blocks for testing, so that every class lies on both sides."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import scipy

from svmbands.config.settings import SplitSettings
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.seeds import identify, uniform_hash
from svmbands.errors import InputError
from svmbands.selection.training_set import NEARLY_HALF, rarest_first

_MIN_TRAINING = 2  # pixels a class, so that cross-validation can hold one out
_ATTEMPTS = 20  # where classes share blocks, the best of these suits them all fairly well
_FEWEST_ACROSS = 4  # blocks of a background, so that even a small cube has some on each side


class Places(NamedTuple):
    """Where some pixels lie."""

    file: Ints
    row: Ints
    column: Ints


class BlockSplit(NamedTuple):
    """A split of pixels into training and test blocks, with gaps between them."""

    kept: Bools  # False in the gaps around the test blocks
    is_test: Bools
    blocks: Ints
    failed: list[int]  # the classes that no blocks put on both sides


def split_groups(
    label: Ints,
    group: Ints,
    classes: list[str],
    settings: SplitSettings,
    by: str,
    seed: int,
    place: Floats | None = None,
) -> Bools:
    """Return a mask of test pixels that is made of whole groups.

    With a `place` from 0 to 1 for each pixel, the test groups are taken in that order from a random
    start. An `InputError` is raised if a class cannot lie on both sides.
    """
    for is_test in _candidates(label, group, settings.test_fraction, seed, place):
        failed = _one_sided(label, is_test, ~is_test)
        if not failed:
            return is_test
    raise too_few_groups(classes[failed[0]], group[label == failed[0]], by)


def too_few_groups(name: str, group: Ints, by: str) -> InputError:
    """Return the error for a class whose spectra, in these groups, cannot lie on both sides."""
    return InputError(
        f"Class {name!r} cannot be split by {by}: it has {len(group)} spectra in "
        f"{len(np.unique(group))} {by}(s), and needs {_MIN_TRAINING} to train and 1 to test. Add "
        "data, leave the class out with 'ignore', or change split.by."
    )


def split_blocks(
    places: Places, label: Ints, settings: SplitSettings, seed: int, regions: Ints | int = -1
) -> BlockSplit:
    """Return a split into training and test blocks, with a gap around the test blocks.

    Blocks are halved, but only where a class is too compact to lie on both sides. A pixel whose
    number among `regions` is not negative goes with that region, and not its block.
    """
    size, is_cut = np.full(len(label), settings.block), np.less(regions, 0)
    while True:
        blocks = cube_block_ids(places, size)
        attempts, groups = [], np.where(is_cut, blocks, -1 - regions)
        for is_test in _candidates(label, groups, settings.test_fraction, seed):
            kept = is_test | ~near(places, is_test, settings.gap)
            attempts.append(
                BlockSplit(kept, is_test, blocks, _one_sided(label, is_test, kept & ~is_test))
            )
            if not attempts[-1].failed:
                return attempts[-1]
        best = min(reversed(attempts), key=lambda attempt: len(attempt.failed))
        crowded = np.isin(blocks, blocks[np.isin(label, best.failed)]) & (size > 2) & is_cut
        if not crowded.any():
            return _cut_at_an_end(best, places, label, is_cut, settings)
        size[crowded] = (size[crowded] + 1) // 2


def _cut_at_an_end(
    split: BlockSplit, places: Places, label: Ints, is_cut: Bools, settings: SplitSettings
) -> BlockSplit:
    """Return the split after trying to test each failed class on one of its ends.

    The gaps around scattered blocks use up a tiny class, where one straight cut does not.
    """
    for failed in split.failed:
        class_rows = np.flatnonzero((label == failed) & is_cut)
        if not len(class_rows):
            continue
        for along in (places.row, -places.row, places.column, -places.column):
            is_test = split.is_test.copy()
            positions = along[class_rows]
            is_test[class_rows] = positions <= np.quantile(positions, settings.test_fraction / 2)
            kept = is_test | ~near(places, is_test, settings.gap)
            still_failed = _one_sided(label, is_test, kept & ~is_test)
            if set(still_failed) < set(split.failed):
                split = BlockSplit(kept, is_test, split.blocks, still_failed)
                break
    return split


def split_background(rows: Ints, columns: Ints, settings: SplitSettings, seed: int) -> BlockSplit:
    """Return a split of one cube's unlabelled pixels. Cubes of one shape get the same blocks."""
    extent = 1 + int(max(rows.max(), columns.max()))
    side = min(settings.block, max(1, extent // _FEWEST_ACROSS))
    zeros = np.zeros(len(rows), dtype=int)
    smaller = settings.model_copy(update={"block": side})
    return split_blocks(Places(zeros, rows, columns), zeros, smaller, seed)


def block_ids(rows: Ints, columns: Ints, side: int) -> Ints:
    """Return each pixel's block, which is the same in every cube, as a still camera's view is."""
    return identify(rows // side, columns // side)


def cube_block_ids(places: Places, size: Ints | int) -> Ints:
    """Return an id for each pixel's block that is unique across cubes and block sizes.

    It does not depend on which other pixels there are.
    """
    ids = places.file.astype(np.int64)
    for part in (size, places.row // size, places.column // size):
        ids = (uniform_hash(identify(part, 0) ^ ids, 0) * 2**52).astype(np.int64)
    return ids


def near(places: Places, is_test: Bools, gap: int) -> Bools:
    """Return the pixels within `gap` rows and columns of a test pixel of the same cube."""
    is_near = np.zeros(len(is_test), dtype=bool)
    for file in np.unique(places.file[is_test]):
        in_file = places.file == file
        rows = places.row[in_file] - places.row[in_file].min()
        columns = places.column[in_file] - places.column[in_file].min()
        tested = np.zeros((rows.max() + 1, columns.max() + 1), dtype=bool)
        tested[rows[is_test[in_file]], columns[is_test[in_file]]] = True
        is_near[in_file] = scipy.ndimage.maximum_filter(tested, 2 * gap + 1, mode="constant")[
            rows, columns
        ]
    return is_near


def _candidates(
    label: Ints, group: Ints, fraction: float, seed: int, place: Floats | None = None
) -> list[Bools]:
    """Return random test sets of whole groups.

    Where classes share groups, the sets that come nearest to every class's share are first.
    """
    ids, first, group = np.unique(group, return_index=True, return_inverse=True)
    totals = np.bincount(label)

    def line_up(attempt: int) -> Floats:
        hashes = uniform_hash(ids, seed + attempt)
        return hashes if place is None else (place[first] + hashes[0]) % 1

    draws = (_assign(label, group, fraction, line_up(attempt)) for attempt in range(_ATTEMPTS))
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
    """Return a mask of test pixels, with the groups taken in the order of their `hashes`.

    The rarest class goes first. A group is sent to the test side if that brings the class nearer to
    its share, and leaves enough to train on.
    """
    side = np.full(group.max() + 1, -1)
    for class_label in rarest_first(label):
        class_groups, sizes = np.unique(group[label == class_label], return_counts=True)
        total, tested = sizes.sum(), sizes[side[class_groups] == 1].sum()
        waiting = np.flatnonzero(side[class_groups] < 0)
        waiting = waiting[np.argsort(hashes[class_groups[waiting]])]
        side[class_groups[waiting]] = 0
        for index, count in zip(waiting.tolist(), sizes[waiting].tolist(), strict=True):
            is_nearer = tested + NEARLY_HALF * count <= fraction * total
            if is_nearer and total - tested - count >= _MIN_TRAINING:
                side[class_groups[index]], tested = 1, tested + count
        if tested == 0 and len(waiting):
            is_small = sizes[waiting] < 1.1 * sizes[waiting].min()
            side[class_groups[waiting[is_small][0]]] = 1
    return np.asarray(side[group] == 1)


def _one_sided(label: Ints, is_test: Bools, is_training: Bools) -> list[int]:
    """Return the classes that have no test pixels, or too few left for training."""
    totals = np.bincount(label)
    tested, trained = np.bincount(label, is_test), np.bincount(label, is_training)
    enough = np.maximum(_MIN_TRAINING, 0.2 * (totals - tested))
    return np.flatnonzero((totals > 0) & ((tested == 0) | (trained < enough))).tolist()
