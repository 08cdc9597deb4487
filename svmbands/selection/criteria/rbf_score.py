"""The leave-one-out loss of an RBF least-squares SVM, in closed form from one factorisation.

With G the inverse of the ridged kernel matrix, a pixel's leave-one-out error is (G @ Y) / diag(G),
as in scikit-learn's RidgeCV, after Rifkin and Lippert (2007).

Y holds the classes' indicators, K is the ridged kernel matrix, and Z holds the features, scaled so
that the kernel is exp(−|z − z'|² / 2).
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from svmbands.core.arrays import Floats, Ints
from svmbands.selection.criteria.gaussian_score import LOSS_FLOOR, GaussianScore

SCREEN_FOLDS = 5  # the Gaussian screen refits nothing, so folds are cheap


class RbfSettings(NamedTuple):
    """The settings of the SVM and of its softmax."""

    gamma: float  # divided by the number of bands, so that the kernel's reach does not change
    ridge: float  # acts as 1 / C
    temperature: float  # scores run from 0 to 1, so at 0.15 a lead of 0.5 is odds of 30 to 1


# These lie where tuned SVMs usually end up. Filters have less noise, and bear a larger C.
FOR_BANDS, FOR_FILTERS = RbfSettings(0.8, 0.03, 0.15), RbfSettings(0.9, 0.006, 0.17)


class RbfScore:
    """The softmax loss of each pixel's leave-one-out scores, on standardized bands."""

    def __init__(self, X: Floats, y: Ints, weights: Floats, folds: Ints) -> None:
        self.X = X.astype(np.float32)
        self.y = y
        self.weights = weights
        self.screen = GaussianScore(X, y, weights, folds)

    def losses_with_each_band(self, bands: list[int]) -> Floats:
        """Return the Gaussian score's losses with each band added, as a cheap stand-in."""
        return self.screen.losses_with_each_band(bands)

    def loss(self, bands: list[int]) -> float:
        """Return the leave-one-out loss of the SVM on these bands."""
        return LeaveOneOut(self.X[:, bands], self.y, self.weights, FOR_BANDS).loss


class LeaveOneOut:
    """An RBF least-squares SVM on standardized pixels × features, in single precision.

    Its `loss` is the weighted sum of log((1 + f) / (p + f)). Here f is `LOSS_FLOOR`, and p is the
    softmax probability of a pixel's true class when that pixel is left out.
    """

    def __init__(
        self, X: Floats, y: Ints, weights: Floats, kernel: RbfSettings, groups: Ints | None = None
    ) -> None:
        """Fit the SVM and find its loss. The pixels of a group are left out together."""
        self.weights = weights
        self.temperature = kernel.temperature
        self.scale = np.float32(np.sqrt(2 * kernel.gamma / X.shape[1]))
        self.Z = Z = X.astype(np.float32, copy=False) * self.scale
        half_norms = -0.5 * (Z * Z).sum(axis=1)
        ones = np.ones(len(Z), dtype=np.float32)
        self.K = K = np.column_stack([Z, half_norms, ones]) @ np.vstack([Z.T, ones, half_norms])
        np.exp(np.clip(K, -20, 0, out=K), out=K)  # denormal numbers would be slow
        np.fill_diagonal(K, 1 + kernel.ridge / weights)
        self.root = _inverse_root(K.T)
        self.targets = np.eye(y.max() + 1, dtype=np.float32)[y]
        self.alpha = self.root @ (self.root.T @ self.targets)
        self.diagonal = np.einsum("ij,ij->i", self.root, self.root)[:, None]
        self.blocks = [(rows, self.root[rows] @ self.root[rows].T) for rows in _members(groups)]
        self.errors = self._by_blocks(self.alpha)
        votes = (self.targets - self.errors) / kernel.temperature
        odds = np.exp(votes - votes.max(axis=1, keepdims=True))
        self.beliefs = odds / odds.sum(axis=1, keepdims=True)
        self.true_belief = self.beliefs[np.arange(len(odds)), y]
        self.loss = float(weights @ (np.log1p(LOSS_FLOOR) - np.log(self.true_belief + LOSS_FLOOR)))

    def gradient(self) -> Floats:
        """Return the gradient of the loss in each value of X.

        Let α = G Y, D be the blocks of G on the groups, R = D⁻¹ α, and U = D⁻¹ times the gradient
        in the scores. Then the gradient in the kernel matrix is G U αᵀ − G blocks(U Rᵀ) G.
        """
        pull = self.weights * self.true_belief / (self.true_belief + LOSS_FLOOR) / self.temperature
        U = self._by_blocks(pull[:, None].astype(np.float32) * (self.beliefs - self.targets))
        G = blas.strmm(1.0, self.root, self.root, side=True, trans_a=True)
        inner = G * (U * self.errors).sum(axis=1)
        for rows, _ in self.blocks:
            inner[:, rows] = G[:, rows] @ U[rows] @ self.errors[rows].T
        slopes = G @ U @ self.alpha.T - inner @ G
        slopes = (slopes + slopes.T) * self.K
        np.fill_diagonal(slopes, 0)
        return np.asarray(
            self.scale * (slopes @ self.Z - slopes.sum(axis=1)[:, None] * self.Z), float
        )

    def _by_blocks(self, values: Floats) -> Floats:
        solved: Floats = values / self.diagonal
        for rows, block in self.blocks:
            solved[rows] = np.linalg.solve(block, values[rows])
        return solved


def _members(groups: Ints | None) -> list[Ints]:
    """Return the rows of each group that has more than one."""
    if groups is None:
        return []
    ids, sizes = np.unique(groups, return_counts=True)
    return [np.flatnonzero(groups == each) for each in ids[sizes > 1]]


def _inverse_root(K: Floats) -> Floats:
    """Return the upper triangular W with inv(K) = W @ W.T, from K's upper triangle.

    The matrix is halved recursively, so that the work is in matrix products, which run twice as
    fast as LAPACK's own routine.
    """
    if len(K) <= 128:
        return np.asarray(lapack.strtri(lapack.spotrf(K)[0], overwrite_c=True)[0])
    half = len(K) // 2
    first = _inverse_root(K[:half, :half])
    link = blas.strmm(1.0, first, K[:half, half:], trans_a=True)
    second = _inverse_root(blas.ssyrk(-1.0, link, 1.0, K[half:, half:], trans=True))
    link = blas.strmm(1.0, second, link, side=True, overwrite_b=True)
    root = np.empty_like(K, order="F")
    root[:half, :half] = first
    root[half:, half:] = second
    root[half:, :half] = 0
    root[:half, half:] = blas.strmm(-1.0, first, link, overwrite_b=True)
    return root
