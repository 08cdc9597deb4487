"""The head that gives each pixel, or each object, a value with its interval."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.base import Layer, Mapper, MapStrip, View, by_pixel
from svmbands.sensor.heads.surfaces.backdrop import Backdrop
from svmbands.sensor.heads.surfaces.novelty import Novelty
from svmbands.sensor.heads.surfaces.objects import ObjectMeans, ObjectRule, found_objects
from svmbands.sensor.inputs import Inputs
from svmbands.sensor.training_range import TrainingRange
from svmbands.solver.regressor import Regressor

OUTSIDE = 2  # its place in the legend
_BEYOND = 0.1  # of the range of the training values, by which a prediction may pass it


@dataclass(frozen=True, eq=False)
class QuantityHead:
    """A `Head`. Its classes tell whether a spectrum lies within the calibration."""

    kind: ClassVar[str] = "quantity"
    needs_whole_frames: ClassVar[bool] = False
    has_unknown: ClassVar[bool] = True

    heading: str
    preprocessing: Preprocessing
    regressor: Regressor
    half_width: float  # of the 90 % intervals
    value_range: Floats  # of the training values, as is the next
    spread: float
    trend: Floats  # each channel's slope with the value, and its output at the least
    offsets: Floats  # of this instrument's channels, from those of the one that was calibrated
    training_range: TrainingRange | None
    novelty: Novelty | None  # None if nothing is to be flagged
    backdrop: Backdrop | None = None
    objects: ObjectRule | None = None

    @property
    def finds_objects(self) -> bool:
        return self.objects is not None

    @property
    def legend(self) -> list[str]:
        return ["background" if self.backdrop else "no data", "within calibration", "outside"]

    @property
    def layers(self) -> dict[str, Layer]:
        notes = {"values": "", "low": "of the 90 % interval", "high": "of the 90 % interval"}
        layers = {key: Layer([self.heading], True, note, True) for key, note in notes.items()}
        return layers | {"outside": Layer([self.heading], is_written=False, is_single=True)}

    def check(self, given: Inputs, model_name: str) -> None:
        given.refuse_gas_options()

    def is_unlike_training(self, spectra: Floats, *, is_table: bool) -> bool:
        known, flags = self.training_range, self.novelty is not None
        return bool(known and known.refuses(spectra - self.offsets, is_table=is_table, flags=flags))

    def values(self, outputs: Floats) -> Floats:
        return self.regressor.predict(self.preprocessing.apply(outputs - self.offsets))

    def decide(self, outputs: Floats) -> Ints:
        return self.verdicts(outputs).classes

    def verdicts(self, outputs: Floats) -> MapStrip:
        """For spectra × channels, each on its own. A spectrum outside still gets its value."""
        outputs = np.asarray(outputs, dtype=float)
        known = has_data(outputs)
        if self.backdrop:
            known[known] = ~self.backdrop.holds(outputs[known] - self.offsets)
        values, outside = np.full(len(outputs), np.nan), np.zeros(len(outputs), dtype=bool)
        values[known] = self.values(outputs[known])
        if self.novelty:
            reach = (0.5 + _BEYOND) * np.ptp(self.value_range) + self.half_width
            outside[known] = self.novelty.ratios(outputs[known] - self.offsets) > 1
            outside |= np.abs(values - self.value_range.mean()) > reach
        return self._strip(values, outside)

    def mapper(self, views: list[View], backgrounds: list[View]) -> Mapper:
        def strips(view: View) -> Iterator[MapStrip]:
            if self.objects is None or view.is_table:
                return by_pixel(view.image, view.image.strips(share=4), self.verdicts)
            return self._by_object(view, self.objects)

        return strips

    def _strip(self, values: Floats, outside: Bools) -> MapStrip:
        ends = {"low": values - self.half_width, "high": values + self.half_width}
        layers = {"values": values, **ends, "outside": outside}
        classes = np.where(outside, OUTSIDE, np.isfinite(values)).astype(np.uint8)
        return MapStrip(classes, {key: each[..., None] for key, each in layers.items()})

    def _by_object(self, view: View, rule: ObjectRule) -> Iterator[MapStrip]:
        """The calibration holds for mean spectra, so each object's pixels get its value."""
        image = Image(view.image.shape, lambda rows: view.image.read(rows) - self.offsets).cached()
        strips = list(image.strips(share=4))
        found = ObjectMeans.of(image, strips, rule, self.backdrop)
        classes, layers = replace(self, backdrop=None).verdicts(found.means + self.offsets)
        values, names = layers["values"][:, 0], [self.legend[each] for each in classes]
        objects = found_objects(found.numbers, names, np.nan * values)
        view.objects.extend(
            replace(each, value=value, low=value - self.half_width, high=value + self.half_width)
            for each, value in zip(objects, values.tolist(), strict=True)
        )
        values = np.append([np.nan] * 3, values)
        outside = np.append([False, False, True], classes == OUTSIDE)
        for places in map(found.places, strips):
            yield self._strip(values[places], outside[places])
