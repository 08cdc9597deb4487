"""The training pixels as a search for bands or filters sees them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.core.filters import Filters
from svmbands.selection.search_data import Effort, SearchData
from svmbands.selection.simulated_sensor import copies_for
from svmbands.selection.training_set import TrainingSet

_ERROR_PIXELS = 700  # enough to estimate the size of the errors


def search_sample(data: Dataset[Any], pixels: TrainingSet, effort: Effort) -> SearchData:
    """Return some of these training pixels, as the target has the search see them."""
    seen = data.target.transform_for_search(data, pixels.subsample(effort.search_pixels))
    return SearchData.of(seen, effort, data.candidates)


def sensor_sample(
    data: Dataset[Any], pixels: TrainingSet, effort: Effort, *, copies: bool
) -> SearchData:
    """Return the pixels for a search, as a sensor with the stated errors reads them.

    With `copies`, each pixel is read several times. A leave-one-out score must not ask for that.
    """
    if not data.plan.errors:
        return search_sample(data, pixels, effort)
    sensor, bands = data.simulated_sensor, Filters.of_bands(np.arange(len(data.used)))
    pixels, seen = (
        pixels.subsample(effort.search_pixels),
        partial(data.target.transform_for_search, data),
    )
    some = pixels.subsample(effort.search_pixels // 2) if copies else pixels
    count = max(2, copies_for(len(some.y), sensor.draws or effort.search_pixels)) if copies else 1
    read = seen(sensor.readings(some, bands, count))
    sample = SearchData.of(seen(pixels), effort, data.candidates, read)
    if not (unshifted := replace(sensor.errors, centre=None)):
        return sample
    some = pixels.subsample(_ERROR_PIXELS)
    read = seen(sensor.with_errors(unshifted).readings(some, bands))
    changes = read.X.reshape(-1, *some.X.shape) - seen(some).X
    return replace(sample, channel_errors=np.sqrt((changes**2).mean(axis=(0, 1))))
