"""Whether a spectrum is that of some trained gases, allowing for how a gas's own spectrum varies.

Thickness and the ground behind a plume change each band's depth by some factor, but never make a
gas absorb where it is transparent. So the error allowed in a band goes with the depth there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from svmbands.core.arrays import Floats, Ints
from svmbands.gas.clutter import whitener

DEPTH_ERROR = 0.6  # of one band's depth, or less of several: ground's emissivity does that much
SHAPE_ERROR = 0.1  # radians, in any direction: a signature is learned, or computed, no better
_CHANCE = 1e-3  # that noise and clutter alone make a gas's spectrum fail


@dataclass(frozen=True, eq=False)
class Measured:
    """A mean spectrum, and how well it is known."""

    spectrum: Floats
    covariance: Floats
    noise: Floats  # each band's standard deviation, which sets the scale of angles

    def misfit(self, shapes: Floats) -> float:
        """Its distance from the sums of these rows. Up to 1, it is such a sum."""
        doubt = special.chdtri(len(self.spectrum), _CHANCE) * self.covariance
        shapes, fit = shapes.reshape(-1, len(doubt)), self.spectrum
        for turn in range(3):
            angle = SHAPE_ERROR * np.linalg.norm(fit / self.noise) * self.noise
            whiten = whitener(doubt + np.diag(angle**2 + bool(turn) * (DEPTH_ERROR * fit) ** 2))
            columns = (shapes @ whiten).T
            sizes = np.linalg.norm(columns, axis=0) + 1e-150
            amounts, distance = optimize.nnls(columns / sizes, self.spectrum @ whiten, maxiter=500)
            fit = amounts / sizes @ shapes
        return float(distance)

    def least_misfit(self, shapes: Floats) -> float:
        """In absorption or in emission."""
        return min(self.misfit(shapes), self.misfit(-shapes))


@dataclass(frozen=True, eq=False)
class Shapes:
    """How each gas may look. All rows have the sign of one kind of contrast."""

    thin: Floats  # gases × looks × bands; the first look is the signature
    thick: Floats  # gases × bands: well past the thickest that was trained on

    @property
    def signatures(self) -> Floats:
        return self.thin[:, 0]

    def take(self, bands: Ints) -> "Shapes":
        return Shapes(self.thin[..., bands], self.thick[:, bands])

    def of(self, gases: Sequence[int]) -> Floats:
        """At any thickness."""
        return np.concatenate([self.thin[list(gases)], self.thick[list(gases), None]], axis=1)

    def misfit_of_any_two(self, measured: Measured) -> float:
        gases = range(len(self.thin))
        first = min(gases, key=lambda gas: measured.least_misfit(self.of([gas])))
        return min(measured.least_misfit(self.of([first, other])) for other in gases)
