"""From a release's cubes to its plume pixels: load, remove the background, cluster."""

import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.core.intake import Intake, Preview, SourceCount
from svmbands.core.layout import Layout
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.errors import InputError
from svmbands.inputs.cubes import ImageRef, open_image
from svmbands.io import store
from svmbands.io.atomic import atomic_path
from svmbands.io.cubes import open_cubes
from svmbands.preprocess.background import Background, from_masked_frames, from_plume_free
from svmbands.preprocess.own_frames import from_own_frames
from svmbands.preprocess.plume import PlumeFinder
from svmbands.preprocess.quality import has_data
from svmbands.preprocess.reservoir import Reservoir
from svmbands.preprocess.scenery import Thumbnail
from svmbands.stages.loading import Gathered, checksums, inspect_cube, usable_bands
from svmbands.stages.tasks import ReleaseTask

_log = logging.getLogger(__name__)
_PREVIEW_SIDE = 500


@dataclass(frozen=True, eq=False)
class Survey:
    used: Ints
    checksums: dict[str, str]
    notices: list[Notice]


@dataclass(frozen=True, eq=False)
class BackgroundFacts:
    """Stored beside the reference image."""

    plume_free: Floats | None
    scenery: Thumbnail | None


def load(task: ReleaseTask, layout: Layout) -> None:
    """Find the bands that hold data in all of the release's cubes."""
    release, notices, lives = task.release, [], []
    for ref in release.cubes + release.background:
        live, remarks = inspect_cube(ref, task.bands)
        notices += remarks
        lives += [] if live is None else [live]
    live = np.all(lives, axis=0) if lives else np.zeros(task.bands.count, dtype=bool)
    used = usable_bands(live, task.exclude, f"releases.{release.name}")
    sums = checksums([*release.cubes, *release.background, *release.masks])
    store.save(layout.work("survey", task.id), Survey(used, sums, notices))
    _log.debug("%s: %d of %d bands are usable", release.name, len(used), task.bands.count)


def remove_background(task: ReleaseTask, layout: Layout) -> None:
    """Work out the reference image that `cluster` subtracts from each frame."""
    release, used = task.release, store.load(layout.work("survey", task.id), Survey).used
    images = [open_image(ref, task.bands, used) for ref in release.background or release.cubes]
    if release.background:
        background = from_plume_free(images)
    elif release.masks:
        background = from_masked_frames(images, [partial(_mask, ref) for ref in release.masks])
    else:
        background = from_own_frames(images)
    path = layout.work("background", task.id)
    reference = _save_image(path.with_suffix(".npy"), background.reference)
    view = reference.view()
    scenery = Thumbnail.of(view, reference.shape[:2], used) if view.any() else None
    store.save(path, BackgroundFacts(background.plume_free, scenery))
    _log.debug("%s: background from %d cubes", release.name, len(images))


def cluster(task: ReleaseTask, layout: Layout) -> None:
    """Gather the background-free spectra of each frame's plume."""
    release, survey = task.release, store.load(layout.work("survey", task.id), Survey)
    path = layout.work("background", task.id)
    facts = store.load(path, BackgroundFacts)
    background = Background(_open_image(path.with_suffix(".npy")).cached(), facts.plume_free)
    reservoir, notices = Reservoir(task.max_pixels), list(survey.notices)
    counts: list[SourceCount] = []
    covariances, previews = [], []
    for index, ref in enumerate(release.cubes):
        mask = _mask(release.masks[index]) if release.masks else None
        finder = PlumeFinder.fit(open_image(ref, task.bands, survey.used), background, mask=mask)
        count, preview = _gather(finder, ref.name, index, survey.used, reservoir)
        if all(count.pixels > earlier.pixels for earlier in counts):
            previews = [preview]
        counts.append(count)
        covariances.append(finder.detector.covariance)
        _log.debug("%s: %d plume pixels", ref.name, count.pixels)
        if not count.pixels:
            message = f"No plume was found in {ref.name} ({release.name}), so it gave no pixels."
            notices.append(Notice("no-plume", message))
            _log.warning("Warning: %s", message)

    found = sum(count.pixels for count in counts)
    if not found:
        raise InputError(
            f"releases.{release.name}: no plume was found in any of its {len(counts)} cubes, so "
            "the class has no pixels. Check that 'cubes' show the release and 'background' does "
            "not, or give the plume as 'masks'."
        )
    spectra, source, row, column = reservoir.contents()
    names = [ref.name for ref in release.cubes]
    pixels = PixelSet(
        spectra, survey.used, 0 * source, source, row, column, names, None, np.array(covariances)
    )
    intake = Intake(np.array([found]), counts, survey.checksums, notices, previews)
    store.save(layout.work("pixels", task.id), Gathered(pixels, intake, facts.scenery))
    _log.info("%s: %d plume pixels in %d cubes", release.name, found, len(counts))


def _gather(
    finder: PlumeFinder, name: str, source: int, used: Ints, reservoir: Reservoir
) -> tuple[SourceCount, Preview]:
    detector, step = finder.detector, 1 + max(finder.frame.shape[:2]) // _PREVIEW_SIDE
    band = int(np.argmax(detector.signature**2 / detector.covariance.diagonal()))
    found, missing, pictures = 0, 0, []
    for rows, residual, plume in finder.strips():
        row, column = np.nonzero(plume)
        reservoir.add(residual[plume], np.full(len(row), source), row + rows.start, column)
        found, missing = found + len(row), missing + int((~has_data(residual)).sum())
        layers = finder.frame.read(rows)[..., band], residual[..., band], plume
        pictures.append([layer[-rows.start % step :: step, ::step].copy() for layer in layers])
    before, after, outline = (np.concatenate(layer) for layer in zip(*pictures, strict=True))
    return SourceCount(name, found, missing), Preview(
        name, used[band], step, before, after, outline
    )


def _mask(ref: ImageRef) -> Bools:
    return ref.labels() > 0


def _save_image(path: Path, image: Image) -> Image:
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": image.shape}
        np.lib.format.write_array_header_1_0(file, header)
        for rows in image.strips():
            file.write(image.read(rows).astype("<f8").tobytes())
    return _open_image(path)


def _open_image(path: Path) -> Image:
    (cube,) = open_cubes(path, axes="row,column,band")
    return Image(cube.shape, cube.read)
