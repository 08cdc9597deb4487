"""Stored models of format 6 still give the maps that they first gave."""

from pathlib import Path

import numpy as np

from tests.formats.test_format_3 import assert_as_before, map_of_a_mixture
from tests.formats.test_format_5 import map_with

STORED = Path(__file__).parent / "6"


def test_a_model_of_gases(tmp_path):
    result = map_of_a_mixture(tmp_path / "cubes", STORED / "model.h5")
    assert result.names == ["background", "SF6", "NH3", "methanol", "unknown"]
    assert_as_before(result.classes, np.load(STORED / "maps.npz")["gases"])


def test_a_model_of_specimens(tmp_path):
    result = map_with(STORED / "specimen_model.h5", tmp_path)
    assert result.names == ["background", "sound", "bruised"]
    assert np.array_equal(result.classes, np.load(STORED / "maps.npz")["specimens"])
