"""How well a linear model separates two classes on a set of bands: its squared hinge loss."""

import numpy as np

from svmbands.core.arrays import Floats, Ints

_RIDGE = 0.1  # so that among sets which part the classes, the widest margin wins


class LinearScore:
    """The least squared hinge loss, with a ridge, on standardized bands."""

    def __init__(self, X: Floats, y: Ints, weights: Floats) -> None:
        # Rows carry their sign and the root of their weight; the last column is the bias.
        self.targets = np.sqrt(weights)
        self.signs = self.targets * np.where(y > 0, 1.0, -1.0)
        self.columns = np.vstack([X.T, np.ones(len(y))]) * self.signs
        self.inside = np.ones(len(y), dtype=bool)

    def loss(self, bands: list[int]) -> float:
        return self._fit(bands)[0]

    def loss_and_gradient(self) -> tuple[float, Floats]:
        """With all bands, and in each value of X. The model is optimal, so it can be held still."""
        loss, shortfall, w = self._fit(list(range(len(self.columns) - 1)))
        return loss, -2 * np.outer(shortfall * self.signs, w[:-1])

    def losses_with_each_band(self, bands: list[int]) -> Floats:
        """Estimates from one Newton step, which is exact if no pixel crosses the margin."""
        loss, shortfall, _ = self._fit(bands)
        columns = self.columns[:, self.inside]
        design = columns[[*bands, -1]]
        overlap = design @ columns.T
        explained = overlap * np.linalg.solve(_ridged(design), overlap)
        novelty = np.einsum("ij,ij->i", columns, columns) - explained.sum(axis=0) + _RIDGE
        return np.asarray(loss - (columns @ shortfall[self.inside]) ** 2 / novelty)[:-1]

    def _fit(self, bands: list[int]) -> tuple[float, Floats, Floats]:
        """Newton's method, from the pixels that were inside the last model's margin."""
        design = self.columns[[*bands, -1]]
        w, loss, shortfall = np.zeros(len(design)), np.inf, self.targets
        for _ in range(25):
            active = design[:, self.inside]
            step = np.linalg.solve(_ridged(active), active @ self.targets[self.inside]) - w
            for _ in range(12):
                trial = np.maximum(self.targets - (w + step) @ design, 0)
                reached = float(trial @ trial + _RIDGE * (w + step) @ (w + step))
                if reached <= loss * (1 + 1e-12):
                    break
                step /= 2
            gain = loss - reached
            w, loss, shortfall, self.inside = w + step, reached, trial, trial > 0
            if gain < 1e-5 * loss:
                break
        return loss, shortfall, w


def _ridged(design: Floats) -> Floats:
    return np.asarray(design @ design.T + _RIDGE * np.eye(len(design)))
