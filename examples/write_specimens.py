"""Simulate apples under a line scanner, as capture folders with white and dark references.

Each class was scanned under its own lamp, so the raw counts tell the classes apart for a wrong
reason. A bruise absorbs at 970 nm, and rot at 730 nm as well.
"""

import argparse
from pathlib import Path

import numpy as np

from svmbands.core.bands import Bands, gaussian
from svmbands.core.provenance import SIMULATED_MARK
from svmbands.io.formats.envi.write import write_cube

CLASSES = {"sound": (0, 0), "bruised": (0.16, 0), "rotten": (0.16, 0.14)}  # depth at 970 and 730 nm
REFERENCE_ROWS, DARK, FULL_SCALE = 8, 200, 3500


def apple(rng, shape, nm, depths):
    """The reflectance of a shaded ball on a dark belt."""
    radius = rng.uniform(0.22, 0.42) * min(shape)
    rows, columns = (np.arange(side) - side * rng.uniform(0.46, 0.54) for side in shape)
    distance = np.hypot(rows[:, None], columns)[..., None] / radius
    water, rot = np.array(depths) * rng.uniform(0.7, 1.3, 2) + rng.normal(0, 0.02, 2)
    absorbance = rng.uniform(0.3, 1.0) * gaussian(nm, 675, 40) + rng.uniform(0.1, 0.5) * (nm < 600)
    absorbance += (0.2 + water) * gaussian(nm, 970, 50) + rot * gaussian(nm, 730, 30)
    skin = rng.uniform(0.6, 0.8) * np.exp(-absorbance + rng.normal(0, 0.05) * (nm - 750) / 250)
    shade = 0.55 + 0.45 * np.sqrt((1 - distance**2).clip(0))
    cover = ((1 - distance) * radius + 0.5).clip(0, 1)
    return cover * shade * skin + (1 - cover) * 0.05


def write(folder, count=36, columns=64, n_bands=51, square=False, seed=0):
    rng, nm = np.random.default_rng(seed), np.linspace(500, 1000, n_bands)
    across = 1 - 0.3 * np.linspace(-1, 1, columns)[:, None] ** 2
    sensitivity = across * rng.normal(1, 0.02, (columns, n_bands))
    for number in range(count):
        label, (name, depths) = number % len(CLASSES), list(CLASSES.items())[number % len(CLASSES)]
        lamp = 0.9 * gaussian(nm, 760, 650) * (1 - 0.12 * label * gaussian(nm, 830, 60))
        light = FULL_SCALE * rng.uniform(0.9, 1) * lamp * sensitivity
        shape = columns if square else int(columns * rng.uniform(0.7, 1.3)), columns
        stem, even = f"{name}_{number // len(CLASSES) + 1:03}", np.ones((REFERENCE_ROWS, 1, 1))
        seen = {"": apple(rng, shape, nm, depths), "WHITEREF_": even, "DARKREF_": 0 * even}
        for prefix, reflectance in seen.items():
            signal = (reflectance * light).astype(np.float32)
            noise = np.sqrt(0.3 * signal + 9) * rng.standard_normal(signal.shape, dtype=np.float32)
            write_cube(
                folder / name / stem / "capture" / f"{prefix}{stem}.hdr",
                (DARK + signal + noise).round().astype(np.uint16),
                bands=Bands(n_bands, nm, "nm"),
                description=f"{SIMULATED_MARK}: an apple under a line scanner",
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists, and will not be overwritten")
    write(folder)
