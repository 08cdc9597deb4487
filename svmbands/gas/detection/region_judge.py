"""Whether a region that a gas's filter reads is that gas, or something else that leaks in."""

from dataclasses import dataclass

import numpy as np
import scipy.ndimage

from svmbands.core.arrays import Bools, Floats
from svmbands.core.numerics import zero_filled
from svmbands.gas.detection.background_model import BackgroundModel
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.shapes import MIN_COSINE
from svmbands.gas.detection.smooth import SCENE_DIRECTIONS

# The least share of its peak that a region keeps. A thick plume changes the ground's spectrum too,
# and so seems to follow the ground's edges.
_LEAST_WEIGHT = 0.3


@dataclass(frozen=True, eq=False)
class RegionJudge:
    """A `RegionWeight` for one gas's regions, in the residual of the cells or of some rows."""

    model: BackgroundModel
    targets: Targets
    weights: Floats  # the gas's filter
    residual: Floats
    first_row: int | None = None  # the frame's row at which the residual starts; None for cells

    def __call__(self, box: tuple[slice, ...], inside: Bools) -> float:
        """Return the share of a region's peak score that counts as evidence of gas.

        It is 0 if the region's mean spectrum points along no gas. Otherwise it is near 1, and falls
        as the region's edges coincide with edges of the ground.
        """
        if not self._points_along_a_gas(zero_filled(self.residual[box][inside]).mean(axis=0)):
            return 0.0

        rows, columns = np.nonzero(inside) + np.array([[box[0].start], [box[1].start]])
        if self.first_row is not None:
            rows, columns = np.array([rows + self.first_row, columns]) // self.model.sample.stride
        cells = np.zeros_like(self.model.clear)
        cells[rows, columns] = True
        return max(_LEAST_WEIGHT, self._share_unlike_the_ground(cells))

    def _points_along_a_gas(self, mean: Floats) -> bool:
        """Return whether a whitened spectrum lies within `MIN_COSINE` of a variant of some gas.

        What a clear cell has by chance is first taken off the spectrum's squared length.
        """
        pixel = self.model.pixel
        whitened = mean @ pixel.whitener
        along = pixel.directions(self.targets.variants) @ whitened
        by_chance = (pixel.whitener * (self.model.pooled.covariance @ pixel.whitener)).sum()
        best = (np.abs(along) if self.targets.two_sided else along).max()
        return bool(best > 0 and best**2 >= MIN_COSINE**2 * (whitened @ whitened - by_chance))

    def _share_unlike_the_ground(self, region: Bools) -> float:
        """Return the share of the reading's steps between cells that the ground's do not explain.

        No filter of a few bands is blind to every material. But a material that reads like a gas
        begins and ends where the rest of the spectrum changes too, and a plume does not. So the
        reading's steps are regressed on the leading components of the steps in the rest of the
        spectrum. The share is √(1 − R²), with R² adjusted for the number of components.
        """
        cells, pixel = self.model.cells, self.model.pixel
        near = scipy.ndimage.maximum_filter(region, 3) & self.model.sample.valid
        down, across = near[1:] & near[:-1], near[:, 1:] & near[:, :-1]
        steps = np.vstack(
            [cells[1:][down] - cells[:-1][down], cells[:, 1:][across] - cells[:, :-1][across]]
        )
        gases = np.linalg.qr(pixel.directions(self.targets.signatures).T)[0]
        count = min(SCENE_DIRECTIONS, len(gases) - gases.shape[1], len(steps) // 2)
        ground = pixel.whiten(steps)
        ground = np.linalg.svd(ground - ground @ gases @ gases.T, full_matrices=False)[0][:, :count]
        reading = steps @ self.weights
        left = 1 - ((reading @ ground) ** 2).sum() / (reading @ reading + 1e-300)
        return float(np.sqrt(np.clip(left * len(steps) / max(1, len(steps) - count), 0, 1)))
