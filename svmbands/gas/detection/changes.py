"""What stands out of a frame's background beside a reference image, with no gas in mind.

The strongest change is taken first. Then whatever it does not explain is searched again, as in
successive projections. A plume and a dust cloud that touch thus come out as two changes.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy.ndimage
import scipy.special

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.numerics import median, quantile, squared_lengths, zero_filled
from svmbands.gas.detection import clutter
from svmbands.gas.detection.background_model import BackgroundModel
from svmbands.gas.detection.pooling import NEIGHBOURHOOD, Thresholds, regions
from svmbands.gas.detection.shapes import MIN_COSINE, SAME_COSINE, SHAPE_ERROR, MeanSpectrum
from svmbands.gas.detection.smooth import SCENE_DIRECTIONS, intruder_covariance
from svmbands.gas.frames.background import Background

# The most changes that are sought in a frame. That allows for a plume and two intruders, each of
# which has another spectrum against the sky.
_MOST_CHANGES = 6
# A cell is an outlier if its change is this many times the usual size. That is the frame's upper
# quartile in `outlying`, and a region's median in `changes_in`.
_OUTLYING = 3


@dataclass(frozen=True, eq=False)
class Change:
    """One thing that was not in the reference image."""

    spectrum: Floats  # at its cells' mean strength
    pixels: int  # the area that it covers


@dataclass(frozen=True, eq=False)
class Changes:
    """One frame's changes, and the background against which they stand out. It holds no image."""

    found: list[Change]
    noise: Floats  # the covariance of a pixel's noise
    brightness: Floats  # the reference image's mean spectrum
    scene: Floats  # its covariance, from place to place
    covariance: Floats  # that of the mean of 3 × 3 clear residuals
    has_plume: bool = False  # a gas that was sought has a plume in the frame

    @classmethod
    def of(cls, found: list[Change], model: BackgroundModel) -> "Changes":
        """Return the changes that were found, with what the frame's model knows of its scene."""
        brightness = model.signal.mean(axis=0)
        scene = clutter.covariance(model.signal - brightness)
        return cls(found, model.sample.noise, brightness, scene, model.neighbourhood.covariance)

    def blind_to(self, nulls: Floats) -> "Changes":
        """Return a copy in which these rows, such as shade, count as clutter.

        Changes that no longer stand out of that clutter are dropped.
        """
        if not len(nulls):
            return self
        with_nulls = Gaussian(self.covariance + nulls.T @ nulls)
        found = [c for c in self.found if with_nulls.squared_distance(c.spectrum) > len(self.noise)]
        return replace(self, found=found, covariance=with_nulls.covariance)

    def measured(self, spectrum: Floats, intruder: Floats) -> MeanSpectrum:
        """Return a change's spectrum with this frame's errors, ready to be compared with gases."""
        return MeanSpectrum(spectrum, self.covariance, self.spreads, intruder)

    def smooth(self, positions: Floats) -> Floats:
        """Return the covariance of the smooth changes that intruders may make in this scene.

        `positions` are the logarithms of the wavelengths.
        """
        return intruder_covariance(positions, self.brightness, self.scene, self.spreads)

    def points_like(self, spectrum: Floats, variants: Floats) -> bool:
        """Return whether a whitened spectrum lies within `MIN_COSINE` of one of these rows."""
        return self.measured(spectrum, self.scene).cosine(variants) >= MIN_COSINE

    def is_ground(self, spectrum: Floats) -> bool:
        """Return whether a change is like the scene's own variation, as when one field warms.

        Two models of the change's direction are compared by their likelihoods. By one, it lies
        among the scene's leading directions, give or take `SHAPE_ERROR`. By the other, any
        direction is as likely as another.
        """
        noise = self.spreads
        axes = np.linalg.eigh(self.scene / noise / noise[:, None])[1]
        scene_axes = axes[:, -min(SCENE_DIRECTIONS, max(1, len(noise) // 3)) :]
        if len(noise) > SCENE_DIRECTIONS:
            scene_axes = np.column_stack([scene_axes, self.brightness / noise])
        n_bands, n_axes = scene_axes.shape
        any_direction = np.eye(n_bands) / n_bands
        in_scene = scene_axes @ np.linalg.pinv(scene_axes) / n_axes
        direction = spectrum / noise / np.linalg.norm(spectrum / noise)
        as_ground = Gaussian(in_scene + SHAPE_ERROR**2 * any_direction).log_density(direction)
        return n_bands > n_axes and bool(as_ground > Gaussian(any_direction).log_density(direction))

    @property
    def spreads(self) -> Floats:
        """Return the standard deviation of each band's noise."""
        return np.sqrt(self.noise.diagonal())

    @property
    def spectra(self) -> Floats:
        """Return the changes' spectra, as changes × bands."""
        return np.reshape([each.spectrum for each in self.found], (-1, len(self.noise)))


def outlying(change: Floats) -> Bools:
    """Return which of cells × bands have changed far more than most.

    A cloud may be too large for the drift's own guard against outliers.
    """
    size = np.abs(change - median(change)) @ np.ones(change.shape[1])
    return np.asarray(size > _OUTLYING * quantile(size, 0.75))


def changes_in(
    model: BackgroundModel, background: Background, thresholds: Thresholds
) -> tuple[list[Change], Bools]:
    """Return the changes that stand out of a frame, and a mask of the cells that they cover.

    A cell's *excess* is its squared Mahalanobis distance times `SAME_COSINE`², less the χ² that
    chance reaches at the edge threshold's rate. The factor allows for the turning of one thing's
    spectrum, which is no sign of a second thing.

    Of the patches whose excess passes the square of the peak threshold, the strongest gives a
    direction and a spectrum. What that direction explains is taken off every cell's excess, and the
    search is repeated.
    """
    cells = zero_filled(model.cells)
    whitened = _usual(model, background).whiten(cells)
    n_bands = cells.shape[2]
    chance = scipy.special.chdtri(n_bands, scipy.special.ndtr(-thresholds.edge))
    excess = SAME_COSINE**2 * squared_lengths(whitened) - chance
    axes, found, changed = np.zeros((0, n_bands)), [], np.zeros(excess.shape, dtype=bool)
    for _ in range(min(_MOST_CHANGES, n_bands)):
        labels, count = scipy.ndimage.label(excess > thresholds.peak**2, np.ones((3, 3)))
        if not count:
            break
        weights = np.bincount(labels.ravel(), np.sqrt(excess.clip(0)).ravel())
        region = labels == 1 + np.argmax(weights[1:])
        axis, members = _direction(_across(whitened[region], axes), excess[region])
        score = whitened @ axis
        region[region] = members
        # A plume may lie over a shadow, so its spectrum is what rises and falls with its strength.
        # A vehicle beside it would outweigh that, and is left out.
        around = scipy.ndimage.maximum_filter(region, 5) & model.sample.valid
        sizes = squared_lengths(cells / np.sqrt(model.sample.noise.diagonal()))
        around &= sizes <= _OUTLYING**2 * median(sizes[region])
        region &= around
        mean = whitened[region].mean(axis=0)
        rise = whitened[around] @ mean / (mean @ mean)
        rise -= rise.mean()
        spectrum = (
            rise @ cells[around] / (rise @ rise) if rise.any() else cells[region].mean(axis=0)
        )
        found.append(Change(spectrum, int(region.sum()) * model.sample.stride**2))
        changed |= regions(score, thresholds, 1, two_sided=True)
        excess, axes = excess - score**2, np.vstack([axes, axis])
    return found, changed


def _usual(model: BackgroundModel, background: Background) -> Gaussian:
    """Return the distribution of what most cells do, such as ground that warms.

    Its spreads come from medians, so a change in less than half of the cells cannot hide in it.
    """
    sample = model.sample
    assert sample.reference_cells is not None
    cells, scene = clutter.sample(model.cells, model.clear), sample.reference_cells[sample.valid]
    scene = clutter.covariance(scene - scene.mean(axis=0)) + sample.noise
    expected = clutter.widespread_clutter(
        cells, scene, Gaussian(sample.noise), background.plume_free
    )
    usual = Gaussian(sample.noise / NEIGHBOURHOOD + expected)
    whitened = usual.whiten(cells)
    directions = whitened / (np.sqrt(squared_lengths(whitened))[:, None] + 1e-300)
    axes = np.linalg.eigh(directions.T @ directions)[1]
    spreads = np.maximum(clutter.robust_spread(whitened @ axes), 1)
    root = usual.colour((axes * spreads).T)
    return Gaussian(root.T @ root)


def _across(whitened: Floats, axes: Floats) -> Floats:
    """Return these whitened cells without their parts along the `axes` already taken."""
    return np.asarray(whitened - whitened @ axes.T @ axes)


def _direction(whitened: Floats, excess: Floats) -> tuple[Floats, Bools]:
    """Return the direction of the strongest of some cells, and which of them share it."""
    units = whitened / np.linalg.norm(whitened, axis=1, keepdims=True)
    axis = units[np.argmax(excess)]
    for _ in range(3):
        members = units @ axis > MIN_COSINE
        axis = whitened[members].sum(axis=0)
        axis /= np.linalg.norm(axis)
    return axis, members
