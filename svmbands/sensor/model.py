"""The stored model, and its map of a new cube."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.filters import Filters
from svmbands.core.image import Image
from svmbands.core.pixels import Target
from svmbands.core.provenance import Reading
from svmbands.core.version import __version__
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.signatures import GasSignatures
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.quality import has_data
from svmbands.sensor.backdrop import Backdrop
from svmbands.sensor.sensing import Sensing
from svmbands.sensor.training_range import TrainingRange
from svmbands.solver.classifier import Classifier

UNKNOWN = "unknown"


class MapStrip(NamedTuple):
    """Some rows of a map."""

    classes: Ints  # from 1; 0 is background or no data
    scores: Floats  # rows × columns × `SensorModel.names`
    amounts: Floats  # rows × columns × `SensorModel.measured`
    present: Bools  # rows × columns × `SensorModel.gases`


@dataclass(frozen=True, eq=False)
class SensorModel:
    """An instrument that has only `filters`, and what it makes of a cube."""

    classes: list[str]  # the classifier's; a lone gas is followed by the plume-free class
    bands: Bands
    filters: Filters
    preprocessing: Preprocessing  # of the filters' outputs
    classifier: Classifier
    target: Target
    simulated: bool
    calibration: Sensing | None = None  # for gases, from format 2 on
    level: TrainingRange | None = None  # from format 3 on
    version: str = __version__
    reading: Reading = field(default_factory=Reading)  # from format 5 on, as is the next
    backdrop: Backdrop | None = None

    @property
    def sensing(self) -> Sensing:
        return self.calibration or Sensing.uncalibrated(Targets.plain(self.gas.signatures))

    @property
    def registers(self) -> bool:
        """Whether it undoes a camera's motion. A model of format 1 keeps the maps that it gave."""
        return self.calibration is not None

    @property
    def marks_unknown(self) -> bool:
        """Whether it tells mixtures and intruders from single gases, as from format 3 on."""
        return bool(self.calibration and self.calibration.shapes)

    @property
    def gases(self) -> list[str]:
        return self.classes[: len(self.sensing.spectra)] if self.target == "plume" else []

    @property
    def names(self) -> list[str]:
        """What a map can show."""
        if not self.marks_unknown:
            return self.gases or self.classes
        unknown = UNKNOWN
        while unknown in self.gases:
            unknown = f"other {unknown}"
        return [*self.gases, unknown]

    @property
    def measured(self) -> list[int]:
        """The gases whose amounts are known in ppm·m."""
        spectra = self.calibration.spectra if self.calibration else []
        return [gas for gas, each in enumerate(spectra) if each and each.quantitative]

    def map_scene(self, image: Image) -> Iterator[MapStrip]:
        """`image` holds the filters' outputs."""
        for rows in image.strips(share=2 + len(self.classes) // image.shape[2]):
            strip = image.read(rows)
            valid = has_data(strip)
            scores = np.full((*valid.shape, len(self.classes)), np.nan, dtype=np.float32)
            classes = np.zeros(valid.shape, dtype=np.uint8)
            votes = self.classifier.votes(self.preprocessing.apply(strip[valid]))
            scores[valid], classes[valid] = votes, 1 + votes.argmax(axis=1)
            if self.backdrop:
                classes[valid] *= ~self.backdrop.holds(strip[valid])
            yield MapStrip(classes, scores, scores[..., :0], valid[..., None][..., :0])

    @property
    def gas(self) -> GasSignatures:
        gas = self.preprocessing.step(GasSignatures)
        assert gas is not None
        return gas
