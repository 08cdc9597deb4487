"""Ranking bands by solving every pair's L1 SVM and dropping the least used, again and again.

This is recursive feature elimination (Guyon and others, 2002), with L1 in place of L2 SVMs.
"""

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.selection.ties import ranked
from svmbands.solver.linear.l1 import l1_path
from svmbands.solver.voting import class_pairs

_FINE_STEPS_BELOW = 40  # bands: the most that `auto` tries. Above it, more go at a time.
_USAGE_TIE = 1e-7  # weights are exact to about 1e-9; tied bands rank by number


class _PairModels:
    """The L1 SVMs of all pairs on a shrinking set of bands, each starting from its last."""

    def __init__(self, X: Floats, y: Ints, solver: str) -> None:
        self.X, self.solver = X, solver
        self.pairs = []
        for first, second in class_pairs(int(y.max()) + 1):
            rows = np.flatnonzero((y == first) | (y == second))
            signs = np.where(y[rows] == second, 1.0, -1.0)
            # Few pixels, or few of one class, must still be worth a band.
            rarer = min((signs > 0).sum(), (signs < 0).sum())
            self.pairs.append((rows, signs, np.full(len(rows), max(1.0, 10 / rarer))))
        self.w = np.zeros((len(self.pairs), X.shape[1]))
        self.b = np.zeros(len(self.pairs))
        self.pull = np.zeros_like(self.w)
        self.solved = False

    def usage(self, bands: Ints) -> Floats:
        """Solve all pairs on these bands, and return each band's norm of weights over them.

        A tiny term ranks the bands without any weight by their reduced cost.
        """
        in_bands = self.X.take(bands, axis=1)
        for pair, (rows, signs, C) in enumerate(self.pairs):
            weights = self.w[pair, bands]
            if self.solved and np.count_nonzero(self.w[pair]) == np.count_nonzero(weights):
                continue
            X = in_bands.take(rows, axis=0)
            guess = (weights, self.b[pair])
            solution = next(l1_path(X, signs, C, [1.0], guess=guess, solver=self.solver))
            self.w[pair] = 0.0
            self.w[pair, bands] = solution.w
            self.b[pair] = solution.b
            self.pull[pair, bands] = np.abs((solution.alpha * signs) @ X)
        self.solved = True
        norms = np.linalg.norm(self.w[:, bands], axis=0)
        return np.asarray(norms + 1e-9 * self.pull[:, bands].mean(axis=0))


def rank_bands(X: Floats, y: Ints, solver: str = "auto") -> Ints:
    """Return all bands, the best first, so that the first K are what elimination leaves at K."""
    models = _PairModels(X, y, solver)
    ranking, count = np.arange(X.shape[1]), X.shape[1]
    while count > 1:
        usage = models.usage(ranking[:count])
        order = np.argsort(ranking[:count])
        ranking[:count] = ranking[order[ranked(-usage[order], _USAGE_TIE)]]
        n_weighted = int((usage > 1e-8).sum())
        share, fewest = (0.72, _FINE_STEPS_BELOW) if count > _FINE_STEPS_BELOW else (0.85, 1)
        count = max(fewest, min(int(share * count), max(n_weighted, count // 3)))
    return ranking
