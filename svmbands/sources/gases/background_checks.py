"""Whether a cube that was given as plume-free holds one of the gases."""

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.errors import InputError
from svmbands.gas.detection import clutter
from svmbands.gas.detection.clear_cells import DetectorSettings
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.stray_gas import thickest_plume
from svmbands.gas.frames.background import Background
from svmbands.gas.frames.frame_sample import FrameSample
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.radiance import RadianceModel

_SCENE_KELVIN = (180, 360)  # brightness temperatures outdoors


def gas_in_background(
    sample: FrameSample, background: Background | None, physics: Physics
) -> tuple[float, str]:
    """Return the strength of a cube's thickest plume, and the name of its gas.

    The strength is a multiple of the highest score that the ground alone could give, so a value
    above 1 means gas.
    """
    expected = (
        physics.expected(clutter.sample(sample.pixels, sample.valid_pixels))
        if sample.valid.any()
        else {}
    )
    if not expected:
        return 0.0, ""
    signatures, radiance_model = np.array(list(expected.values())), physics.radiance_model
    shade = physics.shade()
    targets = Targets(
        signatures[:, 0], np.vstack(list(signatures)), shade, shade[:0], radiance_model.two_sided
    )
    detector_settings = DetectorSettings(targets, radiance_model, physics.false_alarm_rate)
    thickness, gas = thickest_plume(sample, background, detector_settings)
    return thickness, list(expected)[gas]


def refuse_gas(key: str, found: dict[str, tuple[float, str]]) -> None:
    """Refuse the plume-free cubes if one shows a plume. `found` has each cube's thickest.

    Only the worst cube is named. Its plume is in the other cubes' reference image, so they show a
    ghost of it.
    """
    cube = max(found, key=found.__getitem__)
    if found[cube][0] > 1:
        raise InputError(
            f"{key}: {cube} shows a plume of {found[cube][1]}, which would spoil the limit. Leave "
            "that cube out, or set the plume's pixels to no-data."
        )


def lit_bands(spectra: Floats, radiance_model: RadianceModel, name: str) -> Bools:
    """Return which bands have a positive median, since a gas can only take light away.

    It refuses spectra that have no such band, or that look like brightness temperatures.
    """
    medians = np.median(spectra, axis=0)
    thermal, (low, high) = medians[radiance_model.air > 0], _SCENE_KELVIN
    # Radiance of that size would change with wavelength by more than a tenth.
    if (
        len(thermal) > 1
        and low < thermal.min()
        and thermal.max() < high
        and np.ptp(thermal) < 0.1 * thermal.mean()
    ):
        raise InputError(
            f"library.background: {name} looks like brightness temperatures in kelvin, and a gas "
            "needs radiance. Convert it. If it is radiance, scale it by any power of ten."
        )
    if not (medians > 0).any():
        raise InputError(
            f"library.background: every band of {name} is mostly zero or negative. Give radiance, "
            "in any unit, from which no mean or reference was subtracted."
        )
    return np.asarray(medians > 0)
