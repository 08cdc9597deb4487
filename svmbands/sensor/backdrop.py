"""The training specimens' backdrop, so that a map can leave it out."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints

_RIDGE = 1e-4  # of each channel's variance; a backdrop may be free of noise
_MOST_LOST = 0.002  # of the specimens' pixels, so that the reported accuracy still holds


@dataclass(frozen=True, eq=False)
class Backdrop:
    """Gaussians in the filters' outputs: the backdrop's, and then each class's."""

    means: Floats
    whiteners: Floats

    @classmethod
    def fit(cls, backdrop: Floats, spectra: Floats, labels: Ints) -> "Backdrop | None":
        """None if these channels would take parts of the specimens for it."""
        if not len(backdrop):
            return None
        parts = [backdrop, *(spectra[labels == label] for label in np.unique(labels))]
        ridge = np.diag(_RIDGE * np.vstack(parts).var(axis=0) + np.finfo(float).tiny)
        scatters = [np.atleast_2d(np.cov(part.T, ddof=0)) + ridge for part in parts]
        means = np.array([part.mean(axis=0) for part in parts])
        fitted = cls(means, np.linalg.inv(np.linalg.cholesky(scatters)))
        return fitted if fitted.holds(spectra).mean() <= _MOST_LOST else None

    def holds(self, spectra: Floats) -> Bools:
        """Whether each pixel is likelier as backdrop than as any class."""
        likelihoods = [
            np.log(root.diagonal()).sum() - 0.5 * (((spectra - mean) @ root.T) ** 2).sum(axis=1)
            for mean, root in zip(self.means, self.whiteners, strict=True)
        ]
        return np.asarray(np.argmax(likelihoods, axis=0) == 0)
