"""Folds and subsamples that keep every class, and keep groups whole."""

import numpy as np

from svmbands.core.arrays import Floats, Ints


def make_folds(y: Ints, groups: Ints | None, n_folds: int, rng: np.random.Generator) -> Ints:
    """A fold for each sample. Only a class that lies in a single group has that group cut."""
    groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    fold_of_group = np.full(groups.max() + 1, -1)
    classes, counts = np.unique(y, return_counts=True)
    for label in classes[np.argsort(counts, kind="stable")]:
        own, sizes = np.unique(groups[y == label], return_counts=True)
        placed = fold_of_group[own] >= 0
        load = rng.random(n_folds) + np.bincount(
            fold_of_group[own[placed]], sizes[placed], minlength=n_folds
        )
        waiting = rng.permutation(np.flatnonzero(~placed))
        for index in waiting[np.argsort(-sizes[waiting], kind="stable")]:
            fold_of_group[own[index]] = fold = load.argmin()
            load[fold] += sizes[index]
    folds = fold_of_group[groups]
    for label in classes:
        members = np.flatnonzero(y == label)
        if np.ptp(folds[members]) == 0:
            folds[members] = np.arange(len(members)) * n_folds // len(members)
    return np.asarray(np.unique(folds, return_inverse=True)[1])


def class_quotas(counts: Ints, most: int) -> Ints:
    """How many of each class fit in `most` samples; rare classes lose the least."""
    if counts.sum() <= most:
        return counts
    low, high = 0.0, float(most)
    for _ in range(50):
        factor = (low + high) / 2
        fits = np.minimum(counts, factor * np.sqrt(counts)).sum() <= most
        low, high = (factor, high) if fits else (low, factor)
    return np.asarray(np.minimum(counts, np.maximum(2, (low * np.sqrt(counts)).astype(int))))


def subsample(y: Ints, most: int, rng: np.random.Generator) -> Ints:
    """The sorted indices of about `most` samples at the most."""
    if len(y) <= most:
        return np.arange(len(y))
    classes, counts = np.unique(y, return_counts=True)
    chosen = [
        rng.choice(np.flatnonzero(y == label), quota, replace=False)
        for label, quota in zip(classes, class_quotas(counts, most), strict=True)
    ]
    return np.sort(np.concatenate(chosen))


def resample_groups(y: Ints, groups: Ints, share: float, rng: np.random.Generator) -> Ints:
    """The samples of a random share of each class's groups."""
    chosen = []
    for label in np.unique(y):
        members = np.flatnonzero(y == label)
        own = np.unique(groups[members])
        kept = rng.choice(own, max(1, round(share * len(own))), replace=False)
        chosen.append(members[np.isin(groups[members], kept)])
    return np.sort(np.concatenate(chosen))


def balancing_weights(y: Ints, power: float = 1.0) -> Floats:
    """Sample weights of mean 1. At power 1 every class weighs the same; at 0, every sample."""
    weights = np.bincount(y)[y].astype(float) ** -power
    return np.asarray(weights / weights.mean())
