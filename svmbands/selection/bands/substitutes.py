"""What each kept band could be exchanged for, and at what cost."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.tuning import Tuning

N_SUBSTITUTES = 3  # for each band; each costs a fit in every fold
_SHARED_VARIANCE = 0.5
_RIDGE = 1e-10  # far below any noise; the config may include two bands that are copies


@dataclass(frozen=True)
class Substitutes:
    """What it costs to drop one kept band, or to exchange it for each of some others.

    A cost is a loss of the sensor's cross-validated score, so a gain is negative.
    """

    band: int
    cost_without: float
    costs: dict[int, float]  # by the band that takes its place, the cheapest first

    def as_good(self, tolerance: float) -> list[int]:
        """Return the substitutes that cost at most the tolerance.

        Each must also give back at least half of what dropping the band would lose. The list is
        empty if dropping the band loses nothing.
        """
        most = min(tolerance, self.cost_without / 2)
        return [band for band, cost in self.costs.items() if cost <= most and self.cost_without > 0]


def find_substitutes(
    cv: CrossValidation[BandSearch], filters: Filters, sensor: Tuning, count: int
) -> list[Substitutes]:
    """Return up to `count` substitutes for each band, among the bands that are like it.

    They are exchanged one at a time, under the settings of `sensor`.
    """
    found, losses = [], costs_without(cv, filters, sensor)
    alike_by_band = bands_alike(cv.search.sample.measured.X, filters.support)
    for band, cost, alike in zip(filters.support.tolist(), losses, alike_by_band, strict=True):
        costs = {
            other: sensor.score
            - cv.score_with_settings(filters.exchanged(band, other), sensor).score
            for other in cv.search.substitutes(filters, band, count, alike)
        }
        by_cost = dict(sorted(costs.items(), key=lambda item: (item[1], item[0])))
        found.append(Substitutes(band, cost, by_cost))
    return found


def bands_alike(spectra: Floats, kept: Ints) -> list[Ints]:
    """Return, for each kept band, the bands that carry the same information.

    Such a band shares at least half of its variance with the kept one. And of all kept bands, that
    is the one with which it has the highest partial correlation, given the others. A band that
    merely adds something new would otherwise pass as a substitute for every kept band.
    """
    centred = spectra - spectra.mean(axis=0)
    unit = centred / np.linalg.norm(centred, axis=0).clip(np.finfo(float).tiny)
    correlations = unit[:, kept].T @ unit
    inverse = np.linalg.inv(correlations[:, kept] + _RIDGE * np.eye(len(kept)))
    # For one band, the partial correlations rank as these scaled regression weights do.
    reliance = np.abs(inverse @ correlations) / np.sqrt(inverse.diagonal())[:, None]
    most_alike = reliance.argmax(axis=0)
    return [
        np.flatnonzero((most_alike == place) & (row**2 >= _SHARED_VARIANCE))
        for place, row in enumerate(correlations)
    ]


def costs_without(cv: CrossValidation[BandSearch], filters: Filters, sensor: Tuning) -> list[float]:
    """Return how much score the sensor loses without each of its filters in turn.

    A sensor can always guess, so no score counts as lower than that of guessing.
    """
    guess = min(sensor.score, cv.metric.score_of_guessing())
    if len(filters) == 1:
        return [sensor.score - guess]
    fewer = map(filters.without_filter, range(len(filters)))
    return [
        sensor.score - max(guess, cv.score_with_settings(each, sensor, rescale=True).score)
        for each in fewer
    ]
