"""Parting an automatic mask into its materials, of which one may be a tray or a tag."""

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.preprocess.backdrop import in_bins

SEAM = 1  # the part of the pixels where two materials meet, or of a mask that is all one
_APART = 6.0  # as a Mahalanobis distance; the halves of an even spread lie 3.5 apart
_FEWEST_PIXELS = 12  # of a material
_SAMPLE = 4000
_DEPTH = 2  # for up to four materials
_REFITS = 5
_RIDGE = 1e-4  # of the mean variance; a tray may be free of noise


def material_parts(image: Image, mask: Bools) -> Ints:
    """0 outside the mask, then `SEAM`, and then a number for each material if there are several."""
    binned = in_bins(image).cached()
    parts = mask.astype(np.uint8)
    for _ in range(_DEPTH):
        for number in range(1, parts.max() + 1):
            own = parts == number
            some = own & (np.cumsum(own).reshape(own.shape) % (1 + own.sum() // _SAMPLE) == 0)
            cut = _cut(np.vstack([binned.read(rows)[some[rows]] for rows in binned.strips()]))
            if cut is not None:
                beyond = np.vstack([binned.read(r) @ cut[0] > cut[1] for r in binned.strips()])
                parts[own & beyond] = parts.max() + 1
        if parts.max() == 1:
            return parts
    lowest = scipy.ndimage.minimum_filter(np.where(mask, parts, parts.max()), 3)
    is_seam = scipy.ndimage.maximum_filter(parts, 3) != lowest
    return np.where(is_seam, SEAM, parts + SEAM).astype(np.uint8) * mask


def _cut(spectra: Floats) -> tuple[Floats, float] | None:
    """The plane between two materials, if the spectra fall into two."""
    if len(spectra) < 2 * _FEWEST_PIXELS or not np.ptp(spectra, axis=0).any():
        return None
    centred = spectra - spectra.mean(axis=0)
    direction = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    side = centred @ direction * np.sign(direction.sum() + _RIDGE) > 0
    ridge = _RIDGE * centred.var() * np.eye(spectra.shape[1])
    for _ in range(_REFITS):
        if min(side.sum(), (~side).sum()) < _FEWEST_PIXELS:
            return None
        low, high = spectra[~side].mean(axis=0), spectra[side].mean(axis=0)
        within = spectra - np.where(side[:, None], high, low)
        normal = np.linalg.solve(within.T @ within / len(within) + ridge, high - low)
        middle = float(normal @ (low + high) / 2)
        side = spectra @ normal > middle
    return (normal, middle) if normal @ (high - low) > _APART**2 else None
