"""Every stored model opens whole, and is written again in the newest format."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest

from svmbands.sensor.model_file import FORMAT, read_model, save_model

MODELS = sorted(Path(__file__).parent.glob("*/*model.h5"))


def values_in(path):
    """The format, and every value by its path of keys. It uses nothing of the package."""

    def leaves(node, key):
        if isinstance(node, dict) and list(node) == ["array"]:
            return {key: file[node["array"]][()]}
        if not (node and isinstance(node, dict | list)):
            return {key: node}
        items = node.items() if isinstance(node, dict) else enumerate(node)
        return {k: v for name, item in items for k, v in leaves(item, f"{key}/{name}").items()}

    with h5py.File(path) as file:
        return file.attrs["format"], leaves(json.loads(file["header"][()]), "")


def test_every_format_has_a_stored_file():
    assert {values_in(path)[0] for path in MODELS} == set(range(1, FORMAT + 1))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_no_value_is_lost_or_changed(tmp_path, path):
    save_model(tmp_path / "model.h5", read_model(path))
    (_, old), (written_format, new) = values_in(path), values_in(tmp_path / "model.h5")
    assert written_format == FORMAT
    for key, value in old.items():
        if key.endswith("backdrop/whiteners"):  # they are inverted, and inverted back
            np.testing.assert_allclose(new[key], value, atol=1e-9 * np.abs(value).max())
        else:
            np.testing.assert_array_equal(new[key], value, strict=True, err_msg=key)
