"""From a release's files to its plume pixels, in spite of shake, drift and intruders."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.core.progress import counted
from svmbands.core.provenance import FileCount, Provenance
from svmbands.core.steps import READ, StepRecord
from svmbands.errors import InputError
from svmbands.files.images import open_image
from svmbands.files.refs import CubeRef
from svmbands.gas.detection import clutter
from svmbands.gas.detection.changes import Changes
from svmbands.gas.detection.clear import sample_size, sampled_cubes
from svmbands.gas.detection.clear_cells import DetectorSettings
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.release_gas import ReleaseGas
from svmbands.gas.detection.smooth import log_wavelengths
from svmbands.gas.frames.background import Background, from_masked_frames, from_plume_free
from svmbands.gas.frames.own_frames import from_own_frames
from svmbands.gas.physics.gases import Physics
from svmbands.io.limits import listing
from svmbands.preprocess.quality import has_data
from svmbands.sources.gases.gathering import MASKS_STEP, FoundPlume, Gatherer, ShownPixels
from svmbands.sources.gases.release_checks import (
    check_light,
    check_masks,
    frame_notices,
    reference_notices,
)
from svmbands.sources.gases.releases import ReleaseSource
from svmbands.sources.gases.robust_frames import FrameChanges, OutlinedFrame, changes_of

_ALIGN = StepRecord("align", "The background was shifted to follow the camera's motion.")
_DRIFT = (
    "Drift was removed by regressing each band's change on the background and on the pixel's "
    "position, over the pixels without plume."
)
_MATCHED_FILTER = StepRecord(
    "matched-filter",
    "Plume pixels were those that a matched filter for the release's gas placed in a cluster of "
    "high scores. Changes that were unlike the gas were left out.",
)


@dataclass(frozen=True, eq=False)
class RobustRecipe:
    """The steps that find the plume pixels of one release, on the bands that it uses.

    `estimate_background` makes the reference image. `first_look` aligns it with each frame, and
    finds the gas that most frames show. `outlined_frames` then marks that gas's plume in each frame
    with a matched filter, and `plume_pixels` gathers the residuals there.
    """

    release: ReleaseSource
    bands: Bands
    used: Ints
    physics: Physics

    @classmethod
    def of(
        cls, source: ReleaseSource, surveyed: Provenance, bands: Bands, physics: Physics
    ) -> "RobustRecipe":
        """Return the recipe for a release whose cubes have been surveyed."""
        return cls(source, bands, surveyed.used, physics.take(surveyed.used))

    def estimate_background(self) -> Background:
        """Return what the frames would show without the plume."""
        release = self.release
        refs = release.background or release.cubes
        if self.physics.radiance_model.logarithmic.any():
            first = open_image(refs[0], self.bands, self.used)
            check_light(release.name, first.view(), self.bands, self.used)
        check_masks(release, self.bands, self.used)
        images = list(map(self._signal, refs))
        if release.background:
            return from_plume_free(images)
        if release.masks:
            return from_masked_frames(images, [partial(release.mask, n) for n in range(len(refs))])
        references = self._references(images[0])
        detector_settings = self._expected(references)

        def seek(frames: list[Image], rough: Background) -> DetectorSettings:
            changes = [changes_of(frame, rough, detector_settings) for frame in frames]
            return self._release_gas(references, changes).as_target(detector_settings)

        return from_own_frames(images, seek)

    def first_look(self, background: Background) -> "FirstLook":
        """Return how each frame has moved and changed, and the gas that most of them show."""
        release, references = self.release, self._references(background.reference)
        detector_settings = self._expected(references)
        frames = [
            FrameChanges.of(self._signal(ref), background, detector_settings)
            for ref in counted(release.cubes, f"{release.name}: looking for changes in cube")
        ]
        motions = zip(release.cubes, frames, strict=True)
        moved = [ref.name for ref, each in motions if not each.motion.is_undone]
        if moved or not background.aligned:
            raise InputError(
                f"releases.{release.name}: the camera turned, zoomed or lost the scene in "
                f"{listing(moved, 5) or 'some cubes'}, so edges would pass for gas. Remove those "
                "cubes, and give a background from the same place."
            )
        gas = self._release_gas(references, [frame.changes for frame in frames])
        return FirstLook(background, frames, gas, detector_settings, references)

    def outlined_frames(self, look: "FirstLook") -> Iterator[tuple[OutlinedFrame, FoundPlume]]:
        """Yield each frame with its model of the background, and with the plume marked."""
        release = self.release
        cubes = counted(release.cubes, f"{release.name}: finding the plume in cube")
        for index, (ref, frame) in enumerate(zip(cubes, look.frames, strict=True)):
            mask = release.mask(index) if release.masks else None
            detector_settings = look.gas.as_target(look.detector_settings, frame.changes)
            outlined = frame.outline(self._signal(ref), look.background, detector_settings, mask)
            yield outlined, outlined.found(ref.name)

    def plume_pixels(
        self,
        surveyed: Provenance,
        background: Background,
        max_pixels: int,
        n_frames: int,
        test_cubes: list[str],
    ) -> PixelSet:
        """Return the residuals of each frame's plume. The study has `n_frames` in all."""
        release, look = self.release, self.first_look(background)
        gatherer = Gatherer(release.name, surveyed, self.physics.radiance_model, max_pixels)
        sampled = sampled_cubes([ref.name in test_cubes for ref in release.cubes], n_frames)
        clear = []
        for index, (outlined, found) in enumerate(self.outlined_frames(look)):
            gatherer.add(found)
            if sampled[index]:
                clear.append(outlined.clear_sample(index, sample_size(len(self.used), n_frames)))

        notices = self._notices(look, gatherer.counts)
        gatherer.require_plume(
            "Check that the spectrum is of this gas"
            if self.physics.gases[release.label]
            else "Give the gas's spectrum in 'references', which tells it from shade and ground"
        )
        steps = self._steps(look, gatherer.shown(self.bands))
        pixels = gatherer.pixels(release.label, background.reference, steps, notices)
        return replace(pixels, clear=clear)

    def _notices(self, look: "FirstLook", counts: list[FileCount]) -> list[Notice]:
        name, absorber = self.release.name, self.physics.gases[self.release.label]
        other_gas = [look.gas.shows_another(frame.changes) for frame in look.frames]
        gives_amounts = bool(absorber and absorber.quantitative)
        return frame_notices(name, counts, other_gas) + reference_notices(
            name, look.gas, look.references, gives_amounts=gives_amounts
        )

    def _steps(self, look: "FirstLook", shown: ShownPixels) -> list[StepRecord]:
        light = self.physics.radiance_model
        recorded = self.bands.among_all(light.radiance(shown.signal[:, self.used]), self.used)
        steps = [StepRecord(READ, "", recorded)]
        if light.logarithmic.any():
            steps.append(StepRecord("logarithm", "Logarithms were taken.", shown.signal))
        if any(frame.motion.shift.any() for frame in look.frames):
            steps.append(_ALIGN)
        if look.background.reference.view().any():
            sentence = f"The mean of {self._background_frames} was subtracted from each cube."
            steps.append(StepRecord("subtract-background", sentence, shown.subtracted))
            steps.append(StepRecord("remove-drift", _DRIFT, shown.residual))
        else:
            sentence = "Each band's level and tilt outside the plume were subtracted from it."
            steps.append(StepRecord("subtract-background", sentence, shown.residual))
        return [*steps, MASKS_STEP if self.release.masks else _MATCHED_FILTER]

    @property
    def _background_frames(self) -> str:
        if self.release.background:
            return "the release's plume-free cubes"
        return "the frames in which a pixel was free of plume"

    def _signal(self, cube: CubeRef) -> Image:
        return self.physics.radiance_model.signal(open_image(cube, self.bands, self.used))

    def _references(self, scene: Image) -> dict[str, Floats]:
        """Return what each gas that has a spectrum should look like over this scene."""
        view = scene.view()
        pixels = clutter.sample(view, has_data(view))
        return self.physics.expected(pixels) if len(pixels) else {}

    def _expected(self, references: dict[str, Floats]) -> DetectorSettings:
        """Return the detector's settings, with the gas's spectrum as the target if it has one."""
        physics = self.physics
        signatures, light, targets = references.get(self.release.name), physics.radiance_model, None
        if signatures is not None:
            targets = Targets(
                signatures[:1], signatures, physics.shade(), signatures[:0], light.two_sided
            )
        return DetectorSettings(targets, light, physics.false_alarm_rate)

    def _release_gas(self, references: dict[str, Floats], changes: list[Changes]) -> ReleaseGas:
        expected = references.get(self.release.name, np.zeros((0, len(self.used))))
        return ReleaseGas.of(changes, log_wavelengths(self.bands)[self.used], expected)


@dataclass(frozen=True, eq=False)
class FirstLook:
    """What a first pass through a release's frames has shown."""

    background: Background
    frames: list[FrameChanges]
    gas: ReleaseGas
    detector_settings: DetectorSettings  # before the frames have shown their gas
    references: dict[str, Floats]
