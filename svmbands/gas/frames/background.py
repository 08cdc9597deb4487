"""The reference image of a release: what its frames would show without the plume."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.image import Image, spread_out
from svmbands.gas.detection import clutter
from svmbands.gas.frames.drift import Drift
from svmbands.gas.frames.registered import MAX_OWN_FRAMES, RegisteredFrames, guessed_pattern, moved
from svmbands.gas.frames.registration import BandPassImage, Motion
from svmbands.gas.frames.warp import warp
from svmbands.preprocess.quality import has_data


@dataclass(frozen=True)
class Background:
    """What is subtracted from a release's frames."""

    reference: Image
    plume_free: Floats | None = None  # the covariance of changes between plume-free cubes
    pattern: Image | None = None  # the detector's part of the reference, if motion showed it
    aligned: bool = True  # False if the frames moved in a way that no shift undoes

    def motion(self, frame: Image) -> Motion:
        """Return how the camera moved from the reference image to this frame."""
        return Motion.between(BandPassImage.of(frame), self._band_pass)

    def after(self, motion: Motion) -> "Background":
        """Return the background as a frame with this motion sees it.

        The reference is moved, so that the frame stays as it is, and so does its map.
        """
        background = replace(self, aligned=self.aligned and motion.is_undone)
        if not motion.shift.any():
            return background
        pattern = self.pattern or guessed_pattern(self.reference)
        reference = moved(self.reference, motion.shift, pattern).cached()
        return replace(background, reference=reference)

    def aligned_with(self, frame: Image) -> "Background | None":
        """Return the background as this frame sees it, or None if no shift aligns the two.

        The edges of a misaligned reference image would pass for gas.
        """
        background = self.after(self.motion(frame))
        return background if background.aligned else None

    @cached_property
    def _band_pass(self) -> BandPassImage:
        return BandPassImage.of(self.reference)


def from_plume_free(cubes: Sequence[Image]) -> Background:
    """Return the mean of the registered plume-free cubes, and how they differ from it."""
    registered = RegisteredFrames.of(cubes, stack_mean)
    cubes = registered.frames

    def mean(rows: slice) -> Floats:
        return masked_mean(len(cubes), lambda index: (cubes[index].read(rows), True))

    reference = Image(cubes[0].shape, mean).cached()
    if len(cubes) == 1:
        return Background(reference)
    view, changes = reference.view(), []
    for cube in spread_out(cubes, 4):
        frame = cube.view()
        valid = has_data(frame) & has_data(view)
        residual = Drift.fit(frame, view, valid).remove(frame, view)
        changes.append(clutter.sample(residual, valid))
    covariance = clutter.covariance(np.concatenate(changes))
    return Background(reference, covariance, registered.pattern, registered.is_undone)


def from_masked_frames(frames: Sequence[Image], masks: Sequence[Callable[[], Bools]]) -> Background:
    """Return as background each pixel's mean over the frames whose mask leaves it clear.

    If over half of the masked pixels are clear in no frame, the reference is blank. Then only the
    frame's own offset and tilt are removed, and the whole scene counts as clutter.
    """
    chosen = spread_out(range(len(frames)), MAX_OWN_FRAMES)
    registered = RegisteredFrames.of([frames[index] for index in chosen], stack_median)
    poses = zip(chosen, registered.shifts, strict=True)
    clear = [warp(masks[index]().astype(float), -shift) < 0.25 for index, shift in poses]
    never_clear = ~np.any(clear, axis=0)
    if never_clear.sum() > 0.5 * (~np.all(clear, axis=0)).sum():
        shape = frames[0].shape
        return Background(Image(shape, lambda rows: np.zeros((len(clear[0][rows]), *shape[1:]))))

    def mean(rows: slice) -> Floats:
        return masked_mean(len(chosen), lambda k: (registered.frames[k].read(rows), clear[k][rows]))

    return Background(
        Image(frames[0].shape, mean).cached(), None, registered.pattern, registered.is_undone
    )


def stack_mean(stack: Floats) -> Floats:
    """Return the mean over a stack's frames, ignoring values without data."""
    return masked_mean(len(stack), lambda index: (stack[index], True))


def stack_median(stack: Floats) -> Floats:
    """Return the mean of the two values around the median over time, ignoring no-data.

    The plain median of an odd number would equal one frame exactly, and make that frame seem free
    of noise. Only for one value or three is it used all the same.
    """
    ordered = np.sort(stack, axis=0)
    count = np.isfinite(stack).sum(axis=0, keepdims=True)
    wide = (count % 2 == 1) & (count > 3)
    low = np.take_along_axis(ordered, (count - 1) // 2 - wide, axis=0)[0]
    high = np.take_along_axis(ordered, count // 2 + wide, axis=0)[0]
    return np.asarray((low + high) / 2, dtype=float)


def masked_mean(count: int, item: Callable[[int], tuple[Floats, Bools | bool]]) -> Floats:
    """Return the mean of `count` cubes over their chosen pixels with data, or NaN where none is.

    `item` gives a cube and its chosen pixels by index, so that only one is held at a time.
    """
    for index in range(count):
        cube, chosen = item(index)
        use = np.isfinite(cube) & np.asarray(chosen)[..., None]
        if index == 0:
            total = np.zeros(cube.shape)
            seen = np.zeros(cube.shape, dtype=np.int32)
        np.add(total, cube, out=total, where=use)
        seen += use
    with np.errstate(invalid="ignore"):
        return total / seen
