"""The preprocessing step that is particular to gases."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.gas.clutter import unexplained_spread, whitener


@dataclass(frozen=True, eq=False)
class GasSignatures:
    """Damps clutter, and turns absorbing and emitting pixels the same way up.

    The sign comes from whichever gas fits a pixel best, never from its label, so test pixels and
    new cubes get exactly the same treatment as training pixels.
    """

    signatures: Floats  # gases × bands
    matched: Floats  # bands × gases: filters whose scores have unit variance without a plume
    damping: Floats  # bands × bands
    two_sided: bool = True  # in reflected light a gas only darkens, and every pixel is turned alike

    @classmethod
    def fit(
        cls, residuals: Floats, y: Ints, covariance: Floats, two_sided: bool = True
    ) -> "GasSignatures":
        """A negative `y` marks a plume-free pixel."""
        whiten, damping = whitener(covariance), _damping(covariance)
        axes = []
        for label in np.unique(y[y >= 0]):
            own = residuals[y == label] @ whiten
            own /= np.sqrt(np.linalg.norm(own, axis=1, keepdims=True) + 1e-300)
            axis = np.linalg.eigh(own.T @ own)[1][:, -1]
            peaks_up = ((covariance @ whiten @ axis @ damping) ** 3).sum() >= 0
            axes.append(axis if peaks_up else -axis)
        matched = whiten @ np.transpose(axes)
        return cls((covariance @ matched).T, matched, damping, two_sided)

    def signs(self, residuals: Floats) -> Floats:
        if not self.two_sided:
            return np.full((len(residuals), 1), -1.0)
        scores = residuals @ self.matched
        best = np.take_along_axis(scores, np.abs(scores).argmax(axis=1)[:, None], axis=1)
        return np.where(best < 0, -1.0, 1.0)

    def apply(self, residuals: Floats) -> Floats:
        return self.signs(residuals) * (residuals @ self.damping)


def _damping(covariance: Floats) -> Floats:
    """Shrinks the directions in which clutter dominates to about the level of the noise."""
    noise = unexplained_spread(covariance)
    values, vectors = np.linalg.eigh(covariance / noise / noise[:, None])
    floor = values[(len(values) - 1) // 2]
    gains = np.sqrt(np.minimum(1, 2 * floor / values.clip(floor)))
    return np.asarray((vectors * gains) @ vectors.T * noise / noise[:, None])
