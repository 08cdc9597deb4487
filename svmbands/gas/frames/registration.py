"""How far a camera moved between two frames, to a small fraction of a pixel."""

from dataclasses import dataclass

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.core.numerics import median, neighbour_range, squared_lengths, zero_filled
from svmbands.gas.frames.warp import STILL, filled, warp

# The side, in pixels, of the central square that is compared. It fixes a shift far better than a
# warp can use.
_SIDE = 512
# The standard deviations, in pixels, of the two blurs whose difference is the band-pass image. The
# detector's fixed pattern is finer than the first, and a plume mostly coarser than the second.
_FINE, _COARSE = 1.0, 3.0
# The number of tiles along each side of a frame. A plume or a vehicle moves in a few of them, and
# the camera in all.
_TILES = 4
# The shortest side, in pixels, of a frame that is registered. A smaller one shows no scene to
# follow.
_SMALLEST_SIDE = 16
# The most Gauss–Newton steps that refine a shift. Each cuts the error about fourfold.
_STEPS = 8
# A shift helps a tile if it cuts the tile's misfit to this share, which chance does not bring
# about.
_BETTER = 0.9
# The motion left over, in pixels, at which a tile is out of place. Edges then outweigh the noise in
# most scenes.
_TOO_MUCH = 0.3
# A tile of the reference shows the scene if its standard deviation is this many times the noise's.
_STRUCTURED = 3.0
# If the reference's standard deviation is below this share of the frame's, no tile is judged. A
# reference of plain sky has no edges to misplace.
_PLAIN = 0.3
# The least correlation of two tiles that show the same ground.
_ALIKE = 0.5


@dataclass(frozen=True, eq=False)
class BandPassImage:
    """The edges and texture of a frame's brightness."""

    values: Floats  # NaN for no data
    noise: float  # the standard deviation that white noise has in the values

    @classmethod
    def of(cls, image: Image) -> "BandPassImage":
        """Return the difference of two Gaussian blurs of the image's mean over its bands.

        Only the central `_SIDE` rows and columns are used.
        """
        top, left = (max(0, (length - _SIDE) // 2) for length in image.shape[:2])
        strips = [s for s in image.strips() if s.stop > top and s.start < top + _SIDE]
        even = np.full(image.shape[2], 1 / image.shape[2])
        grey = np.vstack([image.read(s)[:, left : left + _SIDE] @ even for s in strips])
        grey = grey[top - strips[0].start :][:_SIDE]
        whole = filled(grey)
        # A faulty detector element stands still, and may outshine the whole scene.
        smooth = whole.clip(*neighbour_range(whole))
        fine = scipy.ndimage.gaussian_filter(smooth, _FINE)
        coarse = scipy.ndimage.gaussian_filter(smooth, _COARSE)
        # For white noise of standard deviation σ, the median of these mixed differences is 1.35 σ,
        # and the band-pass leaves 0.24 σ. The ratio of the two is 0.18.
        differences = np.abs(np.diff(np.diff(whole, axis=0), axis=1))
        noise = 0.18 * float(median(differences.ravel())) if differences.size else 0.0
        return cls(np.where(np.isnan(grey), np.nan, fine - coarse), noise)


@dataclass(frozen=True, eq=False)
class Motion:
    """A frame shows at each place what its reference shows at that place plus `shift`."""

    shift: Floats  # rows and columns; exactly zero for a still camera
    is_undone: bool  # False if the camera also turned, zoomed or lost the scene
    # Whether most tiles are in place after the shift. This is stricter than `is_undone`, since one
    # shared horizon does not make one scene.
    is_mostly_in_place: bool = True

    @classmethod
    def between(cls, frame: BandPassImage, reference: BandPassImage) -> "Motion":
        """Return how the camera moved from the reference to the frame.

        1. Both images are cut into 4 × 4 tiles. If most tiles are in place, and the whole frame has
           slipped by no more than `STILL`, the camera stood still.
        2. Otherwise the peak of the cross-correlation gives a shift to a tenth of a pixel, and
           robust Gauss–Newton steps refine it.
        3. That shift is accepted only if it improves the fit in several tiles, and worsens it in
           few. A drifting plume or a vehicle moves too few tiles for that.
        4. The motion counts as undone if most tiles that show the scene are then in place, if those
           in place reach from one side to the other, or if too few show the scene to tell.

        A frame that is too small, or blank, counts as still.
        """
        frame_values, reference_values = frame.values, reference.values
        shift: Floats = np.zeros(2)
        if (
            min(frame_values.shape) < _SMALLEST_SIDE
            or not zero_filled(frame_values * reference_values).any()
        ):
            return cls(shift, True)
        noise = max(frame.noise, reference.noise)
        shown, in_place = _tiles_align(frame_values, reference_values, noise)
        is_still = len(in_place) >= _TILES and 2 * len(in_place) > shown
        if is_still and np.abs(_slip(frame_values, reference_values)).max() <= STILL:
            return cls(shift, True)
        found = _refined(
            frame_values, reference_values, _correlation_peak(frame_values, reference_values)
        )
        if np.abs(found).max() > STILL:
            moved = warp(reference_values, found)
            if _fits_better(frame_values, reference_values, moved):
                shift = found
                shown, in_place = _tiles_align(frame_values, moved, noise)
        # A plume may churn in most tiles. But no turn or zoom leaves two far sides in place.
        spans = (
            len(in_place) > 2 and np.ptp(np.divmod(in_place, _TILES), axis=1).max() == _TILES - 1
        )
        mostly = shown < _TILES or 2 * len(in_place) > shown
        return cls(shift, bool(mostly or spans), mostly)


def camera_moved(cubes: str) -> Notice:
    """Return the notice that the camera moved in these cubes in a way that no shift undoes."""
    message = (
        f"The camera turned, zoomed or lost the scene in {cubes}, which no shift can undo. For the "
        "lowest limits, use a tripod, and a background from the same place."
    )
    return Notice("camera-moved", message)


def _correlation_peak(frame: Floats, reference: Floats) -> Floats:
    """Return the shift at which two images' cross-correlation peaks, to a tenth of a pixel."""
    # Imported here, since most jobs register nothing.
    from skimage.registration import phase_cross_correlation

    def evened(band_pass: Floats) -> Floats:
        """Return the image with its extremes squashed, lest a hot vehicle outvote the ground."""
        band_pass = zero_filled(band_pass)
        return np.asarray(band_pass / (np.abs(band_pass) + np.abs(band_pass).mean()))

    # Whitening the spectrum as well would bring back the fixed pattern, which never moves.
    peak = phase_cross_correlation(
        evened(reference), evened(frame), upsample_factor=10, normalization=None
    )
    return np.asarray(peak[0], dtype=float)


def _refined(frame: Floats, reference: Floats, shift: Floats) -> Floats:
    """Return the shift after Gauss–Newton steps, in which the pixels that changed count little."""
    border = int(_COARSE)  # the blurs are distorted so near to an edge
    inner = (slice(border, -border),) * 2
    reference = np.pad(reference[inner], border, constant_values=np.nan)
    for _ in range(_STEPS):
        moved = warp(reference, shift)
        step = _slip(frame[inner], moved[inner]).clip(-1, 1)
        shift = shift + step
        if np.abs(step).max() < STILL / 10:
            break
    return shift


def _design(frame: Floats, moved: Floats) -> Floats:
    """Return four images: the slopes of `moved` down and across, `moved`, and `frame - moved`.

    The images are blurred, so every second row and column of a large one is enough.
    """
    step = 2 if min(frame.shape) >= _TILES * _SMALLEST_SIDE * 2 else 1
    return np.stack([each[::step, ::step] for each in (*np.gradient(moved), moved, frame - moved)])


def _slip(frame: Floats, moved: Floats) -> Floats:
    """Return the small shift that is left between a frame and the moved reference.

    Their difference is regressed on the reference's slopes (Lucas and Kanade), with Cauchy weights
    against outliers. The third term allows for a gain.
    """
    design = _design(frame, moved)
    known = np.isfinite(design.sum(axis=0))
    design = design.reshape(4, -1).compress(known.ravel(), axis=1).astype(float)
    design, change, terms = design[:3], design[3], np.zeros(3)
    if not design[:2].any():
        return np.zeros(2)
    for _ in range(3):
        misfit = np.abs(change - terms @ design)
        weighted = design / (1 + (misfit / (3 * median(misfit) + 1e-100)) ** 2)
        terms = np.linalg.lstsq(weighted @ design.T, weighted @ change, 1e-6)[0]
    return np.asarray(terms[:2] / np.clip(1 + terms[2], 0.1, None))


def _tiles(images: Floats) -> tuple[Floats, Bools]:
    """Return the images as tiles × images × pixels, and a mask of the tiles' pixels with data.

    A pixel is 0 where any image has no data, and so is a whole tile unless over half of it has.
    """
    height, width = (length // _TILES for length in images.shape[1:])
    tiles = images[:, : _TILES * height, : _TILES * width].reshape(
        -1, _TILES, height, _TILES, width
    )
    tiles = tiles.transpose(1, 3, 0, 2, 4).reshape(_TILES**2, len(images), -1)
    known = np.isfinite(tiles.sum(axis=1, keepdims=True))
    known &= known.mean(axis=2, keepdims=True) > 0.5
    return np.where(known, tiles, 0), known[:, 0]


def _alike(frame_tiles: Floats, reference_tiles: Floats) -> Bools:
    """Return, for each tile, whether the two images correlate as the same ground does."""
    powers = squared_lengths(frame_tiles) * squared_lengths(reference_tiles)
    return np.asarray((frame_tiles * reference_tiles).sum(axis=1) > _ALIKE * np.sqrt(powers))


def _fits_better(frame: Floats, still: Floats, moved: Floats) -> bool:
    """Return whether a shift helps across the frame, as along a horizon, and hurts few tiles."""
    tiles = _tiles(np.array([frame, still, moved]))[0]
    frame_tiles, still_tiles, moved_tiles = tiles.swapaxes(0, 1)
    before = np.abs(frame_tiles - still_tiles).sum(axis=1)
    after = np.abs(frame_tiles - moved_tiles).sum(axis=1)
    # Some shift always helps two frames of plain noise, but does not make them alike.
    better = ((after < _BETTER * before) & _alike(frame_tiles, moved_tiles)).sum()
    return bool(better >= _TILES and better > 2 * (before < _BETTER * after).sum())


def _tiles_align(frame: Floats, moved: Floats, noise: float) -> tuple[int, Ints]:
    """Return how many tiles of the reference show a scene, and the indices of those in place.

    A tile is in place if it is like the frame's, and has slipped by less than `_TOO_MUCH`.
    """
    tiles, known = _tiles(_design(frame, moved))
    counts = known.sum(axis=1).clip(1)
    frame_tiles, reference_tiles = tiles[:, 2] + tiles[:, 3], tiles[:, 2]

    def variances(values: Floats) -> Floats:
        return np.asarray(squared_lengths(values) / counts - (values.sum(axis=1) / counts) ** 2)

    frame_variances, reference_variances = variances(frame_tiles), variances(reference_tiles)
    shows = reference_variances > (_STRUCTURED * noise) ** 2
    shows &= reference_variances.sum() > _PLAIN**2 * frame_variances.sum()

    moments = tiles[shows] @ tiles[shows].swapaxes(1, 2)
    terms = (np.linalg.pinv(moments[:, :3, :3], 1e-6) @ moments[:, :3, 3:])[..., 0]
    slips, edges = terms[:, :2] / (1 + terms[:, 2:]).clip(0.1), moments[:, :2, :2]
    # A slip along an edge cannot be seen, so each direction counts by how steep the tile is in it.
    sizes = 2 * np.einsum("ti,tij,tj->t", slips, edges, slips) / (edges.trace(0, 1, 2) + 1e-300)
    in_place = _alike(frame_tiles[shows], reference_tiles[shows]) & (sizes < _TOO_MUCH**2)
    return int(shows.sum()), np.flatnonzero(shows)[in_place]
