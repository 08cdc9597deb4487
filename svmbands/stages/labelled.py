"""The pixels of a labelled scene or a table, and the scene's predicted map."""

import logging
from pathlib import Path

import h5py
import numpy as np

from svmbands.analysis.model import Model
from svmbands.core.arrays import Ints
from svmbands.core.image import Image
from svmbands.core.intake import Intake, SceneMap, SourceCount
from svmbands.core.layout import Layout
from svmbands.core.pixels import PixelSet
from svmbands.errors import InputError
from svmbands.inputs.cubes import open_image
from svmbands.inputs.sources import SceneSource, TableSource
from svmbands.io import store
from svmbands.io.table import read_table
from svmbands.preprocess.quality import has_data, live_bands
from svmbands.selection.sampling import class_quotas, subsample
from svmbands.stages.loading import Gathered, checksums, inspect_cube, sha256, usable_bands
from svmbands.stages.tasks import LabelledTask

_log = logging.getLogger(__name__)
_MAP_SIDE = 700


def load_labelled(task: LabelledTask, layout: Layout) -> None:
    if task.scene is not None:
        gathered = _load_scene(task, task.scene)
    else:
        assert task.table is not None
        gathered = _load_table(task, task.table)
    counts = np.bincount(gathered.pixels.label, minlength=len(task.classes))
    if not counts.all():
        raise InputError(
            f"Class {task.classes[counts.argmin()]!r} has no spectrum with data in every band in "
            f"{gathered.pixels.sources[0]}. Leave it out with 'ignore', or its empty bands with "
            "bands.exclude."
        )
    store.save(layout.work("pixels"), gathered)
    _log.info("%d spectra of %d classes", gathered.intake.found.sum(), len(task.classes))


def map_scene(task: LabelledTask, layout: Layout) -> None:
    assert task.scene is not None
    model = store.load(layout / "model.h5", Model)
    image = open_image(task.scene.cube, task.bands, model.kept)
    step = 1 + max(image.shape[:2]) // _MAP_SIDE
    labels = _class_numbers(task.scene.labels.labels()[::step, ::step], task.scene.values)
    is_test = np.zeros(labels.shape, dtype=bool)
    with (layout / "pixels.h5").open("rb") as raw, h5py.File(raw) as pixels:
        tested = pixels["is_test"][()]
        is_test[pixels["row"][()][tested] // step, pixels["column"][()][tested] // step] = True
    predicted = model.map_scene(Image.of(image.view(step)))
    store.save(layout.work("map"), SceneMap(step, labels, predicted, is_test))


def _class_numbers(labels: Ints, values: list[int]) -> Ints:
    """Classes from 1, and 0 for unlabelled or ignored pixels. `values` ascend."""
    places = np.searchsorted(values, labels).clip(max=len(values) - 1)
    return np.where(np.array(values)[places] == labels, places + 1, 0).astype(np.uint8)


def _load_scene(task: LabelledTask, scene: SceneSource) -> Gathered:
    live, notices = inspect_cube(scene.cube, task.bands)
    live = np.zeros(task.bands.count, dtype=bool) if live is None else live
    used = usable_bands(live, task.exclude, scene.cube.name)
    image, labels = open_image(scene.cube, task.bands, used), scene.labels.labels()
    n_classes, rng = len(task.classes), np.random.default_rng(0)

    def count(numbers: Ints) -> Ints:
        return np.bincount(numbers.ravel(), minlength=n_classes + 1)[1:]

    totals = np.sum(
        [count(_class_numbers(labels[r], scene.values)) for r in image.strips()], axis=0
    )
    shares = np.append(0.0, class_quotas(totals, task.max_pixels) / totals)
    found, pieces = np.zeros(n_classes, dtype=int), []
    for rows in image.strips():
        numbers = _class_numbers(labels[rows], scene.values)
        if numbers.any():
            strip = image.read(rows)
            numbers[~has_data(strip)] = 0
            found += count(numbers)
            row, column = np.nonzero(rng.random(numbers.shape) < shares[numbers])
            label = numbers[row, column].astype(int) - 1
            pieces.append((strip[row, column], label, row + rows.start, column))
    spectra, label, row, column = (np.concatenate(part) for part in zip(*pieces, strict=True))
    pixels = PixelSet(spectra, used, label, 0 * label, row, column, [scene.cube.name])
    counts = [SourceCount(scene.cube.name, int(found.sum()), int(totals.sum() - found.sum()))]
    return Gathered(pixels, Intake(found, counts, checksums([scene.cube, scene.labels]), notices))


def _load_table(task: LabelledTask, source: TableSource) -> Gathered:
    table = read_table(Path(source.path), label=source.label, group=source.group, unit=source.unit)
    numbers = {name: number for number, name in enumerate(task.classes)}
    label = np.array([numbers.get(name, -1) for name in table.labels])
    used = usable_bands(live_bands(table.spectra[label >= 0]), task.exclude, source.name)
    group = None if table.groups is None else np.unique(table.groups, return_inverse=True)[1]
    zeros = np.zeros(len(label), dtype=int)
    pixels = PixelSet(
        table.spectra[:, used], used, label, zeros, table.rows, zeros, [source.name], group
    )
    pixels = pixels.take((label >= 0) & has_data(pixels.spectra))
    found = np.bincount(pixels.label, minlength=len(task.classes))
    counts = [SourceCount(source.name, int(found.sum()), int((label >= 0).sum() - found.sum()))]
    pixels = pixels.take(subsample(pixels.label, task.max_pixels, np.random.default_rng(0)))
    return Gathered(pixels, Intake(found, counts, {source.name: sha256(source.path)}, []))
