"""Simulated readings of the recorded spectra by built sensors, which have errors.

Each spectrum is read by a different unit, with its own random centre shifts, gains and noise.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.coverage import Segment, segments, shifted
from svmbands.core.filters import Filters
from svmbands.core.seeds import uniform_hash
from svmbands.core.sensor_errors import SensorErrors
from svmbands.selection.training_set import TrainingSet

_DRAWS = 1400  # readings of a small study; they fix a covariance to a few per cent
_QUANTITY_DRAWS = 300  # the curved model is slow, and more did no better on real tables
_MOST_COPIES = 256
_SHIFTS = np.linspace(-4, 4, 33)  # in standard deviations


@dataclass(frozen=True, eq=False)
class SimulatedSensor:
    """A sensor's errors, as the searches, the cross-validation and the stored model see them."""

    errors: SensorErrors
    bands: Bands
    used: Ints
    mean: Floats  # of the training spectra, in the used bands
    light: Floats  # the signal in the signal-to-noise ratio; for gases, the background's
    # The bands, if any, that hold the logarithm of the light, less that of a reference image.
    logarithmic: Bools | bool = False
    averaged: float = 1.0  # pixels in each spectrum, which share a unit but not its noise
    # Each unit is corrected by known samples, which takes out what it does to the mean spectrum.
    is_transferred: bool = False
    draws: int | None = None  # readings of a small study to train on, if fewer than usual
    _shifts: dict[tuple[bytes, bytes], tuple[Filters, Floats]] = field(default_factory=dict)

    def for_quantity(self) -> "SimulatedSensor":
        """Return this sensor as it measures a quantity, for which every unit gets a transfer.

        A unit's gains and centres are constant, and so most of their effect is a mere bias. Bands
        that are chosen to bear that bias are far worse once it has been removed.
        """
        return replace(self, is_transferred=True, draws=_QUANTITY_DRAWS)

    def as_delivered(self, errors: SensorErrors) -> "SimulatedSensor":
        """Return a sensor with these errors, which no known samples have corrected."""
        return replace(self.with_errors(errors), is_transferred=False)

    def with_errors(self, errors: SensorErrors) -> "SimulatedSensor":
        """Return this sensor with other errors."""
        return replace(self, errors=errors, _shifts={})

    def noise(self, filters: Filters) -> Floats:
        """Return the standard deviation of the noise in each channel's output."""
        errors = self.errors
        if errors.snr:  # the noise of a logarithm is a share of 1, not of the light
            noise = np.abs(filters.apply(np.where(self.logarithmic, 1, self.light))) / errors.snr
        else:
            light = np.abs(filters.apply(self.light))
            noise = (errors.noise or 0.0) / np.where(self._are_logarithmic(filters), light, 1)
        return np.asarray(noise / np.sqrt(self.averaged))

    def _are_logarithmic(self, filters: Filters) -> Bools:
        """Return which filters give a logarithm, as those do whose bands all hold one."""
        return np.asarray(
            filters.apply(np.where(self.logarithmic, 0, np.ones_like(self.light))) == 0
        )

    def readings(
        self, pixels: TrainingSet, filters: Filters, copies: int | None = None
    ) -> TrainingSet:
        """Return the pixels as the filters' outputs, with the sensor's errors added.

        A shift of the centre, an error of the gain and noise are drawn for each reading and
        channel. With errors, a small set of pixels is read several times, or `copies` times if that
        is given. The first readings of all pixels come first, then the second, and so on.
        """
        if not self.errors:
            return replace(pixels, X=filters.apply(pixels.X))
        count = copies or copies_for(len(pixels.y), self.draws or _DRAWS)
        X, errors = pixels.X, self.errors
        pixels = copied(replace(pixels, X=filters.apply(X)), count)
        outputs, corrected = pixels.X, filters.apply(self.mean) * self.is_transferred
        if errors.centre:
            slopes, means = self._shifted(filters)
            shifts = normal_draws(pixels.identity, len(filters), 1)
            outputs = outputs + shifts * np.tile(slopes.apply(X - self.mean), (count, 1))
        if errors.centre and not self.is_transferred:
            outputs += np.transpose(
                [
                    np.interp(drawn, _SHIFTS, mean_changes)
                    for drawn, mean_changes in zip(shifts.T, means, strict=True)
                ]
            )
        if errors.gain:
            gains = errors.gain * normal_draws(pixels.identity, len(filters), 2)
            gains *= ~self._are_logarithmic(filters)  # there a gain cancels against the reference
            outputs = outputs + gains * (outputs - corrected)
        if errors.snr or errors.noise:
            outputs = outputs + self.noise(filters) * normal_draws(pixels.identity, len(filters), 3)
        return replace(pixels, X=outputs)

    def _shifted(self, filters: Filters) -> tuple[Filters, Floats]:
        """Return how the filters' outputs change when their centres shift.

        The first result gives the change to first order, for a shift of one standard deviation. The
        second gives the whole change for the mean spectrum, as filters × `_SHIFTS`.
        """
        if filters.key not in self._shifts:
            assert self.errors.centre
            matrix = filters.matrix(len(self.used))
            centres = matrix @ self.bands.positions[self.used]
            sizes = self.errors.centre.at(centres, self.bands.unit)
            up = shifted(self._segments, matrix, sizes)
            down = shifted(self._segments, matrix, -sizes)
            means = np.array(
                [
                    self._mean_at(np.flatnonzero(row), size * _SHIFTS) @ row[row != 0]
                    for row, size in zip(matrix, sizes, strict=True)
                ]
            )
            slopes = Filters.of_matrix((up - down) / 2, centres, sizes)
            self._shifts[filters.key] = slopes, means - (matrix @ self.mean)[:, None]
        return self._shifts[filters.key]

    def _mean_at(self, columns: Ints, shifts: Floats) -> Floats:
        """Return the mean spectrum at these bands after each shift, as shifts × columns.

        It follows straight lines between the bands, and continues them past the ends.
        """
        positions = self.bands.positions[self.used]
        distinct, first = np.unique(positions, return_index=True)
        # A band without neighbours shows no slope, so it is given the steepest that any shows.
        steepest = np.abs(np.diff(self.mean[first]) / np.diff(distinct)).max(initial=0)
        values = self.mean[columns] + steepest * shifts[:, None]
        for segment, line in self._lines:
            in_segment = np.isin(columns, segment.columns)
            here = positions[columns[in_segment]]
            values[:, in_segment] = (
                self.mean[columns[in_segment]] + line(here + shifts[:, None]) - line(here)
            )
        return np.asarray(values)

    @cached_property
    def _segments(self) -> list[Segment]:
        return segments(self.bands, self.used)

    @cached_property
    def _lines(self) -> list[tuple[Segment, Callable[[Floats], Floats]]]:
        lines = []
        for segment in self._segments:
            positions, first = np.unique(segment.positions, return_index=True)
            if len(positions) > 1:
                values = self.mean[segment.columns[first]]
                lines.append(
                    (segment, scipy.interpolate.make_interp_spline(positions, values, k=1))
                )
        return lines


def copies_for(count: int, draws: int) -> int:
    """Return how often to read each of `count` pixels, to make at most `draws` readings.

    The number is even, so that errors can come in opposite pairs. It is 1 if there are enough
    pixels without copies.
    """
    return min(2 * (draws // 2 // count), _MOST_COPIES) or 1


def copied(pixels: TrainingSet, count: int) -> TrainingSet:
    """Return `count` copies of the pixels. Each has a new identity, and stays in its group."""
    copy, rows = np.divmod(np.arange(count * len(pixels.y)), len(pixels.y))
    pixels = pixels.take(rows)
    return replace(pixels, identity=pixels.identity * _MOST_COPIES + copy, copies=count)


def normal_draws(identity: Ints, count: int, seed: int) -> Floats:
    """Return standard normal draws, as copies × channels, that depend on the identities.

    Each two copies get opposite draws (antithetic sampling), so that the errors do not correlate
    with the spectra.
    """
    uniform = uniform_hash((identity[:, None] >> 1) * count + np.arange(count), seed)
    return np.asarray(
        scipy.special.ndtri(uniform.clip(1e-9, 1 - 1e-9)) * (1 - 2 * (identity[:, None] & 1))
    )
