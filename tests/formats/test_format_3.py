"""A stored model of format 3 still gives the maps that it first gave."""

from pathlib import Path

import numpy as np

from tests.gas import field
from tests.gas.trials import mapped

STORED = Path(__file__).parent / "3"


def map_of_a_mixture(folder, model=STORED / "model.h5"):
    options = {"size": 48, "frames": 1, "clear": 3, "jitter": 1, "intruder": "vehicle"}
    return mapped(model, folder, field.render(("NH3", "methanol"), 1, **options))[0]


def test_its_classes_and_mixtures(tmp_path):
    result, maps = map_of_a_mixture(tmp_path / "cubes"), np.load(STORED / "maps.npz")
    assert result.names == ["background", "SF6", "NH3", "methanol", "unknown"]
    # A pixel at a threshold may fall either way on another processor.
    assert (result.classes != maps["classes"]).sum() <= 5
    assert (np.dstack(list(result.present.values())) != maps["present"]).sum() <= 5
