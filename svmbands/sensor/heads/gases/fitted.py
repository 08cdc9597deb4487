"""What training has fitted for a model of gases. The maps use it, and the head builds on it."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.image import Image
from svmbands.core.numerics import median
from svmbands.gas.detection import clutter
from svmbands.gas.detection.anchor import ClearSpectrum
from svmbands.gas.detection.clear_cells import DetectorSettings
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.shapes import GasShapes
from svmbands.gas.detection.signatures import GasSignatures
from svmbands.gas.physics.absorber import Absorber
from svmbands.gas.physics.limits import ScoredSample, detection_limit
from svmbands.gas.physics.radiance import RadianceModel
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.gases.alarms import AlarmRule
from svmbands.solver.classifier import Classifier


@dataclass(frozen=True, eq=False)
class FittedGases:
    """The data by which gases are found, named and measured, all in the sensor's channels."""

    classes: list[str]  # the classifier's; a lone gas is followed by the plume-free class
    preprocessing: Preprocessing  # of residuals
    classifier: Classifier
    radiance_model: RadianceModel
    targets: Targets
    shapes: GasShapes
    spectra: list[Absorber | None]  # one for each gas
    alarms: AlarmRule
    training: ClearSpectrum | None  # the plume-free training pixels; None before format 8

    @property
    def gases(self) -> list[str]:
        """Return the names of the gases, without any plume-free class."""
        return self.classes[: len(self.spectra)]

    @property
    def measured(self) -> list[int]:
        """Return the indices of the gases whose amounts are known in ppm·m."""
        return [gas for gas, each in enumerate(self.spectra) if each and each.quantitative]

    @property
    def signatures(self) -> GasSignatures:
        """Return the preprocessing step that holds the gases' signatures and matched filters."""
        signatures = self.preprocessing.step(GasSignatures)
        assert signatures is not None
        return signatures

    @property
    def detector_settings(self) -> DetectorSettings:
        """Return the settings with which a detector looks for these gases."""
        rate = self.alarms.false_alarm_rate
        return DetectorSettings(
            self.targets,
            self.radiance_model,
            rate,
            self.shapes,
            self.alarms.moving,
            self.training,
        )

    @property
    def can_reject_other_changes(self) -> bool:
        """Return whether the channels are enough to tell a gas from other changes.

        Two bands of reflected light are not enough, since one of them is needed to cancel shade.
        """
        return len(self.targets.signatures.T) - int(self.radiance_model.logarithmic.any()) > 1

    def is_filled_with_gas(self, frame: Image) -> bool:
        """Return whether the frame's median spectrum reads as gas.

        Gas then fills most of the frame, and a reference image made of it would hold some.
        """
        view = frame.view()
        pixels = clutter.sample(view, has_data(view))
        return bool(len(pixels)) and self.reads_as_gas(median(pixels))

    def reads_as_gas(self, spectrum: Floats) -> bool:
        """Return whether this signal differs from the plume-free training data as a gas would."""
        known, threshold = self.training, self.alarms.threshold_alone
        return known is not None and known.gas_in(spectrum, self.targets, threshold) is not None

    def limits_over(self, clear: ScoredSample, threshold: float) -> dict[str, float]:
        """Return each gas's detection limit over these plume-free pixels, or infinity if none.

        The limit is the least amount at which nine in ten pixels score above the threshold.
        """
        pairs = enumerate(zip(self.spectra, self.targets.signatures, strict=True))
        found = (
            detection_limit([clear], gas, absorber or signature, threshold)
            for gas, (absorber, signature) in pairs
        )
        return {gas: limit or np.inf for gas, limit in zip(self.gases, found, strict=True)}
