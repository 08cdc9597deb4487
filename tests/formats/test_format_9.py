"""Stored models of format 9 still give the results that they first gave."""

from pathlib import Path

import numpy as np

from svmbands import load_model
from tests.quantities import BASELINE, SIGNAL
from tests.workflow.test_quantity import skewed

STORED = Path(__file__).parent / "9"


def test_a_quantity_whose_intervals_widen():
    spectra, _ = skewed(np.random.default_rng(1), 20)
    result = load_model(STORED / "quantity_model.h5").predict(spectra[:, [SIGNAL, BASELINE]])
    values, low, high = np.load(STORED / "values.npy")
    np.testing.assert_allclose(
        [result.values, result.low, result.high], [values, low, high], atol=1e-3
    )
    assert (high - low)[values.argmax()] > 2 * (high - low)[values.argmin()]
