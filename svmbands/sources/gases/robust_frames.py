"""One frame of the robust recipe: its changes, and then its plume without what intrudes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from svmbands.core.arrays import Bools
from svmbands.core.image import Image
from svmbands.core.numerics import zero_filled
from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection.background_model import BackgroundModel
from svmbands.gas.detection.changes import Changes
from svmbands.gas.detection.clear_cells import DetectorSettings, fit_background
from svmbands.gas.detection.detector import Detector
from svmbands.gas.frames.background import Background
from svmbands.gas.frames.frame_sample import FrameSample, steady
from svmbands.gas.frames.registration import Motion
from svmbands.sources.gases.gathering import FoundPlume, Outline


def changes_of(
    frame: Image, background: Background, detector_settings: DetectorSettings
) -> Changes:
    """Return what has changed in a frame against its background.

    Where a gas is sought, changes that its nulls explain, such as shade, are left out.
    """
    fitted = fit_background(
        FrameSample.of(frame, background.reference), background, detector_settings
    )
    changes = replace(Changes.of(fitted.changes, fitted.model), has_plume=bool(fitted.plume.any()))
    return (
        changes.blind_to(detector_settings.targets.nulls) if detector_settings.targets else changes
    )


@dataclass(frozen=True)
class FrameChanges:
    """What a first look at a frame showed. It holds no image, since a release may have many."""

    motion: Motion
    changes: Changes

    @classmethod
    def of(
        cls, frame: Image, background: Background, detector_settings: DetectorSettings
    ) -> "FrameChanges":
        """Return how the frame has moved against the background, and what has changed in it."""
        frame = frame.cached()
        motion = background.motion(frame)
        return cls(motion, changes_of(frame, background.after(motion), detector_settings))

    def outline(
        self,
        frame: Image,
        background: Background,
        detector_settings: DetectorSettings,
        mask: Bools | None,
    ) -> "OutlinedFrame":
        """Return the frame with its model of the background, and its plume.

        The plume is the user's `mask` if there is one, and then no intruder is left out of it.
        Otherwise a detector finds it. With neither a mask nor a gas to seek, it is empty.
        """
        frame, background = frame.cached(), background.after(self.motion)
        reference = background.reference
        if mask is None and detector_settings.targets:
            detector = Detector.fit(frame, background, detector_settings)
            return OutlinedFrame(frame, reference, detector.residual, detector.model, detector)
        sample = FrameSample.of(frame, background.reference)
        if mask is None:
            model = fit_background(sample, background, detector_settings).model
            mask = np.zeros(frame.shape[:2], dtype=bool)
        else:
            clear = sample.valid & ~sample.cells_near(mask[:: sample.step])
            model = BackgroundModel.fit(
                sample, clear, None if clear.any() else ~mask[:: sample.step]
            )
        return OutlinedFrame(frame, reference, model.residual(frame, reference), model, mask)


@dataclass(frozen=True)
class OutlinedFrame:
    """A frame's plume and intruders."""

    frame: Image
    reference: Image
    residual: Image
    model: BackgroundModel
    plume: Detector | Bools

    def strips(self) -> Iterator[Outline]:
        """Yield the frame strip by strip, with its plume and intruders marked.

        Of a detected plume, only the pixels that each show the gas are marked, since the models
        learn from them.
        """
        for rows in self.frame.strips(share=2):
            if isinstance(self.plume, Detector):
                strip = self.plume.strip(rows)
                is_sure = np.abs(strip.signed[..., 0]) > self.plume.thresholds.edge
                plume = strip.plume & is_sure & ~strip.intruder.hides
                masks = (each[strip.inner] for each in (plume, strip.intruder.hides, strip.steady))
                yield Outline(rows, strip.residual[strip.inner], *masks)
            else:
                is_steady = steady(residual := self.residual.read(rows))
                plume = self.plume[rows] & is_steady
                yield Outline(rows, residual, plume, np.zeros_like(plume), is_steady)

    def clear_sample(self, file: int, most: int) -> BackgroundSample:
        """Return about `most` of the frame's plume-free pixels.

        Only smooth intruders count as clutter, since a stray gas may be another release's.
        """
        model = self.model
        pixels = model.sample.pixels_in(model.clear)
        if not isinstance(self.plume, Detector) and not pixels.any():
            pixels = ~self.plume[:: model.sample.step]
        is_blank = not np.any(model.sample.reference_pixels)
        sample = replace(model.plume_free(file, pixels, most), stands_alone=is_blank)
        intruders = self.plume.intruders if isinstance(self.plume, Detector) else None
        if intruders and intruders.smooth.any():
            return replace(sample, intruders=intruders.smooth_ones().moments()[0])
        return sample

    def found(self, name: str) -> FoundPlume:
        """Return the frame as the gathering of plume pixels takes it."""
        return FoundPlume(name, self.frame, self.reference, self.strips, self._plainest_band())

    def _plainest_band(self) -> int:
        if isinstance(self.plume, Detector):
            power = self.plume.targets.signatures[0] ** 2
        else:
            power = (zero_filled(self.model.cells) ** 2).sum(axis=(0, 1))
        return int(np.argmax(power / self.model.pixel.covariance.diagonal()))
