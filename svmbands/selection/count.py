"""How many bands or filters to keep."""

from typing import Any

import numpy as np

from svmbands.selection.crossval import CrossValidation
from svmbands.selection.ties import ranked

_LADDER = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40)  # wider steps as each band adds less
# With few groups all bands can score badly by chance, and then any count would do. This many
# chosen bands seldom do, so they may raise the mark.
_SECOND_OPINION = 6
# A sensor also loses the dropped bands' help against noise, so it may fall this many tolerances
# short of the mark where the reduced model may fall one.
_SENSOR_TOLERANCES = 5
# A band buys nothing if it adds less than this share of the tolerance. Where the curve is flatter
# than that, noise decides which count first reaches the mark.
LEAST_GAIN = 0.2
_SMALL_STUDY = 200  # spectra; with fewer, a single one is more than the default tolerance
_SMALL_STUDY_GAIN = 0.5  # spectra that a band must put right there
_COST_TIE = 1e-9  # costs are sums of a few fractions, so they can be equal but for rounding


def ladder(possible: range) -> list[int]:
    """The counts that are tried."""
    return sorted({_nearest(count, possible) for count in _LADDER})


def _nearest(count: int, possible: range) -> int:
    return min(max(count, possible[0]), possible[-1])


def nested_score(cv: CrossValidation[Any], count: int, floor: float = 0.0) -> float:
    """The nested score of so many bands; once it is known to be below `floor`, only a bound on it.

    Preprocessing over all bands can make one band look enough, so the sensor must keep up too.
    """
    sensor = cv.nested(count, sensor=True).score
    if not cv.features.heeds_reduced:
        return sensor
    bound = sensor + (_SENSOR_TOLERANCES - 1) * cv.tolerance
    return bound if bound < floor else min(bound, cv.nested(count, sensor=False).score)


def fewest_that_hold(cv: CrossValidation[Any]) -> int:
    """The count with the least cost: its shortfall from the mark, plus a charge for each band."""
    counts = ladder(cv.search.counts)
    full = cv.best_full.score
    size = len(cv.pixels.y)
    tolerance = cv.tolerance
    gain = LEAST_GAIN * cv.tolerance
    is_small = size < _SMALL_STUDY
    if is_small:
        tolerance = max(tolerance, 1 / size)
        gain = max(gain, _SMALL_STUDY_GAIN / size)
    second_opinion = nested_score(cv, _nearest(_SECOND_OPINION, cv.search.counts), full)
    mark = max(full, second_opinion) - tolerance
    enough = next((count for count in counts if nested_score(cv, count, mark) >= mark), None)
    if enough is None:
        enough = counts[-1]
        mark = max(nested_score(cv, count) for count in counts) - tolerance
    counts = counts[: counts.index(enough) + 1]
    scores = np.array([nested_score(cv, count, mark - gain * enough) for count in counts])
    if is_small:  # its curve is so rough that one lucky count would win
        scores[1:-1] = (scores[:-2] + 2 * scores[1:-1] + scores[2:]) / 4
    return counts[int(ranked((mark - scores).clip(0) + gain * np.array(counts), _COST_TIE)[0])]
