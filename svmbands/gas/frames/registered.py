"""Frames of a camera that moved, as they would be had it stood still.

The scene moves across the detector, but the detector's fixed pattern does not. So a frame is its
scene, shifted, plus the pattern, and only the scene may be warped.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.image import Image, spread_out
from svmbands.core.numerics import local_mean, zero_filled
from svmbands.gas.detection import clutter
from svmbands.gas.frames.registration import BandPassImage, Motion
from svmbands.gas.frames.warp import filled, reach, warp, warped
from svmbands.preprocess.quality import has_data

# The most frames that go into a fixed pattern, or into a release's own reference image. They are
# held in memory together, and more would hardly lower the noise.
MAX_OWN_FRAMES = 12
# The number of times that scene and pattern are solved in turn. Each round parts coarser pattern
# from the scene, but also lets in more noise.
_ROUNDS = 3


@dataclass(frozen=True)
class RegisteredFrames:
    """All frames in the pose of the one that points most nearly like the rest."""

    frames: list[Image]
    shifts: Floats  # frames × (rows, columns)
    pattern: Image | None  # the detector's fixed pattern; None for a still camera
    is_undone: bool  # the shifts undid all of the motion

    @classmethod
    def of(cls, frames: Sequence[Image], average: Callable[[Floats], Floats]) -> "RegisteredFrames":
        """Return the frames, shifted to one pose with the fixed pattern left in place.

        Shifts are measured against the frame nearest the middle that mostly has data. `average`
        takes a stack of frames with NaN in it to one frame.
        """
        if len(frames) == 1:
            return cls(list(frames), np.zeros((1, 2)), None, True)
        middle_first = sorted(range(len(frames)), key=lambda n: abs(n - len(frames) // 2))
        for number in middle_first:
            anchor = BandPassImage.of(frames[number])
            if np.isfinite(anchor.values).mean() > 0.5:
                break
        motions = [Motion.between(BandPassImage.of(frame), anchor) for frame in frames]
        shifts = np.array([motion.shift for motion in motions])
        is_undone = all(motion.is_undone for motion in motions)
        if not shifts.any():
            return cls(list(frames), shifts, None, is_undone)
        # Two frames are always equally near their mean, so distances count to a tenth of a pixel.
        shifts -= shifts[np.argmin(np.linalg.norm(shifts - shifts.mean(axis=0), axis=1).round(1))]
        chosen = spread_out(range(len(frames)), MAX_OWN_FRAMES)
        pattern = _solved_pattern([frames[n] for n in chosen], shifts[chosen], average).cached()
        registered = [moved(f, -shift, pattern) for f, shift in zip(frames, shifts, strict=True)]
        return cls(registered, shifts, pattern, is_undone)


def moved(image: Image, shift: Floats, pattern: Image) -> Image:
    """Return what the camera would have seen, pointed `shift` away. It is NaN where out of view."""
    scene = warped(Image(image.shape, lambda rows: image.read(rows) - pattern.read(rows)), shift)
    return Image(image.shape, lambda rows: scene.read(rows) + pattern.read(rows))


def guessed_pattern(image: Image) -> Image:
    """Return a guess at the fixed pattern from one pose alone.

    It is the image's finest detail, in the spectral directions that the scene lacks.
    """
    slabs = image.slabs()
    moment = clutter.covariance(clutter.sample(_detail(slabs), has_data(slabs)))
    noise = Gaussian(moment).unexplained_spread
    values, vectors = np.linalg.eigh(moment / noise / noise[:, None])
    shares = np.minimum(1, values[(len(values) - 1) // 3] / values.clip(1e-14))
    shares[-1] = 0  # however few the bands, the strongest direction is the scene's
    staying = (vectors * shares) @ vectors.T * noise / noise[:, None]

    def read(rows: slice) -> Floats:
        wide, inner = image.padded(rows, 1)
        return np.asarray(_detail(image.read(wide))[inner] @ staying)

    return Image(image.shape, read)


def _detail(cube: Floats) -> Floats:
    """Return each pixel less the mean of its eight neighbours."""
    cube = filled(cube)
    return np.asarray(9 / 8 * (cube - local_mean(cube)))


def _solved_pattern(
    frames: list[Image], shifts: Floats, average: Callable[[Floats], Floats]
) -> Image:
    """Return the fixed pattern of frames in several poses.

    In turn, the scene is estimated from the frames less the pattern, and the pattern from what that
    scene leaves of the frames.
    """
    guesses = [guessed_pattern(frame) for frame in frames]

    def solve(rows: slice) -> Floats:
        wide, inner = frames[0].padded(rows, 2 * reach(shifts))
        poses = [(frame.read(wide), shift) for frame, shift in zip(frames, shifts, strict=True)]
        pattern = average(np.array([guess.read(wide) for guess in guesses]))
        for _ in range(_ROUNDS):
            scene = average(np.array([warp(cube - pattern, -shift) for cube, shift in poses]))
            left = np.array([cube - pattern - warp(scene, shift) for cube, shift in poses])
            pattern += zero_filled(average(left))
        return pattern[inner]

    return frames[0].in_pieces(solve, share=3 * len(frames), least_rows=4 * reach(shifts))
