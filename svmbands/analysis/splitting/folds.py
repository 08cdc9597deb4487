"""Dealing groups of samples out to folds, so that every sample is tested once."""

import numpy as np

from svmbands.analysis.splitting.split import Sides
from svmbands.config.settings import SplitSettings
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.seeds import uniform_hash
from svmbands.errors import InputError
from svmbands.selection.training_set import NEARLY_HALF, rarest_first

# With this many independent samples, a hold-out is precise enough, and folds cost too much.
_ENOUGH_FOR_HOLD_OUT = 1000
_FEWEST_TO_TRAIN = 2  # spectra of a class, so that cross-validation can hold one out
_ATTEMPTS = 20


def fold_count(settings: SplitSettings, group: Ints, noun: str) -> int:
    """Return how many folds test these groups, or 0 for a single hold-out.

    `noun` is what an error message calls the groups.
    """
    n_groups = len(np.unique(group))
    if settings.folds == "auto":
        is_small = 1 < n_groups < _ENOUGH_FOR_HOLD_OUT
        return min(settings.most_folds, n_groups) if is_small else 0
    if settings.most_folds > n_groups:
        raise InputError(
            f"split.folds: {settings.folds} folds are more than the study's independent {noun}, "
            f"of which there are {n_groups}. Ask for fewer folds, or for 'auto'."
        )
    return settings.most_folds


def dealt(label: Ints, group: Ints, n_folds: int, seed: int, place: Floats | None = None) -> Ints:
    """Return each sample's fold, from 0, with whole groups and every class spread over the folds.

    Each class's groups are lined up by the `place` of their first samples, or else at random, and
    the line is cut into parts of about equal size. Where groups hold several classes, a line-up may
    leave a fold too little of one to train on. Others are then tried.
    """
    ids, first, group = np.unique(group, return_index=True, return_inverse=True)
    line_ups = [uniform_hash(ids, seed + attempt) for attempt in range(_ATTEMPTS)]
    attempts = []
    for line_up in line_ups if place is None else [place[first], *line_ups]:
        attempts.append(_cut(label, group, n_folds, line_up))
        if not untrained(label, sides_of(attempts[-1], group)):
            return attempts[-1]
    return attempts[0]


def sides_of(fold: Ints, group: Ints) -> list[Sides]:
    """Return the sides of each fold, which tests its own samples and trains on all others."""
    everything = np.ones(len(fold), dtype=bool)
    return [Sides(everything, fold == number, group) for number in np.unique(fold)]


def untrained(label: Ints, folds: list[Sides]) -> list[int]:
    """Return the classes of which some fold has too few spectra to train on."""
    is_short: Bools = np.zeros(label.max() + 1, dtype=bool)
    for sides in folds:
        is_short |= np.bincount(label, sides.kept & ~sides.is_test) < _FEWEST_TO_TRAIN
    return np.flatnonzero(is_short).tolist()


def _cut(label: Ints, group: Ints, n_folds: int, line_up: Floats) -> Ints:
    """Return each sample's fold, for one line-up of the groups.

    The classes are taken in turn, the rarest first. The groups of a class that have no fold yet are
    shared out, in the order of the line-up, among the folds that still have room for the class.
    """
    fold_of_group = np.full(group.max() + 1, -1)
    group_sizes = np.bincount(group)
    for rare in rarest_first(label):
        members, sizes = np.unique(group[label == rare], return_counts=True)
        is_placed = fold_of_group[members] >= 0
        waiting = np.flatnonzero(~is_placed)
        if not len(waiting):
            continue
        waiting = waiting[np.argsort(line_up[members[waiting]], kind="stable")]
        load = np.bincount(fold_of_group[members[is_placed]], sizes[is_placed], n_folds)
        room = sizes.sum() / n_folds - load

        # A class with fewer groups than there are folds goes to the emptiest ones.
        all_loads = np.bincount(fold_of_group + 1, group_sizes, n_folds + 1)[1:]
        takers = np.lexsort((all_loads, load))[: min(len(waiting), (room > 0).sum())]
        takers = np.sort(takers)
        fold_of_group[members[waiting]] = takers[_parts(sizes[waiting], room[takers])]
    return fold_of_group[group]


def _parts(sizes: Ints, room: Floats) -> Ints:
    """Return the part that each group falls in, when a line of groups is cut into parts.

    Each part's size is about in proportion to its `room`, and no part is empty.
    """
    middles = np.cumsum(sizes) - (1 - NEARLY_HALF) * sizes
    parts = np.searchsorted(np.cumsum(room) * sizes.sum() / room.sum(), middles)
    parts[0], places = 0, np.arange(len(sizes))
    without_skips = np.minimum.accumulate(parts - places) + places
    return np.asarray(np.maximum(without_skips, places + len(room) - len(sizes)))
