"""A stored model of format 5 still gives the map that it first gave."""

from pathlib import Path

import numpy as np

from svmbands import predict
from tests.laboratory import light, save_cube, specimen

STORED = Path(__file__).parent / "5"


def map_with(model, folder):
    save_cube(folder / "new.hdr", specimen(np.random.default_rng(5), label=1)[0])
    save_cube(folder / "white.hdr", 100 + light(1)[None])
    save_cube(folder / "dark.hdr", np.full((1, 24, 12), 100))
    references = {key: folder / f"{key}.hdr" for key in ("white", "dark")}
    return predict(model, folder / "new.hdr", **references)[0]


def test_its_map_of_a_raw_cube(tmp_path):
    result, maps = map_with(STORED / "model.h5", tmp_path), np.load(STORED / "maps.npz")
    assert np.array_equal(result.classes, maps["classes"])
    np.testing.assert_allclose(result.scores["bruised"], maps["scores"], atol=1e-4)
