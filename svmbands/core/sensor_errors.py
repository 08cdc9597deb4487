"""How a built sensor differs from the instrument that made the recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high, median_low

from svmbands.core.bands import Extent

USUAL_GAIN_ERROR = 0.03  # where none is stated; a real board of LEDs was 4 to 11 % off


@dataclass(frozen=True)
class SensorErrors:
    """A sensor's errors. Each is a standard deviation, independent from channel to channel.

    The object counts as false if no error is stated.
    """

    snr: float | None = None  # a channel's mean in the training spectra, divided by its noise
    noise: float | None = None  # in place of `snr`: the noise in the data's unit
    gain: float = 0.0
    centre: Extent | None = None

    def __bool__(self) -> bool:
        return bool(self.snr or self.noise or self.gain or self.centre)

    def each_alone(self) -> dict[str, "SensorErrors"]:
        """Return each stated error as a sensor's only error, by its key in the config."""
        alone = {
            "sensor.snr": SensorErrors(snr=self.snr),
            "sensor.noise": SensorErrors(noise=self.noise),
            "sensor.gain_error": SensorErrors(gain=self.gain),
            "filters.tolerance": SensorErrors(centre=self.centre),
        }
        return {key: errors for key, errors in alone.items() if errors}


@dataclass(frozen=True)
class SensorRequirements:
    """The sensor requirements of a stored model: the worst of each error that it tolerates.

    Each figure holds if that error is the sensor's only one.
    """

    snr: float
    noise: float  # the noise that gives this `snr` in the faintest channel
    gain_error: float
    centre_error: float  # in the bands' unit

    def at_least_as_strict(self, others: Sequence["SensorRequirements"]) -> "SensorRequirements":
        """Return these needs, each tightened to the median of the others where that is stricter."""
        snr = max(self.snr, median_high(each.snr for each in others))
        return SensorRequirements(
            snr=snr,
            noise=float(f"{self.noise * self.snr / snr:.2g}"),
            gain_error=min(self.gain_error, median_low(each.gain_error for each in others)),
            centre_error=min(self.centre_error, median_low(each.centre_error for each in others)),
        )
