"""The part of a stored model that finds gases and measures them."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection.clear import standing_alone
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.shapes import GasShapes
from svmbands.gas.physics.absorber import Absorber
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.limits import ScoredSample, alarm_threshold, gaussian_threshold
from svmbands.gas.physics.radiance import RadianceModel


@dataclass(frozen=True, eq=False)
class Sensing:
    """All on the kept bands."""

    light: RadianceModel
    targets: Targets
    spectra: list[Absorber | None]  # one a gas
    false_alarm_rate: float
    single_pixels: bool  # raise alarms as well as clusters do
    moving: bool  # it was trained on cubes that each stood alone
    threshold_alone: float
    threshold_with_reference: float
    shapes: GasShapes | None = None  # from format 3 on; without them, nothing is unknown

    @classmethod
    def fit(cls, clear: list[BackgroundSample], physics: Physics, targets: Targets) -> "Sensing":
        """Set the thresholds on plume-free training pixels."""
        rate, alone = physics.false_alarm_rate, all(sample.stands_alone for sample in clear)
        moving = alone and physics.computed

        def threshold(samples: list[BackgroundSample]) -> float:
            return alarm_threshold(
                [ScoredSample.fit(s, targets, physics.light) for s in samples], rate
            )

        own, gaussian = threshold(clear), gaussian_threshold(rate, len(physics.gases))
        return cls(
            *(physics.light, targets, physics.gases, rate, physics.single_pixels, moving),
            threshold_alone=own if alone else threshold(list(map(standing_alone, clear))),
            threshold_with_reference=gaussian if alone else own,
        )

    @classmethod
    def uncalibrated(cls, targets: Targets) -> "Sensing":
        """For a model of format 1, which holds only the signatures, and marks only clusters."""
        (n_gases, n_bands), rate = targets.signatures.shape, 1e-3
        threshold, spectra = gaussian_threshold(rate, n_gases), [None] * n_gases
        return cls(
            RadianceModel.unknown(n_bands),
            targets,
            [*spectra],
            rate,
            False,
            False,
            threshold,
            threshold,
        )

    def threshold(self, has_reference: bool) -> float:
        return self.threshold_with_reference if has_reference else self.threshold_alone

    def caution(self, has_reference: bool) -> float:
        """How much heavier than Gaussian the tail of the scores was."""
        gaussian = gaussian_threshold(self.false_alarm_rate, len(self.spectra))
        return float(np.maximum(1, self.threshold(has_reference) / gaussian))
