"""How many bands or filters to keep."""

from typing import Any

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.gas.selection.detection_score import DetectionScore
from svmbands.selection.crossval import CrossValidation, Search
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
# Every band averages some noise away, so no few bands have the limit of all. This much worse is
# about what two sites differ by.
_LIMIT_RATIO = 1.5
_LEAST_LIMIT_GAIN = 0.01  # a band that lowers the worst limit by less than this share buys nothing
_DETECTION_LOSS = 0.01  # of thin plumes' pixels, which naming the others better may cost


def ladder(possible: range) -> list[int]:
    """The counts that are tried."""
    return sorted({_nearest(count, possible) for count in _LADDER})


def _nearest(count: int, possible: range) -> int:
    return min(max(count, possible[0]), possible[-1])


def nested_score(cv: CrossValidation[Any], count: int, floor: float = 0.0) -> float:
    """The nested score of so many bands; once it is known to be below `floor`, only a bound on it.

    Preprocessing over all bands can make one band look enough, so the sensor must keep up too.
    """
    sensor = cv.nested(count, sensor=True).balanced
    if not cv.heeds_reduced:
        return sensor
    bound = sensor + (_SENSOR_TOLERANCES - 1) * cv.tolerance
    return bound if bound < floor else min(bound, cv.nested(count, sensor=False).balanced)


def fewest_that_hold(cv: CrossValidation[Any]) -> int:
    """The count with the least cost: its shortfall from the mark, plus a charge for each band."""
    counts, full, size = ladder(cv.search.counts), cv.best_full.balanced, len(cv.pixels.y)
    tolerance, gain, is_small = cv.tolerance, LEAST_GAIN * cv.tolerance, size < _SMALL_STUDY
    if is_small:
        tolerance, gain = max(tolerance, 1 / size), max(gain, _SMALL_STUDY_GAIN / size)
    second_opinion = nested_score(cv, _nearest(_SECOND_OPINION, cv.search.counts), full)
    mark = max(full, second_opinion) - tolerance
    enough = next((count for count in counts if nested_score(cv, count, mark) >= mark), None)
    if enough is None:
        enough, mark = counts[-1], max(nested_score(cv, count) for count in counts) - tolerance
    counts = counts[: counts.index(enough) + 1]
    scores = np.array([nested_score(cv, count, mark - gain * enough) for count in counts])
    if is_small:  # its curve is so rough that one lucky count would win
        scores[1:-1] = (scores[:-2] + 2 * scores[1:-1] + scores[2:]) / 4
    return counts[int(ranked((mark - scores).clip(0) + gain * np.array(counts), _COST_TIE)[0])]


def fewest_that_detect(search: Search, score: DetectionScore, gains: Floats | None = None) -> int:
    """The first count at which each gas's limit is near that of all bands, or stops falling.

    `gains` are those of each band's radiance with its signal, for a search of filters.
    """
    counts, worst = ladder(search.counts), 0.0
    for before, count in zip([0, *counts], counts, strict=False):
        best = search.best(count)
        if gains is not None and best.response is not None:
            best = Filters(best.support, best.response * gains[best.support])
        share = float(score.shares_of(best).min())
        if share * _LIMIT_RATIO >= 1:
            return count
        # With few bands, several must come together before the worst gas gains.
        if before >= _SECOND_OPINION and share < worst * (1 + _LEAST_LIMIT_GAIN * (count - before)):
            return before
        worst = share
    return counts[-1]


def still_detects(score: DetectionScore, before: Filters, after: Filters) -> bool:
    """Whether a change of bands that accuracy favours leaves thin plumes as easy to find."""
    sets = before.support.tolist(), after.support.tolist()
    held, holds = (score.shares(bands).min() * _LIMIT_RATIO >= 1 for bands in sets)
    score = score.for_count(len(after))
    return bool(holds >= held) and score.loss(sets[1]) <= score.loss(sets[0]) + _DETECTION_LOSS
