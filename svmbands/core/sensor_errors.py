"""How a built sensor differs from the instrument that made the recording."""

from dataclasses import dataclass

from svmbands.core.bands import Extent


@dataclass(frozen=True)
class SensorErrors:
    """Each is a standard deviation, independent from channel to channel.

    False if none is stated.
    """

    snr: float | None = None  # a channel's mean over the training spectra, over its noise
    noise: float | None = None  # or that noise in the data's unit
    gain: float = 0.0
    centre: Extent | None = None

    def __bool__(self) -> bool:
        return bool(self.snr or self.noise or self.gain or self.centre)

    def each_alone(self) -> dict[str, "SensorErrors"]:
        """Those that are stated, by their key in the config."""
        alone = {
            "sensor.snr": SensorErrors(snr=self.snr),
            "sensor.noise": SensorErrors(noise=self.noise),
            "sensor.gain_error": SensorErrors(gain=self.gain),
            "filters.tolerance": SensorErrors(centre=self.centre),
        }
        return {key: errors for key, errors in alone.items() if errors}
