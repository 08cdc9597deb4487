"""Stored models of format 11 still give the results that they first gave."""

from pathlib import Path

import numpy as np

from svmbands import predict
from tests.quantities import three_properties
from tests.studies import write_rows

STORED = Path(__file__).parent / "11"


def predictions(folder):
    write_rows(folder / "new.csv", three_properties(20, 1)[0])
    (result,) = predict(STORED / "quantities_model.h5", folder / "new.csv")
    return np.array(
        [
            [predicted.values, predicted.low, predicted.high]
            for predicted in result.quantities.values()
        ]
    )


def test_several_quantities(tmp_path):
    np.testing.assert_allclose(predictions(tmp_path), np.load(STORED / "values.npy"), rtol=1e-5)
