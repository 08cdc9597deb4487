"""From the scores of all pairs of classes to one class."""

from itertools import combinations

import numpy as np

from svmbands.core.arrays import Floats, Ints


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


def pairing(n_classes: int) -> tuple[Floats, Floats, Ints, Floats]:
    """Classes × pairs of each class's side, and its votes if all scores are negative.

    Then, as classes × winners: their pair, and the sign that makes its score the winner's margin.
    """
    first, second = np.triu_indices(n_classes, 1)
    classes = np.eye(n_classes, dtype=np.float32)
    pairs, signs = np.zeros((n_classes, n_classes), dtype=int), 0 * classes
    pairs[first, second] = pairs[second, first] = np.arange(len(first))
    signs[first, second], signs[second, first] = 1, -1
    firsts = np.arange(n_classes, dtype=np.float32)[::-1, None]
    return classes[:, second] - classes[:, first], firsts, pairs, signs


def whole_votes(scores: Floats, n_classes: int) -> Ints:
    """From pairs × pixels to classes × pixels."""
    for_later = (scores > 0).view(np.uint8)
    votes, start = np.zeros((n_classes, scores.shape[1]), dtype=np.uint8), 0
    for label in range(n_classes - 1):
        own = for_later[start : (start := start + n_classes - 1 - label)]
        votes[label + 1 :] += own
        votes[label] += len(own) - own.sum(axis=0, dtype=np.uint8)
    return votes
