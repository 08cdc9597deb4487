"""How far a camera moved between two frames, to a small fraction of a pixel."""

from dataclasses import dataclass

import numpy as np
import scipy

from svmbands.core.arrays import Floats
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.core.numerics import median, neighbour_range, zero_filled
from svmbands.gas.frames.warp import filled, warp

_SIDE = 512  # pixels around the centre; they fix a shift far better than a warp can use
_FINE, _COARSE = 1.0, 3.0  # blurs in pixels: the fixed pattern is finer, and a plume mostly coarser
_TILES = 4  # along each side. A plume or a vehicle moves in a few, and the camera in all.
_SMALLEST_SIDE = 16  # pixels; a smaller frame shows no scene to follow
_STEPS = 8  # of the refinement, each of which cuts the error about fourfold
_STILL = 0.03  # pixels; uneven warming of the ground feigns up to two thirds of this
_BETTER = 0.9  # a tile's misfit must fall to this share, which chance does not bring about
_TOO_MUCH = 0.3  # pixels of motion left over; edges then outweigh the noise in most scenes
_STRUCTURED = 3.0  # times the noise, for a tile to show the scene
_PLAIN = 0.3  # of the frame's own structure
_ALIKE = 0.5  # the least correlation of two tiles that show the same ground


@dataclass(frozen=True, eq=False)
class BandPassImage:
    """The edges and texture of a frame's brightness."""

    values: Floats  # NaN for no data
    noise: float

    @classmethod
    def of(cls, image: Image) -> "BandPassImage":
        top, left = (max(0, (length - _SIDE) // 2) for length in image.shape[:2])
        strips = [s for s in image.strips() if s.stop > top and s.start < top + _SIDE]
        even = np.full(image.shape[2], 1 / image.shape[2])
        grey = np.vstack([image.read(s)[:, left : left + _SIDE] @ even for s in strips])
        grey = grey[top - strips[0].start :][:_SIDE]
        whole = filled(grey)
        # A faulty detector element stands still, and may outshine the whole scene.
        smooth = whole.clip(*neighbour_range(whole))
        fine, coarse = (scipy.ndimage.gaussian_filter(smooth, blur) for blur in (_FINE, _COARSE))
        # For white noise, the median of these is 1.35 of its size, of which the blurs leave 0.24.
        twists = np.abs(np.diff(np.diff(whole, axis=0), axis=1))
        noise = 0.18 * float(median(twists.ravel())) if twists.size else 0.0
        return cls(np.where(np.isnan(grey), np.nan, fine - coarse), noise)


@dataclass(frozen=True, eq=False)
class Motion:
    """A frame shows at each place what its reference shows at that place plus `shift`."""

    shift: Floats  # rows and columns; exactly zero for a still camera
    undone: bool  # False if the camera also turned, zoomed or lost the scene

    @classmethod
    def between(cls, frame: BandPassImage, reference: BandPassImage) -> "Motion":
        ours, theirs = frame.values, reference.values
        shift: Floats = np.zeros(2)
        if min(ours.shape) < _SMALLEST_SIDE or not zero_filled(ours * theirs).any():
            return cls(shift, True)
        found = _refined(ours, theirs, _correlation_peak(ours, theirs))
        if np.abs(found).max() > _STILL and _fits_better(ours, theirs, warp(theirs, found)):
            shift = found
        noise = max(frame.noise, reference.noise)
        return cls(shift, _aligned(ours, warp(theirs, shift), noise))


def camera_moved(cubes: str) -> Notice:
    message = (
        f"The camera turned, zoomed or lost the scene in {cubes}, which no shift can undo. For the "
        "lowest limits, use a tripod, and a background from the same place."
    )
    return Notice("camera-moved", message)


def _correlation_peak(frame: Floats, reference: Floats) -> Floats:
    # Imported here, since most jobs register nothing.
    from skimage.registration import phase_cross_correlation

    def evened(band_pass: Floats) -> Floats:
        """One hot vehicle must not outvote the ground."""
        band_pass = zero_filled(band_pass)
        return np.asarray(band_pass / (np.abs(band_pass) + np.abs(band_pass).mean()))

    # Whitening the spectrum as well would bring back the fixed pattern, which never moves.
    peak = phase_cross_correlation(
        evened(reference), evened(frame), upsample_factor=10, normalization=None
    )
    return np.asarray(peak[0], dtype=float)


def _refined(frame: Floats, reference: Floats, shift: Floats) -> Floats:
    """Gauss–Newton steps, in which the pixels that changed count little."""
    border = int(_COARSE)  # the blurs differ there
    inner = (slice(border, -border),) * 2
    reference = np.pad(reference[inner], border, constant_values=np.nan)
    for _ in range(_STEPS):
        moved = warp(reference, shift)
        step = _slip(frame[inner], moved[inner])[0].clip(-1, 1)
        shift = shift + step
        if np.abs(step).max() < _STILL / 10:
            break
    return shift


def _slip(frame: Floats, moved: Floats) -> tuple[Floats, float]:
    """The small shift that is left, and its size along the edges that can show it."""
    design = np.stack([*np.gradient(moved), moved])  # the last allows for a gain
    known = np.isfinite(frame + design.sum(axis=0))
    design = design.reshape(3, -1).compress(known.ravel(), axis=1)
    change, terms = (frame - moved)[known], np.zeros(3)
    if not design[:2].any():
        return np.zeros(2), 0.0
    for _ in range(3):
        misfit = np.abs(change - terms @ design)
        weighted = design / (1 + (misfit / (3 * median(misfit) + 1e-100)) ** 2)
        gram = weighted @ design.T
        terms = np.linalg.lstsq(gram, weighted @ change, 1e-6)[0]
    slip = terms[:2] / np.clip(1 + terms[2], 0.1, None)
    edges = gram[:2, :2]
    return slip, float(np.sqrt(2 * abs(slip @ edges @ slip) / (edges.trace() + 1e-300)))


def _tiles(*images: Floats) -> list[list[Floats]]:
    """Each tile of each image, where all of them have data."""
    stack = np.array(images) + 0 * sum(images)
    rows = np.array_split(stack, _TILES, axis=1)
    tiles = [tile for row in rows for tile in np.array_split(row, _TILES, axis=2)]
    return [list(tile) for tile in tiles if np.isfinite(tile).mean() > 0.5]


def _fits_better(frame: Floats, still: Floats, moved: Floats) -> bool:
    """Whether the shift helps across the frame, as along a horizon, and hardly anywhere hurts."""
    better = worse = 0
    for ours, *theirs in _tiles(frame, still, moved):
        before, after = (np.nanmean(np.abs(ours - each)) for each in theirs)
        # Some shift always helps two frames of plain noise, but does not make them alike.
        better += after < _BETTER * before and _alike(ours, theirs[1])
        worse += before < _BETTER * after
    return bool(better >= _TILES and better > 2 * worse)


def _alike(ours: Floats, theirs: Floats) -> bool:
    powers = np.nanmean(ours**2) * np.nanmean(theirs**2)
    return bool(np.nanmean(ours * theirs) > _ALIKE * np.sqrt(powers))


def _aligned(frame: Floats, moved: Floats, noise: float) -> bool:
    verdicts = []
    for ours, theirs in _tiles(frame, moved):
        # A reference of plain sky, however vignetted, has no edges to misplace.
        if np.nanstd(theirs) > max(_STRUCTURED * noise, _PLAIN * np.nanstd(frame)):
            verdicts.append(_alike(ours, theirs) and _slip(ours, theirs)[1] < _TOO_MUCH)
    return len(verdicts) < _TILES or 2 * sum(verdicts) > len(verdicts)
