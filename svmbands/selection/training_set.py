"""Folds and subsamples that keep every stratum and keep groups whole.

Random draws depend on each pixel's identity, and not on its place in an array.
"""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints, Truth
from svmbands.core.seeds import uniform_hash

# A group joins the fold that holds its middle. Groups of equal size would put the exact middle on a
# cut, and then one pixel more or less would move the whole group.
NEARLY_HALF = 0.47


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Pixels in an order drawn by identity, so that those which come first are a random sample."""

    X: Floats
    y: Truth
    group: Ints  # what is held out together
    identity: Ints
    strata: Ints  # which every fold and subsample must hold; from 0, with none missing
    copies: int = 1  # of each pixel, as several built sensors would read it

    @classmethod
    def shuffled(
        cls,
        X: Floats,
        y: Truth,
        group: Ints | None,
        identity: Ints,
        seed: int,
        strata: Ints | None = None,
    ) -> "TrainingSet":
        """Return the pixels in a random order that depends on their identities and the seed.

        Without `group`, each pixel stands alone. Without `strata`, they are the classes `y`.
        """
        group = identity if group is None else group
        pixels = cls(X, y, group, identity, y if strata is None else strata)
        return pixels.take(np.argsort(uniform_hash(identity, seed)))

    def take(self, rows: Ints | Bools) -> "TrainingSet":
        """Return the set with only these rows."""
        return TrainingSet(
            self.X[rows], self.y[rows], self.group[rows], self.identity[rows], self.strata[rows]
        )

    def subsample(self, most: int) -> "TrainingSet":
        """Return the first pixels of each stratum, up to about `most` in all."""
        return self if len(self.y) <= most else self.take(first_of_each_class(self.strata, most))

    def resample(self, share: float, seed: int) -> "TrainingSet":
        """Return a random share of each stratum's groups, in a new order."""
        hashes = uniform_hash(self.group, seed)
        kept = np.zeros(len(self.y), dtype=bool)
        for label in np.unique(self.strata):
            drawn = np.unique(hashes[self.strata == label])
            highest_kept = drawn[max(1, round(share * len(drawn))) - 1]
            kept |= (self.strata == label) & (hashes <= highest_kept)
        part = self.take(kept)
        return self.shuffled(part.X, part.y, part.group, part.identity, seed + 1, part.strata)

    def folds(self, n_folds: int, seed: int) -> Ints:
        """Return each pixel's fold. Groups stay whole, unless a stratum would lie in one fold.

        Rarest stratum first, its groups are lined up at random and the line is cut where the folds
        are full. Unlike dealing them out in turn, this lets no small change move all later groups.
        """
        ids, group = np.unique(self.group, return_inverse=True)
        hashes = uniform_hash(ids, seed)
        fold_of_group = np.full(len(ids), -1)
        for label in rarest_first(self.strata):
            stratum_groups, sizes = np.unique(group[self.strata == label], return_counts=True)
            placed = fold_of_group[stratum_groups] >= 0
            load = np.bincount(
                fold_of_group[stratum_groups[placed]], sizes[placed], minlength=n_folds
            )
            turn = np.roll(np.arange(n_folds), label)  # so that no fold is always the odd one
            room = np.maximum(sizes.sum() / n_folds - load[turn], 0)
            waiting = np.flatnonzero(~placed)[np.argsort(hashes[stratum_groups[~placed]])]
            if len(waiting):
                middles = np.cumsum(sizes[waiting]) - (1 - NEARLY_HALF) * sizes[waiting]
                ends = np.cumsum(room) * sizes[waiting].sum() / room.sum()
                fold_of_group[stratum_groups[waiting]] = turn[np.searchsorted(ends, middles)]
        folds = fold_of_group[group]
        for label in np.unique(self.strata):
            members = np.flatnonzero(self.strata == label)
            if np.ptp(folds[members]) == 0:
                members = members[np.argsort(self.identity[members])]  # neighbours stay together
                folds[members] = np.arange(len(members)) * n_folds // len(members)
        return np.asarray(np.unique(folds, return_inverse=True)[1])


def rarest_first(y: Ints) -> Ints:
    """Return the classes that are present, the rarest first.

    Sizes count only to a factor of two, so that nearly equal classes seldom change places.
    """
    classes, counts = np.unique(y, return_counts=True)
    return np.asarray(classes[np.argsort(np.log2(counts).round(), kind="stable")])


def class_quotas(counts: Ints, most: int) -> Ints:
    """Return how many pixels of each class to keep, for about `most` in all.

    The quotas go as the square roots of the counts, so rare classes lose the least.
    """
    if counts.sum() <= most:
        return counts
    low, high = 0.0, float(most)
    for _ in range(50):
        factor = (low + high) / 2
        fits = np.minimum(counts, factor * np.sqrt(counts)).sum() <= most
        low, high = (factor, high) if fits else (low, factor)
    return np.asarray(np.minimum(counts, np.maximum(2, (low * np.sqrt(counts)).astype(int))))


def first_of_each_class(y: Ints, most: int) -> Ints:
    """Return the sorted indices of each class's first pixels, up to about `most` in all."""
    quotas = class_quotas(np.bincount(y), most)
    chosen = [np.flatnonzero(y == label)[:quota] for label, quota in enumerate(quotas)]
    return np.sort(np.concatenate(chosen))


def balancing_weights(y: Ints, power: float = 1.0) -> Floats:
    """Return pixel weights with a mean of 1, in proportion to their class's size ** −power.

    At power 1 every class weighs the same, and at power 0 every pixel does.
    """
    weights = np.bincount(y)[y].astype(float) ** -power
    return np.asarray(weights / weights.mean())
