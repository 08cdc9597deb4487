"""Statistics of a few dozen plume-free spectra, which may have far more bands than that."""

import numpy as np
import scipy.ndimage
import scipy.special

from svmbands.core.arrays import Floats

# The number of spectra that each factor needs, so that most degrees of freedom are left for the
# noise. With so many for each band, the plain sample covariance will do.
ROWS_A_FACTOR = 4
# The width, in bands, of the running median that sets a floor under each band's noise. A band's
# noise is much like its neighbours'.
_NOISE_BANDS = 9


def factor_covariance(spectra: Floats) -> Floats:
    """Return the covariance of a few spectra, as a few factors plus each band's own noise.

    This is factor analysis, in which the factors are the directions in which the light changes.
    They and the noise are estimated in turn. With enough spectra, the sample covariance is
    returned.
    """
    count, n_bands = spectra.shape
    centred = spectra - spectra.mean(axis=0)
    noise = centred.std(axis=0) + 1e-30
    if count >= ROWS_A_FACTOR * n_bands:
        return np.asarray(centred.T @ centred / (count - 1) + np.diag(1e-9 * noise**2))

    for _ in range(3):
        left, sizes, axes = np.linalg.svd(centred / noise, full_matrices=False)
        # Noise alone gives no larger singular value (Marchenko and Pastur).
        shape = min(count, n_bands) / max(count, n_bands)
        rank = int((sizes > (1 + np.sqrt(shape)) * np.median(sizes) / (1 - shape / 5)).sum())
        rank = min(max(rank, 1), count // ROWS_A_FACTOR, n_bands - 1)
        factors = sizes[:rank, None] * axes[:rank] * noise
        rest = ((centred - left[:, :rank] @ factors) ** 2).sum(axis=0)
        rest /= (count - 1 - rank) * (1 - (axes[:rank] ** 2).sum(axis=0)).clip(1 / ROWS_A_FACTOR)
        # A band whose noise came out low by chance would otherwise be chosen for that.
        noise = np.sqrt(np.maximum(rest, scipy.ndimage.median_filter(rest, _NOISE_BANDS))) + 1e-30
    return np.asarray(factors.T @ factors / (count - 1) + np.diag(noise**2))


def student_threshold(rate: float, count: int, n_bands: int) -> float:
    """Return the score that a new plume-free spectrum exceeds at this rate.

    It is a prediction limit from Student's t, since the filter came from only `count` others.
    """
    freedom = max(2, count - 1 - min(n_bands - 1, count // ROWS_A_FACTOR))
    return float(-scipy.special.stdtrit(freedom, rate) * np.sqrt((count + 1) / freedom))
