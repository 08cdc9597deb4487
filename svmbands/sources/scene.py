"""The `scene` input: a cube with a label image."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import Settings
from svmbands.core.arrays import Ints
from svmbands.core.bands import Bands
from svmbands.core.pixels import PixelSet
from svmbands.core.provenance import FileCount
from svmbands.core.seeds import lottery
from svmbands.errors import InputError
from svmbands.io.labels import read_labels
from svmbands.preprocess.quality import has_data
from svmbands.selection.sampling import class_quotas
from svmbands.sources.base import Input, chosen_classes, require_every_class
from svmbands.sources.files import CubeRef, FileRef, Stamp, open_image, stamps, survey
from svmbands.sources.headers import Headers
from svmbands.sources.paths import expand_one


@dataclass(frozen=True)
class SceneSource:
    """A labelled cube."""

    cube: CubeRef
    labels: FileRef
    values: list[int]  # each class's value in the label image, ascending

    @property
    def stamps(self) -> list[Stamp]:
        return self.cube.stamps + self.labels.stamps

    def class_numbers(self, labels: Ints) -> Ints:
        """Classes from 1, and 0 for unlabelled or ignored pixels."""
        places = np.searchsorted(self.values, labels).clip(max=len(self.values) - 1)
        return np.where(np.array(self.values)[places] == labels, places + 1, 0).astype(np.uint8)

    def labelled_pixels(
        self, classes: list[str], bands: Bands, exclude: list[int], max_pixels: int
    ) -> PixelSet:
        surveyed = survey([self.cube], [self.labels], bands, exclude, self.cube.name)
        image, labels = open_image(self.cube, bands, surveyed.used), self.labels.labels()

        def count(numbers: Ints) -> Ints:
            return np.bincount(numbers.ravel(), minlength=len(classes) + 1)[1:]

        totals = np.sum([count(self.class_numbers(labels[r])) for r in image.strips()], axis=0)
        shares = np.append(0.0, class_quotas(totals, max_pixels) / totals)
        found, pieces = np.zeros(len(classes), dtype=int), []
        for rows in image.strips():
            numbers = self.class_numbers(labels[rows])
            if numbers.any():
                strip = image.read(rows)
                numbers[~has_data(strip)] = 0
                found += count(numbers)
                places = rows.start * labels.shape[1] + np.arange(numbers.size)
                drawn = lottery(places, 0).reshape(numbers.shape) < shares[numbers]
                pieces.append((strip[drawn], numbers[drawn].astype(int) - 1, places[drawn.ravel()]))
        spectra, label, place = (np.concatenate(part) for part in zip(*pieces, strict=True))
        require_every_class(dict(zip(classes, count(label + 1), strict=True)), self.cube.name)
        files = [FileCount(self.cube.name, int(found.sum()), int(totals.sum() - found.sum()))]
        by_class = dict(zip(classes, found.tolist(), strict=True))
        provenance = replace(surveyed, files=files, found=by_class)
        row, column = np.divmod(place, labels.shape[1])
        return PixelSet(spectra, label, 0 * label, row, column, place, provenance)


def check(settings: Settings, folder: Path, output: Path, mistakes: Mistakes) -> Input:
    scene, headers = settings.scene, Headers(folder, mistakes)
    assert scene is not None
    cubes = headers.cubes("scene.cube", [scene.cube])
    if len(cubes) > 1:
        mistakes.add("scene.cube", f"this gives {len(cubes)} cubes. Name just one.")
    bands = headers.common_bands()
    found = Input("surface", ("block", "pixel"), "band", bands=bands, bad=headers.bad_bands(bands))
    with mistakes.under("scene.labels"):
        name, path = expand_one(scene.labels.file, folder)
        image = read_labels(path, dataset=scene.labels.dataset)
        present = sorted({int(v) for row in image.values for v in np.unique(row) if v})
        for value in sorted(set(scene.names) - {0, *present}):
            mistakes.add(
                f"scene.names.{value}", f"no pixel of {name} has this label. Remove the name."
            )
        names = {v: scene.names.get(v) or image.names.get(v) or str(v) for v in present}
        classes = chosen_classes("scene", list(names.values()), scene.ignore, mistakes)
        found = replace(found, classes=classes, figures=["map"], simulated=headers.simulated)
        if len(set(classes)) < len(classes):
            twin = next(each for each in classes if classes.count(each) > 1)
            raise InputError(f"Two labels are called {twin!r}. Rename one in scene.names.")
        labels = FileRef(name, str(path), scene.labels.dataset, stamps(image.files))
        for ref, cube in cubes[:1]:
            shapes = [(ref.name, cube.shape[:2]), (name, image.values.shape)]
            headers.check_shapes("scene.labels", shapes)
            values = [value for value in present if names[value] in classes]
            found.sources["scene"] = SceneSource(ref, labels, values)
    return found
