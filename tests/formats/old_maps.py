"""What must hold between a stored gas model's first maps and those of today's detector."""

import numpy as np

from tests.gas import ground


def assert_maps_the_tile_as_before(result, maps):
    """Outlines may move at the plume's faint edge, and the background is fitted to other pixels."""
    amounts = ground.tile(4, size=48, peak=6000)[1]
    assert (result.classes == maps["classes"])[amounts > 500].all()
    assert (result.classes > 0)[amounts < 10].sum() <= (maps["classes"] > 0)[amounts < 10].sum()
    np.testing.assert_allclose(result.scores["gas"], maps["scores"], rtol=0.02, atol=0.3)
    errors = [np.abs(each - amounts).mean() for each in (result.amounts["gas"], maps["amounts"])]
    assert errors[0] <= 1.01 * errors[1]
