"""The head that gives each pixel of a surface a class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.image import Image
from svmbands.errors import InputError
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.backdrop import Backdrop
from svmbands.sensor.heads.base import Layer, Mapper, MapStrip, View
from svmbands.sensor.inputs import Inputs
from svmbands.sensor.training_range import TrainingRange
from svmbands.solver.classifier import Classifier


@dataclass(frozen=True, eq=False)
class ClassHead:
    """A `Head`."""

    kind: ClassVar[str] = "classes"
    needs_whole_frames: ClassVar[bool] = False
    has_unknown: ClassVar[bool] = False

    classes: list[str]
    preprocessing: Preprocessing
    classifier: Classifier
    training_range: TrainingRange | None
    backdrop: Backdrop | None

    @property
    def legend(self) -> list[str]:
        return ["background" if self.backdrop else "no data", *self.classes]

    @property
    def layers(self) -> dict[str, Layer]:
        return {"scores": Layer(self.classes)}

    def check(self, given: Inputs, model_name: str) -> None:
        if given.plume_free:
            raise InputError("This model is not for gases, so it takes no background. Omit it.")

    def is_unlike_training(self, spectra: Floats, *, is_table: bool) -> bool:
        known = self.training_range
        if known is None:
            return False
        return known.differs(spectra, weather=False) or (is_table and known.is_far_from(spectra))

    def mapper(self, views: list[View], backgrounds: list[View]) -> Mapper:
        return lambda view: self._strips(view.image)

    def _strips(self, image: Image) -> Iterator[MapStrip]:
        for rows in image.strips(share=2 + len(self.classes) // image.shape[2]):
            strip = image.read(rows)
            valid = has_data(strip)
            votes = self.classifier.votes(self.preprocessing.apply(strip[valid]))
            scores = np.full((*valid.shape, len(self.classes)), np.nan, dtype=np.float32)
            scores[valid] = votes
            classes = np.zeros(valid.shape, dtype=np.uint8)
            classes[valid] = 1 + votes.argmax(axis=1)
            if self.backdrop:
                classes[valid] *= ~self.backdrop.holds(strip[valid])
            yield MapStrip(classes, {"scores": scores})
