"""The training specimens' backdrop, which a map gives no class."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.gaussian import Gaussian

_RIDGE = 1e-4  # of each channel's variance; a backdrop may be free of noise
_MISSED = 0.001  # of the backdrop's pixels may be likelier as a class


@dataclass(frozen=True, eq=False)
class Backdrop:
    """Gaussians in the filters' outputs."""

    materials: list[Gaussian]  # such as a belt and a tray
    classes: list[Gaussian]
    favour: float = 0.0  # added to the materials' log density
    reach: list[float] | None = None  # the squared distance from each, past which lies another

    @classmethod
    def fit(cls, materials: list[Floats], spectra: Floats, labels: Ints) -> "Backdrop":
        classes = [spectra[labels == label] for label in np.unique(labels)]
        ridge = np.diag(_RIDGE * spectra.var(axis=0) + np.finfo(float).tiny)
        own, others = (
            [
                Gaussian(np.atleast_2d(np.cov(each.T, ddof=0)) + ridge, each.mean(axis=0))
                for each in parts
            ]
            for parts in (materials, classes)
        )
        means = np.array([each.mean for each in others])
        reach = [
            # Half of the way to the nearest class, since light and belt vary more than they show.
            float(
                max(
                    4 * np.quantile(each.squared_distance(pixels), 1 - _MISSED),
                    each.squared_distance(means).min() / 4,
                )
            )
            for each, pixels in zip(own, materials, strict=True)
        ]
        leads = cls(own, others)._leads(np.vstack(materials))
        return cls(own, others, max(0.0, 1e-6 - float(np.quantile(leads, _MISSED))), reach)

    @property
    def gap(self) -> float:
        """The least squared distance from a material to a class's mean."""
        means = np.array([each.mean for each in self.classes])
        return min(float(each.squared_distance(means).min()) for each in self.materials)

    def holds(self, spectra: Floats) -> Bools:
        """Whether each pixel is likelier as backdrop than as any class, and near enough to it."""
        holds = self._leads(spectra) + self.favour >= 0
        if self.reach:
            pairs = zip(self.materials, self.reach, strict=True)
            holds &= np.any([each.squared_distance(spectra) <= far for each, far in pairs], axis=0)
        return holds

    def _leads(self, spectra: Floats) -> Floats:
        own, others = (
            np.max([each.log_density(spectra) for each in side], axis=0)
            for side in (self.materials, self.classes)
        )
        return np.asarray(own - others)
