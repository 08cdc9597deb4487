"""From background-free pixels to a model's features, reading no band but the model's own."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.preprocess.clutter import whitener


@dataclass(frozen=True, eq=False)
class GasFilter:
    """Damps clutter, and turns absorbing and emitting pixels the same way up.

    The sign comes from whichever gas fits a pixel best, never from its label, so test pixels and
    new cubes get exactly the same treatment as training pixels.
    """

    signatures: Floats  # gases × bands
    matched: Floats  # bands × gases: filters whose scores have unit variance without a plume
    damping: Floats  # bands × bands

    @classmethod
    def fit(cls, residuals: Floats, y: Ints, covariance: Floats) -> "GasFilter":
        whiten, damping = whitener(covariance), _damping(covariance)
        axes = []
        for label in np.unique(y):
            own = residuals[y == label] @ whiten
            own /= np.sqrt(np.linalg.norm(own, axis=1, keepdims=True) + 1e-300)
            axis = np.linalg.eigh(own.T @ own)[1][:, -1]
            peaks_up = ((covariance @ whiten @ axis @ damping) ** 3).sum() >= 0
            axes.append(axis if peaks_up else -axis)
        matched = whiten @ np.transpose(axes)
        return cls((covariance @ matched).T, matched, damping)

    def signs(self, residuals: Floats) -> Floats:
        scores = residuals @ self.matched
        best = np.take_along_axis(scores, np.abs(scores).argmax(axis=1)[:, None], axis=1)
        return np.where(best < 0, -1.0, 1.0)

    def apply(self, residuals: Floats) -> Floats:
        return self.signs(residuals) * (residuals @ self.damping)


def _damping(covariance: Floats) -> Floats:
    """Shrinks the directions in which clutter dominates to about the level of the noise."""
    whiten = whitener(covariance)
    noise = (whiten**2).sum(axis=1) ** -0.5  # what the other bands cannot explain
    values, vectors = np.linalg.eigh(covariance / noise / noise[:, None])
    floor = values[(len(values) - 1) // 2]
    gains = np.sqrt(np.minimum(1, 2 * floor / values.clip(floor)))
    return np.asarray((vectors * gains) @ vectors.T * noise / noise[:, None])


@dataclass(frozen=True, eq=False)
class Recipe:
    """`scaling` is "pixel", "length" (each pixel to unit length), "band" or "none"."""

    scaling: str
    gas: GasFilter | None = None
    centre: Floats | None = None
    spread: Floats | None = None

    @classmethod
    def fit(cls, spectra: Floats, y: Ints, scaling: str, covariance: Floats | None) -> "Recipe":
        """Learn from training pixels; `covariance` is given for gases only."""
        gas = None if covariance is None else GasFilter.fit(spectra, y, covariance)
        if scaling != "band":
            return cls(scaling, gas)
        cleaned = spectra if gas is None else gas.apply(spectra)
        spread = np.where(np.ptp(cleaned, axis=0) > 0, cleaned.std(axis=0), 1.0)
        return cls(scaling, gas, cleaned.mean(axis=0), spread)

    def clean(self, spectra: Floats) -> Floats:
        return spectra if self.gas is None else self.gas.apply(spectra)

    def apply(self, spectra: Floats) -> Floats:
        cleaned = self.clean(spectra)
        if self.centre is not None and self.spread is not None:
            return (cleaned - self.centre) / self.spread
        if self.scaling == "none":
            return cleaned
        if self.scaling == "pixel":
            varies = np.ptp(cleaned, axis=1, keepdims=True) > 0
            cleaned = (cleaned - cleaned.mean(axis=1, keepdims=True)) * varies
        size = np.sqrt(np.einsum("ij,ij->i", cleaned, cleaned) / cleaned.shape[1])[:, None]
        return cleaned / np.where(size > 0, size, 1.0)
