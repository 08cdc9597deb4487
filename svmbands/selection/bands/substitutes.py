"""What each kept band could be exchanged for, and at what cost."""

from dataclasses import dataclass

from svmbands.core.filters import Filters
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.tuning import Tuning

N_SUBSTITUTES = 3  # for each band; each costs a fit in every fold


@dataclass(frozen=True)
class Substitutes:
    """Costs are losses of the sensor's cross-validated score; a gain is negative."""

    band: int
    cost_without: float
    costs: dict[int, float]  # by the band that takes its place, the cheapest first

    def as_good(self, tolerance: float) -> list[int]:
        """Each must also give back most of what dropping the band would lose."""
        most = min(tolerance, self.cost_without / 2)
        return [band for band, cost in self.costs.items() if cost <= most and self.cost_without > 0]


def find_substitutes(
    cv: CrossValidation[BandSearch], filters: Filters, sensor: Tuning, count: int
) -> list[Substitutes]:
    """Up to `count` for each band, exchanged one at a time under the settings of `sensor`."""
    found, losses = [], costs_without(cv, filters, sensor)
    for band, cost in zip(filters.support.tolist(), losses, strict=True):
        costs = {
            other: sensor.score - cv.retry(filters.exchanged(band, other), sensor).score
            for other in cv.search.substitutes(filters, band, count)
        }
        by_cost = dict(sorted(costs.items(), key=lambda item: (item[1], item[0])))
        found.append(Substitutes(band, cost, by_cost))
    return found


def costs_without(cv: CrossValidation[BandSearch], filters: Filters, sensor: Tuning) -> list[float]:
    """What the sensor loses without each of its filters in turn. It could always guess."""
    guess = min(sensor.score, cv.metric.score_of_guessing())
    if len(filters) == 1:
        return [sensor.score - guess]
    fewer = map(filters.without_filter, range(len(filters)))
    return [sensor.score - max(guess, cv.retry(each, sensor, rescale=True).score) for each in fewer]
