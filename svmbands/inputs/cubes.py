"""A cube as a job is told of it, and the same cube opened with its bands in the run's order."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.image import Image
from svmbands.errors import InputError
from svmbands.io.cubes import CubeFile, open_cubes
from svmbands.io.labels import read_labels
from svmbands.preprocess.quality import blank_dead_pixels


@dataclass(frozen=True)
class Stamp:
    """What changes when a file does, even if an older one takes its place."""

    path: str
    size: int
    modified_ns: int


def stamps(files: tuple[Path, ...]) -> list[Stamp]:
    return [Stamp(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]


@dataclass(frozen=True)
class ImageRef:
    file: str  # as the config names it
    path: str
    dataset: str | None = None
    stamps: list[Stamp] = field(default_factory=list)

    def labels(self) -> Ints:
        return read_labels(Path(self.path), dataset=self.dataset).values


@dataclass(frozen=True)
class CubeRef(ImageRef):
    axes: str | None = None
    wavelengths: list[float] | str | None = None
    unit: str | None = None
    frame: int | None = None

    @property
    def name(self) -> str:
        """The file, with the data set and time step where it has several."""
        dataset = f":{self.dataset}" if self.dataset else ""
        return self.file + dataset + ("" if self.frame is None else f"[{self.frame + 1}]")

    def open_all(self) -> list[CubeFile]:
        """One cube for each time step in the file."""
        given = self.wavelengths
        return open_cubes(
            Path(self.path),
            dataset=self.dataset,
            axes=self.axes,
            wavelengths=Path(given) if isinstance(given, str) else given,
            unit=self.unit,
        )

    def open(self) -> CubeFile:
        return self.open_all()[self.frame or 0]


def bands_of(cube: CubeFile) -> Bands:
    return Bands(cube.shape[2], cube.wavelengths, cube.unit)


def band_order(bands: Bands, cube: CubeFile, first: str) -> Ints:
    """The cube's bands in the run's order, which the file `first` set."""
    theirs, everything = bands_of(cube), np.arange(bands.count)
    order = bands.locate(everything, theirs)
    same = np.array_equal(order, everything) or np.array_equal(order, everything[::-1])
    if theirs.count != bands.count or not same:
        raise InputError(
            f"{cube.path} has {theirs.span()}, but {first} has {bands.span()}, and their centres "
            "do not all match. All cubes need the same bands: check 'wavelengths' and 'unit', "
            "or resample them."
        )
    return order


def as_image(cube: CubeFile, columns: Ints) -> Image:
    """Only those bands of the file, with saturated and dead pixels as no-data."""

    def read(rows: slice) -> Floats:
        return blank_dead_pixels(cube.read(rows, columns, mask_saturated=True))

    return Image((*cube.shape[:2], len(columns)), read)


def open_image(ref: CubeRef, bands: Bands, used: Ints) -> Image:
    cube = ref.open()
    return as_image(cube, band_order(bands, cube, "the run's first cube")[used])
