"""The cross-validated loss of Gaussian classes, for all one-band extensions of a set at once.

Adding a band multiplies each class's density by that band's conditional density, so no model is
refitted. It is cruder than the RBF score, but cheap enough to screen every band.
"""

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.solver.compiled import compiled

_POOLING = 30.0  # pixels' worth of the pooled covariance that each class borrows
_RIDGE = 0.005  # of a band's variance: keeps near copies of a band from looking informative
LOSS_FLOOR = 0.05  # bounds what one hopeless pixel can cost


class GaussianScore:
    """Quadratic discriminant analysis in each fold, on standardized bands."""

    def __init__(self, X: Floats, y: Ints, weights: Floats, folds: Ints) -> None:
        self.X = X
        self.single = X.astype(np.float32, "C")
        self.y = y
        self.weights = weights
        self.held_out = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        own_class = y == np.arange(y.max() + 1)[:, None]
        # Folds × classes × pixels: who trains which class's model in which fold.
        self.members = np.array([own_class & (folds != fold) for fold in np.unique(folds)], float)
        self.counts = self.members.sum(axis=2, keepdims=True)
        self.means = self.members @ X / np.maximum(self.counts, 1)
        self.variances = self._shrunk(self.members @ X**2 - self.counts * self.means**2) + _RIDGE
        self.log_priors = np.log(self.members @ weights + 1e-9)
        self.rows: dict[int, Floats] = {}

    def losses_with_each_band(self, bands: list[int]) -> Floats:
        losses = np.zeros(self.X.shape[1])
        rows = np.zeros((*self.means.shape[:2], len(bands), self.X.shape[1]))
        for place, band in enumerate(bands):
            rows[:, :, place] = self._covariance_row(band)
        inverse_root = np.linalg.inv(np.linalg.cholesky(rows[..., bands]))
        slopes = inverse_root @ rows
        spare = np.maximum(self.variances - (slopes**2).sum(axis=2), 1e-9)
        log_scale = np.log(np.einsum("fcii->fci", inverse_root)).sum(axis=2) + self.log_priors
        for fold, pixels in enumerate(self.held_out):
            spectra = self.single[pixels]
            means = self.means[fold].astype(np.float32, "C")
            offsets = spectra[:, bands] - means[:, None, bands]
            known = (offsets @ inverse_root[fold].transpose(0, 2, 1)).astype(np.float32)
            density = known @ slopes[fold].astype(np.float32)
            so_far = log_scale[fold, :, None] - 0.5 * np.einsum("cpk,cpk->cp", known, known)
            terms = -0.5 / spare[fold], -0.5 * np.log(spare[fold]), so_far
            _log_odds(density, spectra, means, *(each.astype(np.float32, "C") for each in terms))
            np.exp(density, out=density)
            belief = density[self.y[pixels], np.arange(len(pixels))] / density.sum(axis=0)
            losses -= self.weights[pixels] @ np.log(belief + LOSS_FLOOR)
        return losses

    def _covariance_row(self, band: int) -> Floats:
        if band not in self.rows:
            products = (self.members * self.X[:, band]).reshape(-1, len(self.X)) @ self.X
            centring = self.counts * self.means * self.means[..., [band]]
            self.rows[band] = self._shrunk(products.reshape(centring.shape) - centring)
            self.rows[band][..., band] += _RIDGE
        return self.rows[band]

    def _shrunk(self, scatter: Floats) -> Floats:
        total = np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        pooled = scatter.sum(axis=1, keepdims=True) / total
        return np.asarray((scatter + _POOLING * pooled) / (self.counts + _POOLING))


@compiled
def _log_odds(
    density: Floats, spectra: Floats, means: Floats, factor: Floats, level: Floats, so_far: Floats
) -> None:
    """From classes × pixels × bands of expected offsets, to log odds against the best class."""
    n_classes, n_pixels, n_bands = density.shape
    best, floor = np.empty(n_bands, dtype=np.float32), np.float32(-30)  # no denormal numbers
    for i in range(n_pixels):
        for c in range(n_classes):
            own, known = density[c, i], so_far[c, i]
            for j in range(n_bands):
                miss = spectra[i, j] - means[c, j] - own[j]
                own[j] = miss * miss * factor[c, j] + level[c, j] + known
            for j in range(n_bands):
                best[j] = own[j] if c == 0 or own[j] > best[j] else best[j]
        for c in range(n_classes):
            own = density[c, i]
            for j in range(n_bands):
                own[j] = own[j] - best[j] if own[j] - best[j] > floor else floor
