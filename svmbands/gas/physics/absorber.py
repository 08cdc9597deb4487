"""A gas as some bands see it, at every amount."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands, gaussian

# The peak optical depths at which a gas is tabulated, from a plume in which no line saturates to
# one that is opaque. Eight steps to a decade keep the error of interpolation below 1 %.
_PEAK_DEPTHS = np.logspace(-3, 2, 41)
# How far a band's response is followed from its centre, in band widths (FWHM). A Gaussian response
# is down to 3e-8 there.
_REACH = 2.5
# The fewest points at which a band's response is sampled, which is twenty to a band width. The
# spectrum's own points are added to them.
_LEAST_POINTS = 101


@dataclass(frozen=True, eq=False)
class Absorber:
    """A curve of growth for each band. Narrow lines saturate, so depth lags behind the amount."""

    name: str
    amounts: Floats  # ascending
    depths: Floats  # amounts × bands: minus the logarithm of each band's transmittance
    quantitative: bool  # amounts are in ppm·m, and else in peak optical depth
    span: tuple[float, float] | None = None  # the amounts to train and test on

    @classmethod
    def resampled(
        cls, name: str, positions: Floats, absorption: Floats, bands: Bands, *, quantitative: bool
    ) -> "Absorber":
        """Return the gas as these bands see it, from a spectrum of higher resolution.

        At each amount, the transmittance is averaged over each band's response, at the spectrum's
        own resolution. `positions` ascend in the bands' unit. `absorption` is to base e, and zero
        beyond them.
        """
        peak = peak_within(positions, absorption, bands)
        amounts = _PEAK_DEPTHS / (peak if quantitative else 1)
        opacities = []
        for centre, width in zip(bands.positions, bands.response_widths, strict=True):
            even = centre + width * np.linspace(-_REACH, _REACH, _LEAST_POINTS)
            grid = np.union1d(even, positions[slice(*np.searchsorted(positions, even[[0, -1]]))])
            response = gaussian(grid, centre, width) * np.gradient(grid)
            depth = np.outer(_PEAK_DEPTHS / peak, np.interp(grid, positions, absorption, 0, 0))
            # Noise dips below zero in a measured spectrum, and must not grow exponentially.
            opacity = np.where(depth > 0, -np.expm1(-np.abs(depth)), depth)
            opacities.append(opacity @ response / response.sum())
        depths = -np.log1p(-np.transpose(opacities).clip(0, 1 - 1e-12))
        return cls(name, amounts, depths, quantitative)

    @property
    def unit(self) -> str:
        """Return the name of the amounts' unit."""
        return "ppm m" if self.quantitative else "peak optical depth"

    @property
    def thin(self) -> Floats:
        """Return each band's optical depth for a unit of amount, while no line saturates."""
        return np.asarray(self.depths[0] / self.amounts[0])

    def depth(self, amount: ArrayLike) -> Floats:
        """Return each band's optical depth at these amounts, along a new last axis."""
        amounts = np.append(0, self.amounts)
        depths = np.vstack([0 * self.depths[0], self.depths])
        place = np.interp(np.asarray(amount, dtype=float), amounts, np.arange(len(amounts)))
        below = np.minimum(np.asarray(place, dtype=int), len(amounts) - 2)
        share = np.asarray(place - below)[..., None]
        return np.asarray((1 - share) * depths[below] + share * depths[below + 1])

    def at_peak_depth(self, peak_depth: ArrayLike) -> Floats:
        """Return each band's optical depth when the gas's strongest line has these depths."""
        return self.depth(np.multiply(peak_depth, self.amounts[0] / _PEAK_DEPTHS[0]))

    def take(self, bands: Ints) -> "Absorber":
        """Return the gas in these bands only."""
        return replace(self, depths=self.depths[:, bands])


def peak_within(positions: Floats, absorption: Floats, bands: Bands) -> float:
    """Return the strongest absorption that lies within a width of some band's centre."""
    peak = float(np.interp(bands.positions, positions, absorption, 0, 0).max())
    for centre, width in zip(bands.positions, bands.response_widths, strict=True):
        near = slice(*np.searchsorted(positions, [centre - width, centre + width]))
        peak = absorption[near].max(initial=peak)
    return float(peak)
