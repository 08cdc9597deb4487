"""Telling a specimen from the backdrop that surrounds it."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.image import Image
from svmbands.preprocess.quality import has_data

_BINS = 16  # bins of neighbouring bands average noise away, and keep a spectrum's shape
_BORDER = 0.03  # the width of the border, which is mostly backdrop, as a share of the shorter side
_UNEVEN_LIGHT = 0.7, 1.45  # a lamp's fall-off is seldom more, and a grey specimen's seldom less
_REFITS = 6  # the backdrop's spread has grown to its full size by then
_RIDGE = 0.05  # a share of the border's median eigenvalue; a small cube's border has few pixels
# These are Mahalanobis distances, scaled so that the backdrop's own pixels lie near 1.
_LIKE_BACKDROP, _UNLIKE_BACKDROP = 2.0, 6.0
_FAINTEST = 4.0  # the least mean distance of a piece; noise alone makes fainter ones
_PURE = 0.75  # a rim pixel below this share of its neighbours' distance is partly backdrop
_SPECK = 0.02  # a share of the largest piece's area; smaller pieces are dust or faulty pixels
_FEWEST_PIXELS = 4  # of a piece


@dataclass(frozen=True, eq=False)
class SpecimenMask:
    """Masks of rows × columns for a specimen and its backdrop. Mixed rim pixels are in neither."""

    specimen: Bools
    backdrop: Bools
    no_data: int  # pixels that could be either


def outline_specimen(image: Image) -> SpecimenMask:
    """Return the masks of the specimen, which is what differs from the border, and the backdrop.

    A Gaussian is fitted to the image's border, in bins of bands. Pixels whose Mahalanobis distance
    from it passes Otsu's threshold are the specimen. Shadows are left out if the specimen has a
    colour of its own, and so are small or faint pieces, and rim pixels that are partly backdrop. If
    most of the border has no data, every pixel with data is the specimen.
    """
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
    # A grey specimen on a white backdrop looks like a shadow, so shadows are left out only if the
    # specimen has a colour of its own.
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
    """Return the image with neighbouring bands averaged into at most 16 bins.

    A small cube gets fewer, since its border has too few pixels for the covariance of many bins.
    """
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
    """Return a Gaussian of the backdrop, scaled so that its pixels lie near a distance of 1.

    A specimen may touch the border, so the fit starts from the half of the border's pixels that is
    nearest to the median. It is then repeated on the pixels that are like the last fit.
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
    """Return each pixel's two Mahalanobis distances from the backdrop, along a new first axis.

    The first is from the backdrop's mean. The second is from that mean times the gain that fits the
    pixel best, within the range `lights`.
    """
    assert model.mean is not None
    seen = pixels @ model.whitener
    backdrop = model.mean @ model.whitener
    light = (seen @ backdrop / (backdrop @ backdrop or 1.0)).clip(*lights)
    offsets = seen - backdrop, seen - light[..., None] * backdrop
    return np.array([np.linalg.norm(each, axis=-1) for each in offsets], dtype=np.float32)


def _threshold(distances: Floats) -> float:
    """Return Otsu's threshold on the distances, but no less than the backdrop's own reach.

    It is found on logarithms, so that it parts off the backdrop and does not split the specimen.
    """
    from skimage.filters import threshold_otsu

    otsu = np.exp(threshold_otsu(np.log(np.maximum(distances, 1))))
    return float(max(otsu, _LIKE_BACKDROP))
