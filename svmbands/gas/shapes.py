"""Whether a spectrum is that of some trained gases, allowing for how a gas's own spectrum varies.

Thickness and the ground behind a plume change each band's depth by some factor, but never make a
gas absorb where it is transparent. So the error allowed in a band goes with the depth there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import optimize, special

from svmbands.core.arrays import Floats, Ints
from svmbands.gas.clutter import whitener

DEPTH_ERROR = 0.6  # of one band's depth, or less of several: ground's emissivity does that much
SHAPE_ERROR = 0.1  # radians, in any direction: a signature is learned, or computed, no better
# The log odds of an intruder at which a gas is given up. Two gases can add up to nearly anything
# smooth, and are rarer outdoors than dust, so a mixture must be the far likelier.
_ODDS_ONE, _ODDS_MIXED = 1.0, -4.0
_RIVALS = 5  # the gases that fit best alone, among which a pair is sought
_USUAL = 0.4  # of those greatest errors
_CHANCE = 1e-3  # that noise and clutter alone make a gas's spectrum fail


@dataclass(frozen=True, eq=False)
class Measured:
    """A mean spectrum, and how well it is known."""

    spectrum: Floats
    covariance: Floats
    noise: Floats  # each band's standard deviation, which sets the scale of angles

    def misfit(self, shapes: Floats) -> float:
        """Its distance from the sums of these rows. Up to 1, it may be such a sum."""
        return self._fit(shapes)[0]

    def least_misfit(self, shapes: Floats) -> float:
        """In absorption or in emission."""
        return min(self.misfit(shapes), self.misfit(-shapes))

    def odds_of_intruder(self, looks: Floats, intruder: Floats) -> float:
        """The log of the odds that it is drawn from that covariance, not gases × `looks` × bands.

        Each side pays for its freedom, so that few bands, which either could fit, favour neither.
        """
        parts = min((self._fit(sign * looks) for sign in (1, -1)), key=lambda fit: fit[0])[1]
        size = np.linalg.norm(self.spectrum / self.noise)
        shared = self.covariance + np.diag((_USUAL * SHAPE_ERROR * size * self.noise) ** 2) / len(
            self.noise
        )
        by_gas = parts.sum(axis=1)
        gases = by_gas.T @ by_gas + np.diag((_USUAL * DEPTH_ERROR * by_gas.sum(axis=0)) ** 2) / len(
            self.noise
        )
        scaled = intruder * size**2 / (intruder.diagonal() / self.noise**2).sum()
        return self._likelihood(shared + scaled) - self._likelihood(shared + gases)

    def _likelihood(self, covariance: Floats) -> float:
        whiten = whitener(covariance)
        return float(np.linalg.slogdet(whiten)[1] - ((self.spectrum @ whiten) ** 2).sum() / 2)

    def _fit(self, shapes: Floats) -> tuple[float, Floats]:
        """Also gives each row's part of the sum."""
        doubt = special.chdtri(len(self.spectrum), _CHANCE) * self.covariance
        rows, fit = shapes.reshape(-1, len(doubt)), self.spectrum
        for turn in range(3):
            angle = SHAPE_ERROR * np.linalg.norm(fit / self.noise) * self.noise
            whiten = whitener(doubt + np.diag(angle**2 + bool(turn) * (DEPTH_ERROR * fit) ** 2))
            columns = (rows @ whiten).T
            sizes = np.linalg.norm(columns, axis=0) + 1e-150
            amounts, distance = optimize.nnls(columns / sizes, self.spectrum @ whiten, maxiter=500)
            fit = amounts / sizes @ rows
        return float(distance), ((amounts / sizes)[:, None] * rows).reshape(shapes.shape)


@dataclass(frozen=True, eq=False)
class Shapes:
    """How each gas may look. All rows have the sign of one kind of contrast."""

    thin: Floats  # gases × looks × bands; the first look is the signature
    thick: Floats  # gases × bands: well past the thickest that was trained on
    intruder: Floats  # bands × bands: the covariance of what is no gas, to any scale

    @property
    def signatures(self) -> Floats:
        return self.thin[:, 0]

    def take(self, bands: Ints) -> "Shapes":
        return Shapes(
            self.thin[..., bands], self.thick[:, bands], self.intruder[np.ix_(bands, bands)]
        )

    def of(self, gases: Sequence[int]) -> Floats:
        """At any thickness."""
        return np.concatenate([self.thin[list(gases)], self.thick[list(gases), None]], axis=1)

    def strangeness(self, measured: Measured, looks: Floats) -> float:
        """Above 1 if the gases with these looks do not fit, or an intruder is too likely."""
        odds = measured.odds_of_intruder(looks, self.intruder)
        return max(
            measured.least_misfit(looks), 1 + odds - (_ODDS_ONE if len(looks) == 1 else _ODDS_MIXED)
        )

    def least_strangeness(self, measured: Measured) -> float:
        """For any one gas or two, at any thickness."""
        alone = [self.strangeness(measured, self.of([gas])) for gas in range(len(self.thin))]
        if min(alone) <= 1:
            return min(alone)
        pairs = combinations(np.argsort(alone)[:_RIVALS].tolist(), 2)
        return min([*alone, *(self.strangeness(measured, self.of(pair)) for pair in pairs)])
