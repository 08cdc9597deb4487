"""Whether some bands tell a mixture of the gases from an intruder, as `predict` judges it."""

from itertools import combinations

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import Curve
from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.core.gaussian import Gaussian
from svmbands.gas.detection.clear import training_part
from svmbands.gas.detection.shapes import MeanSpectrum
from svmbands.tasks.gases.data import GasData
from svmbands.tasks.gases.results import Mixtures

_SPARE = 2  # bands beyond the gases: one for an intruder's brightness, and one for its colour
_SIGMAS = 10  # the signal of each gas, or of an intruder, in a plain cluster
_SHARES = (0.5, 1, 2)  # of the second gas
_THINNING = (0.5, 1)  # a cluster is judged by its thinner part
_DRAWS = 40  # of smooth intruders
_RIGHT = 0.9  # the share of each pair's mixtures, and of the intruders, that must be judged right


def assess_mixtures(data: Dataset[GasData], curve: Curve, kept: Filters) -> Mixtures | None:
    """Return whether the kept bands tell mixtures from intruders, or None for a lone gas.

    It is judged on the training pixels alone.
    """
    gas = data.task_data
    if len(gas.physics.gases) < 2:
        return None
    sets = [kept, *(each for each in curve.filters if len(each) > len(kept))]
    enough = (len(each) for each in sets if _tells_apart(gas.with_filters(each.within(data.used))))
    needed = next(enough, None)
    return Mixtures(needed == len(kept), needed)


def _tells_apart(gas: GasData) -> bool:
    """Return whether these channels accept mixtures of two gases, and reject intruders.

    The mixtures are simulated for every pair of gases. The intruders are random smooth spectra, and
    the main direction of those seen in each training cube. The share `_RIGHT` of each kind must be
    judged correctly.
    """
    shapes = gas.shapes
    noise = Gaussian(gas.covariance).unexplained_spread
    if len(noise) < len(shapes.thin) + _SPARE:
        return False

    def plain(spectrum: Floats) -> Floats:
        return np.asarray(_SIGMAS * spectrum / (np.linalg.norm(spectrum / noise) + 1e-150))

    def passes(spectrum: Floats) -> bool:
        return (
            shapes.least_anomaly(MeanSpectrum(spectrum, gas.covariance / 9, noise, shapes.intruder))
            <= 1
        )

    for first, second in combinations(map(plain, shapes.signatures), 2):
        mixtures = (thin * (first + share * second) for thin in _THINNING for share in _SHARES)
        if np.mean(list(map(passes, mixtures))) < _RIGHT:
            return False
    root = np.linalg.cholesky(shapes.intruder + np.diag(1e-6 * noise**2))
    smooth_intruders = np.random.default_rng(0).standard_normal((_DRAWS, len(noise))) @ root.T
    moments = (each.intruders for each in training_part(gas.clear) if each.intruders is not None)
    seen_intruders = [np.linalg.eigh(moment)[1][:, -1] for moment in moments]
    verdicts = (
        [not passes(plain(each)) for each in kind]
        for kind in (smooth_intruders, seen_intruders)
        if len(kind)
    )
    return all(np.mean(kind) >= _RIGHT for kind in verdicts)
