"""Whether a new cube is as bright as the training pixels were."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Floats

_ENDS = (0.02, 0.98)  # quantiles, which a few faulty pixels do not move
_GAIN = 1.3  # weather and season change thermal radiance by about this much
_MARGIN = 0.25  # of the training range; classes spread this far past what a sample shows
_FEWEST_INSIDE = 0.05  # of a cube's pixels; it may show little of what was trained on
_OTHER_UNIT = 20  # as a ratio; no lamp or material changes a reading so much
_FEWEST_PIXELS = 30  # fewer show no range


@dataclass(frozen=True, eq=False)
class TrainingRange:
    """The range of the training pixels in each kept band, as they were read."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, spectra: Floats) -> "TrainingRange":
        return cls(*np.quantile(spectra, _ENDS, axis=0))

    def refuses(self, spectra: Floats, *, is_table: bool, flags: bool) -> bool:
        """For surfaces. A model that `flags` unlike spectra refuses only another unit."""
        differs = self.differs(spectra, weather=False) or (is_table and self.is_far_from(spectra))
        return differs and not (flags and 1 / _OTHER_UNIT < self.ratio(spectra) < _OTHER_UNIT)

    def differs(self, spectra: Floats, *, weather: bool) -> bool:
        """A cube may show other classes in other shares, but then one end of its range stays.

        With `weather`, the whole scene may also have warmed or cooled.
        """
        if len(spectra) < _FEWEST_PIXELS:
            return False
        theirs = TrainingRange.of(spectra)
        margin = _MARGIN * (self.high - self.low)
        low, high = self.low - margin, self.high + margin
        if weather:
            low = np.minimum(low, self.low / _GAIN)
            high = np.maximum(high, self.high * _GAIN)
        if ((spectra >= low) & (spectra <= high)).all(axis=1).mean() < _FEWEST_INSIDE:
            return True
        ours = np.array([self.low, self.high])
        new = np.array([theirs.low, theirs.high])
        # An end near zero, such as deep shadow, shows no gain.
        blind = np.abs(ours) < margin
        gains = new / np.where(ours == 0, np.inf, ours)
        beyond = (np.abs(new - ours) > margin / 2) & ((new < self.low) | (new > self.high))
        shifted = [(each | blind).all(axis=0) for each in (gains > _GAIN, gains < 1 / _GAIN)]
        return any(
            2 * (each & (beyond & ~blind).any(axis=0)).sum() > len(margin) for each in shifted
        )

    def is_far_from(self, spectra: Floats) -> bool:
        """Even a few spectra show it if each lies a whole range outside this one."""
        span = self.high - self.low
        outside = ((spectra < self.low - span) | (spectra > self.high + span)).any(axis=1)
        return bool(len(spectra) and outside.all())

    def ratio(self, spectra: Floats) -> float:
        """How many times as large their values are."""
        theirs = TrainingRange.of(spectra)
        sizes = [np.abs([each.low, each.high]).mean() for each in (theirs, self)]
        return float(sizes[0] / (sizes[1] + 1e-300))
