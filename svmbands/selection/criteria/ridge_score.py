"""The penalised squared error of ridge regression on a set of bands, and on all its neighbours."""

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.numerics import squared_lengths
from svmbands.selection.constraints import Candidates
from svmbands.selection.ties import TIE

_MOST_SWAPS = 4  # for each band; later ones gain next to nothing


class RidgeScore:
    """On standardized bands and a standardized quantity, as a share of its variance."""

    def __init__(self, X: Floats, y: Floats, penalty: float) -> None:
        self.X, self.y, self.penalty = X, y, penalty
        self.products = y @ X / len(y)
        self.variances = squared_lengths(X.T) / len(y) + penalty
        self._rows: dict[int, Floats] = {}

    def loss(self, bands: list[int]) -> float:
        return self._fit(bands)[0]

    def losses_with_each_band(self, bands: list[int]) -> Floats:
        """Exact, since a band adds only what the others do not explain of it."""
        loss, _, _, _, left, spare = self._fit(bands)
        return loss - left**2 / spare

    def swapped(self, bands: list[int], candidates: Candidates) -> list[int]:
        """The best of all exchanges of one band for another, until none is more than a tie."""
        bands, fixed = list(bands), len(candidates.included)
        for _ in range(_MOST_SWAPS * len(bands)):
            loss, weights, precisions, slopes, left, spare = self._fit(bands)
            gains = (left + slopes * (weights / precisions)[:, None]) ** 2
            gains /= spare + slopes**2 / precisions[:, None]
            gains -= (weights**2 / precisions)[:, None]
            if candidates.spacing:
                clashes = ~np.array([candidates.apart_from([band]) for band in bands])
                gains[clashes.sum(axis=0) > clashes] = 0
            gains[:fixed] = gains[:, bands] = 0
            if (best := gains.max()) <= TIE * loss:
                break
            place, band = divmod(int(np.argmax(gains >= (1 - TIE) * best)), gains.shape[1])
            bands[place] = band
        return bands

    def loss_and_gradient(self) -> tuple[float, Floats]:
        """With all bands, and in each value of X."""
        loss, weights, *_ = self._fit(list(range(self.X.shape[1])))
        return loss, -2 * np.outer(self.y - self.X @ weights, weights) / len(self.y)

    def _fit(self, bands: list[int]) -> tuple[float, Floats, Floats, Floats, Floats, Floats]:
        """The loss, weights and precisions. Then, for every band: its slopes on these, and its
        product with the quantity and its variance that they leave.
        """
        for band in bands:
            if band not in self._rows:
                self._rows[band] = self.X[:, band] @ self.X / len(self.X)
        rows = np.reshape([self._rows[band] for band in bands], (len(bands), self.X.shape[1]))
        root = np.linalg.inv(np.linalg.cholesky(rows[:, bands] + self.penalty * np.eye(len(bands))))
        whitened, known = root @ rows, root @ self.products[bands]
        spare = np.maximum(self.variances - squared_lengths(whitened.T), self.penalty)
        return (
            max(1 - float(known @ known), self.penalty),
            known @ root,
            squared_lengths(root.T),
            root.T @ whitened,
            self.products - known @ whitened,
            spare,
        )
