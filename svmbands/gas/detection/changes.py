"""All that has changed in a frame, sorted by spectral direction, with no gas in mind.

The strongest change is taken first. Then whatever it does not explain is searched again, as in
successive projections. A plume and a dust cloud that touch thus come out as two changes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.image import Image
from svmbands.core.numerics import (
    less_spectrum,
    local_mean,
    median,
    neighbour_range,
    quantile,
    squared_lengths,
    zero_filled,
)
from svmbands.gas.detection import clutter
from svmbands.gas.detection.detector import MIN_CLUSTER, PEAK_SIGMAS, away_from
from svmbands.gas.detection.shapes import MeanSpectrum
from svmbands.gas.frames.alone import ground_covariance
from svmbands.gas.frames.background import Background
from svmbands.gas.frames.drift import Drift
from svmbands.gas.frames.warp import filled
from svmbands.preprocess.quality import blank_spikes, has_data

_MOST_CHANGES = 6  # a plume, two intruders, and another look of each against the sky
_TURN = 0.35  # the sine of 20°, by which one thing's spectrum turns with its thickness and ground
_ALIKE = 0.9  # the cosine of 26°, within which pixels belong to one change
_SLIP = 0.05  # pixels by which an edge may be misplaced, through interpolation or turbulence
_ROOM = 0.2  # of the plume detector's allowance for clutter, which would hide most dust as well
_OUTLYING = 3  # times the change that three quarters of the frame stay within
_AROUND = 11  # pixels: past the blur of an edge, and still on the same ground
_FEWEST_PIXELS = 200  # fewer show no background against which anything could stand out


@dataclass(frozen=True, eq=False)
class Change:
    """One thing that was not in the reference image."""

    spectrum: Floats  # the mean of its pixels' residuals
    pixels: int


@dataclass(frozen=True, eq=False)
class Changes:
    """One frame's changes, and the background against which they stand out."""

    found: list[Change]
    drift: Drift
    noise: Floats  # the covariance of a pixel's noise
    brightness: Floats  # the reference image's mean spectrum
    scene: Floats  # its covariance, from place to place
    covariance: Floats  # that of the mean of 3 × 3 residuals, away from the changes

    @classmethod
    def of(cls, frame: Image, background: Background) -> "Changes":
        view = frame.view()
        reference = background.reference.view()
        step = frame.step
        clear = valid = has_data(view) & has_data(reference)
        scene = clutter.sample(reference, valid)
        brightness = np.ones(len(scene)) @ scene / max(1, len(scene))
        scene = clutter.covariance(scene - brightness)
        clear = clear & ~_outlying(view - reference, valid)
        clear &= squared_lengths(reference) > 0  # beside a blank one, all would be a change
        # The first look is only to keep the changes out of the second one's drift and clutter.
        for _ in range(2):
            drift = Drift.fit(view, reference, clear, step)
            residual = blank_spikes(drift.remove(view, reference, step=step))
            clear = clear & has_data(residual)
            if clear.sum() < _FEWEST_PIXELS:
                return cls([], drift, scene, brightness, scene, scene)
            smooth = smoothed(residual)
            noise = clutter.noise_covariance(residual, clear)
            usual = _usual_changes(clutter.sample(smooth, clear), noise, scene, background)
            found, changed = _pursue(smooth, usual, reference)
            if not found:
                break
            clear = away_from(changed, valid)
        covariance = ground_covariance(clutter.sample(smooth, clear)) if found else usual
        return cls(found, drift, noise, brightness, scene, covariance)

    @cached_property
    def background(self) -> Gaussian:
        return Gaussian(self.covariance)

    def measured(self, spectrum: Floats, intruder: Floats) -> MeanSpectrum:
        return MeanSpectrum(spectrum, self.covariance, self.spreads, intruder)

    @property
    def spreads(self) -> Floats:
        """Of each band's noise."""
        return np.sqrt(self.noise.diagonal())

    @property
    def spectra(self) -> Floats:
        return np.reshape([each.spectrum for each in self.found], (-1, len(self.noise)))


def smoothed(values: Floats, width: int = 3) -> Floats:
    """The mean of each pixel's neighbourhood, in which no-data counts as no change."""
    return local_mean(zero_filled(values), width)


def edge_spread(reading: Floats) -> Floats:
    """A filter's spread, which is 1 but at the edges of its `reading` of the scene."""
    reading = filled(reading)
    least, greatest = neighbour_range(reading)
    rise = np.maximum(greatest, reading) - np.minimum(least, reading)
    return np.asarray(np.sqrt(1 + (_SLIP / 2 * rise) ** 2))


def _outlying(change: Floats, valid: Bools) -> Bools:
    """A cloud may be too large for the drift's own guard against outliers."""
    if not valid.any():
        return valid
    offsets = less_spectrum(change, median(clutter.sample(change, valid)))
    size = np.abs(offsets, out=offsets) @ np.ones(change.shape[2])
    return np.asarray(size > _OUTLYING * quantile(size[valid], 0.75))


def _usual_changes(smooth: Floats, noise: Floats, scene: Floats, background: Background) -> Floats:
    """What most of the frame does, such as ground that warms, is no change of its own."""
    expected = clutter.widespread_clutter(smooth, scene, Gaussian(noise), background.plume_free)
    usual = Gaussian(noise / 9 + _ROOM * expected)
    whitened = usual.whiten(smooth)
    directions = whitened / (np.sqrt(squared_lengths(whitened))[:, None] + 1e-300)
    axes = np.linalg.eigh(directions.T @ directions)[1]
    spreads = np.maximum(clutter.robust_spread(whitened @ axes), 1)
    root = usual.colour((axes * spreads).T)
    return np.asarray(root.T @ root)


def _pursue(smooth: Floats, covariance: Floats, reference: Floats) -> tuple[list[Change], Bools]:
    whiten = Gaussian(covariance).whitener
    whitened = smooth @ whiten
    lengths = squared_lengths(whitened)
    chance = scipy.special.chdtri(len(whiten), 1e-3)
    excess = (1 - _TURN**2) * lengths - chance
    axes = np.zeros((0, len(whiten)))
    found, changed = [], np.zeros(excess.shape, dtype=bool)
    for _ in range(min(_MOST_CHANGES, len(whiten))):
        labels, _count = scipy.ndimage.label(excess > PEAK_SIGMAS**2 / 2, np.ones((3, 3)))
        large = np.bincount(labels.ravel()) >= MIN_CLUSTER
        large[0] = False
        if not large.any():
            break
        weights = np.bincount(labels.ravel(), np.sqrt(excess.clip(0)).ravel())
        region = labels == np.argmax(weights * large)
        axis, members = _direction(_across(whitened[region], axes), excess[region])
        score = whitened @ axis
        above = score / edge_spread(reference @ (whiten @ axis))
        region[region] = members
        if (above[region] > PEAK_SIGMAS).sum() >= MIN_CLUSTER:
            # A plume may lie over a shadow, which its surroundings then share.
            around = scipy.ndimage.maximum_filter(region, _AROUND) & ~region & ~changed
            around &= above < np.median(above[region]) / 2
            floor = np.median(smooth[around], axis=0) if around.sum() >= MIN_CLUSTER else 0
            found.append(Change(smooth[region].mean(axis=0) - floor, int(region.sum())))
            changed |= np.abs(above) > PEAK_SIGMAS / 2
        excess, axes = excess - score**2, np.vstack([axes, axis])
    return found, changed


def _across(whitened: Floats, axes: Floats) -> Floats:
    """What is left of some pixels without the directions that were taken."""
    return np.asarray(whitened - whitened @ axes.T @ axes)


def _direction(whitened: Floats, excess: Floats) -> tuple[Floats, Bools]:
    """The direction of the strongest of some pixels, and which of them share it."""
    units = whitened / np.linalg.norm(whitened, axis=1, keepdims=True)
    axis = units[np.argmax(excess)]
    for _ in range(3):
        members = units @ axis > _ALIKE
        axis = whitened[members].sum(axis=0)
        axis /= np.linalg.norm(axis)
    return axis, members
