"""Whether some bands can tell a mixture of the gases from an intruder."""

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.pixels import ClearSample
from svmbands.gas import clutter
from svmbands.gas.light import Light
from svmbands.gas.shapes import Shapes

_SPARE = 2  # bands beyond the gases: one for an intruder's brightness, and one for its colour
_LEAST_SINE = 0.26  # of 15°, about what ground and thickness turn a gas's own spectrum by
_SCENE_DIRECTIONS = 2  # warm against cool, and sky against ground


def tells_intruders(
    shapes: Shapes, covariance: Floats, clear: list[ClearSample], light: Light
) -> bool:
    """Whether each likely intruder points well out of all that the gases can add up to.

    They are a grey cloud, whatever differs as the scene's own parts do, and those in training.
    """
    if len(covariance) < len(shapes.thin) + _SPARE:
        return False
    signal = clear[0].signal
    usual = light.usual(signal)
    likely = [light.change(np.ones(len(usual)), usual, usual)]
    likely += list(_leading(clutter.covariance(signal - signal.mean(axis=0)), _SCENE_DIRECTIONS))
    likely += [_leading(each.intruders, 1)[0] for each in clear if each.intruders is not None]
    whiten = clutter.whitener(covariance)
    probes, span = np.array(likely) @ whiten, np.linalg.qr((shapes.signatures @ whiten).T)[0]
    outside = np.linalg.norm(probes - probes @ span @ span.T, axis=1)
    return bool((outside >= _LEAST_SINE * np.linalg.norm(probes, axis=1)).all())


def _leading(moment: Floats, count: int) -> Floats:
    return np.asarray(np.linalg.eigh(moment)[1][:, ::-1][:, :count].T)
