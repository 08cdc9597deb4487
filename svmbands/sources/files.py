"""Users' files as a job is told of them, and opened with their bands in the study's order."""

import hashlib
import os
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.filters import Filters
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.core.progress import counted
from svmbands.core.provenance import Provenance
from svmbands.errors import InputError
from svmbands.io.cube import CubeFile, open_cubes
from svmbands.io.labels import LabelImage, read_labels
from svmbands.preprocess.calibration import reflectance
from svmbands.preprocess.quality import blank_dead_pixels, live_bands
from svmbands.sources.screen import read_screened, wild_notices


@dataclass(frozen=True)
class Stamp:
    """What changes when a file does, even if an older one takes its place."""

    path: str
    size: int
    modified_ns: int


def stamps(files: tuple[Path, ...]) -> list[Stamp]:
    return [Stamp(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]


@dataclass(frozen=True)
class FileRef:
    """A file that the config names, not yet opened."""

    file: str  # as the config names it
    path: str
    dataset: str | None = None
    stamps: list[Stamp] = field(default_factory=list)

    def labels_on(self, cube: CubeFile) -> LabelImage:
        return read_labels(Path(self.path), dataset=self.dataset).on(cube)


@dataclass(frozen=True)
class CubeRef(FileRef):
    """One cube in such a file, with the config's hints for reading it."""

    axes: str | None = None
    wavelengths: list[float] | str | None = None
    unit: str | None = None
    frame: int | None = None
    white: "CubeRef | None" = None  # the references; `stamps` holds theirs too
    dark: "CubeRef | None" = None
    no_data: list[float] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The file, with the data set and time step where it has several."""
        dataset = f":{self.dataset}" if self.dataset else ""
        return self.file + dataset + ("" if self.frame is None else f"[{self.frame + 1}]")

    def open_all(self) -> list[CubeFile]:
        """One cube for each time step in the file."""
        given = self.wavelengths
        hints = (
            self.dataset,
            self.axes,
            tuple(given) if isinstance(given, list) else given,
            self.unit,
        )
        # The stamps show whether a file that was opened before is still the same.
        opener = _open if self.stamps else _open.__wrapped__
        return opener(self.path, *hints, tuple(self.no_data), tuple(self.stamps))

    def identity(self, cube: CubeFile) -> tuple[object, ...]:
        """Equal for the same data, by whatever path or link it was reached."""
        data = cube.data_file.stat()
        return data.st_dev, data.st_ino, self.dataset, self.frame

    def open(self) -> CubeFile:
        return self.open_all()[self.frame or 0]

    def open_with_references(self) -> tuple[CubeFile, CubeFile | None, CubeFile | None]:
        white, dark = (each.open() if each else None for each in (self.white, self.dark))
        return self.open(), white, dark


@lru_cache(maxsize=4)  # a cube, its two references and one more
def _open(
    path: str,
    dataset: str | None,
    axes: str | None,
    centres: tuple[float, ...] | str | None,
    unit: str | None,
    no_data: tuple[float, ...],
    stamps: tuple[Stamp, ...],
) -> list[CubeFile]:
    """Remembered, or a file of n time steps would be opened n times, and give n² cubes."""
    wavelengths = Path(centres) if isinstance(centres, str) else centres
    cubes = open_cubes(Path(path), dataset=dataset, axes=axes, wavelengths=wavelengths, unit=unit)
    return [cube.with_no_data(no_data) for cube in cubes]


def bands_of(cube: CubeFile) -> Bands:
    return Bands(cube.shape[2], cube.wavelengths, cube.unit, cube.widths)


def band_order(bands: Bands, cube: CubeFile, first: str = "the first cube") -> Ints:
    """The cube's bands in the study's order, which the file `first` set."""
    return order_among(bands, bands_of(cube), str(cube.path), first)


def order_among(bands: Bands, theirs: Bands, name: str, first: str) -> Ints:
    everything = np.arange(bands.count)
    order = bands.locate(everything, theirs)
    same = np.array_equal(order, everything) or np.array_equal(order, everything[::-1])
    if theirs.count != bands.count or not same:
        raise InputError(
            f"{name} has {theirs.span()}, but {first} has {bands.span()}, and their centres "
            "do not all match. All files need the same bands: check 'wavelengths' and 'unit', "
            "or resample them."
        )
    return order


def as_image(cube: CubeFile, columns: Ints) -> Image:
    """Only those bands of the file, with saturated, wild and dead pixels as no-data."""

    def read(rows: slice) -> Floats:
        return blank_dead_pixels(read_screened(cube, rows, columns))

    return Image((*cube.shape[:2], len(columns)), read)


def check_reference(cube: CubeFile, reference: CubeFile) -> None:
    band_order(bands_of(cube), reference, str(cube.path))
    if reference.shape[1] != cube.shape[1] and reference.shape[:2] != (1, 1):
        raise InputError(
            f"{reference.path} has {reference.shape[1]} columns, but {cube.path} has "
            f"{cube.shape[1]}. A reference needs the cube's columns: record or crop them alike."
        )


def as_reflectance(
    cube: CubeFile, columns: Ints, white: CubeFile | None, dark: CubeFile | None
) -> Image:
    """Like `as_image`, but calibrated if there is a white reference."""

    def beside(reference: CubeFile) -> Image:
        check_reference(cube, reference)
        own = band_order(bands_of(cube), reference)[columns]
        # A reference may well read the same in every band, so no pixel is taken for dead.
        return Image(
            (*reference.shape[:2], len(own)),
            lambda rows: read_screened(reference, rows, own),
        )

    image = as_image(cube, columns)
    return reflectance(image, beside(white), beside(dark) if dark else None) if white else image


def open_image(ref: CubeRef, bands: Bands, used: Ints) -> Image:
    cube, white, dark = ref.open_with_references()
    return as_reflectance(cube, band_order(bands, cube)[used], white, dark)


def open_through(ref: CubeRef, bands: Bands, filters: Filters) -> Image:
    return filters.outputs(open_image(ref, bands, filters.support))


def survey(
    cubes: list[CubeRef], images: list[FileRef], bands: Bands, exclude: list[int], where: str
) -> Provenance:
    """The bands that hold data in all cubes but blank ones, and every file's checksum.

    `images` are the labels or masks of the first cubes.
    """
    notices, lives = list[Notice](), []
    for ref, image in counted(zip_longest(cubes, images), f"{where}: checking cube", len(cubes)):
        cube, white, dark = ref.open_with_references()
        order = band_order(bands, cube)
        notices += image.labels_on(cube).notices if image else ()
        notices += [Notice("assumed-format", note) for note in cube.notes]
        good = np.ones(bands.count, bool) if cube.good_bands is None else cube.good_bands[order]
        if good.any():
            view = as_reflectance(cube, order[good], white, dark).view()
            notices += wild_notices(cube, white, dark)
            good[good.copy()] = live_bands(view.reshape(-1, sum(good)))
            if not good.any():
                continue
        lives.append(good)
    live = np.all(lives, axis=0) if lives else np.zeros(bands.count, dtype=bool)
    if not live.any() and cubes[0].white:
        raise InputError(unlit(cubes[0]))
    return Provenance(usable_bands(live, exclude, where), checksums([*cubes, *images]), notices)


def unlit(ref: CubeRef) -> str:
    assert ref.white is not None
    dark = ref.dark.name if ref.dark else "zero"
    return (
        f"{ref.name} has no data once it is calibrated: {ref.white.name} is saturated, or not "
        f"above {dark}. Check that white and dark are not swapped, or the same."
    )


def usable_bands(live: Bools, exclude: list[int], where: str) -> Ints:
    used = np.setdiff1d(np.flatnonzero(live), np.array(exclude, dtype=int) - 1)
    if not len(used):
        raise InputError(
            f"{where}: every band is bad, constant, empty or excluded. Check the data with "
            "'svmbands inspect', and bands.exclude."
        )
    return used


def checksums(refs: list[FileRef]) -> dict[str, str]:
    """The SHA-256 of every file behind the references, named from where the config names them."""
    named = {
        os.path.normpath(Path(ref.file).parent / os.path.relpath(path, Path(ref.path).parent)): path
        for ref in refs
        for path in (stamp.path for stamp in ref.stamps)
    }
    return {name: sha256(Path(path)) for name, path in named.items()}


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
