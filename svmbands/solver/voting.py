"""From the scores of all pairs of classes to one class."""

from itertools import combinations

import numpy as np

from svmbands.core.arrays import Floats


def class_pairs(n_classes: int) -> list[tuple[int, int]]:
    return list(combinations(range(n_classes), 2))


def tally(pair_scores: Floats, n_classes: int) -> Floats:
    """Each class's votes, where a positive score is a vote for the pair's later class.

    The summed scores are added, squeezed below a third of a vote, so that they only break ties.
    """
    first, second = np.triu_indices(n_classes, 1)
    sides = np.eye(n_classes)[second] - np.eye(n_classes)[first]
    votes = (pair_scores > 0).astype(float) @ sides + np.arange(n_classes)[::-1]
    confidence = pair_scores @ sides
    totals: Floats = votes + confidence / (3 * (np.abs(confidence) + 1))
    return totals
