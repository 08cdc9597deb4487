"""A stored model of format 4 still gives its first scores and amounts."""

from pathlib import Path

import numpy as np

from svmbands import predict
from svmbands.sensor.model_file import read_model
from tests.formats.old_maps import assert_maps_the_tile_as_before
from tests.gas import ground
from tests.workflow.helpers import save_envi

STORED = Path(__file__).parent / "4"


def test_its_maps_of_a_full_cube_and_of_the_built_sensor(tmp_path):
    cube, maps = ground.tile(4, size=48, peak=6000)[0], np.load(STORED / "maps.npz")
    filters = read_model(STORED / "model.h5").filters
    save_envi(tmp_path / "full.hdr", cube, ground.NM, "nm")
    save_envi(tmp_path / "built.hdr", filters.apply(cube), filters.centres, "nm")
    for result in predict(STORED / "model.h5", [tmp_path / "full.hdr", tmp_path / "built.hdr"]):
        assert_maps_the_tile_as_before(result, maps)
