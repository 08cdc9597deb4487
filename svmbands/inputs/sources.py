"""Checking the files that a config names, by their headers, before any job starts."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from svmbands.config import settings as schema
from svmbands.config.mistakes import Mistakes, suggest
from svmbands.core.bands import Bands
from svmbands.errors import InputError
from svmbands.inputs.cubes import CubeRef, ImageRef, Stamp, band_order, bands_of, stamps
from svmbands.inputs.paths import anchor, expand, expand_one, natural_key
from svmbands.io.cubes import CubeFile
from svmbands.io.labels import read_labels
from svmbands.io.table import read_table
from svmbands.simulate.gases import SIMULATED_MARK

MIN_OWN_FRAMES = 3
_MAX_CLASSES = 64


@dataclass(frozen=True)
class ReleaseSource:
    name: str
    cubes: list[CubeRef]
    background: list[CubeRef]
    masks: list[ImageRef]


@dataclass(frozen=True)
class SceneSource:
    cube: CubeRef
    labels: ImageRef
    values: list[int]  # each class's value in the label image


@dataclass(frozen=True)
class TableSource:
    name: str
    path: str
    label: str
    group: str | None
    unit: str | None
    stamps: list[Stamp]


@dataclass
class Sources:
    """Filled in while checking; whatever has a mistake is left out."""

    folder: Path
    mistakes: Mistakes
    classes: list[str] = field(default_factory=list)
    bands: Bands | None = None
    simulated: bool = False
    releases: list[ReleaseSource] = field(default_factory=list)
    scene: SceneSource | None = None
    table: TableSource | None = None
    files: set[str] = field(default_factory=set)
    _opened: list[tuple[str, CubeRef, CubeFile]] = field(default_factory=list)

    def add_releases(self, releases: dict[str, schema.Release]) -> None:
        self.classes = list(releases)
        owners: dict[tuple[object, ...], str] = {}
        for name, release in releases.items():
            key, before = f"releases.{name}", len(self.mistakes.lines)
            cubes = self._cubes(f"{key}.cubes", release.cubes)
            background = self._cubes(f"{key}.background", release.background)
            masks = self._images(f"{key}.masks", release.masks)
            if len(self.mistakes.lines) == before:
                self._check_counts(key, len(cubes), len(background), len(masks))
            for role, opened in (("cubes", cubes), ("background", background)):
                for ref, cube in opened:
                    self._claim(owners, f"{key}.{role}", ref, cube)
            shapes = [(ref.name, cube.shape[:2]) for ref, cube in cubes + background]
            self._check_shapes(key, shapes + [(ref.file, shape) for ref, shape in masks])
            refs = [[ref for ref, _ in opened] for opened in (cubes, background)]
            self.releases.append(ReleaseSource(name, refs[0], refs[1], [ref for ref, _ in masks]))
        self._reconcile_bands()

    def add_scene(self, scene: schema.Scene) -> None:
        cubes = self._cubes("scene.cube", [scene.cube])
        if len(cubes) > 1:
            self.mistakes.add("scene.cube", f"this gives {len(cubes)} cubes. Name just one.")
        self._reconcile_bands()
        with self.mistakes.under("scene.labels"):
            name, path = expand_one(scene.labels.file, self.folder)
            image = read_labels(path, dataset=scene.labels.dataset)
            present = sorted({int(v) for row in image.values for v in np.unique(row) if v})
            for value in sorted(set(scene.names) - {0, *present}):
                self.mistakes.add(
                    f"scene.names.{value}", f"no pixel of {name} has this label. Remove the name."
                )
            names = {v: scene.names.get(v) or image.names.get(v) or str(v) for v in present}
            self._set_classes("scene", list(names.values()), scene.ignore)
            if len(set(self.classes)) < len(self.classes):
                twin = next(c for c in self.classes if self.classes.count(c) > 1)
                raise InputError(f"Two labels are called {twin!r}. Rename one in scene.names.")
            labels = ImageRef(name, str(path), scene.labels.dataset, self._stamps(image.files))
            for ref, cube in cubes[:1]:
                shapes = [(ref.name, cube.shape[:2]), (name, image.values.shape)]
                self._check_shapes("scene.labels", shapes)
                values = [value for value in present if names[value] in self.classes]
                self.scene = SceneSource(ref, labels, values)

    def add_table(self, table: schema.Table) -> None:
        with self.mistakes.under("table"):
            name, path = expand_one(table.file, self.folder)
            content = read_table(path, label=table.label, group=table.group, unit=table.unit)
            self._set_classes("table", sorted(set(content.labels), key=natural_key), table.ignore)
            self.bands = Bands(content.spectra.shape[1], content.wavelengths, content.unit)
            self.table = TableSource(
                name, str(path), table.label, table.group, table.unit, self._stamps((path,))
            )

    def _set_classes(self, key: str, names: list[str], ignore: list[str]) -> None:
        for name in ignore:
            if name not in names:
                self.mistakes.add(f"{key}.ignore", f"no class is {name!r}. {suggest(name, names)}")
        classes = [name for name in names if name not in ignore]
        if len(classes) < 2:
            raise InputError(f"The classes are {classes}. At least two are needed.")
        if len(classes) > _MAX_CLASSES:
            raise InputError(
                f"There are {len(classes)} classes, and the limit is {_MAX_CLASSES}. Check that "
                f"these are the labels, or leave some out with {key}.ignore."
            )
        self.classes = classes

    def _stamps(self, files: tuple[Path, ...]) -> list[Stamp]:
        self.files.update(str(file.resolve()) for file in files)
        return stamps(files)

    def _cubes(self, key: str, entries: list[schema.CubeFile]) -> list[tuple[CubeRef, CubeFile]]:
        opened: list[tuple[CubeRef, CubeFile]] = []
        for entry in entries:
            given = entry.wavelengths
            centres = str(anchor(given, self.folder)) if isinstance(given, str) else given
            axes = ",".join(entry.axes) if entry.axes else None
            seen: set[tuple[frozenset[Path], int | None]] = set()
            for name, path in self._expand(key, entry.file):
                ref = CubeRef(name, str(path), entry.dataset, [], axes, centres, entry.unit)
                with self.mistakes.under(key):
                    for cube in ref.open_all():
                        if (frozenset(cube.files), cube.frame) in seen:
                            continue  # a glob that matches both files of an ENVI pair
                        seen.add((frozenset(cube.files), cube.frame))
                        stamped = self._stamps(cube.files)
                        opened.append((replace(ref, frame=cube.frame, stamps=stamped), cube))
                        self.simulated |= SIMULATED_MARK in cube.description
        self._opened += [(key, ref, cube) for ref, cube in opened]
        return opened

    def _images(
        self, key: str, entries: list[schema.ImageFile]
    ) -> list[tuple[ImageRef, tuple[int, ...]]]:
        images = []
        for entry in entries:
            for name, path in self._expand(key, entry.file):
                with self.mistakes.under(key):
                    image = read_labels(path, dataset=entry.dataset)
                    ref = ImageRef(name, str(path), entry.dataset, self._stamps(image.files))
                    images.append((ref, image.values.shape))
        return images

    def _expand(self, key: str, pattern: str) -> list[tuple[str, Path]]:
        with self.mistakes.under(key):
            return expand(pattern, self.folder)
        return []

    def _claim(
        self, owners: dict[tuple[object, ...], str], key: str, ref: CubeRef, cube: CubeFile
    ) -> None:
        """Only plume-free cubes may serve twice."""
        files = [file.stat() for file in cube.files if str(file) != ref.wavelengths]
        data = max(files, key=lambda file: file.st_size)
        identity = (data.st_dev, data.st_ino, ref.dataset, ref.frame)
        owner = owners.get(identity)
        if owner and not (owner.endswith(".background") and key.endswith(".background")):
            self.mistakes.add(
                key, f"{ref.name} is the same file as one under {owner}. Give it only once."
            )
        owners.setdefault(identity, key)

    def _check_counts(self, key: str, n_cubes: int, n_background: int, n_masks: int) -> None:
        if n_masks and n_masks != n_cubes:
            self.mistakes.add(
                f"{key}.masks", f"{n_masks} masks for {n_cubes} cubes. Give one a cube, in order."
            )
        if not (n_masks or n_background) and n_cubes < MIN_OWN_FRAMES:
            self.mistakes.add(
                key,
                f"the background cannot be estimated from {n_cubes} cube(s). Give plume-free "
                f"cubes as 'background', at least {MIN_OWN_FRAMES} cubes, or 'masks'.",
            )

    def _check_shapes(self, key: str, shapes: list[tuple[str, tuple[int, ...]]]) -> None:
        for name, shape in shapes[1:]:
            first, wanted = shapes[0]
            if shape != wanted:
                self.mistakes.add(
                    key,
                    f"{name} is {shape[0]} × {shape[1]} pixels, but {first} is {wanted[0]} × "
                    f"{wanted[1]}. They must have the same shape (rows × columns).",
                )

    def _reconcile_bands(self) -> None:
        described = [entry for entry in self._opened if entry[2].wavelengths is not None]
        for _, first, model in (described or self._opened)[:1]:
            self.bands = bands_of(model)
            for key, _, cube in self._opened:
                with self.mistakes.under(key):
                    band_order(self.bands, cube, first.name)
                    if described and cube.wavelengths is None:
                        raise InputError(
                            f"{cube.path} has no wavelengths, but {first.name} has, so their "
                            "bands cannot be compared. Give it 'wavelengths'."
                        )
