"""The held-out loss of an RBF least-squares SVM, in closed form from one factorisation."""

import numpy as np
from scipy.linalg import lapack

from svmbands.core.arrays import Floats, Ints
from svmbands.selection.gaussian_score import LOSS_FLOOR, GaussianScore

_GAMMA = 0.8  # divided by the number of bands
_RIDGE = 0.03
_TEMPERATURE = 0.15


class RbfScore:
    """Leaves out each group in turn, or each pixel if there are no groups."""

    def __init__(
        self, X: Floats, y: Ints, weights: Floats, groups: Ints | None, folds: Ints
    ) -> None:
        self.X, self.y, self.weights = X.astype(np.float32), y, weights
        self.targets = np.eye(y.max() + 1, dtype=np.float32)[y]
        members = [] if groups is None else [np.flatnonzero(groups == g) for g in np.unique(groups)]
        self.groups = [pixels for pixels in members if len(pixels) > 1]
        self.losses_with_each_band = GaussianScore(X, y, weights, folds).losses_with_each_band

    def loss(self, bands: list[int]) -> float:
        Z = self.X[:, bands] * np.float32(np.sqrt(2 * _GAMMA / len(bands)))
        half_norms, ones = -0.5 * (Z * Z).sum(axis=1), np.ones(len(Z), dtype=np.float32)
        K = np.column_stack([Z, half_norms, ones]) @ np.vstack([Z.T, ones, half_norms])
        np.exp(np.clip(K, -20, 0, out=K), out=K)  # denormal numbers would be slow
        np.fill_diagonal(K, 1 + _RIDGE / self.weights)
        factor, failure = lapack.spotrf(K.T, overwrite_a=True)
        if failure:
            return np.inf
        root = lapack.strtri(factor, overwrite_c=True)[0]  # the inverse of K is root @ root.T
        coefficients = root @ (root.T @ self.targets)
        errors = coefficients / np.einsum("ij,ij->i", root, root)[:, None]
        for pixels in self.groups:
            part = root[pixels]
            errors[pixels] = np.linalg.solve(part @ part.T, coefficients[pixels])
        votes = (self.targets - errors) / _TEMPERATURE
        odds = np.exp(votes - votes.max(axis=1, keepdims=True))
        belief = odds[np.arange(len(odds)), self.y] / odds.sum(axis=1)
        return float(self.weights @ (np.log1p(LOSS_FLOOR) - np.log(belief + LOSS_FLOOR)))
