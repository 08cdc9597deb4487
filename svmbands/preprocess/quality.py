"""Which bands and pixels hold data."""

import numpy as np

from svmbands.core.arrays import Bools, Floats


def live_bands(spectra: Floats) -> Bools:
    """The bands of pixels × bands that mostly hold data, and not one value nearly everywhere."""
    finite = np.isfinite(spectra)
    spectra = spectra[finite.any(axis=1)]
    live = np.zeros(spectra.shape[1], dtype=bool)
    for band, column in enumerate(spectra[:: max(1, len(spectra) // 20_000)].T):
        values = column[np.isfinite(column)]
        live[band] = 2 * len(values) > len(column) and values.min() < values.max()
    return live


def blank_dead_pixels(cube: Floats) -> Floats:
    """Mark as no-data, in place, pixels that read the same in every band.

    A few bands may agree by chance, so then only all zeros count.
    """
    if cube.shape[-1] > 1:
        suspects = cube[..., 0] == (cube[..., -1] if cube.shape[-1] >= 6 else 0)
        suspects[suspects] = np.ptp(cube[suspects], axis=-1) == 0
        cube[suspects] = np.nan
    return cube


def has_data(cube: Floats) -> Bools:
    return np.asarray(np.isfinite(cube).all(axis=-1))
