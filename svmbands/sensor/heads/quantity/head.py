"""The head that gives each pixel, or each object, a value with its interval."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.preprocess.quality import has_data
from svmbands.selection.prediction_intervals import PredictionIntervals
from svmbands.sensor.heads.base import FoundObject, Layer, MapStrip
from svmbands.sensor.heads.quantity.batch_test import BatchShiftTest
from svmbands.sensor.heads.surfaces.surface import SurfaceHead
from svmbands.solver.regressor import Regressor

OUTSIDE = 2  # its place in the legend
_BEYOND = 0.1  # a prediction may pass the range of the training values by this share of it


@dataclass(frozen=True, eq=False, kw_only=True)
class QuantityHead(SurfaceHead):
    """The `Head` of one quantity. Its classes tell whether a spectrum is within the calibration."""

    kind: ClassVar[str] = "quantity"
    has_unknown: ClassVar[bool] = True

    heading: str
    regressor: Regressor
    intervals: PredictionIntervals
    value_range: Floats  # the least and the greatest training value
    spread: float  # the standard deviation of the training values
    trend: Floats  # 2 × channels: the slope with the value, and the output at the least value
    offsets: Floats  # how much more this instrument's channels read than the calibrated one's
    batch_test: BatchShiftTest | None  # None before format 10

    @property
    def has_novelty_test(self) -> bool:
        """Return whether it has a novelty test, by which it marks spectra as `outside`."""
        return self.novelty is not None

    @property
    def legend(self) -> list[str]:
        """Return the names for a pixel without a value, within the calibration, and outside it."""
        return [self._blank_name, "within calibration", "outside"]

    @property
    def layers(self) -> dict[str, Layer]:
        """Return the layers of the value, the ends of its interval, and the flag `outside`."""
        notes = {"values": "", "low": "of the 90 % interval", "high": "of the 90 % interval"}
        layers = {key: Layer([self.heading], True, note) for key, note in notes.items()}
        return layers | {"outside": Layer([self.heading], is_written=False)}

    @property
    def calibrated_range(self) -> Floats:
        """Return the range of the training values, with the margin that predictions may use."""
        return np.asarray(self.value_range + _BEYOND * np.ptp(self.value_range) * np.array([-1, 1]))

    @property
    def accepted_range(self) -> Floats:
        """Return the predictions beyond which a spectrum is `outside`, if the head tests that."""
        return np.asarray(
            self.calibrated_range + self.intervals.mean_half_width * np.array([-1, 1])
        )

    def all_outside(self, found: MapStrip) -> MapStrip:
        """Return the same verdicts on some spectra, with each that has a value marked `outside`."""
        values = found.layers["values"][..., 0]
        return self._strip(values, np.isfinite(values))

    def values(self, outputs: Floats) -> Floats:
        """Return the value for each of these spectra × channels."""
        return self.regressor.predict(self.preprocessing.apply(outputs - self.offsets))

    def verdicts(self, outputs: Floats) -> MapStrip:
        """Return each spectrum's value and interval, and whether it is outside the calibration.

        A spectrum outside the calibration still gets its value.
        """
        outputs = np.asarray(outputs, dtype=float)
        known = has_data(outputs)
        if self.backdrop:
            known[known] = ~self.backdrop.holds(outputs[known] - self.offsets)
        values, outside = np.full(len(outputs), np.nan), np.zeros(len(outputs), dtype=bool)
        values[known] = self.values(outputs[known])
        if self.novelty:
            low, high = self.accepted_range
            outside[known] = self.novelty.ratios(outputs[known] - self.offsets) > 1
            outside |= (values < low) | (values > high)
        return self._strip(values, outside)

    def _strip(self, values: Floats, outside: Bools) -> MapStrip:
        half_width = self.intervals.half_width(values)
        ends = {"low": values - half_width, "high": values + half_width}
        layers = {"values": values, **ends, "outside": outside}
        classes = np.where(outside, OUTSIDE, np.isfinite(values)).astype(np.uint8)
        return MapStrip(classes, {key: each[..., None] for key, each in layers.items()})

    def _as_trained(self, outputs: Floats) -> Floats:
        return outputs - self.offsets

    def _for_means(self) -> "QuantityHead":
        return replace(self, backdrop=None, offsets=np.zeros(len(self.offsets)))

    def _blank_verdicts(self) -> MapStrip:
        return self._strip(np.full(3, np.nan), np.array([False, False, True]))

    def _described(self, found: FoundObject, layers: dict[str, Floats]) -> FoundObject:
        value, low, high = (float(layers[key][0]) for key in ("values", "low", "high"))
        return replace(found, value=value, low=low, high=high)
