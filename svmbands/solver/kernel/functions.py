"""The kernels of the L2 SVM."""

import sys
from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Floats

_BLOCK, _PIXELS = 96, 1024  # of the kernel matrix at a time, which then stays in the cache


@dataclass(frozen=True)
class Kernel:
    """x.z ("linear"), exp(-gamma |x - z|^2) ("rbf") or (x.z + 1)^degree ("poly")."""

    name: str
    gamma: float = 1.0
    degree: int = 3

    def matrix(self, A: Floats, B: Floats) -> Floats:
        if self.name != "rbf":
            return (A @ B.T + 1) ** self.degree if self.name == "poly" else A @ B.T
        return exponential(self.exponents(A, B))

    def exponents(self, A: Floats, B: Floats) -> Floats:
        """Those of the RBF kernel."""
        centre = B.sum(axis=0) / max(1, len(B))  # keeps the distances of raw counts from cancelling
        return self._left(A - centre) @ self._right(B - centre)

    def expand(self, X: Floats, vectors: Floats, coefficients: Floats) -> Floats:
        """matrix(X, vectors) @ coefficients, without ever holding the whole matrix."""
        if self.name == "linear" or not len(vectors):
            return X @ (vectors.T @ coefficients)
        table = coefficients.reshape(len(vectors), -1)
        scores = np.zeros((table.shape[1], len(X)))
        centre = vectors.mean(axis=0)
        pixels = self._right(X - centre) if self.name == "rbf" else X.T
        for first in range(0, len(vectors), _BLOCK):
            block = vectors[first : first + _BLOCK]
            own = table[first : first + _BLOCK]
            used = np.flatnonzero(own.any(axis=0))  # a vector serves only the pairs of its class
            left, own = self._left(block - centre), own[:, used].T
            for start in range(0, len(X), _PIXELS):
                piece = slice(start, start + _PIXELS)
                if self.name == "rbf":
                    scores[used, piece] += own @ exponential(left @ pixels[:, piece])
                else:
                    scores[used, piece] += own @ self.matrix(block, X[piece])
        return scores.T.reshape(len(X), *coefficients.shape[1:])

    def _left(self, A: Floats) -> Floats:
        """Times `_right` of B, this is the exponent."""
        lengths = np.einsum("ij,ij->i", A, A)
        return np.column_stack([2 * A, -lengths, -np.ones(len(A))]) * self.gamma

    def _right(self, B: Floats) -> Floats:
        return np.vstack([B.T, np.ones(len(B)), np.einsum("ij,ij->i", B, B)])


def exponential(exponents: Floats, factor: float = 1.0) -> Floats:
    """Of `factor` times the exponents."""
    if "numba" not in sys.modules:  # loading it takes as long as a hundred million of NumPy's
        return np.asarray(np.exp(factor * exponents))
    from svmbands.solver.kernel.exponential import exponentiate

    powers = np.empty(exponents.shape)
    exponentiate(exponents.reshape(-1), float(factor), powers.reshape(-1))
    return powers
