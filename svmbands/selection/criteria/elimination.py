"""Ranking bands by solving every pair's L1 SVM and dropping the least used, again and again.

This is recursive feature elimination (Guyon and others, 2002), with L1 in place of L2 SVMs.
"""

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.selection.ties import ranked
from svmbands.solver.linear.l1 import l1_path
from svmbands.solver.voting import class_pairs

_SHARED_BELOW = 40  # bands: the most that `auto` tries. Above it, elimination takes long strides.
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

    def usage(self, bands: Ints, costs: Floats | None = None) -> Floats:
        """Solve all pairs on these bands, and return each band's norm of weights over them.

        A tiny term ranks the bands without any weight by their reduced cost. `costs` multiply the
        bands' penalties.
        """
        worth = np.ones(len(bands)) if costs is None else 1 / costs
        scaled = self.X.take(bands, axis=1) * worth
        for pair, (rows, signs, C) in enumerate(self.pairs):
            weights = self.w[pair, bands]
            if (
                self.solved
                and costs is None
                and np.count_nonzero(self.w[pair]) == (weights != 0).sum()
            ):
                continue
            X = scaled.take(rows, axis=0)
            guess = (weights / worth, self.b[pair])
            solution = next(l1_path(X, signs, C, [1.0], guess=guess, solver=self.solver))
            self.w[pair] = 0.0
            self.w[pair, bands] = solution.w * worth
            self.b[pair] = solution.b
            self.pull[pair, bands] = np.abs((solution.alpha * signs) @ X)
        self.solved = True
        norms = np.linalg.norm(self.w[:, bands], axis=0)
        return np.asarray(norms + 1e-9 * self.pull[:, bands].mean(axis=0))


def rank_bands(X: Floats, y: Ints, solver: str = "auto") -> list[Ints]:
    """Return rankings, best band first, whose first K bands are what elimination leaves at K.

    With several pairs there is a second ranking, in which a band costs less the more the pairs use
    it. That makes them share bands, which matters when K is small.
    """
    models = _PairModels(X, y, solver)
    plain = _eliminate(models, np.arange(X.shape[1]), X.shape[1], _SHARED_BELOW, shared=False)
    count = min(_SHARED_BELOW, len(plain))
    state = (models.w.copy(), models.b.copy())
    rankings = [_eliminate(models, plain, count, 1, shared=False)]
    if len(models.pairs) > 1:
        models.w, models.b = state
        rankings.append(_eliminate(models, plain, count, 1, shared=True))
    return rankings


def _eliminate(models: _PairModels, ranking: Ints, start: int, stop: int, *, shared: bool) -> Ints:
    """Return the ranking after its first `start` bands are eliminated down to `stop`.

    If `shared`, a band's penalty falls as the pairs use it more.
    """
    ranking, count = ranking.copy(), start
    costs = np.ones(start) if shared else None
    while count > stop:
        usage = models.usage(ranking[:count], costs)
        order = np.argsort(ranking[:count])
        order = order[ranked(-usage[order], _USAGE_TIE)]
        ranking[:count] = ranking[order]
        n_weighted = int((usage > 1e-8).sum())
        count = min(
            int(count * (0.72 if count > _SHARED_BELOW else 0.85)), max(n_weighted, count // 3)
        )
        count = max(stop, count)
        if shared:
            kept = usage[order[:count]]
            costs = (kept / (kept.mean() + 1e-300) + 0.05) ** -0.5
    return ranking
