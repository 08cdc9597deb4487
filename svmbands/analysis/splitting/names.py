"""Repeats and batches that show in the samples' names or order, and that the spectra bear out."""

import re
from collections.abc import Iterator

import numpy as np
import scipy

from svmbands.analysis.splitting.residuals import CHANCE, ROUNDING, Residuals, means_by
from svmbands.core.arrays import Ints
from svmbands.core.text import folded

_WORD = re.compile(r"\d+|[^\W\d_]+")
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d+")  # a measurement, whose parts name nothing
_MOST_WORDS = 10
_LONGEST_RUN = 30  # of scans in a row
_MANY_GROUPS = 10  # holding these out whole costs little, even if each holds every class
_CONFOUNDED = 0.25  # of the way from groups that ignore the class to groups of one class


def groupings(cells: list[str]) -> Iterator[Ints]:
    """By the names' first words, and by all their words but one. An empty name stands alone."""
    distinct, place = np.unique(cells, return_inverse=True)
    names = [
        [name] if _DECIMAL.fullmatch(name) else _WORD.findall(folded(name)) for name in distinct
    ]
    yield np.where(np.array(cells) == "", -1 - np.arange(len(cells)), place)
    for cut in range(min(_MOST_WORDS, max(map(len, names)))):
        firsts = [" ".join(words[: cut + 1]) for words in names]
        others = [" ".join(words[:cut] + words[cut + 1 :]) for words in names]
        for stems in map(np.array, (firsts, others)):
            numbers = np.unique(stems, return_inverse=True)[1]
            yield np.where(stems[place] == "", -1 - np.arange(len(cells)), numbers[place])


def run_length(samples: Residuals, place: Ints) -> int:
    """How many scans of each sample follow each other. Unlike drift, they make regular steps."""
    follows = np.flatnonzero(np.diff(place) == 1)
    best, least = 1, np.log(CHANCE / _LONGEST_RUN)
    for view in samples.views if len(follows) > 1 else ():
        steps = np.linalg.norm(view[follows + 1] - view[follows], axis=1)
        steps -= steps.mean()
        for length in range(2, _LONGEST_RUN + 1):
            starts = place[follows + 1] % length == 0
            if (spread := steps.std() * starts.std()) > ROUNDING and starts.sum() > 1:
                chance = scipy.special.log_ndtr(-(steps @ starts) / spread / np.sqrt(len(steps)))
                if chance < least - ROUNDING:
                    best, least = length, chance
    return best


def is_batch(samples: Residuals, candidate: Ints) -> bool:
    """Whether these groups of samples are worth keeping whole, and are alike in their spectra."""
    label = samples.label
    _, group, sizes = np.unique(candidate, return_inverse=True, return_counts=True)
    counts = scipy.sparse.csr_array((np.ones(len(group)), (group, label)))
    spans = (counts > 0).sum(axis=0)
    if sizes.max() == 1 or np.median(spans[spans > 0]) < 2:
        return False
    by_chance = ((np.bincount(label) / len(label)) ** 2).sum()
    same_class = ((counts**2).sum() - len(label)) / (sizes * (sizes - 1)).sum()
    if len(sizes) < _MANY_GROUPS and same_class - by_chance <= _CONFOUNDED * (1 - by_chance):
        return False
    # An analysis of variance. Where no group has two of a class, they pair the classes.
    is_paired = counts.max() == 1
    cells = group if is_paired else group * (label.max() + 1) + label
    count = len(np.unique(cells))
    freedom = np.array([count - (1 if is_paired else (spans > 0).sum()), len(cells) - count])
    for view in samples.views if freedom.min() > 0 else ():
        means, _, own = means_by(view, cells)
        within = ((view - means[own]) ** 2).sum() / freedom[1]
        ratio = (means[own] ** 2).sum() / freedom[0] / (within + ROUNDING**2)
        if scipy.special.fdtrc(*view.shape[1] * freedom, ratio) < CHANCE:
            return True
    return False
