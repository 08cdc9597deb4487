"""From the search's bands to the final set, by the accuracy of the sensor itself."""

import numpy as np

from svmbands.core.filters import Filters
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.bands.substitutes import N_SUBSTITUTES
from svmbands.selection.count import LEAST_GAIN, fewest_that_hold, ladder, nested_score
from svmbands.selection.crossval import CrossValidation


def choose_bands(cv: CrossValidation[BandSearch], count: int | None) -> Filters:
    """`count` bands, or else the fewest that hold the accuracy and satisfy the criterion."""
    search = cv.search
    if count is not None:
        return polished(cv, search.best(count))
    least = search.criterion.fewest(search)
    if not cv.held_out:
        return polished(cv, search.best(max(least, search.counts[0])))
    filters = polished(cv, search.best(max(least, fewest_that_hold(cv))))
    return without_idle_bands(cv, filters, guarded=True)


def polished(cv: CrossValidation[BandSearch], filters: Filters) -> Filters:
    """Take substitutes that beat a kept band by more than the tolerance, and lose no fold.

    The search does not model preprocessing that mixes bands, so it can miss a band that only
    cancels clutter.
    """
    if not cv.features.heeds_reduced:
        return filters
    first = filters
    allows = cv.search.criterion.allows
    for _ in range(len(first)):
        sensor, better = cv.simplest(filters), {}
        for band in filters.support.tolist()[::-1]:
            for other in sorted(cv.search.substitutes(filters, band, N_SUBSTITUTES)):
                tuning = cv.retry(changed := filters.exchanged(band, other), sensor)
                gain = tuning.score - sensor.score
                if gain > cv.tolerance and cv.loses_no_fold(tuning, sensor):
                    better[changed] = gain
        better = {
            changed: gain
            for changed, gain in better.items()
            if _reduced_loss(cv, first, changed) <= cv.tolerance and allows(first, changed)
        }
        if not better:
            break
        # Near-ties go by band number: the highest leaves, and the lowest comes in.
        mark = max(better.values()) - LEAST_GAIN * cv.tolerance
        filters = next(changed for changed, gain in better.items() if gain >= mark)
    return filters


def unless_beaten(
    cv: CrossValidation[BandSearch], own: Filters, rival: Filters, count: int | None
) -> Filters:
    """`own`, unless the rival set gives a better sensor, allowing for the number of bands.

    Then the answer is the smallest set from the search that matches the rival, or else the rival.
    """
    gain = LEAST_GAIN * cv.tolerance

    def merit(filters: Filters) -> float:
        return cv.tune(filters).score - gain * len(filters)

    if count is not None:
        rival = cv.search.resized(rival, count)
    elif cv.tune(rival).score > merit(own) + gain:  # else no part of it can win
        rival = without_idle_bands(cv, rival, guarded=False)
    mark = merit(rival) - gain  # a near-tie goes to the search
    if merit(own) >= mark:
        return own
    larger = (cv.search.best(n) for n in ladder(range(1, len(rival) + 1)) if n > len(own))
    return polished(cv, next((each for each in larger if merit(each) >= mark), rival))


def without_idle_bands(
    cv: CrossValidation[BandSearch], filters: Filters, *, guarded: bool
) -> Filters:
    """Drop bands that buy nothing, the idlest first, while the total loss stays as small.

    Few bands look better than they are on the pixels that chose them. With `guarded`, a band
    stays if the folds, which choose their own, would miss it by more than the tolerance.
    """
    start, sensor = filters, cv.tune(filters)
    allows = cv.search.criterion.allows
    while len(filters) > 1:
        allowed = LEAST_GAIN * cv.tolerance * (len(start) - len(filters) + 1)
        loose = np.setdiff1d(filters.support, cv.search.candidates.included)
        fewer = [filters.without(band) for band in loose[::-1]]
        losses = [sensor.score - cv.retry(each, sensor, rescale=True).score for each in fewer]
        idle = [fewer[n] for n in np.argsort(losses, kind="stable") if losses[n] <= allowed]
        idle = [f for f in idle if allows(start, f) and _reduced_loss(cv, start, f) <= allowed]
        if not idle or (
            guarded and nested_score(cv, len(idle[0])) < nested_score(cv, len(start)) - cv.tolerance
        ):
            break
        filters = idle[0]
    return filters


def _reduced_loss(cv: CrossValidation[BandSearch], filters: Filters, changed: Filters) -> float:
    if not cv.features.heeds_reduced:
        return 0.0
    reduced = cv.tune(filters, sensor=False)
    return reduced.score - cv.retry(changed, reduced).score
