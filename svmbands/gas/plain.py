"""The plain recipe, which is the simplest way from releases to L1 SVMs. It has four steps.

1. Subtract the mean plume-free cube from each cube: `mean_cube` and `without_background`.
2. Group the cube's pixels by k-means, and keep the plume's groups: `plume_mask`.
3. Standardize each pixel to zero mean and unit variance: `preprocess.scaling.Scaling`.
4. Train an L1 SVM for each pair of gases: `analysis.pairs.choose_pair`.

The spectra that are kept are the plain differences of step 1. Whatever else has changed since the
plume-free cubes were recorded, such as the ground's temperature, stays in them.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from svmbands.core.arrays import Bools, Floats
from svmbands.core.gaussian import Gaussian
from svmbands.core.image import Image
from svmbands.gas.detection import clutter
from svmbands.gas.frames.background import masked_mean
from svmbands.preprocess.quality import has_data

# The number of k-means groups. It is enough for a plume's core, body and edge, beside several kinds
# of background.
N_GROUPS = 8
# The Mahalanobis distance from the background's group, in standard deviations, beyond which a group
# is plume. Groups that k-means cuts out of mere noise lie up to about 2.5 apart.
PLUME_DISTANCE = 3.5
# The least drift that is allowed for, as a share of the scene's standard deviation from place to
# place. The measured drift misses a cloud, which may change a small part of the scene by much.
_LEAST_DRIFT = 0.5


def mean_cube(cubes: Sequence[Image]) -> Image:
    """Return the mean of these cubes, pixel by pixel and band by band."""

    def read(rows: slice) -> Floats:
        return masked_mean(len(cubes), lambda index: (cubes[index].read(rows), True))

    return Image(cubes[0].shape, read).cached()


def without_background(cube: Image, background: Image) -> Image:
    """Return how each pixel of the cube has changed against the background."""
    return Image(cube.shape, lambda rows: cube.read(rows) - background.read(rows)).cached()


def plume_mask(change: Image, background: Image) -> Bools:
    """Return rows × columns, true in the groups that k-means tells from the background's.

    The group that has changed least is the background. A group belongs to the plume if its centre
    lies more than `PLUME_DISTANCE` from that one's. Distances are Mahalanobis's, for changes that
    need no gas, or else k-means would spend its groups on warmer and cooler ground.
    """
    from sklearn.cluster import KMeans  # slow to import, and only this recipe needs it

    changes = _some_pixels(change)
    if len(np.unique(changes.sum(axis=1))) < N_GROUPS:  # the cube is blank, or is the background
        return np.zeros(change.shape[:2], dtype=bool)
    usual = changes_without_gas(changes, _some_pixels(background))
    groups = KMeans(N_GROUPS, n_init=1, max_iter=30, random_state=0).fit(usual.whiten(changes))

    centres = groups.cluster_centers_
    least_changed = centres[np.argmin(np.linalg.norm(centres, axis=1))]
    is_plume = np.linalg.norm(centres - least_changed, axis=1) > PLUME_DISTANCE

    mask = np.zeros(change.shape[:2], dtype=bool)
    for rows in change.strips():
        strip = change.read(rows)
        if (known := has_data(strip)).any():
            mask[rows][known] = is_plume[groups.predict(usual.whiten(strip[known]))]
    # A plume is a patch. Pixels that stand alone are noise, or faults of the detector.
    return np.asarray(scipy.ndimage.binary_opening(mask))


def changes_without_gas(changes: Floats, scene: Floats) -> Gaussian:
    """Return how pixels change without gas: by noise, and as the scene varies from place to place.

    The scene's variation is scaled to the drift that this cube shows along its main direction.
    """
    noise = Gaussian(_covariance(changes)).unexplained_spread
    scenery = _covariance(scene)
    variances, directions = np.linalg.eigh(scenery)
    drift = changes @ directions[:, -1]
    width = np.ptp(np.quantile(drift, [0.1, 0.9]))  # a small plume lies beyond these
    share = max(_LEAST_DRIFT, width / np.sqrt(variances[-1]))
    return Gaussian(np.diag(noise**2) + share**2 * scenery)


def _covariance(spectra: Floats) -> Floats:
    return clutter.covariance(spectra - spectra.mean(axis=0))


def _some_pixels(image: Image) -> Floats:
    view = image.view()
    return view[clutter.thinned(has_data(view), clutter.SMALL_SAMPLE)]
