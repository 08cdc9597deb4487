"""Stored models of format 8 still give the results that they first gave."""

from pathlib import Path

import numpy as np

from svmbands import load_model, predict
from tests.gas.landscapes import traverse
from tests.quantities import BASELINE, SIGNAL, samples
from tests.workflow.test_detector import save_rows

STORED = Path(__file__).parent / "8"


def rows_of_a_traverse(folder):
    table = save_rows(folder / "day.csv", traverse(1, [0, 0, 400, 2000]))
    return predict(STORED / "traverse_model.h5", table)[0]


def test_a_model_of_a_point_spectrometer(tmp_path):
    result, first = rows_of_a_traverse(tmp_path), np.load(STORED / "maps.npz")["traverse"]
    assert [result.names[each] for each in result.classes] == ["background"] * 2 + ["SO2"] * 2
    np.testing.assert_allclose(result.amounts["SO2"], first, rtol=1e-4, atol=0.01)
    np.testing.assert_allclose(first[2:], [200, 1000], rtol=0.1)  # at an air mass of 2


def test_a_curved_model_of_a_quantity():
    spectra, values = samples(20, 1)
    result = load_model(STORED / "quantity_model.h5").predict(spectra[:, [SIGNAL, BASELINE]])
    first = np.load(STORED / "values.npy")
    np.testing.assert_allclose([result.values, result.low, result.high], first, atol=1e-3)
    np.testing.assert_allclose(first[0], values**2, atol=7)
