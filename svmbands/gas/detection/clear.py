"""Samples of a cube's plume-free pixels."""

from dataclasses import replace
from itertools import count

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection import clutter
from svmbands.gas.frames.alone import ground_covariance

# In a study: enough to count false alarms at the usual rate, and fewer where bands are many.
_MOST_PIXELS, _MOST_VALUES, _PIXELS_A_BAND = 150_000, 3_000_000, 10
_FEWEST_A_CUBE = 500  # they fix the spread of a cube's scores to 3 %


def sample_size(n_bands: int, n_cubes: int) -> int:
    """How many pixels to keep of each cube."""
    total = max(min(_MOST_PIXELS, _MOST_VALUES // n_bands), _PIXELS_A_BAND * n_bands)
    return max(total // n_cubes, _FEWEST_A_CUBE)


def sampled_cubes(is_test: list[bool], n_cubes: int) -> list[bool]:
    """Which of a release's cubes give a sample: of very many, every so many on each side."""
    stride = -(-n_cubes * _FEWEST_A_CUBE // (2 * _MOST_PIXELS))
    ranks = {True: count(), False: count()}
    return [next(ranks[side]) % stride == 0 for side in is_test]


def clear_sample(
    file: int,
    residual: Floats,
    signal: Floats,
    clear: Bools,
    fitted: Bools,
    step: int,
    most: int,
    *,
    stands_alone: bool = False,
) -> BackgroundSample:
    """About `most` of the `clear` pixels of two views, with the covariance of the `fitted` ones."""
    chosen = clutter.thinned(clear, most)
    rows, columns = step * np.array(np.nonzero(chosen))
    covariance = covariance_of(clutter.sample(residual, fitted), stands_alone)
    is_test = np.zeros(len(rows), dtype=bool)
    return BackgroundSample(
        file, residual[chosen], signal[chosen], rows, columns, is_test, covariance, stands_alone
    )


def covariance_of(residuals: Floats, stands_alone: bool) -> Floats:
    return ground_covariance(residuals) if stands_alone else clutter.covariance(residuals)


def training_part(samples: list[BackgroundSample]) -> list[BackgroundSample]:
    return [sample.take(~sample.is_test) for sample in samples if not sample.is_test.all()]


def standing_alone(sample: BackgroundSample) -> BackgroundSample:
    """The same pixels as they would be without a reference image."""
    residual = sample.signal - sample.signal.mean(axis=0)
    covariance = ground_covariance(residual)
    return replace(sample, residual=residual, covariance=covariance, stands_alone=True)
