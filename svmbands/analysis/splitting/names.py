"""Repeats and batches that show in the samples' names, and that the spectra bear out."""

import re
from collections.abc import Iterator

import numpy as np
import scipy

from svmbands.analysis.splitting.residuals import CHANCE, ROUNDING, Residuals, means_by
from svmbands.core.arrays import Floats, Ints
from svmbands.core.text import folded

_WORD = re.compile(r"\d+|[^\W\d_]+")
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d+")  # a measurement; equal ones are no sign of a relation
_MOST_WORDS = 10
_MANY_GROUPS = 10  # holding these out whole costs little, even if each holds every class
_FEWEST_LOTS = 3  # of a quantity: two to train on, and one to test
# Groups go with the target above this likeness, which is 0 for groups that ignore the target and
# 1 for groups that each have one class or value.
_CONFOUNDED = 0.25


def groupings(cells: list[str]) -> Iterator[Ints]:
    """Yield ways to group the cells: by whole names, by first words, and by all words but one.

    An empty name stands alone. A column that holds a decimal number yields nothing.
    """
    distinct, place = np.unique(cells, return_inverse=True)
    if any(_DECIMAL.fullmatch(name) for name in distinct):
        return
    names = [_WORD.findall(folded(name)) for name in distinct]
    yield np.where(np.array(cells) == "", -1 - np.arange(len(cells)), place)
    for cut in range(min(_MOST_WORDS, max(map(len, names)))):
        firsts = [" ".join(words[: cut + 1]) for words in names]
        others = [" ".join(words[:cut] + words[cut + 1 :]) for words in names]
        for stems in map(np.array, (firsts, others)):
            numbers = np.unique(stems, return_inverse=True)[1]
            yield np.where(stems[place] == "", -1 - np.arange(len(cells)), numbers[place])


def is_batch(samples: Residuals, candidate: Ints, values: Floats | None) -> bool:
    """Return whether these groups of samples are worth keeping whole, and alike in their spectra.

    A few groups are worth it only if they go with the classes, or with a quantity's `values`.
    """
    label = samples.label
    _, group, sizes = np.unique(candidate, return_inverse=True, return_counts=True)
    counts = scipy.sparse.csr_array((np.ones(len(group)), (group, label)))
    spans = (counts > 0).sum(axis=0)
    if sizes.max() == 1 or np.median(spans[spans > 0]) < 2:
        return False
    if len(sizes) < _MANY_GROUPS:
        if values is None:
            by_chance = ((np.bincount(label) / len(label)) ** 2).sum()
            same_class = ((counts**2).sum() - len(label)) / (sizes * (sizes - 1)).sum()
            likeness = (same_class - by_chance) / (1 - by_chance) if by_chance < 1 else 0
        else:
            means, _, place = means_by(values[:, None], group)
            likeness = means[place].var() / values.var() if len(sizes) >= _FEWEST_LOTS else 0
        if likeness <= _CONFOUNDED:
            return False
    # This is the F-test of a one-way analysis of variance, whose cells are each group's classes.
    # Where no group has two samples of a class, the groups pair the classes, and are the cells.
    is_paired = counts.max() == 1
    cells = group if is_paired else group * (label.max() + 1) + label
    count = len(np.unique(cells))
    freedom = np.array([count - (1 if is_paired else (spans > 0).sum()), len(cells) - count])
    if freedom.min() <= 0:
        return False
    for view in samples.views:
        means, _, cell_index = means_by(view, cells)
        within = ((view - means[cell_index]) ** 2).sum() / freedom[1]
        f_ratio = (means[cell_index] ** 2).sum() / freedom[0] / (within + ROUNDING**2)
        if scipy.special.fdtrc(*view.shape[1] * freedom, f_ratio) < CHANCE:
            return True
    return False
