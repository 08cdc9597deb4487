"""A stored model of format 2 still gives its first scores and amounts."""

from pathlib import Path

import numpy as np

from svmbands import predict
from tests.formats.old_maps import assert_maps_the_tile_as_before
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
    assert_maps_the_tile_as_before(result, maps)
