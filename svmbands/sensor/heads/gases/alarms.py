"""When a score raises an alarm."""

from dataclasses import dataclass

from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection.clear import standing_alone
from svmbands.gas.detection.matched import Targets
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.limits import ScoredSample, alarm_threshold, gaussian_threshold


@dataclass(frozen=True)
class AlarmRule:
    """The thresholds at which a pixel's score raises an alarm, with and without a reference."""

    false_alarm_rate: float
    single_pixels: bool  # single pixels raise alarms, and not only clusters
    moving: bool  # the gases were computed, on cubes or rows that had no reference image
    on_table: bool  # the rule was set on a point spectrometer's rows
    threshold_alone: float
    threshold_with_reference: float

    @classmethod
    def fit(cls, clear: list[BackgroundSample], physics: Physics, targets: Targets) -> "AlarmRule":
        """Return the rule that gives the stated false-alarm rate on plume-free training pixels.

        If no training cube had a reference image, the threshold with one assumes Gaussian noise.
        """
        rate = physics.false_alarm_rate

        def threshold(samples: list[BackgroundSample]) -> float:
            scored = [ScoredSample.fit(each, targets, physics.radiance_model) for each in samples]
            return alarm_threshold(scored, rate)

        stand_alone = all(sample.stands_alone for sample in clear)
        if stand_alone:
            alone = threshold(clear)
            with_reference = gaussian_threshold(rate, len(physics.gases))
        else:
            alone = threshold(list(map(standing_alone, clear)))
            with_reference = threshold(clear)
        moving = stand_alone and physics.computed
        return cls(rate, physics.single_pixels, moving, clear[0].is_table, alone, with_reference)

    def threshold(self, has_reference: bool) -> float:
        """Return the threshold for a frame with a reference image, or for one that stands alone."""
        return self.threshold_with_reference if has_reference else self.threshold_alone
