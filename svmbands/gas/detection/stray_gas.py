"""Gas in data that should hold none. Training and `predict` check their backgrounds by this."""

from collections.abc import Callable, Iterator
from itertools import count, takewhile
from typing import NamedTuple

import numpy as np
import scipy.ndimage

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import zero_filled
from svmbands.gas.detection.anchor import ClearSpectrum
from svmbands.gas.detection.background_model import BackgroundModel
from svmbands.gas.detection.clear_cells import DetectorSettings, fit_background
from svmbands.gas.detection.clutter import robust_spread
from svmbands.gas.detection.few_spectra import ROWS_A_FACTOR
from svmbands.gas.detection.pooling import OBVIOUS
from svmbands.gas.detection.shapes import CHANCE, MIN_COSINE
from svmbands.gas.frames.alone import ground_threshold
from svmbands.gas.frames.background import Background
from svmbands.gas.frames.frame_sample import FrameSample


class StrayPlume(NamedTuple):
    """The thickest plume in a cube."""

    thickness: float  # over 1 if neither noise nor ground can feign it, and 0 if there is none
    gas: int


def highest_clear_score(
    model: BackgroundModel, settings: DetectorSettings, trained_on: ClearSpectrum | None
) -> float:
    """Return the highest score that a plume-free pixel of this cube may reach.

    With a reference image, that is the edge threshold. Without one, it is the score that the
    ground's heavy tails reach by `CHANCE`. The ground may also vary along a gas as much as it did
    in the cubes that the model was `trained_on`. There, a lens's dark corners count as ground.
    """
    if not model.stands_alone:
        return settings.thresholds(model.sample.shape).edge
    if trained_on is None or settings.targets is None:
        return ground_threshold(CHANCE)
    here, in_training = (
        Gaussian(settings.targets.clutter(each)).squared_distance(settings.targets.signatures)
        for each in (model.pixel.covariance, trained_on.covariance)
    )
    return ground_threshold(CHANCE) * float(np.sqrt(here / in_training).max(initial=1))


def thickest_plume(
    sample: FrameSample,
    background: Background | None,
    settings: DetectorSettings,
    known_clear: Bools | None = None,
    trained_on: ClearSpectrum | None = None,
) -> StrayPlume:
    """Return the thickest plume outside the `known_clear` pixels, against any `background`."""
    model, _, filters, plume = fit_background(sample, background, settings, known_clear)
    if known_clear is not None:
        plume = plume & (sample.share_of(known_clear) < 0.5)
    if filters is None or not plume.any():
        return StrayPlume(0.0, 0)
    readings = np.abs(zero_filled(model.cells) @ filters.weights) / filters.pixel_spreads
    in_patches = scipy.ndimage.minimum_filter(readings * plume[..., None], 2, axes=(0, 1))
    by_gas = in_patches.max(axis=(0, 1))
    allowed = highest_clear_score(model, settings, trained_on)
    return StrayPlume(float(by_gas.max() / allowed), int(by_gas.argmax()))


def row_with_gas(
    signal: Floats, gas: Floats, noise: Floats, covariance_of: Callable[[Floats], Floats]
) -> int | None:
    """Return a row of a point spectrometer's table that plainly shows this gas, if one does.

    Rows that hold the gas would teach the filter to ignore it, so suspects are left out first.
    """
    for suspects in _suspects((signal - signal.mean(axis=0)) / noise, gas / noise):
        others = signal[~suspects]
        background = Gaussian(covariance_of(others), others.mean(axis=0))
        whitened = background.whiten(signal)
        scores = whitened @ background.directions(gas) * suspects
        worst = int(scores.argmax())
        if scores[worst] > max(OBVIOUS, MIN_COSINE * np.linalg.norm(whitened[worst])):
            return worst
    return None


def _suspects(spectra: Floats, gas: Floats) -> Iterator[Bools]:
    """Yield masks of the rows that read more gas than the rest of their spectrum explains.

    The reading is regressed on 0, 1, 2, 4, 8, … principal components of the rest of the spectrum.
    Each regression gives a mask, if any row lies over three robust standard deviations above it.
    """
    axis = gas / (np.linalg.norm(gas) + 1e-150)
    reading = spectra @ axis
    factors = np.linalg.svd(spectra - np.outer(reading, axis), full_matrices=False)[0]
    most = min(len(spectra) // ROWS_A_FACTOR, len(gas))
    for rank in takewhile(lambda rank: rank < most, (2**power // 2 for power in count())):
        design = np.column_stack([np.ones(len(reading)), factors[:, :rank]])
        suspects = np.zeros(len(reading), dtype=bool)
        for _ in range(3):
            left = reading - design @ np.linalg.lstsq(design[~suspects], reading[~suspects])[0]
            left -= np.median(left)
            suspects = left > 3 * robust_spread(left)
        if suspects.any():
            yield suspects
