"""The `releases` input: from a release's cubes to its plume pixels."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import ReleaseSettings, Settings
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.image import Image
from svmbands.core.names import safe_ids
from svmbands.core.pixels import PixelSet
from svmbands.core.progress import counted
from svmbands.core.provenance import FileCount, PlumePreview, Provenance
from svmbands.errors import InputError
from svmbands.files.calibration import reading_of
from svmbands.files.copies import originals
from svmbands.files.headers import Headers
from svmbands.files.images import open_image
from svmbands.files.refs import CubeRef, FileRef, Stamp
from svmbands.files.survey import survey
from svmbands.gas.detection import clutter
from svmbands.gas.detection.changes import Changes
from svmbands.gas.detection.clear import sample_size, sampled_cubes
from svmbands.gas.detection.clear_cells import Sought
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.release_gas import ReleaseGas
from svmbands.gas.detection.smooth import log_wavelengths
from svmbands.gas.frames.background import Background, from_masked_frames, from_plume_free
from svmbands.gas.frames.own_frames import MIN_OWN_FRAMES, from_own_frames
from svmbands.gas.frames.scenery import thumbnail
from svmbands.gas.physics.gases import Physics
from svmbands.io.cube import CubeFile
from svmbands.io.limits import listing
from svmbands.preprocess.quality import has_data
from svmbands.sources.base import Input
from svmbands.sources.gases.held_out import HeldOutFrame, Signal, Subtract
from svmbands.sources.gases.input import GasInput
from svmbands.sources.gases.plume_pixels import SurveyedFrame, changes_of
from svmbands.sources.gases.release_checks import check_light, frame_notices, reference_notices
from svmbands.sources.gases.reservoir import Reservoir
from svmbands.sources.given_split import cubes_to_test

_log = logging.getLogger(__name__)

RELEASE_SPLITS = ("auto", "cube", "block", "pixel")


@dataclass(frozen=True)
class ReleaseSource:
    """The frames of one chemical, with its plume-free cubes and masks, if any."""

    name: str
    label: int
    cubes: list[CubeRef]
    background: list[CubeRef]
    masks: list[FileRef]

    @property
    def frames(self) -> list[CubeRef]:
        return self.cubes

    @property
    def stamps(self) -> list[Stamp]:
        return [s for ref in (*self.cubes, *self.background, *self.masks) for s in ref.stamps]

    def survey(self, bands: Bands, exclude: list[int]) -> Provenance:
        cubes = self.cubes + self.background
        return survey(cubes, self.masks, bands, exclude, f"releases.{self.name}")

    def estimate_background(
        self, surveyed: Provenance, bands: Bands, physics: Physics
    ) -> Background:
        """What the frames would show without the plume."""
        physics = physics.take(surveyed.used)
        if physics.radiance_model.logarithmic.any():
            first = open_image((self.background or self.cubes)[0], bands, surveyed.used)
            check_light(self.name, first.view(), bands, surveyed.used)
        images = [
            _signal(ref, bands, surveyed.used, physics) for ref in self.background or self.cubes
        ]
        if self.background:
            return from_plume_free(images)
        if self.masks:
            return from_masked_frames(images, [partial(self._mask, n) for n in range(len(images))])
        references = _references(images[0], physics)
        sought = self._expected(physics, references)

        def seek(frames: list[Image], rough: Background) -> Sought:
            changes = [changes_of(frame, rough, sought) for frame in frames]
            positions = log_wavelengths(bands)[surveyed.used]
            return self._release_gas(positions, references, changes).to_seek(sought)

        return from_own_frames(images, seek)

    def plume_pixels(
        self,
        surveyed: Provenance,
        background: Background,
        bands: Bands,
        physics: Physics,
        max_pixels: int,
        n_frames: int,
        test_cubes: list[str],
    ) -> PixelSet:
        """The background-free spectra of each frame's plume. The study has `n_frames` in all."""
        reservoir, used = Reservoir(max_pixels), surveyed.used
        physics = physics.take(used)
        references = _references(background.reference, physics)
        sought = self._expected(physics, references)
        frames = [
            SurveyedFrame.of(_signal(ref, bands, used, physics), background, sought)
            for ref in counted(self.cubes, f"{self.name}: looking for changes in cube")
        ]
        moved = [
            ref.name for ref, each in zip(self.cubes, frames, strict=True) if not each.motion.undone
        ]
        if moved or not background.aligned:
            raise InputError(
                f"releases.{self.name}: the camera turned, zoomed or lost the scene in "
                f"{listing(moved, 5) or 'some cubes'}, so edges would pass for gas. Remove those "
                "cubes, and give a background from the same place."
            )
        changes = [frame.changes for frame in frames]
        release_gas = self._release_gas(log_wavelengths(bands)[used], references, changes)

        counts: list[FileCount] = []
        clear = []
        previews = {}
        most = -1
        tested = set(test_cubes)
        sampled = sampled_cubes([ref.name in tested for ref in self.cubes], n_frames)
        cubes = counted(self.cubes, f"{self.name}: finding the plume in cube")
        for index, (ref, frame) in enumerate(zip(cubes, frames, strict=True)):
            mask = self._mask(index) if self.masks else None
            own = release_gas.to_seek(sought, frame.changes)
            outlined = frame.outline(_signal(ref, bands, used, physics), background, own, mask)
            count, preview = outlined.gather(ref.name, index, used, reservoir)
            if _interest(count) > most:
                previews[self.name], most = _as_recorded(preview, physics), _interest(count)
            counts.append(count)
            if sampled[index]:
                clear.append(outlined.clear_sample(index, sample_size(len(used), n_frames)))
            _log.debug("%s: %d plume pixels", ref.name, count.pixels)

        notices = frame_notices(self.name, counts, [release_gas.shows_another(c) for c in changes])
        absorber = physics.gases[self.label]
        gives_amounts = bool(absorber and absorber.quantitative)
        notices += reference_notices(
            self.name, release_gas, references, gives_amounts=gives_amounts
        )
        found = sum(count.pixels for count in counts)
        if not found:
            remedy = (
                "Check that the spectrum is of this gas"
                if absorber
                else "Give the gas's spectrum in 'references', which tells it from shade and ground"
            )
            raise InputError(
                f"releases.{self.name}: no plume was found in any of its {len(counts)} cubes, so "
                "the class has no pixels. Check that 'cubes' show the release and 'background' "
                f"does not. {remedy}, or give the plume as 'masks'."
            )
        for notice in notices:
            _log.warning("Warning: %s", notice.message)
        _log.info("%s: %d plume pixels in %d cubes", self.name, found, len(counts))
        view = background.reference.view()
        scene, size = physics.radiance_model.radiance(view), background.reference.shape[:2]
        provenance = replace(
            surveyed,
            notices=surveyed.notices + notices,
            files=counts,
            found={self.name: found},
            previews=previews,
            thumbnails={self.name: thumbnail(scene, size, used)} if view.any() else {},
        )
        spectra, file, place = reservoir.contents()
        label = np.full(len(place), self.label)
        row, column = np.divmod(place, size[1])
        return PixelSet(spectra, label, file, row, column, place, provenance, clear=clear)

    def held_out(
        self, files: list[int], signal: Signal, subtract: Subtract
    ) -> Iterator[HeldOutFrame]:
        """Those frames through the filters, with the reference image that `predict` would make."""
        frames = list(map(signal, self.cubes))
        plume_free = list(map(signal, self.background))
        background = subtract(frames, plume_free) if files else None
        return ((frames[file], background) for file in files)

    def _mask(self, frame: int) -> Bools:
        return self.masks[frame].labels_on(self.cubes[frame].open()).values > 0

    def _expected(self, physics: Physics, references: dict[str, Floats]) -> Sought:
        """The gas as its spectrum has it, if it has one."""
        looks, light, targets = references.get(self.name), physics.radiance_model, None
        if looks is not None:
            targets = Targets(looks[:1], looks, physics.shade(), looks[:0], light.two_sided)
        return Sought(targets, light, physics.false_alarm_rate)

    def _release_gas(
        self, positions: Floats, references: dict[str, Floats], changes: list[Changes]
    ) -> ReleaseGas:
        expected = references.get(self.name, np.zeros((0, len(positions))))
        return ReleaseGas.of(changes, positions, expected)


def check(settings: Settings, folder: Path, output: Path, mistakes: Mistakes) -> Input:
    assert settings.releases is not None
    headers = Headers(folder, mistakes)
    releases = [
        _check_release(name, label, release, headers)
        for label, (name, release) in enumerate(settings.releases.items())
    ]
    headers.check_each_cube_serves_once(may_repeat=lambda key: key.endswith(".background"))
    headers.check_no_copies(is_labelled=lambda key: key.endswith(".cubes"))
    for release in releases:
        if settings.split.by == "cube" and len(release.cubes) == 1:
            mistakes.add("split.by", f"{release.name} has one cube. Use 'auto' or 'block'.")
    bands = headers.common_bands()
    takes = ("split.test", "split.repeats")
    own = GasInput("releases", dict.fromkeys(settings.releases), bands, RELEASE_SPLITS, takes)
    found = with_releases(own.checked(settings, folder, mistakes), releases)
    frames = [ref for release in releases for ref in release.cubes]
    tested = cubes_to_test(settings.split.test, frames, folder, mistakes)
    for release in releases if tested else []:
        if len({ref.name in tested for ref in release.cubes}) < 2:
            message = f"{release.name} needs cubes on both sides. Match some of its cubes, not all."
            mistakes.add("split.test", message)
    return replace(
        found,
        bad=headers.bad_bands(bands),
        simulated=headers.simulated,
        test_cubes=tested,
        reading=reading_of(None, headers),
        notices=headers.notices + found.notices,
    )


def with_releases(given: Input, releases: list[ReleaseSource]) -> Input:
    n_frames = sum(len(release.cubes) for release in releases)
    return replace(
        given,
        sources=dict(zip(safe_ids(given.classes), releases, strict=False)),
        job_settings=given.job_settings | {"n_frames": n_frames},
    )


def _check_release(
    name: str, label: int, release: ReleaseSettings, headers: Headers
) -> ReleaseSource:
    key = f"releases.{name}"
    mistakes = headers.mistakes
    before = len(headers.mistakes.lines)
    listed = headers.cubes(f"{key}.cubes", release.cubes)
    background = headers.without_copies(headers.cubes(f"{key}.background", release.background))
    cubes = _new_frames(headers.without_copies(listed), background, headers)
    named = headers.files(f"{key}.masks", release.masks)
    if len(named) == len(listed):  # a copy goes with its mask
        kept = {cube for _, cube in cubes}
        named = [mask for mask, (_, cube) in zip(named, listed, strict=True) if cube in kept]
    masks = headers.images(f"{key}.masks", named, [cube for _, cube in cubes])
    if len(mistakes.lines) == before:  # else the counts say nothing new
        if masks and len(masks) != len(cubes):
            counts = f"{len(masks)} masks for {len(cubes)} cubes"
            mistakes.add(f"{key}.masks", f"{counts}. Give one a cube, in order.")
        if not (masks or background) and len(cubes) < MIN_OWN_FRAMES:
            mistakes.add(
                key,
                f"the background cannot be estimated from {len(cubes)} cube(s). Give plume-free "
                f"cubes as 'background', at least {MIN_OWN_FRAMES} cubes, or 'masks'.",
            )
    shapes = [(ref.name, cube.shape[:2]) for ref, cube in cubes + background]
    headers.check_shapes(key, [*shapes, *((ref.file, shape) for ref, shape in masks)])
    frames, plume_free = ([ref for ref, _ in opened] for opened in (cubes, background))
    return ReleaseSource(name, label, frames, plume_free, [ref for ref, _ in masks])


def _new_frames(
    frames: list[tuple[CubeRef, CubeFile]],
    background: list[tuple[CubeRef, CubeFile]],
    headers: Headers,
) -> list[tuple[CubeRef, CubeFile]]:
    """Without those that were copied to serve as plume-free cubes."""
    copies = originals([*background, *frames]) if background else {}
    twins = {copies[cube].name: ref for ref, cube in background if cube in copies}
    new = []
    for ref, cube in frames:
        if twin := copies.get(cube) or twins.get(ref.name):
            headers.leave_out(ref, cube, twin)
        else:
            new.append((ref, cube))
    return new


def _signal(cube: CubeRef, bands: Bands, used: Ints, physics: Physics) -> Image:
    return physics.radiance_model.signal(open_image(cube, bands, used))


def _references(scene: Image, physics: Physics) -> dict[str, Floats]:
    """What each gas that has a spectrum should look like over this scene."""
    view = scene.view()
    pixels = clutter.sample(view, has_data(view))
    return physics.expected(pixels) if len(pixels) else {}


def _as_recorded(preview: PlumePreview, physics: Physics) -> PlumePreview:
    """In the data's own unit."""
    if not physics.radiance_model.logarithmic.any():
        return preview
    light = np.exp(preview.before)
    return replace(preview, before=light, after=-light * np.expm1(-preview.after))


def _interest(count: FileCount) -> int:
    """The figure shows the frame with the most in it, but one with a plume."""
    return count.pixels and count.pixels + (count.intruder_pixels or 0)
