"""How many bands or filters to keep: the fewest whose cross-validated loss is small enough.

The number of shared bands or filters is decided here, in `choose_band_count`. It tries the counts
of `ladder` in rising order, and takes the first for which

    score on all bands − nested score on K bands ≤ max(tolerance, standard error)

The standard error is that of the score on all bands. This is the one-standard-error rule, with the
tolerance as a floor. For gases, the rise of the detection limit must be within the tolerance too.
If no count passes, it takes the first that is within one allowed loss of the best count.

A pair's number of bands follows from its C instead, which `bands.sparse_path` chooses.
"""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, TypeVar

import numpy as np

from svmbands.selection.criteria.base import Criterion
from svmbands.selection.crossval import CrossValidation

T = TypeVar("T")

_TIE = 1e-9  # losses are sums of a few fractions, so they can be equal but for rounding
# A smaller set is offered if it loses at most this many tolerances, which by default is two points.
_NEARLY = 4
_SHORTEST_CURVE = 8  # a curve goes on to at least this many bands
_CURVE_BEYOND = 1.5  # or to this multiple of the kept count, if that is more
_LADDER = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40)  # wider steps as each band adds less


def ladder(possible: range) -> list[int]:
    """Return the counts to try, in rising order and clipped to the `possible` range."""
    return sorted({_nearest(count, possible) for count in _LADDER})


def _nearest(count: int, possible: range) -> int:
    return min(max(count, possible[0]), possible[-1])


def allowed_loss(cv: CrossValidation[Any]) -> float:
    """Return the tolerance, or the standard error of the score on all bands if that is larger."""
    return max(cv.tolerance, cv.standard_error(cv.best_full))


def first_within(options: Sequence[T], loss: Callable[[T], float], allowed: float) -> T:
    """Return the first option whose loss is at most `allowed`.

    If there is none, return the first whose loss is within `allowed` of the least loss.
    """
    losses = []
    for option in options:
        losses.append(loss(option))
        if losses[-1] <= allowed + _TIE:
            return option
    return options[int(np.argmax(np.array(losses) <= min(losses) + allowed + _TIE))]


def choose_band_count(cv: CrossValidation[Any], criterion: Criterion) -> int:
    """Return the least count whose loss is allowed, for each quantity if there are several.

    The loss is against the best model on all bands, in the score or in a detection limit. If no
    count passes, it is the least count that is within one allowed loss of the best one.
    """
    counts = ladder(cv.search.counts)
    if not cv.held_out:
        return counts[0]
    allowed = {peer: allowed_loss(peer) for peer in cv.peers}

    def share_in_limit(peer: CrossValidation[Any], count: int) -> float:
        if (lost := criterion.limit_loss(peer.search, count)) is None:
            return -np.inf
        # A limit is computed and not sampled, so it is allowed the tolerance alone.
        return (lost + allowed[peer] - peer.tolerance) / (allowed[peer] + _TIE)

    def share_of_allowed(peer: CrossValidation[Any], count: int) -> float:
        lost = peer.best_full.score - peer.nested(count).score
        return max(lost / (allowed[peer] + _TIE), share_in_limit(peer, count))

    def fails(peer: CrossValidation[Any], count: int) -> bool:
        """Return whether the count loses more than is allowed.

        The detection limit is checked first, since it needs no cross-validation.
        """
        return share_in_limit(peer, count) > 1 or share_of_allowed(peer, count) > 1

    # One quantity that fails rules a count out. The one that failed last is likely to fail again.
    peers = list(cv.peers)
    for count in counts:
        failing = next((peer for peer in peers if fails(peer, count)), None)
        if failing is None:
            return count
        peers.sort(key=lambda peer: peer is not failing)
    return first_within(counts, lambda n: max(share_of_allowed(peer, n) for peer in peers), 1)


def smaller_band_count(cv: CrossValidation[Any], below: int) -> int | None:
    """Return the least count under `below` that loses at most four tolerances, or None.

    All counts of the ladder between it and `below` must do as well.
    """

    def holds(count: int) -> bool:
        return all(
            peer.nested(count).score >= peer.best_full.score - _NEARLY * peer.tolerance - _TIE
            for peer in cv.peers
        )

    counts = [count for count in ladder(cv.search.counts) if count < below and cv.held_out]
    return min(takewhile(holds, reversed(counts)), default=None)


def curve_counts(possible: range, kept: int) -> list[int]:
    """Return the counts that a curve shows. Large ones are slow, so it ends soon after `kept`."""
    last = max(_SHORTEST_CURVE, _CURVE_BEYOND * kept)
    return [count for count in ladder(possible) if count <= last]
