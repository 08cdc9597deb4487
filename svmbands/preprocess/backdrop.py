"""Telling a specimen from the backdrop that surrounds it."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.image import Image
from svmbands.preprocess.quality import has_data

_BINS = 16  # of neighbouring bands: they average noise away, and keep a spectrum's shape
_BORDER = 0.03  # of the shorter side, and at least one pixel, is taken to be mostly backdrop
_UNEVEN_LIGHT = 0.7, 1.45  # a lamp's fall-off is seldom more, and a grey specimen's seldom less
_REFITS = 6  # the backdrop's spread has grown to its full size by then
_RIDGE = 0.05  # of the least variance that the border shows; it has few pixels in a small cube
# Distances are in the backdrop's own, whose pixels lie near 1.
_LIKE_BACKDROP, _UNLIKE_BACKDROP = 2.0, 6.0
_FAINTEST = 4.0  # on average over a piece; noise alone makes fainter ones
_PURE = 0.75  # a pixel at the rim that has less of its neighbours' distance is partly backdrop
_SPECK = 0.02  # of the largest piece's area; smaller pieces are dust or faulty pixels
_FEWEST_PIXELS = 4  # of a piece


@dataclass(frozen=True, eq=False)
class SpecimenMask:
    """Rows × columns. Pixels at the specimen's rim are in neither part."""

    specimen: Bools
    backdrop: Bools
    no_data: int  # pixels that could be either


def outline(image: Image) -> SpecimenMask:
    """The specimen is what differs from the image's border."""
    from scipy import ndimage  # slow to import, and few jobs mask

    binned = in_bins(image).cached()
    border, view = _border(binned), binned.view()
    known = border[has_data(border)]
    if 2 * len(known) < len(border):  # the backdrop was blanked before
        valid = np.vstack([has_data(binned.read(rows)) for rows in binned.strips()])
        return SpecimenMask(valid, np.zeros_like(valid), 0)
    backdrop = _backdrop_model(known, float(np.nanstd(view)))
    parts = [_distances(binned.read(rows), backdrop, (0, 1)) for rows in binned.strips()]
    distance, unshaded = np.concatenate(parts, axis=1)
    valid = np.isfinite(distance)
    distance = np.nan_to_num(distance)
    unshaded = np.nan_to_num(unshaded)
    unlike = distance > _threshold(distance[valid])
    # A grey specimen on a white backdrop looks like a shadow, so one needs a colour of its own.
    coloured = unlike & (unshaded > _LIKE_BACKDROP)
    found = unlike
    if coloured.sum() > unlike.sum() / 4 and np.median(unshaded[coloured]) > _UNLIKE_BACKDROP:
        found = coloured
    # A bright tray may have set the threshold above the specimen that lies on it.
    found = found | (ndimage.binary_fill_holes(found) & (unshaded > _UNLIKE_BACKDROP))
    pieces, _ = ndimage.label(found)
    areas = np.bincount(pieces.ravel(), found.ravel())
    areas *= np.bincount(pieces.ravel(), distance.ravel()) > _FAINTEST * areas
    found = (areas >= max(_FEWEST_PIXELS, _SPECK * areas.max()))[pieces]
    inside = ndimage.binary_erosion(found | ~valid, np.ones((3, 3)), border_value=1) & found
    beside = ndimage.maximum_filter(np.where(inside, distance, 0), 3)
    near = ndimage.binary_dilation(found, iterations=2)
    specimen = inside | (found & (distance >= _PURE * beside))
    return SpecimenMask(specimen, valid & ~near, int((~valid).sum()))


def in_bins(image: Image) -> Image:
    """A small cube's border has too few pixels for the covariance of many bins."""
    n_bands = image.shape[2]
    bins = np.arange(n_bands) * min(_BINS, n_bands, 1 + sum(image.shape[:2]) // 6) // n_bands
    means = np.eye(bins[-1] + 1)[bins] / np.bincount(bins)
    pieces = image.in_pieces(lambda rows: image.read(rows) @ means, 1, 1)
    return Image((*image.shape[:2], means.shape[1]), pieces.read)


def _border(image: Image) -> Floats:
    width = max(1, round(_BORDER * min(image.shape[:2])))
    is_border = np.ones(image.shape[:2], dtype=bool)
    is_border[width:-width, width:-width] = False
    return np.vstack([image.read(rows)[is_border[rows]] for rows in image.strips()])


def _backdrop_model(border: Floats, spread: float) -> Gaussian:
    """Scaled so that its pixels lie near a distance of 1.

    A specimen may touch the border, so the most usual half leads.
    """
    n_bins = border.shape[1]
    offsets = np.linalg.norm(border - np.median(border, axis=0), axis=1)
    members = offsets <= np.median(offsets)
    for _ in range(_REFITS):
        mean = border[members].mean(axis=0)
        centred = border[members] - mean
        scatter = centred.T @ centred / len(centred)
        # Without the floor, a backdrop free of noise would make every rounding error a specimen.
        floor = _RIDGE * np.median(np.linalg.eigvalsh(scatter)) + (1e-3 * spread) ** 2 or 1.0
        covariance = n_bins * (scatter + floor * np.eye(n_bins))
        # Under uneven light, the first members may all come from the two dim sides.
        distances, relit = _distances(border, Gaussian(covariance, mean), _UNEVEN_LIGHT)
        usual = max(1.0, float(np.median(distances)))
        members = relit <= _LIKE_BACKDROP * usual
    return Gaussian(usual**2 * covariance, mean)


def _distances(pixels: Floats, model: Gaussian, lights: tuple[float, float]) -> Floats:
    """From the backdrop, and from the backdrop under any light in that range."""
    assert model.mean is not None
    seen = pixels @ model.whitener
    backdrop = model.mean @ model.whitener
    light = (seen @ backdrop / (backdrop @ backdrop or 1.0)).clip(*lights)
    offsets = seen - backdrop, seen - light[..., None] * backdrop
    return np.array([np.linalg.norm(each, axis=-1) for each in offsets], dtype=np.float32)


def _threshold(distances: Floats) -> float:
    """Otsu's, on logarithms, so that it parts the backdrop and not two parts of the specimen."""
    from skimage.filters import threshold_otsu

    otsu = np.exp(threshold_otsu(np.log(np.maximum(distances, 1))))
    return float(max(otsu, _LIKE_BACKDROP))
