"""Planck's law."""

import numpy as np

from svmbands.core.arrays import Floats

THERMAL_FROM_UM = 3.0  # below this, daylight outshines what the ground emits


def planck(temperature_k: Floats | float, wavenumber_cm1: Floats) -> Floats:
    """Black-body radiance in mW / (m² sr cm-1), along a new last axis."""
    exponent = 1.438777 * wavenumber_cm1 / np.asarray(temperature_k)[..., None]
    np.exp(exponent, out=exponent)
    exponent -= 1
    return np.asarray(np.divide(1.191042e-5 * wavenumber_cm1**3, exponent, out=exponent))
