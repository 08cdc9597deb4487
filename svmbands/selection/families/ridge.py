"""Ridge regression at many penalties from one factorisation, with its held-out errors."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Floats, Ints

_ROUNDING = 1e-14  # of the largest variance
_FEWEST_GROUPS = 3  # with fewer, rows are left out one by one


@dataclass(frozen=True, eq=False)
class Ridge:
    """Of centred features = scores · diag(√variances) · axesᵀ, with a free intercept."""

    mean: Floats
    scores: Floats  # rows × components, orthonormal
    variances: Floats  # as sums over the rows
    axes: Floats

    @classmethod
    def of(cls, features: Floats) -> "Ridge":
        centred = features - (mean := features.mean(axis=0))
        is_wide = len(centred) < centred.shape[1]
        centred = centred.T if is_wide else centred
        variances, axes = np.linalg.eigh(centred.T @ centred)
        real = variances > _ROUNDING * variances[-1]
        variances, axes = variances[real], axes[:, real]
        scores = centred @ (axes / np.sqrt(variances))
        return cls(mean, axes, variances, scores) if is_wide else cls(mean, scores, variances, axes)

    def weights(self, y: Floats, penalties: Floats) -> Floats:
        """Penalties × features."""
        gains = np.sqrt(self.variances) / (self.variances + penalties[:, None])
        return np.asarray((gains * ((y - y.mean()) @ self.scores)) @ self.axes.T)

    def held_out(self, y: Floats, penalties: Floats, blocks: list[Ints]) -> Floats:
        """Penalties × rows: each row's residual if its group were left out, in closed form."""
        scores = np.column_stack([self.scores, np.full(len(y), len(y) ** -0.5)])
        shares = np.ones((len(penalties), scores.shape[1]))
        shares[:, :-1] = self.variances / (self.variances + penalties[:, None])
        y = y - y.mean()
        residuals = y - (shares * (y @ scores)) @ scores.T
        for rows in blocks:
            if rows.shape[1] == 1:
                leverages = shares @ (scores[rows[:, 0]] ** 2).T
                residuals[:, rows[:, 0]] /= (1 - leverages).clip(_ROUNDING)
                continue
            # In a basis of its scores, a large group is no dearer than a small one.
            basis, own = np.linalg.qr(scores[rows])
            hat = (own * shares[:, None, None]) @ own.swapaxes(1, 2)
            along = basis.swapaxes(1, 2) @ residuals[:, rows, None]
            grown = np.linalg.solve((1 + _ROUNDING) * np.eye(own.shape[1]) - hat, along)
            residuals[:, rows] += (basis @ (grown - along))[..., 0]
        return np.asarray(residuals)


def group_blocks(group: Ints | None, count: int) -> list[Ints]:
    """For each size of group, the rows as groups × size."""
    if group is None or len(np.unique(group)) < _FEWEST_GROUPS:
        return [np.arange(count)[:, None]]
    order = np.argsort(group, kind="stable")
    _, starts, sizes = np.unique(group[order], return_index=True, return_counts=True)
    return [order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]
