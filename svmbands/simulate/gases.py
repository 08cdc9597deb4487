"""Absorption shapes of vapours.

gas_bands.csv holds sums of Gaussians fitted to gas-phase spectra of the NIST Chemistry WebBook.
They are valid from 830 to 1250 cm-1, peak at 1 there, and give shape but not absolute strength.
"""

import csv
from functools import cache
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats

SIMULATED_MARK = "Simulated by svmbands"  # in the description of every simulated cube


@cache
def _peaks() -> dict[str, list[tuple[float, float, float]]]:
    peaks: dict[str, list[tuple[float, float, float]]] = {}
    with Path(__file__).with_name("gas_bands.csv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table):
            peak = float(row["centre_cm1"]), float(row["height"]), float(row["fwhm_cm1"])
            peaks.setdefault(row["gas"], []).append(peak)
    return peaks


def gas_names() -> list[str]:
    return list(_peaks())


def absorption(gas: str, wavenumber_cm1: Floats) -> Floats:
    centres, heights, widths = np.array(_peaks()[gas]).T
    return np.asarray(gaussian(wavenumber_cm1[:, None], centres, widths) @ heights)


def gaussian(x: Floats, centre: Floats | float, fwhm: Floats | float) -> Floats:
    return np.asarray(np.exp(-4 * np.log(2) * ((x - centre) / fwhm) ** 2))
