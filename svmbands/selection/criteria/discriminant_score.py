"""How far apart the classes lie under linear discriminant analysis, on a set of bands.

A spectrometer's table has so little noise that its classes may differ in a thousandth of a band's
spread, which the other scores smooth away. This one whitens by the scatter within the classes.
"""

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.selection.training_set import TrainingSet

# The ridges are shares of a band's variance. The first sees the finest differences. The second
# favours sets that also work with a noisier sensor, and with models that do not whiten. It is left
# out if the sensor's errors are stated.
RIDGES = (1e-6, 1e-3)
_NEAR = 4.0  # a squared distance; classes nearer than this are about equally hopeless
_BLUNT_RIDGE = 0.005  # about what the RBF and linear scores resolve
_PROBE_BANDS = 6  # enough to cancel a baseline, its slope and the scatter
_PROBE_STARTS = 6  # from one start alone, one search in four is stuck on a poor set
_PROBE_PIXELS = 2000  # plenty for the scatter of six bands
# The fine ridge must cut the loss to this share. Images gave 0.7 and more, and tables of near-
# infrared spectra 0.2 to 0.55.
_HIDDEN = 0.6


class DiscriminantScore:
    """The sum of 1 / (d² + 4) over all pairs of classes, with d their Mahalanobis distance.

    It is the geometric mean over the ridges, on standardized bands.
    """

    def __init__(self, X: Floats, y: Ints, ridges: tuple[float, ...] = RIDGES) -> None:
        members = np.eye(y.max() + 1)[y]
        self.shares = members / members.sum(axis=0)
        self.ridges = np.array(ridges)[:, None, None]
        means = self.shares.T @ X
        self.scale = max(1, len(y) - members.shape[1]) ** -0.5
        first, second = np.triu_indices(len(means), 1)
        self.contrasts = np.eye(len(means))[first] - np.eye(len(means))[second]
        self.within = self.scale * (X - means[y])
        self.gaps = means[first] - means[second]
        self.variances = (self.within**2).sum(axis=0) + self.ridges
        self.rows: dict[int, Floats] = {}

    def loss(self, bands: list[int]) -> float:
        """Return the loss of these bands."""
        whitened_gaps = self._whitened(bands)[2]
        return float(_combined((whitened_gaps**2).sum(axis=2, keepdims=True))[0])

    def losses_with_each_band(self, bands: list[int]) -> Floats:
        """Return, for each band, the loss once it is added to `bands`.

        The losses are exact, since a band adds only what the others do not explain of it.
        """
        root, rows, whitened_gaps = self._whitened(bands)
        slopes = root @ rows
        unexplained = np.maximum(
            self.variances - (slopes**2).sum(axis=1, keepdims=True), self.ridges
        )
        added = (self.gaps - whitened_gaps @ slopes) ** 2 / unexplained
        return _combined((whitened_gaps**2).sum(axis=2, keepdims=True) + added)

    def loss_and_gradient(self) -> tuple[float, Floats]:
        """Return the loss with all bands, and its gradient in each value of X."""
        scatter = self.within.T @ self.within + self.ridges * np.eye(self.gaps.shape[1])
        directions = self.gaps @ np.linalg.inv(scatter)
        squares = (directions * self.gaps).sum(axis=2, keepdims=True)
        terms = 1 / (squares + _NEAR)
        loss = float(_combined(squares)[0])
        pulls = -2 * loss * terms**2 / terms.sum(axis=1, keepdims=True) * directions
        by_scatter = self.scale * self.within @ (directions.transpose(0, 2, 1) @ pulls)
        return loss, (self.shares @ self.contrasts.T @ pulls - by_scatter).mean(axis=0)

    def _whitened(self, bands: list[int]) -> tuple[Floats, Floats, Floats]:
        """Return the bands' whiteners, covariances with all bands, and whitened class gaps."""
        for band in bands:
            if band not in self.rows:
                self.rows[band] = self.within[:, band] @ self.within
        rows = np.reshape([self.rows[band] for band in bands], (len(bands), self.gaps.shape[1]))
        root = np.linalg.inv(np.linalg.cholesky(rows[:, bands] + self.ridges * np.eye(len(bands))))
        return root, rows, self.gaps[:, bands] @ root.transpose(0, 2, 1)


def _combined(squares: Floats) -> Floats:
    """Return each set's loss, from squared distances given as ridges × pairs × sets."""
    return np.asarray(np.exp(np.log((1 / (squares + _NEAR)).sum(axis=1)).mean(axis=0)))


def is_collinear(pixels: TrainingSet) -> bool:
    """Return whether much of what parts the classes shows only after whitening.

    A few bands are searched for twice, with a fine ridge and with a blunt one. The spectra count as
    collinear if the fine ridge gives a much lower loss.
    """
    pixels = pixels.subsample(_PROBE_PIXELS)
    X = pixels.X[:, np.ptp(pixels.X, axis=0) > 0]
    count = min(_PROBE_BANDS, X.shape[1], (len(X) - int(pixels.y.max()) - 1) // 2)
    if count < 2:
        return False
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    fine = _least_loss(X, pixels.y, RIDGES[0], count)
    blunt = _least_loss(X, pixels.y, _BLUNT_RIDGE, count)
    return fine < _HIDDEN * blunt


def _least_loss(X: Floats, y: Ints, ridge: float, count: int) -> float:
    """Return the least loss that a quick search for `count` bands finds with this ridge."""
    score, found = DiscriminantScore(X, y, (ridge,)), []
    for first in (np.arange(_PROBE_STARTS) + 0.5) * X.shape[1] / _PROBE_STARTS:
        bands = [int(first)]
        for _ in range(3 * count):  # the later rounds replace each band in turn
            bands = bands[1 - count :]
            losses = score.losses_with_each_band(bands)
            losses[bands] = np.inf
            bands.append(int(losses.argmin()))
        found.append(score.loss(bands))
    return min(found)
