"""Which bands and pixels hold data."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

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


def blank_spikes(residual: Floats) -> Floats:
    """Mark as no-data, in place, lone pixels that changed far more than their neighbours."""
    size = np.abs(residual)
    size[np.isnan(size)] = 0
    typical = np.quantile(size[::3, ::3], 0.75, axis=(0, 1))
    change = size @ np.divide(1, typical, out=np.zeros_like(typical), where=typical > 0)
    suspects = np.nonzero(change > 5 * len(typical))
    windows = sliding_window_view(np.pad(change, 1), (3, 3))[suspects].reshape(-1, 9)
    lone = change[suspects] > 5 * np.sort(windows, axis=1)[:, -3]
    residual[suspects[0][lone], suspects[1][lone]] = np.nan
    return residual
