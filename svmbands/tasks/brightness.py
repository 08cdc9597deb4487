"""Replacing bands that rely on brightness with bands that tell the classes by their shape."""

from dataclasses import replace
from typing import Any

from svmbands.analysis.dataset import Dataset
from svmbands.core.filters import Filters
from svmbands.preprocess.spectral import Absorbance, ignores_brightness
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.count import allowed_loss
from svmbands.selection.criteria.classes import DiscriminantCriterion
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.search_data import THOROUGH, SearchData
from svmbands.selection.simulated_sensor import copied, copies_for, normal_draws

_EXPOSURES = 2  # times the spread of the spectra, so that brightness tells next to nothing


def free_of_brightness(
    data: Dataset[Any], cv: CrossValidation[BandSearch], filters: Filters, count: int | None
) -> Filters:
    """Return other bands if those do as well by shape alone, and else the given `filters`.

    A shape needs a band to refer to, so unless the `count` is given there may be one more.
    """
    if cv.features.shape is None or not cv.held_out:
        return filters
    tuning = cv.final_tuning(filters)
    if ignores_brightness(tuning.features(cv.pixels, filters)):
        return filters
    if tuning.score < cv.best_full.score - allowed_loss(cv):
        return filters  # the bands are too few already, and none can be spared as a reference
    search = BandSearch(DiscriminantCriterion(_at_any_exposure(data, cv)))
    for size in range(max(2, len(filters)), len(filters) + (1 if count else 2)):
        if size in search.counts and cv.brightness_free_tuning(other := search.best(size), tuning):
            return other
    return filters


def _at_any_exposure(data: Dataset[Any], cv: CrossValidation[BandSearch]) -> SearchData:
    """Return pixels for a search, each at a random exposure, so that brightness is of no use.

    They are in logarithms, where an exposure adds the same amount to every band.
    """
    pixels = cv.training.subsample(THOROUGH.search_pixels // 2)
    if data.plan.errors:
        copies = max(2, copies_for(len(pixels.y), THOROUGH.search_pixels))
        read = data.simulated_sensor.readings(pixels, cv.all_bands, copies)
    else:
        read = copied(pixels, 2)
    logs = Absorbance.fit(read.X).apply(read.X)
    logs += _EXPOSURES * logs.std(axis=0).mean() * normal_draws(read.identity, 1, 4)
    return SearchData.of(pixels, THOROUGH, data.candidates, replace(read, X=logs))
