"""A stored model of format 2 still gives the maps that it first gave."""

from pathlib import Path

import numpy as np

from svmbands import predict
from tests.gas import ground
from tests.workflow.helpers import save_envi

STORED = Path(__file__).parent / "2"


def test_its_classes_scores_and_amounts(tmp_path):
    save_envi(tmp_path / "tile.hdr", ground.tile(4, size=48, peak=6000)[0], ground.NM, "nm")
    (result,), maps = (
        predict(STORED / "model.h5", tmp_path / "tile.hdr"),
        np.load(STORED / "maps.npz"),
    )
    assert result.names == ["background", "gas", "unknown"]
    # A pixel at the detection threshold may fall either way on another processor.
    assert (result.classes != maps["classes"]).sum() <= 3
    np.testing.assert_allclose(result.scores["gas"], maps["scores"], rtol=0.01, atol=0.05)
    np.testing.assert_allclose(result.amounts["gas"], maps["amounts"], rtol=0.01, atol=20)
