"""A gas as some bands see it, at every amount."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands, gaussian

# From a plume in which no line saturates, to one that is opaque. Eight steps to a decade keep the
# error of interpolation below 1 %.
_PEAK_DEPTHS = np.logspace(-3, 2, 41)
_REACH = 2.5  # band widths from the centre, where a Gaussian response is down to 3e-8
_LEAST_POINTS = 101  # across a band's response, where the spectrum is coarser than that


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
        """Average the transmittance, at the spectrum's own resolution, over each band's response.

        `positions` ascend in the bands' unit. `absorption` is to base e, and zero beyond them.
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
        return "ppm m" if self.quantitative else "peak optical depth"

    @property
    def thin(self) -> Floats:
        """Each band's depth for each unit of amount, while no line saturates."""
        return np.asarray(self.depths[0] / self.amounts[0])

    def depth(self, amount: ArrayLike) -> Floats:
        """Each band's optical depth, along a new last axis."""
        amounts = np.append(0, self.amounts)
        depths = np.vstack([0 * self.depths[0], self.depths])
        place = np.interp(np.asarray(amount, dtype=float), amounts, np.arange(len(amounts)))
        below = np.minimum(np.asarray(place, dtype=int), len(amounts) - 2)
        share = np.asarray(place - below)[..., None]
        return np.asarray((1 - share) * depths[below] + share * depths[below + 1])

    def take(self, bands: Ints) -> "Absorber":
        return replace(self, depths=self.depths[:, bands])


def peak_within(positions: Floats, absorption: Floats, bands: Bands) -> float:
    """The strongest absorption that lies within a width of some band's centre."""
    peak = float(np.interp(bands.positions, positions, absorption, 0, 0).max())
    for centre, width in zip(bands.positions, bands.response_widths, strict=True):
        near = slice(*np.searchsorted(positions, [centre - width, centre + width]))
        peak = absorption[near].max(initial=peak)
    return float(peak)
