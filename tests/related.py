"""Simulated studies in which what lies together is alike. Their targets mean nothing.

Each function writes its files, and returns the config.
"""

import numpy as np
from scipy.ndimage import gaussian_filter

from tests.studies import NM, bump, smooth, write_rows
from tests.workflow.helpers import save_envi


def _table(folder, rng, spectra, target, **columns):
    spectra = 0.5 + spectra + rng.normal(0, 0.001, spectra.shape)
    if target.dtype == bool:
        return write_rows(folder / "t.csv", spectra, kind=np.where(target, "a", "b"), **columns)
    write_rows(folder / "t.csv", spectra, fat=target.round(4), **columns)
    return {"table": {"file": "t.csv", "value": "fat"}}


def drift(folder, rng, count=300, directions=10, scatter=0.0, classes=False):
    """The spectra wander in some directions, and so does the value, on its own."""
    shapes = smooth(rng, directions, 0.002 / directions**0.5)
    spectra = np.cumsum(rng.normal(size=(count, directions)), axis=0) @ shapes
    values = 10 + np.cumsum(rng.normal(0, 0.2, count))
    target = values > np.median(values) if classes else values
    return _table(folder, rng, spectra + smooth(rng, count, scatter), target)


def lots(folder, rng, count=8, size=25, *, classes=False, named=False, shuffled=False, within=0.01):
    """Lots differ in their spectra and, on their own, in their class or value."""
    lot = np.repeat(np.arange(count), rng.integers(size * 2 // 3, size * 4 // 3 + 1, count))
    lot = rng.permutation(lot) if shuffled else lot
    spectra = smooth(rng, count, 0.02)[lot] + smooth(rng, len(lot), within)
    target = 10 + rng.normal(0, 1, count)[lot] + rng.normal(0, 0.3, len(lot))
    if classes:
        target = rng.permutation(np.arange(count) % 2 == 0)[lot]
    return _table(
        folder, rng, spectra, target, **({"lot": [f"L{n}" for n in lot]} if named else {})
    )


def skewed(folder, rng, count=100):
    """Independent samples with log-normal values."""
    return _table(folder, rng, smooth(rng, count, 0.02), np.exp(rng.normal(0, 1.2, count)))


def smooth_map(folder, rng, side=80, width=12, cell=1, signal=0.0):
    """A smooth map of values over a smooth cube. With `cell`, squares share one value."""

    def field():
        values = gaussian_filter(rng.normal(size=(side, side)), width, mode="wrap")
        return values / values.std()

    shapes = np.array([bump(centre, 35) for centre in np.linspace(500, 880, 8)])
    values = np.kron(field()[cell // 2 :: cell, cell // 2 :: cell], np.ones((cell, cell)))
    cube = 0.4 + 0.02 * np.dstack([field() for _ in shapes]) @ shapes
    cube += signal * values[..., None] * bump(620, 10) + rng.normal(0, 0.001, cube.shape)
    save_envi(folder / "cube.hdr", cube.astype("f4"), NM, "nm")
    np.save(folder / "nitrogen.npy", (10 + values).astype("f4"))
    return {"scene": {"cube": "cube.hdr", "values": "nitrogen.npy"}}
