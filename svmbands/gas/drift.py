"""What is subtracted from a frame: a reference image that has drifted.

Each band is fitted alone, so what is left in a band owes nothing to the other bands.
"""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.gas.clutter import thinned

_FIT_PIXELS = 14_000  # four terms fitted to these add under 2 % to the noise


@dataclass(frozen=True)
class Drift:
    """For each band: an offset, a gain on the reference, and a tilt along rows and columns."""

    terms: Floats  # 4 × bands

    @classmethod
    def fit(cls, frame: Floats, reference: Floats, clear: Bools, step: int = 1) -> "Drift":
        """Fit to the `clear` pixels of views that hold every `step`-th row and column."""
        rows, columns = np.nonzero(thinned(clear, _FIT_PIXELS))
        before = reference[rows, columns].T.copy()  # bands first, so that each is contiguous
        change = frame[rows, columns].T - before
        terms = np.zeros((4, frame.shape[2]))
        design = np.array([np.zeros(len(rows)), rows * step, columns * step], dtype=float)
        for band in range(frame.shape[2] if len(rows) else 0):
            design[0] = before[band]
            terms[:, band] = _robust_fit(design, change[band])
        return cls(terms)

    def remove(self, frame: Floats, reference: Floats, first_row: int = 0, step: int = 1) -> Floats:
        offset, gain, down, across = self.terms
        residual = frame - reference * (1 + gain)
        residual -= offset + (first_row + step * np.arange(len(frame)))[:, None, None] * down
        residual -= step * np.arange(frame.shape[1])[:, None] * across
        return np.asarray(residual)


def _robust_fit(design: Floats, values: Floats) -> Floats:
    """Least squares with an intercept, without the wild values of faulty detector elements."""
    keep = _inliers(values) & _inliers(design[0])
    design, values = design.compress(keep, axis=1), values[keep]
    centre = design.mean(axis=1)
    centred = design - centre[:, None]
    gram = centred @ centred.T
    spread = np.sqrt(gram.diagonal()) + 1e-300
    slopes = np.linalg.lstsq(gram / spread / spread[:, None], centred @ values / spread, 1e-9)[0]
    slopes /= spread
    return np.append(values.mean() - slopes @ centre, slopes)


def _inliers(values: Floats) -> Bools:
    places = (np.array([0.02, 0.98]) * len(values)).astype(int)
    low, high = np.sort(values)[places]
    return np.asarray(np.abs(values - (low + high) / 2) <= 3 * (high - low))
