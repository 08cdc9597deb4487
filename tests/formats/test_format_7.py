"""Stored models of format 7 still give the maps that they first gave."""

from pathlib import Path

import numpy as np

from tests.formats.test_format_5 import map_with

STORED = Path(__file__).parent / "7"


def test_a_model_of_specimens(tmp_path):
    result, maps = map_with(STORED / "specimen_model.h5", tmp_path), np.load(STORED / "maps.npz")
    assert result.names == ["background", "sound", "bruised", "unknown"]
    assert np.array_equal(result.classes, maps["specimens"])
    np.testing.assert_allclose(result.probabilities["bruised"], maps["bruised"], atol=1e-4)
    assert [each.name for each in result.objects] == ["bruised"]
