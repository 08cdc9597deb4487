"""What the heads of classes and of a quantity share: the backdrop, `unknown` and objects."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.image import Image
from svmbands.preprocess.chain import Preprocessing
from svmbands.sensor.heads.base import FilteredInput, FoundObject, Layer, Mapper, MapStrip, by_pixel
from svmbands.sensor.heads.surfaces.backdrop import Backdrop
from svmbands.sensor.heads.surfaces.novelty import Novelty
from svmbands.sensor.heads.surfaces.objects import ObjectMeans, ObjectRule, found_objects
from svmbands.sensor.inputs import Inputs
from svmbands.sensor.training_range import TrainingRange


@dataclass(frozen=True, eq=False, kw_only=True)
class SurfaceHead(ABC):
    """A `Head` that judges each pixel alone, or each object. A subclass adds the model."""

    kind: ClassVar[str]
    needs_whole_frames: ClassVar[bool] = False

    preprocessing: Preprocessing
    training_range: TrainingRange | None
    novelty: Novelty | None  # None if nothing is to be rejected
    backdrop: Backdrop | None = None
    objects: ObjectRule | None = None

    @property
    @abstractmethod
    def legend(self) -> list[str]:
        """Return what the numbers in a map stand for, from 0."""

    @property
    @abstractmethod
    def layers(self) -> dict[str, Layer]:
        """Return the images that go beside the classes."""

    @property
    @abstractmethod
    def has_unknown(self) -> bool:
        """Return whether the last of its legend is for spectra that it does not know."""

    @property
    @abstractmethod
    def has_novelty_test(self) -> bool:
        """Return whether it marks a spectrum that is unlike the training spectra."""

    @abstractmethod
    def verdicts(self, outputs: Floats) -> MapStrip:
        """Return the verdict on each of these spectra × channels, on its own."""

    @abstractmethod
    def _blank_verdicts(self) -> MapStrip:
        """Return the verdicts on three pixels: without data, of the backdrop, and in no object."""

    @abstractmethod
    def _described(self, found: FoundObject, layers: dict[str, Floats]) -> FoundObject:
        """Return the object with what these layers, of its mean spectrum, say of it."""

    @property
    def finds_objects(self) -> bool:
        """Return whether the head has a rule for parting a frame into objects."""
        return self.objects is not None

    def check(self, given: Inputs, model_name: str) -> None:
        """Refuse a background or a mask of clear pixels, which only a model of gases takes."""
        given.refuse_gas_options()

    def is_unlike_training(self, spectra: Floats, *, is_table: bool) -> bool:
        """Return whether the training range refuses these spectra, once offsets are removed."""
        known, spectra = self.training_range, self._as_trained(spectra)
        return bool(
            known and known.refuses(spectra, is_table=is_table, flags=self.has_novelty_test)
        )

    def decide(self, outputs: Floats) -> Ints:
        """Return the classes of the `verdicts` on these spectra."""
        return self.verdicts(outputs).classes

    def mapper(self, views: list[FilteredInput], backgrounds: list[FilteredInput]) -> Mapper:
        """Return a mapper that judges a frame's objects if it has a rule, or else each pixel."""

        def strips(view: FilteredInput) -> Iterator[MapStrip]:
            if self.objects is None or view.is_table:
                return self._by_pixel(view.image)
            return self._by_object(view, self.objects)

        return strips

    @property
    def _blank_name(self) -> str:
        return "background" if self.backdrop else "no data"

    def _as_trained(self, outputs: Floats) -> Floats:
        """Return the outputs as the training instrument would have given them."""
        return outputs

    def _strips(self, image: Image) -> Iterator[slice]:
        return image.strips(share=4)

    def _by_pixel(self, image: Image) -> Iterator[MapStrip]:
        return by_pixel(image, self._strips(image), self.verdicts)

    def _by_object(self, view: FilteredInput, rule: ObjectRule) -> Iterator[MapStrip]:
        """Give each object's pixels the verdict on its mean spectrum."""
        image = Image(view.image.shape, lambda rows: self._as_trained(view.image.read(rows)))
        image = image.cached()
        strips = list(self._strips(image))
        found = ObjectMeans.of(image, strips, rule, self.backdrop, self._classifier_of_means())
        classes, layers = self._for_means().verdicts(found.means)

        names = [self.legend[each] for each in classes]
        for number, each in enumerate(found_objects(found.numbers, names, np.nan * classes)):
            view.objects.append(self._described(each, {k: v[number] for k, v in layers.items()}))

        blank = self._blank_verdicts()
        classes = np.append(blank.classes, classes).astype(np.uint8)
        layers = {key: np.vstack([blank.layers[key], each]) for key, each in layers.items()}
        for places in map(found.places, strips):
            yield MapStrip(classes[places], {key: each[places] for key, each in layers.items()})

    def _classifier_of_means(self) -> Callable[[Floats], Ints] | None:
        """Return the function that gives mean spectra a trained class or 0. A quantity has none."""
        return None

    def _for_means(self) -> "SurfaceHead":
        """Return the head for objects' mean spectra, which need no offsets and are not backdrop."""
        return replace(self, backdrop=None)
