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
    sides = np.zeros((pair_scores.shape[1], n_classes))
    for pair, (first, second) in enumerate(class_pairs(n_classes)):
        sides[pair, [first, second]] = -1, 1
    votes = (np.where(pair_scores > 0, 1.0, -1.0) @ sides + n_classes - 1) / 2
    confidence = pair_scores @ sides
    totals: Floats = votes + confidence / (3 * (np.abs(confidence) + 1))
    return totals
