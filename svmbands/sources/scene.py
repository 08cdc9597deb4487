"""The `scene` input: cubes with labels or values, or without either."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import SceneSettings, Settings
from svmbands.core.arrays import Ints
from svmbands.core.bands import Bands
from svmbands.core.pixels import PixelSet
from svmbands.core.progress import counted
from svmbands.core.provenance import FileCount
from svmbands.core.seeds import uniform_hash
from svmbands.errors import InputError
from svmbands.files.calibration import reading_of, with_references
from svmbands.files.copies import originals
from svmbands.files.headers import Headers
from svmbands.files.images import open_image
from svmbands.files.paths import expand_one
from svmbands.files.refs import CubeRef, Stamp, stamps
from svmbands.files.survey import survey
from svmbands.io.labels import LabelImage
from svmbands.preprocess.quality import has_data
from svmbands.selection.training_set import class_quotas
from svmbands.sources.base import (
    SPECTRUM,
    SURFACE_KEYS,
    Input,
    chosen_classes,
    require_every_class,
    task_choice,
)
from svmbands.sources.dropped import dropped_notices
from svmbands.sources.given_split import cubes_to_test
from svmbands.sources.scene_labels import LabelsRef, plots_of, regions_of
from svmbands.sources.spelling import Spelling


@dataclass(frozen=True)
class SceneSource:
    """A cube with its labels. Without any, all its pixels are of one class."""

    cube: CubeRef
    labels: LabelsRef | None
    values: list[int]  # those of the classes in the label image, ascending, if it has classes
    numbers: list[int]  # the class of each, from 1
    is_alone: bool  # whether it is the study's only scene

    def label_image(self) -> LabelImage:
        """Return the classes or the values on the cube's pixels."""
        cube = self.cube.open()
        if self.labels is None:
            return LabelImage(np.broadcast_to(np.uint8(1), cube.shape[:2]), {}, (), None)
        return self.labels.labels_on(cube)

    @property
    def stamps(self) -> list[Stamp]:
        """Return the stamps of the cube and of its labels."""
        return self.cube.stamps + (self.labels.stamps if self.labels else [])

    def class_numbers(self, labels: Ints) -> Ints:
        """Return each label's class, counted from 1, or 0 where it is unlabelled or ignored."""
        if not self.values:
            return (labels > 0).astype(np.uint8)
        places = np.searchsorted(self.values, labels).clip(max=len(self.values) - 1)
        numbers = np.array(self.numbers, dtype=np.uint8)[places]
        return np.where(np.array(self.values)[places] == labels, numbers, 0).astype(np.uint8)

    def labelled_pixels(
        self, classes: list[str], bands: Bands, exclude: list[int], max_pixels: int
    ) -> PixelSet:
        """Return the scene's labelled pixels that have data, or a sample of about `max_pixels`.

        Each class has a quota, and its pixels are drawn by a hash of their place. If the scene has
        labels, a pixel's group is its drawn feature, its plot of one value or its region of one
        class.
        """
        surveyed = survey(
            [self.cube], [*filter(None, [self.labels])], bands, exclude, self.cube.name
        )
        image = open_image(self.cube, bands, surveyed.used)
        marked = self.label_image()
        labels = marked.values

        def count(numbers: Ints) -> Ints:
            return np.bincount(numbers.ravel(), minlength=len(classes) + 1)[1:]

        totals = np.sum([count(self.class_numbers(labels[r])) for r in image.strips()], axis=0)
        shares = np.append(0.0, class_quotas(totals, max_pixels) / totals.clip(1))
        found, pieces = np.zeros(len(classes), dtype=int), []
        empty = np.zeros((len(classes), image.shape[2]), dtype=int)
        for rows in counted(list(image.strips()), f"{self.cube.name}: reading strip"):
            numbers = self.class_numbers(labels[rows])
            if numbers.any():
                strip = image.read(rows)
                lost = (numbers > 0) & ~has_data(strip)
                np.add.at(empty, numbers[lost] - 1, np.isnan(strip[lost]))
                numbers[lost] = 0
                found += count(numbers)
                places = rows.start * labels.shape[1] + np.arange(numbers.size)
                drawn = uniform_hash(places, 0).reshape(numbers.shape) < shares[numbers]
                pieces.append((strip[drawn], numbers[drawn].astype(int) - 1, places[drawn.ravel()]))
        spectra, label, place = (np.concatenate(part) for part in zip(*pieces, strict=True))
        if self.is_alone:  # else the split checks all scenes together
            require_every_class(dict(zip(classes, count(label + 1), strict=True)), self.cube.name)
        counts = int(found.sum()), int(totals.sum() - found.sum())
        provenance = replace(
            surveyed,
            files=[FileCount(self.cube.name, *counts, is_drawn=marked.drawn is not None)],
            found=dict(zip(classes, found.tolist(), strict=True)),
        )
        row, column = np.divmod(place, labels.shape[1])
        pixels = PixelSet(spectra, label, 0 * label, row, column, place, provenance)
        if self.labels is None:
            return pixels

        dropped = dropped_notices(
            self.cube.name, classes, totals, found, empty, bands, surveyed.used
        )
        if marked.drawn:
            group = marked.drawn.groups[marked.drawn.shapes[row, column]]
        elif marked.levels is not None:
            group = plots_of(labels, place)
        else:
            numbers = np.vstack([self.class_numbers(labels[rows]) for rows in image.strips()])
            group = regions_of(numbers, row, column)
        return replace(
            pixels,
            provenance=replace(provenance, notices=surveyed.notices + dropped),
            group=group,
            values=None if marked.levels is None else marked.levels[labels[row, column], None],
        )


def check(settings: Settings, folder: Path, output: Path, mistakes: Mistakes) -> Input:
    """Return the checked `scene` input, with a source for each scene."""
    scenes = settings.scene
    headers = Headers(folder, mistakes)
    assert scenes is not None
    refs, labels = [], []
    for scene in scenes:
        cubes = with_references(
            headers.cubes("scene.cube", [scene.cube]), settings.calibration, headers
        )
        if len(cubes) > 1:
            mistakes.add(
                "scene.cube",
                f"{scene.cube.file} gives {len(cubes)} cubes. Name just one; for several, make "
                "'scene' a list, with a 'cube' and its 'labels' in each entry.",
            )
        refs += [ref for ref, _ in cubes[:1]]
        given, key = scene.labels or scene.values, f"scene.{'values' if scene.values else 'labels'}"
        assert given is not None
        if cubes and not scene.is_unlabelled:
            ref, cube = cubes[0]
            with mistakes.under(key):
                name, path = expand_one(given.file, folder)
                file = LabelsRef(
                    name, str(path), given.dataset, [], given.column, bool(scene.values)
                )
                image = file.labels_on(cube)
                headers.check_shapes(key, [(ref.name, cube.shape[:2]), (name, image.values.shape)])
                labels.append(_Labels.of(file, scene, image))
    is_unlabelled = any(scene.is_unlabelled for scene in scenes)
    if is_unlabelled and not all(scene.is_unlabelled for scene in scenes):
        mistakes.add("scene", "only some have 'labels: none'. Remove those, or give it to all.")
    headers.check_each_cube_serves_once(may_repeat=lambda key: False)
    if len(refs) == len(labels) == len(scenes) > 1 and not mistakes.lines:
        kept = _first_of_copies(labels, headers)
        scenes = [scenes[n] for n in kept]
        refs = [refs[n] for n in kept]
        labels = [labels[n] for n in kept]
    bands, is_quantity = headers.common_bands(), any(scene.values for scene in scenes)
    by_cube = ["cube"] if len(scenes) > 1 else []
    found = Input(
        task=task_choice("scenes", settings, is_quantity=is_quantity, is_unlabelled=is_unlabelled),
        takes=("calibration", *SURFACE_KEYS),
        splits=("auto", *by_cube, "region", "block", "pixel"),
        bands=bands,
        bad=headers.bad_bands(bands),
        simulated=headers.simulated,
        test_cubes=cubes_to_test(settings.split.test, refs, folder, mistakes),
        reading=reading_of(settings.calibration, headers),
        notices=headers.notices,
    )
    if is_unlabelled:
        copies = originals([(ref, cube) for _, ref, cube in headers.opened])
        for number, (_, ref, cube) in enumerate(list(headers.opened), 1):
            if cube in copies:
                headers.leave_out(ref, cube, copies[cube])
            elif ref in refs:
                found.sources[f"scene_{number}"] = SceneSource(ref, None, [], [], len(refs) == 1)
        splits = tuple(each for each in found.splits if each != "region")
        return replace(found, classes=[SPECTRUM], splits=splits)
    if len(labels) < len(scenes):
        return found
    if found.task.is_quantity:
        if any(scene.labels for scene in scenes):
            mistakes.add("scene", "some have 'labels' and some 'values'. Give all the same key.")
        for number, (ref, label_file) in enumerate(zip(refs, labels, strict=False), 1):
            found.sources[f"scene_{number}"] = SceneSource(
                ref, label_file.ref, [], [], len(scenes) == 1
            )
        return replace(found, classes=[labels[0].heading])
    with mistakes.under("scene.labels"):
        names = _class_names(scenes, labels, mistakes)
        typed = [name for scene in scenes for name in scene.names.values()]
        spelling = Spelling.of([name for named in names for name in named.values()], typed)
        names = [{value: spelling(name) for value, name in named.items()} for named in names]
        found.notices.extend(spelling.notices)
        ignored = [spelling(name) for scene in scenes for name in scene.ignore]
        by_value = sorted(
            (item for named in names for item in named.items()), key=lambda item: item[0]
        )
        every = list(dict.fromkeys(name for _, name in by_value))
        found = replace(found, classes=chosen_classes("scene", every, ignored, mistakes))
        for number, (ref, label_file, named) in enumerate(
            zip(refs, labels, names, strict=False), 1
        ):
            values = [value for value, name in named.items() if name in found.classes]
            numbers = [found.classes.index(named[value]) + 1 for value in values]
            if not values:
                raise InputError(
                    f"{label_file.ref.file} marks no pixel with a class. Remove the scene."
                )
            source = SceneSource(ref, label_file.ref, values, numbers, len(scenes) == 1)
            found.sources["scene" if len(scenes) == 1 else f"scene_{number}"] = source
        sides = zip(refs, names, strict=False)
        tested = {
            name for ref, named in sides if ref.name in found.test_cubes for name in named.values()
        }
        found.untested.extend(name for name in found.classes if tested and name not in tested)
    return found


@dataclass(frozen=True)
class _Labels:
    """What the checks need of a label image."""

    ref: LabelsRef
    heading: str  # what a quantity is called
    present: list[int]
    codes: set[int]  # the numbers by which `scene.names` may name its classes
    names: dict[int, str]  # the config's, or else the file's
    marked: NDArray[np.uint8]  # whether each pixel has a label, packed as bits

    @classmethod
    def of(cls, ref: LabelsRef, scene: SceneSettings, image: LabelImage) -> "_Labels":
        rows = () if scene.values else image.values
        present = sorted({int(v) for row in rows for v in np.unique(row) if v})
        heading, codes, names = Path(ref.file).stem, set(present), image.names | scene.names
        if image.drawn:  # the config's numbers are then the cells of the file's column
            heading = image.drawn.heading
            codes = {code for code in scene.names if str(code) in image.names.values()}
            by_cell = {str(code): name for code, name in scene.names.items()}
            names = {number: by_cell.get(cell, cell) for number, cell in image.names.items()}
        ref = replace(ref, stamps=stamps(image.files))
        return cls(ref, heading, present, codes, names, np.packbits(image.values > 0))


def _first_of_copies(labels: list[_Labels], headers: Headers) -> list[int]:
    """Return the indices of the scenes to use, leaving out those that repeat another.

    A copy of a cube stays if its labels mark other pixels, since it then shares none with its
    original or with the other copies.
    """
    cubes = [(ref, cube) for _, ref, cube in headers.opened]
    copies, kept = originals(cubes), []
    # By original: the pixels that it, or a copy of it that stays, has labelled.
    marked = {ref.name: each.marked for (ref, _), each in zip(cubes, labels, strict=True)}
    for number, (ref, cube) in enumerate(cubes):
        if original := copies.get(cube):
            if (labels[number].marked & marked[original.name]).any():
                headers.leave_out(ref, cube, original)
                continue
            marked[original.name] = marked[original.name] | labels[number].marked
        kept.append(number)
    return kept


def _class_names(
    scenes: list[SceneSettings], labels: list[_Labels], mistakes: Mistakes
) -> list[dict[int, str]]:
    """Return each scene's class names, by the value in its label image.

    A label without a name takes the one that it has in the other scenes.
    """
    anywhere = {value for label_file in labels for value in label_file.codes}
    for scene, label_file in zip(scenes, labels, strict=True):
        for value in sorted(set(scene.names) - {0, *anywhere}):
            message = f"no pixel of {label_file.ref.file} has this label. Remove the name."
            mistakes.add(f"scene.names.{value}", message)
    found = []
    for label_file in labels:
        names = {}
        for value in label_file.present:
            elsewhere = {each.names[value] for each in labels if value in each.names}
            if value not in label_file.names and len(elsewhere) > 1:
                raise InputError(
                    f"label {value} of {label_file.ref.file} has no name, and the other scenes "
                    f"call it {' and '.join(map(repr, sorted(elsewhere)))}. Give this scene "
                    "'names'."
                )
            names[value] = label_file.names.get(value) or min(elsewhere, default=str(value))
        taken = list(names.values())
        twins = (n for n in taken if taken.count(n) > 1 and all(n not in s.ignore for s in scenes))
        if twin := next(twins, None):
            raise InputError(f"Two labels are called {twin!r}. Rename one in scene.names.")
        found.append(names)
    return found
