"""Moving an image by a fraction of a pixel."""

import numpy as np
import scipy

from svmbands.core.arrays import Floats
from svmbands.core.image import Image
from svmbands.preprocess.quality import has_data

_OVERHANG = 0.1  # pixels past the outer centres; beyond that, an edge would be guesswork
_SPLINE_ROWS = 6  # a cubic spline's reach falls to a quarter with each row


def warp(values: Floats, shift: Floats) -> Floats:
    """The values at (row, column) + `shift`, by cubic splines. NaN where the nearest pixel is.

    One axis after the other, which is ten times as fast as `scipy.ndimage.shift` on a cube.
    """
    if not shift.any():
        return values
    missing = np.isnan(values)
    values = filled(values)
    for axis, step in enumerate(shift):
        whole, length = int(np.floor(step)), values.shape[axis]
        after = step - whole
        before = 1 - after
        taps = [0, before**3, 4 - 3 * after**2 * (1 + before), 4 - 3 * before**2 * (1 + after)]
        reached = np.arange(-2, length + 2) + whole
        spline = scipy.ndimage.spline_filter1d(values, axis=axis, mode="reflect")
        spline = spline.take(reached.clip(0, length - 1), axis)
        spline = scipy.ndimage.correlate1d(spline, np.array([*taps, after**3]) / 6, axis)
        values = spline[(slice(None),) * axis + (slice(2, -2),)]
        places = np.arange(length) + step
        missing = missing.take(places.round().astype(int).clip(0, length - 1), axis)
        missing.swapaxes(0, axis)[(places < -_OVERHANG) | (places > length - 1 + _OVERHANG)] = True
    values[missing] = np.nan
    return np.asarray(values)


def warped(image: Image, shift: Floats) -> Image:
    def read(rows: slice) -> Floats:
        wide, inner = image.padded(rows, reach(shift))
        return warp(image.read(wide), shift)[inner]

    return Image(image.shape, read) if shift.any() else image


def reach(shifts: Floats) -> int:
    """How many rows beyond a strip a warp by these shifts depends on."""
    return int(np.abs(shifts[..., 0]).max()) + _SPLINE_ROWS


def filled(values: Floats) -> Floats:
    """With the nearest pixel that has data in place of each that has none."""
    missing = ~has_data(values) if values.ndim == 3 else np.isnan(values)
    if not missing.any() or missing.all():
        return np.nan_to_num(values) if missing.any() else values
    nearest = scipy.ndimage.distance_transform_edt(
        missing, return_distances=False, return_indices=True
    )
    return np.asarray(values[tuple(nearest)])
