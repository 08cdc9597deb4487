"""Models of format 1 still map their classes and gases."""

import shutil
from pathlib import Path

import h5py
import numpy as np

from svmbands import predict, read_cube
from svmbands.sensor.model_file import read_model
from tests.workflow.helpers import save_envi, save_release, save_scene

STORED = Path(__file__).parent / "1"
MAPS = np.load(STORED / "maps.npz")


def test_a_key_from_a_later_release_is_ignored(tmp_path):
    with h5py.File(shutil.copy(STORED / "model.h5", tmp_path), "r+") as file:
        file["header"][()] = file["header"][()].replace(b"{", b'{"later": 1, ', 2)
    assert read_model(tmp_path / "model.h5").head.classes == ["A", "B", "C"]


def test_a_scene_model(tmp_path):
    _, _, labels = save_scene(tmp_path, seed=2)
    (scene,) = predict(STORED / "scene_model.h5", tmp_path / "cube.hdr")
    assert scene.names == ["no data", "1", "2", "3"]
    assert (scene.classes == labels).mean() > 0.99
    np.testing.assert_array_equal(scene.classes, MAPS["scene"])


def test_a_table_model_with_an_rbf_kernel(tmp_path):
    spectra = 2 * np.random.default_rng(2).standard_normal((30, 30, 6))
    save_envi(tmp_path / "rows.hdr", spectra, np.arange(400, 460, 10), "nm")
    (rows,) = predict(STORED / "table_model.h5", tmp_path / "rows.hdr")
    assert rows.names == ["no data", "oil", "rim", "wax é"]
    np.testing.assert_array_equal(rows.classes, MAPS["table"])


def test_a_gas_model_undoes_motion(tmp_path):
    signals = save_release(tmp_path, 3, 1, n_frames=1, n_clear=1)[1]
    save_envi(tmp_path / "moved.hdr", np.roll(read_cube(tmp_path / "gas_1.hdr").data, 2, axis=1))
    cubes = [tmp_path / "gas_1.hdr", tmp_path / "moved.hdr"]
    results = predict(STORED / "model.h5", cubes, background=tmp_path / "clear_1.hdr")
    assert [result.warnings for result in results] == [[], []]
    moved = np.roll(signals[0], 2, axis=1)
    assert (results[1].classes[moved > 10] == 2).mean() > 0.95


def test_a_gas_model(tmp_path):
    signals = save_release(tmp_path / "B", 3, 1, take=2)[1]
    frames, clear = tmp_path / "B" / "gas_*.hdr", tmp_path / "B" / "clear_*.hdr"
    maps = predict(STORED / "model.h5", frames, background=clear)
    classes = np.array([each.classes for each in maps])
    assert maps[0].names == ["background", "A", "B", "C", "unknown"]
    assert (classes[signals > 10] == 2).mean() > 0.95
    assert (classes[signals < 0.5] > 0).mean() < 1e-3
    # It first had a detector of its own, which drew the plume's faint edge otherwise.
    assert signals[(classes > 0) & (MAPS["gas"] == 0)].min() > 0.5
    assert (classes > 0)[(MAPS["gas"] > 0) & (signals > 5)].mean() > 0.99
