"""What `predict` and the model's file ask of a head."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.sensor.inputs import Inputs
from svmbands.sensor.training_range import TrainingRange


class MapStrip(NamedTuple):
    """Some rows of a map."""

    classes: Ints  # indices into the head's legend
    layers: dict[str, NDArray[Any]]  # rows × columns × each layer's names


class Layer(NamedTuple):
    """An image beside the classes. It fills the field of `Prediction` that has its key."""

    names: list[str]
    is_written: bool = True  # to a file of its own
    note: str = ""  # for that file's header


@dataclass(frozen=True)
class FoundObject:
    """A grain or fruit in a frame: its centre and area in pixels, and the verdict on it."""

    row: float
    column: float
    area: int
    name: str
    probability: float  # NaN for a quantity, which fills the fields below instead
    value: float | None = None
    low: float | None = None
    high: float | None = None
    quantities: dict[str, tuple[float, float, float]] | None = None  # for each of several


def by_pixel(
    image: Image, strips: Iterable[slice], verdicts: Callable[[Floats], MapStrip]
) -> Iterator[MapStrip]:
    """Yield a map strip by strip, by calling `verdicts` on each strip's spectra × channels."""
    for strip in map(image.read, strips):
        classes, layers = verdicts(strip.reshape(-1, strip.shape[2]))
        layers = {key: each.reshape(*strip.shape[:2], -1) for key, each in layers.items()}
        yield MapStrip(classes.reshape(strip.shape[:2]), layers)


def unknown_name(names: list[str]) -> str:
    """Return "unknown", with "other" put before it until it is none of these names."""
    unknown = "unknown"
    while unknown in names:
        unknown = f"other {unknown}"
    return unknown


class FilteredInput(NamedTuple):
    """A cube, or a table as an image of one column, as the sensor sees it."""

    path: Path
    image: Image  # of the filters' outputs
    notices: list[Notice]
    objects: list[FoundObject]
    limits: dict[str, float]  # the detection limit of each gas
    is_table: bool = False  # each spectrum stands alone
    clear: Bools | None = None  # the pixels that are known to be free of gas


# A mapper yields the strips of a view's map. It also adds its warnings, objects and limits to the
# view, at the latest after the last strip.
Mapper: TypeAlias = Callable[[FilteredInput], Iterator[MapStrip]]


class Head(Protocol):
    """The part of a stored model that turns the filters' outputs into the layers of a map."""

    kind: ClassVar[str]  # its name in model.h5
    needs_whole_frames: ClassVar[bool]  # else it takes each pixel alone

    @property
    def has_unknown(self) -> bool:
        """Return whether the last entry of the legend is for spectra that it does not know."""

    @property
    def finds_objects(self) -> bool:
        """Return whether it parts a frame into objects, and gives a verdict on each."""

    @property
    def training_range(self) -> TrainingRange | None:
        """Return the range of the training spectra. Some models before format 3 have none."""

    @property
    def legend(self) -> list[str]:
        """Return the names that the numbers in a map stand for, from 0."""

    @property
    def layers(self) -> dict[str, Layer]:
        """Return the images that go beside the classes, by their field of `Prediction`."""

    def check(self, given: Inputs, model_name: str) -> None:
        """Refuse the inputs that it cannot take."""

    def is_unlike_training(self, spectra: Floats, *, is_table: bool) -> bool:
        """Return whether these spectra are too unlike the training data for the model to hold."""

    def decide(self, outputs: Floats) -> Ints:
        """Return each spectrum's index into the legend, judging each on its own.

        The spectra are in the form in which the dataset holds them. In a study of one gas, the
        class of clear pixels has the index after the gas's, though a map never shows it.
        """

    def mapper(self, views: list[FilteredInput], backgrounds: list[FilteredInput]) -> Mapper:
        """Return the function that maps any one of these views."""
