"""How well a set of bands finds thin plumes and names them, in closed form.

Under Gaussian clutter, a matched filter misses a plume of signal-to-clutter ratio d with
probability Φ(threshold − d). It takes it for a gas at the whitened angle θ with Φ(−d sin(θ / 2)).
"""

from copy import copy
from functools import cached_property

import numpy as np
import scipy

from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.gas.detection.smooth import SCENE_DIRECTIONS
from svmbands.gas.physics.limits import DETECTED

# The strengths of the plumes that are scored, in multiples of the detection limit with all bands.
# The faintest tell good sets apart, and the strongest poor ones.
_STRENGTHS = np.geomspace(1, 10, 5)
# The step of a finite difference, as a share of the entry's scale. It is about the best in double
# precision.
_NUDGE = 1e-6
# The share of each filter's variance that is added to it, since two filters may be all but the
# same.
_RIDGE = 1e-9


class DetectionScore:
    """The root mean square, over the gases, of the share of pixels that are missed or misnamed."""

    def __init__(
        self,
        signatures: Floats,
        covariance: Floats,
        threshold: float,
        intruders: Floats | None = None,
    ) -> None:
        """Scale each band to unit variance, and each gas to a signal-to-clutter ratio of 1.

        `intruders` is the covariance of further clutter, which counts only for a set that has bands
        to spare.
        """
        self.spread = spread = np.sqrt(covariance.diagonal())
        self.covariance = covariance / spread / spread[:, None]
        self.threshold = threshold
        self.intruders = None if intruders is None else intruders / spread / spread[:, None]
        self.signatures = signatures / spread
        self.signatures /= self.shares(list(range(len(spread))))[:, None] + 1e-150

    def among(self, bands: Ints) -> "DetectionScore":
        """Return the score in which these bands are all that there are."""
        if len(bands) == len(self.spread):
            return self
        square = np.ix_(bands, bands)
        intruders = None if self.intruders is None else self.intruders[square]
        return DetectionScore(
            self.signatures[:, bands], self.covariance[square], self.threshold, intruders
        )

    def for_count(self, count: int) -> "DetectionScore":
        """Return the score for sets of this size. Those with bands to spare face intruders too.

        A set needs one band for each gas, and one for each direction in which a scene varies.
        """
        if self.intruders is None or count < len(self.signatures) + SCENE_DIRECTIONS:
            return self
        return self._with_intruders

    @cached_property
    def _with_intruders(self) -> "DetectionScore":
        assert self.intruders is not None
        score = DetectionScore(self.signatures, self.covariance + self.intruders, self.threshold)
        score.spread = score.spread * self.spread
        return score

    def with_filters(self, matrix: Floats) -> "DetectionScore":
        """Return the score with these filters × bands in the place of the bands.

        Its shares are still measured against all of the original bands.
        """
        seen, matrix = copy(self), matrix * self.spread
        covariance = matrix @ self.covariance @ matrix.T
        seen.spread = np.sqrt(covariance.diagonal())
        seen.intruders = None
        seen.covariance = covariance / seen.spread / seen.spread[:, None]
        seen.covariance += _RIDGE * np.eye(len(matrix))
        seen.signatures = self.signatures @ matrix.T / seen.spread
        return seen

    def shares_of(self, filters: Filters) -> Floats:
        """Return each gas's signal-to-clutter ratio with the filters, over that with all bands."""
        if filters.response is None:
            return self.shares(filters.support.tolist())
        return self.with_filters(filters.matrix(len(self.spread))).shares(list(range(len(filters))))

    def loss_and_gradient(self, matrix: Floats) -> tuple[float, Floats]:
        """Return the loss of filters × bands, and its gradient in their weights.

        The loss depends on the filters only through the gases' Gram matrix. Its slopes in that
        matrix are finite differences, and the rest of the chain rule is exact.
        """
        matrix = matrix * self.spread
        passed = matrix @ self.covariance
        filtered = self.signatures @ matrix.T
        covariance = passed @ matrix.T
        weights = np.linalg.solve(covariance + _RIDGE * np.diag(covariance.diagonal()), filtered.T)
        gram = filtered @ weights
        loss = float(self._errors(gram))
        slopes = np.zeros_like(gram)
        for gas, scales in enumerate(np.sqrt(np.outer(gram.diagonal(), gram.diagonal()))):
            nudged = np.tile(gram, (len(gram), 1, 1))
            steps = _NUDGE * scales + 1e-150
            nudged[:, gas] += np.diag(steps)
            slopes[gas] = (self._errors(nudged) - loss) / steps
        left = self.signatures - weights.T @ passed
        return loss, weights @ (slopes + slopes.T) @ left * self.spread

    def shares(self, bands: list[int]) -> Floats:
        """Return each gas's signal-to-clutter ratio with these bands, over that with all bands."""
        return np.asarray(np.sqrt(self._gram(bands).diagonal().clip(0)))

    def loss(self, bands: list[int]) -> float:
        """Return the root mean square share of pixels that these bands miss or misname."""
        return float(self._errors(self._gram(bands)))

    def losses_with_each_band(self, bands: list[int]) -> Floats:
        """Return the loss of these bands with each band added in turn.

        It is exact, and comes from the part of each band that these bands do not explain.
        """
        slopes = np.linalg.solve(self.covariance[np.ix_(bands, bands)], self.covariance[bands])
        variance = 1 - (slopes * self.covariance[bands]).sum(axis=0)
        new = (self.signatures - self.signatures[:, bands] @ slopes) / np.sqrt(variance.clip(1e-14))
        return self._errors(self._gram(bands) + np.einsum("gb,hb->bgh", new, new))

    def _gram(self, bands: list[int]) -> Floats:
        """Return the Gram matrix S Σ⁻¹ Sᵀ of the signatures S in these bands, as gases × gases."""
        signatures = self.signatures[:, bands]
        return np.asarray(
            signatures @ np.linalg.solve(self.covariance[np.ix_(bands, bands)], signatures.T)
        )

    def _errors(self, gram: Floats) -> Floats:
        """Return the loss for each Gram matrix, by the module's formulas, over the `_STRENGTHS`."""
        shares = np.sqrt(np.diagonal(gram, axis1=-2, axis2=-1).clip(1e-300))
        cosines = np.abs(gram / shares[..., None] / shares[..., None, :]).clip(max=1)
        sines = np.sqrt((1 - cosines) / 2)
        others = ~np.eye(gram.shape[-1], dtype=bool)
        at_limit = self.threshold + scipy.special.ndtri(DETECTED)
        ratio = np.multiply.outer(_STRENGTHS, at_limit * shares)
        named = scipy.special.ndtr(ratio[..., None] * sines).prod(axis=-1, where=others)
        right = (scipy.special.ndtr(ratio - self.threshold) * named).mean(axis=0)
        return np.asarray(np.sqrt(((1 - right) ** 2).mean(axis=-1)))
