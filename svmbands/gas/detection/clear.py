"""Samples of a cube's plume-free pixels."""

from dataclasses import replace
from itertools import count

from svmbands.core.arrays import Floats
from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection import clutter
from svmbands.gas.detection.few_spectra import factor_covariance
from svmbands.gas.detection.pooling import POOLED_PIXELS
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


def covariance_of(residuals: Floats, stands_alone: bool) -> Floats:
    return ground_covariance(residuals) if stands_alone else clutter.covariance(residuals)


def covariance_like(sample: BackgroundSample, residuals: Floats) -> Floats:
    """Of other residuals of the same kind."""
    return (
        factor_covariance(residuals)
        if sample.is_table
        else covariance_of(residuals, sample.stands_alone)
    )


def pooled_covariance(cells: Floats, pixel: Floats, stands_alone: bool) -> Floats:
    """Few cells may show less than the noise of `pixel` would leave."""
    share = min(1.0, len(pixel) / max(1, len(cells)))
    floor = share * pixel / POOLED_PIXELS
    return floor + covariance_of(cells, stands_alone) if len(cells) > 1 else floor


def training_part(samples: list[BackgroundSample]) -> list[BackgroundSample]:
    return [sample.take(~sample.is_test) for sample in samples if not sample.is_test.all()]


def standing_alone(sample: BackgroundSample) -> BackgroundSample:
    """The same pixels as they would be without a reference image."""
    residual = sample.signal - sample.signal.mean(axis=0)
    covariance = ground_covariance(residual)
    return replace(sample, residual=residual, covariance=covariance, stands_alone=True)
