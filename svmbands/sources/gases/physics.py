"""The settings that all gas inputs share: interferents, and the rule for an alarm."""

from contextlib import suppress
from pathlib import Path

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import GasSettings, Settings
from svmbands.errors import InputError
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.radiance import RadianceModel
from svmbands.sources.base import Input
from svmbands.sources.gases.spectra import Gas, gas_spectra, gas_spectrum

_CONTRAST_K = 5.0  # a modest one, so that a limit errs on the high side


def check_physics(
    settings: Settings, given: Input, folder: Path, mistakes: Mistakes
) -> tuple[Physics | None, list[Gas]]:
    """Also gives every spectrum that was read."""
    bands, detection = given.bands, settings.detection
    if given.target != "plume":
        for key in sorted({"interferents", "detection"} & settings.model_fields_set):
            mistakes.add(key, "this is for gases, under library, releases or simulate. Remove it.")
    if given.target != "plume" or bands is None:
        return None, []
    gases = dict(given.gases)
    for name, entry in settings.references.items():
        if name in gases and gases[name] is None:
            # A spectrum that can only be drawn is still a valid reference.
            with suppress(InputError):
                spectrum = gas_spectrum(name, GasSettings(spectrum=entry), bands, folder)
                gases[name] = Gas.of(spectrum, bands)
    for name in settings.interferents.keys() & gases.keys():
        mistakes.add(f"interferents.{name}", "this is also a gas to find. Give it only once.")
    spectra = gas_spectra("interferents", settings.interferents, bands, folder, mistakes)
    interferents = [Gas.of(spectrum, bands) for spectrum in spectra.values()]
    if given.computed and given.contrast and detection.contrast:
        mistakes.add("detection.contrast", "library.contrast is set too. Give only one.")
    contrast = detection.contrast or given.contrast or _CONTRAST_K
    physics = Physics(
        light=RadianceModel.of(bands, contrast, logarithms=given.computed),
        gases=[gas.absorber if gas else None for gas in gases.values()],
        interferents=[each.absorber for each in interferents],
        false_alarm_rate=detection.false_alarm_rate,
        single_pixels=given.computed
        if detection.alarms == "auto"
        else detection.alarms == "pixels",
        computed=given.computed,
    )
    return physics, [*filter(None, gases.values()), *interferents]
