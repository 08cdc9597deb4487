"""From a release's frames to its plume pixels, without what intrudes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svmbands.core.arrays import Bools, Ints
from svmbands.core.image import Image
from svmbands.core.pixels import BackgroundSample
from svmbands.core.provenance import FileCount, PlumePreview
from svmbands.core.seeds import identify
from svmbands.gas.detection.changes import Changes
from svmbands.gas.detection.detector import SURE, SURE_MOVED, Thresholds
from svmbands.gas.detection.intruders import Intruders
from svmbands.gas.detection.plume import PlumeFinder
from svmbands.gas.detection.release_gas import ReleaseGas
from svmbands.gas.frames.background import Background
from svmbands.gas.frames.registration import Motion
from svmbands.preprocess.quality import has_data
from svmbands.sources.gases.reservoir import Reservoir

_PREVIEW_SIDE = 500  # pixels: about what half a figure can show


def without_intruders(
    agree: Callable[[list[Changes]], ReleaseGas], frames: list[Image], rough: Background
) -> list[Image]:
    """Registered frames, with no data where they differ from a rough background by an intruder."""
    changes = [Changes.of(frame, rough) for frame in frames]
    release_gas = agree(changes)
    pairs = zip(frames, changes, strict=True)
    found = (release_gas.intruders(frame, rough.reference, own) for frame, own in pairs)
    return [each.smooth_ones().blanked() for each in found]


@dataclass(frozen=True)
class SurveyedFrame:
    """What a first look at a frame showed. It holds no image, since a release may have many."""

    motion: Motion
    changes: Changes

    @classmethod
    def of(cls, frame: Image, background: Background) -> "SurveyedFrame":
        frame = frame.cached()
        motion = background.motion(frame)
        return cls(motion, Changes.of(frame, background.after(motion)))

    def outline(
        self, frame: Image, background: Background, release_gas: ReleaseGas, mask: Bools | None
    ) -> "OutlinedFrame":
        """A `mask` is the user's word on where the plume is, so then nothing is left out."""
        frame = frame.cached()
        background = background.after(self.motion)
        find = release_gas.intruders if mask is None else Intruders.none
        intruders = find(frame, background.reference, self.changes)
        blanked = intruders.blanked()
        finder = PlumeFinder.fit(blanked, background, mask=mask)
        if mask is None and not release_gas.points_like(self.changes, finder.detector.signature):
            finder = PlumeFinder.fit(blanked, background, signatures=intruders.gases)
        return OutlinedFrame(finder, intruders, SURE_MOVED if self.motion.shift.any() else SURE)


@dataclass(frozen=True)
class OutlinedFrame:
    """A frame's plume and intruders."""

    finder: PlumeFinder  # sees no data where an intruder is
    intruders: Intruders
    thresholds: Thresholds

    def clear_sample(self, file: int, most: int) -> BackgroundSample:
        """Only smooth intruders count as clutter, since a stray gas may be another release's."""
        sample = self.finder.clear_sample(file, most)
        smooth = self.intruders.smooth_ones()
        return replace(sample, intruders=smooth.moments()[0]) if len(smooth.spectra) else sample

    def gather(
        self, name: str, file: int, used: Ints, reservoir: Reservoir
    ) -> tuple[FileCount, PlumePreview]:
        """Add the plume's pixels to the reservoir."""
        finder, frame = self.finder, self.intruders.frame
        step = 1 + max(frame.shape[:2]) // _PREVIEW_SIDE
        whole = replace(finder, frame=frame).residual()
        gases = self.intruders.gases
        signature = gases[0] if len(self.intruders.spectra) else finder.detector.signature
        band = int(np.argmax(signature**2 / finder.detector.covariance.diagonal()))
        counts, pictures = np.zeros(3, dtype=int), []
        for rows, residual, plume in finder.strips(self.thresholds):
            place = rows.start * plume.shape[1] + np.flatnonzero(plume)
            reservoir.add(identify(file, place), residual[plume], np.full(len(place), file), place)
            missing = ~has_data(residual)
            intruder = self.intruders.footprint(rows).hides & missing
            counts += [len(place), (missing & ~intruder).sum(), intruder.sum()]
            shown = whole.read(rows) if intruder.any() else residual
            layers = frame.read(rows)[..., band], shown[..., band], plume, intruder
            pictures.append([layer[-rows.start % step :: step, ::step].copy() for layer in layers])
        pictured = (np.concatenate(layer) for layer in zip(*pictures, strict=True))
        return FileCount(name, *counts.tolist()), PlumePreview(name, used[band], step, *pictured)
