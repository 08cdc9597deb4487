"""The preprocessings among which cross-validation chooses for PLS and PLS-DA."""

from typing import Any

from svmbands.analysis.dataset import Dataset
from svmbands.config.steps import USUAL_PREPROCESSINGS, window_of
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import Absorbance, fit_steps
from svmbands.selection.features import Features, after_all_bands

_FEWEST_BANDS = 3  # with two bands, SNV leaves only a sign


def usual_for_pls(data: Dataset[Any]) -> list[Features]:
    """Return the usual preprocessings that the bands allow. Each follows the user's absorbance.

    Beyond the floor of any absorbance, none learns from the spectra, so one fit serves every fold.
    """
    first = list(filter(None, [data.preprocessing.step(Absorbance)]))
    preprocessings = []
    for plan in USUAL_PREPROCESSINGS:
        if not plan or len(data.used) >= max(_FEWEST_BANDS, *map(window_of, plan)):
            steps, _ = fit_steps(plan, data.pixels.spectra[:1], data.bands, data.used)
            preprocessings.append(after_all_bands(Preprocessing([Scaling("none"), *first, *steps])))
    return preprocessings
