"""Simulate the near-infrared absorbance of juices: 160 samples, each scanned twice.

Sugar has weak bands beside those of water and acid, and takes some of the water's place. Pulp
scatters, which adds a baseline and lengthens the path.
"""

import sys
from pathlib import Path

import numpy as np

NM = np.arange(900, 1700, 8)


def band(centre, width):
    return np.exp(-0.5 * ((NM - centre) / width) ** 2)


def juices(count=160, seed=0):
    """The sugar in per cent, and two spectra of each sample."""
    rng = np.random.default_rng(seed)
    sugar, acid, pulp, warmth = rng.uniform([4, 0, 0, -1], [18, 3, 1, 1], (count, 4)).T[..., None]
    water = 0.05 * band(975, 30) + 0.12 * band(1195, 40) + band(1450 + 3 * warmth, 50)
    absorbed = (1 - sugar / 100) * water + acid / 100 * (band(1130, 25) + 2 * band(1660, 30))
    absorbed += sugar / 100 * (0.15 * band(915, 20) + 0.3 * band(1210, 25) + band(1580, 45))
    spectra = absorbed * (1 + 0.5 * pulp) + 0.2 * pulp * (NM / 1300) ** -rng.uniform(
        0.5, 2, pulp.shape
    )
    spectra = np.repeat(spectra, 2, axis=0) + rng.normal(0, 0.005, (2 * count, 1))
    measured = sugar[:, 0] + rng.normal(0, 0.1, count)
    return np.repeat(measured, 2), rng.normal(spectra, 3e-4)


def write(path):
    lines = [
        "# Simulated by svmbands",
        ",".join(["sample", "sugar (%)", *(f"{nm} nm" for nm in NM)]),
    ]
    for row, (value, spectrum) in enumerate(zip(*juices(), strict=True)):
        lines.append(
            ",".join([f"juice {row // 2}", f"{value:.2f}", *(f"{x:.5f}" for x in spectrum)])
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
