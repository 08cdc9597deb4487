"""From a release's files to its plume pixels, by the steps in `gas.plain`."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from svmbands.core.arrays import Bools, Ints
from svmbands.core.bands import Bands
from svmbands.core.image import Image
from svmbands.core.numerics import zero_filled
from svmbands.core.pixels import PixelSet
from svmbands.core.progress import counted
from svmbands.core.provenance import Provenance
from svmbands.core.steps import READ, StepRecord
from svmbands.errors import InputError
from svmbands.files.images import open_image
from svmbands.gas import plain
from svmbands.gas.frames.background import Background
from svmbands.gas.physics.radiance import RadianceModel
from svmbands.preprocess.quality import has_data
from svmbands.sources.gases.gathering import MASKS_STEP, FoundPlume, Gatherer, Outline
from svmbands.sources.gases.release_checks import check_masks, frame_notices
from svmbands.sources.gases.releases import ReleaseSource

_K_MEANS = StepRecord(
    "k-means",
    f"Each cube's pixels were parted into {plain.N_GROUPS} groups by k-means, with Mahalanobis "
    f"distances for noise and drift. Groups that lay over {plain.PLUME_DISTANCE:g} standard "
    "deviations from the least changed one were kept as plume, without their lone pixels.",
)


def found_plumes(release: ReleaseSource, bands: Bands, used: Ints) -> Iterator[FoundPlume]:
    """Yield each frame of the release without its background, with the plume's pixels marked."""
    check_masks(release, bands, used)
    background = plain.mean_cube([open_image(ref, bands, used) for ref in release.background])
    still = Background(background)
    for index, ref in enumerate(counted(release.cubes, f"{release.name}: clustering cube")):
        cube = open_image(ref, bands, used).cached()
        _require_still(release.name, ref.name, still, cube)
        change = plain.without_background(cube, background)
        mask = release.mask(index) if release.masks else plain.plume_mask(change, background)
        strips = partial(_strips, change, mask)
        yield FoundPlume(ref.name, cube, background, strips, _plainest_band(change, mask))


def plume_pixels(
    release: ReleaseSource, surveyed: Provenance, bands: Bands, max_pixels: int
) -> PixelSet:
    """Return the background-free spectra of the plume in all of the release's frames."""
    as_recorded = RadianceModel.unknown(len(surveyed.used))
    gatherer = Gatherer(release.name, surveyed, as_recorded, max_pixels)
    for found in found_plumes(release, bands, surveyed.used):
        gatherer.add(found)
    gatherer.require_plume("For a faint plume, use 'recipe: robust'")

    shown = gatherer.shown(bands)
    subtracted = "The mean of the release's plume-free cubes was subtracted from each cube."
    steps = [
        StepRecord(READ, "", shown.signal),
        StepRecord("subtract-background", subtracted, shown.subtracted),
        MASKS_STEP if release.masks else _K_MEANS,
    ]
    notices = frame_notices(release.name, gatherer.counts, [False] * len(gatherer.counts))
    return gatherer.pixels(release.label, found.reference, steps, notices)


def _require_still(release: str, name: str, background: Background, cube: Image) -> None:
    """Refuse a cube whose pixels show other ground than the background's pixels do."""
    motion = background.motion(cube)
    if not motion.is_undone or np.abs(motion.shift).max() >= 1:
        raise InputError(
            f"releases.{release}: the camera moved by a pixel or more before {name}, so edges "
            "would pass for gas. 'recipe: plain' needs a still camera. Use 'recipe: robust', "
            "which aligns the cubes."
        )


def _strips(change: Image, mask: Bools) -> Iterator[Outline]:
    for rows in change.strips(share=2):
        known = has_data(strip := change.read(rows))
        yield Outline(rows, strip, mask[rows] & known, np.zeros_like(known), known)


def _plainest_band(change: Image, mask: Bools) -> int:
    """Return the band in which the plume differs most from the rest. Drift is common to both."""
    inside, outside = np.zeros((2, change.shape[2]))
    for rows in change.strips():
        strip = zero_filled(change.read(rows))
        inside += strip[mask[rows]].sum(axis=0) / max(1, mask.sum())
        outside += strip[~mask[rows]].sum(axis=0) / max(1, (~mask).sum())
    return int(np.argmax(np.abs(inside - outside)))
