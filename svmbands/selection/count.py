"""How many bands to keep."""

from collections.abc import Callable
from functools import cache

import numpy as np

from svmbands.core.arrays import Ints

TOLERANCE = 0.005
_SECOND_OPINION = 6
_LADDER = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40)


def ladder(n_bands: int) -> list[int]:
    """The counts that are tried."""
    return sorted({min(count, n_bands) for count in _LADDER})


def fewest_that_hold(
    counts: list[int], score: Callable[[int], float], target: float, tolerance: float
) -> int:
    """The first count to score within `tolerance` of the target, or else of the best count."""
    score = cache(score)
    # With few groups all bands can score badly by chance, and then any count would do.
    target = max(target, score(max(count for count in counts if count <= _SECOND_OPINION)))
    for count in counts:
        if score(count) >= target - tolerance:
            return count
    best = max(map(score, counts))
    return next(count for count in counts if score(count) >= best - tolerance)


def balanced_accuracy(truth: Ints, predicted: Ints) -> float:
    """The mean recall of the classes present."""
    totals = np.bincount(truth)
    return float((np.bincount(truth, predicted == truth)[totals > 0] / totals[totals > 0]).mean())
