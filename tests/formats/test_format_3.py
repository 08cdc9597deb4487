"""A stored model of format 3 still gives the maps that it first gave."""

from pathlib import Path

import numpy as np

from tests.gas import field
from tests.gas.trials import mapped

STORED = Path(__file__).parent / "3"


def mixture():
    options = {"size": 48, "frames": 1, "clear": 3, "jitter": 1, "intruder": "vehicle"}
    return field.render(("NH3", "methanol"), 1, **options)


def map_of_a_mixture(folder, model=STORED / "model.h5"):
    return mapped(model, folder, mixture())[0]


def assert_as_before(now, before):
    """In the plume and the vehicle. The first detector also marked a rim around them."""
    release = mixture()
    assert (now != before)[(release.snr[0] > 10) | release.nuisance[0]].sum() <= 2
    assert ((now > 0) & (before == 0)).sum() <= 5


def test_its_classes_and_mixtures(tmp_path):
    result, maps = map_of_a_mixture(tmp_path / "cubes"), np.load(STORED / "maps.npz")
    assert result.names == ["background", "SF6", "NH3", "methanol", "unknown"]
    assert_as_before(result.classes, maps["classes"])
    assert_as_before(np.dstack(list(result.present.values())), maps["present"])
