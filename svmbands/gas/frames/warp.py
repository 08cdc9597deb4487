"""Moving an image by a fraction of a pixel."""

import numpy as np
import scipy

from svmbands.core.arrays import Floats
from svmbands.core.image import Image
from svmbands.preprocess.quality import has_data

# The largest shift, in pixels, that counts as none. Uneven warming of the ground feigns up to two
# thirds of this.
STILL = 0.03
# The rows that are read beyond a shift, for the spline. A pixel's influence on a cubic spline falls
# to about a quarter with each row.
_SPLINE_ROWS = 6


def warp(values: Floats, shift: Floats) -> Floats:
    """Return the values at (row, column) + `shift`, interpolated by cubic splines.

    The result is NaN where the nearest pixel is NaN, and beyond the outermost pixels. One axis is
    moved after the other, which is ten times as fast as `scipy.ndimage.shift` on a cube.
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
        missing.swapaxes(0, axis)[(places < -STILL) | (places > length - 1 + STILL)] = True
    values[missing] = np.nan
    return np.asarray(values)


def warped(image: Image, shift: Floats) -> Image:
    """Return the image moved as by `warp`, which is done strip by strip as it is read."""

    def read(rows: slice) -> Floats:
        wide, inner = image.padded(rows, reach(shift))
        return warp(image.read(wide), shift)[inner]

    return Image(image.shape, read) if shift.any() else image


def reach(shifts: Floats) -> int:
    """Return how many rows beyond a strip a warp by these shifts depends on."""
    return int(np.abs(shifts[..., 0]).max()) + _SPLINE_ROWS


def filled(values: Floats) -> Floats:
    """Return the values with each pixel that has no data replaced by the nearest that has."""
    missing = ~has_data(values) if values.ndim == 3 else np.isnan(values)
    if not missing.any() or missing.all():
        return np.nan_to_num(values) if missing.any() else values
    nearest = scipy.ndimage.distance_transform_edt(
        missing, return_distances=False, return_indices=True
    )
    return np.asarray(values[tuple(nearest)])
