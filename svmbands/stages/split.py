"""Joining the classes' pixels, splitting them, and learning the standardization."""

import logging
from dataclasses import replace
from itertools import combinations

import h5py
import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.split import Split, split_pixels
from svmbands.core.arrays import Floats
from svmbands.core.intake import Census, Intake
from svmbands.core.layout import Layout
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet, join
from svmbands.core.seeds import named_rng
from svmbands.errors import InputError
from svmbands.io import store
from svmbands.preprocess.scenery import Thumbnail, scenes_differ
from svmbands.stages.loading import Gathered
from svmbands.stages.tasks import SplitTask

_log = logging.getLogger(__name__)


def split(task: SplitTask, layout: Layout) -> None:
    pixels, intake, sceneries = _join(task, layout)
    rng = named_rng(task.seed, "split")
    division = split_pixels(pixels, task.classes, task.rule, task.is_table, rng)
    data = Dataset.of(pixels, division, task.standardize, task.bands.count)
    store.save(layout.work("dataset"), data)
    cleaned = data.widen(data.recipe.clean(data.spectra))
    _write_pixels(task, layout, pixels, division, cleaned)

    n_classes, recipe = len(task.classes), data.recipe
    means = np.array([cleaned[(data.label == c) & ~data.is_test].mean(0) for c in range(n_classes)])
    means[:, np.setdiff1d(np.arange(task.bands.count), data.used)] = np.nan
    notices = intake.notices + _notices(task, pixels, intake, division, sceneries)
    census = Census(
        intake=replace(intake, notices=list(dict.fromkeys(notices))),
        used=data.used,
        excluded=task.exclude,
        split_by=division.by,
        interval_unit=division.unit_name,
        training=np.bincount(data.label[~data.is_test]),
        test=np.bincount(data.label[data.is_test]),
        gap=np.bincount(pixels.label[~division.kept], minlength=n_classes),
        means=means,
        centre=None if recipe.centre is None else data.widen(recipe.centre),
        spread=None if recipe.spread is None else data.widen(recipe.spread - 1) + 1,
    )
    store.save(layout.work("census"), census)
    _log.info("%d training and %d test pixels", census.training.sum(), census.test.sum())


def _join(task: SplitTask, layout: Layout) -> tuple[PixelSet, Intake, list[Thumbnail | None]]:
    parts = [store.load(layout.work("pixels", part), Gathered) for part in task.parts]
    pixels = join([replace(p.pixels, label=p.pixels.label + c) for c, p in enumerate(parts)])
    if not len(pixels.used):
        raise InputError("No band holds data in every release. Check them with 'svmbands inspect'.")
    intakes = [part.intake for part in parts]
    intake = Intake(
        found=np.concatenate([each.found for each in intakes]),
        sources=[source for each in intakes for source in each.sources],
        checksums={name: value for each in intakes for name, value in each.checksums.items()},
        notices=[notice for each in intakes for notice in each.notices],
        previews=[preview for each in intakes for preview in each.previews],
    )
    return pixels, intake, [part.scenery for part in parts]


def _write_pixels(
    task: SplitTask, layout: Layout, pixels: PixelSet, division: Split, cleaned: Floats
) -> None:
    kept, text = division.kept, h5py.string_dtype()
    with store.new_hdf5(layout / "pixels.h5") as file:
        file["spectra"], file["is_test"] = cleaned, division.is_test[kept]
        file["row"], file["column"] = pixels.row[kept], pixels.column[kept]
        file["label"] = np.array(task.classes, dtype=text)[pixels.label[kept]]
        file["source"] = np.array(pixels.sources, dtype=text)[pixels.source[kept]]
        file.attrs["simulated"] = task.simulated


def _notices(
    task: SplitTask,
    pixels: PixelSet,
    intake: Intake,
    division: Split,
    sceneries: list[Thumbnail | None],
) -> list[Notice]:
    notices = []
    for (a, first), (b, second) in combinations(enumerate(sceneries), 2):
        if first is not None and second is not None and scenes_differ(first, second):
            message = (
                f"{task.classes[a]} and {task.classes[b]} were recorded over different "
                "backgrounds. A model may tell the scenes apart rather than the chemicals, so "
                "their accuracy may be too high. Record them over the same scene."
            )
            notices.append(Notice("backgrounds-differ", message))
    if division.unit_name == "pixel":
        remedy = "name a 'group' column" if task.is_table else "split by block or cube"
        message = (
            "Spectra were split one by one, so the accuracy is optimistic wherever neighbouring "
            f"or repeated spectra are near copies. For a fair figure, {remedy}."
        )
        notices.append(Notice("optimistic-split", message))
    bad = sorted(set(range(task.bands.count)) - set(pixels.used) - {n - 1 for n in task.exclude})
    if bad:
        message = (
            f"{len(bad)} band(s) are marked bad, constant or mostly empty, and were left out: "
            f"{', '.join(str(band + 1) for band in bad)}."
        )
        notices.append(Notice("bad-bands", message))
    if len(pixels.label) < intake.found.sum():
        message = (
            f"To bound memory, {len(pixels.label):,} of the {intake.found.sum():,} pixels were "
            "drawn at random. Rare classes were thinned least."
        )
        notices.append(Notice("subsampled", message))
    return notices
