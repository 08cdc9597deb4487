"""The training specimens' backdrop, so that a map can leave it out."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.gaussian import Gaussian

_RIDGE = 1e-4  # of each channel's variance; a backdrop may be free of noise
_MOST_LOST = 0.002  # of the specimens' pixels, so that the reported accuracy still holds


@dataclass(frozen=True, eq=False)
class Backdrop:
    """Gaussians in the filters' outputs: the backdrop's, and then each class's."""

    gaussians: list[Gaussian]

    @classmethod
    def fit(cls, backdrop: Floats, spectra: Floats, labels: Ints) -> "Backdrop | None":
        """None if these channels would take parts of the specimens for it."""
        if not len(backdrop):
            return None
        parts = [backdrop, *(spectra[labels == label] for label in np.unique(labels))]
        ridge = np.diag(_RIDGE * np.vstack(parts).var(axis=0) + np.finfo(float).tiny)
        fitted = cls(
            [
                Gaussian(np.atleast_2d(np.cov(part.T, ddof=0)) + ridge, part.mean(axis=0))
                for part in parts
            ]
        )
        return fitted if fitted.holds(spectra).mean() <= _MOST_LOST else None

    def holds(self, spectra: Floats) -> Bools:
        """Whether each pixel is likelier as backdrop than as any class."""
        likelihoods = [each.log_density(spectra) for each in self.gaussians]
        return np.asarray(np.argmax(likelihoods, axis=0) == 0)
