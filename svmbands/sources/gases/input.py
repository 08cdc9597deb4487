"""What all inputs of gases share: their classes, spectra, interferents and rule for an alarm."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import GasSettings, Settings
from svmbands.core.bands import Bands
from svmbands.errors import InputError
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.radiance import RadianceModel
from svmbands.sources.base import Input, TaskChoice
from svmbands.sources.gases.spectra import Gas, gas_spectra, gas_spectrum, uncovered_absorbing_bands

CLEAR = "clear"
_PLAIN = TaskChoice("plain", "plain", {})
_CONTRAST_K = 5.0  # a modest one, so that a limit errs on the high side
_MAX_BANDS = 4096  # several covariances of 134 MB; imaging interferometers have up to 2,000


def gas_classes(key: str, gases: list[str], mistakes: Mistakes) -> list[str]:
    """Return the names of the classes: the gases, and for a lone gas the class "clear" too.

    A lone gas is told from plume-free pixels.
    """
    if gases == [CLEAR]:
        mistakes.add(key, f"a lone gas is paired with {CLEAR!r}, so it needs another name.")
    if not gases:
        mistakes.add(key, "give at least one chemical.")
    return [*gases, CLEAR] if len(gases) == 1 else gases


@dataclass(frozen=True)
class GasInput:
    """What one kind of gas input supplies itself, from which `checked` builds the rest."""

    key: str  # under which the config names the gases
    gases: dict[str, Gas | None]  # with their spectra, where known
    bands: Bands | None
    splits: tuple[str, ...]
    takes: tuple[str, ...] = ()
    contrast: float | None = None  # in kelvin, if the input states one
    air_mass: float = 1.0
    computed: bool = False  # the gases are put into plume-free pixels, and not released

    def checked(self, settings: Settings, folder: Path, mistakes: Mistakes) -> Input:
        """Return the checked input with its physics. The caller adds the sources."""
        given = Input(
            task=TaskChoice("releases", "gases", {}),
            takes=("interferents", "detection", *self.takes),
            splits=self.splits,
            # A lone gas differs from clear air only in amplitude, which scaling each pixel removes.
            scaling="pixel" if len(self.gases) > 1 else "band",
            classes=gas_classes(self.key, list(self.gases), mistakes),
            bands=self.bands,
            computed=self.computed,
        )
        is_plain = settings.recipe == "plain" and "recipe" in self.takes
        if is_plain and len(self.gases) == 1:
            message = "'plain' tells gases from each other, and there is one. Use 'robust'."
            mistakes.add("recipe", message)
        if self.bands is None:
            return given
        if self.bands.count > _MAX_BANDS:
            message = f"The cubes have {self.bands.count:,} bands, and the limit for gases is "
            mistakes.add("", f"{message}{_MAX_BANDS:,}. Crop or bin their spectra.")
        gases = self._with_references(settings, self.bands, folder)
        for name in settings.interferents.keys() & gases.keys():
            mistakes.add(f"interferents.{name}", "this is also a gas to find. Give it only once.")
        spectra = gas_spectra(
            "interferents", settings.interferents, self.bands, folder, mistakes, self.air_mass
        )
        interferents = [
            Gas.of(spectrum, self.bands, self.air_mass) for spectrum in spectra.values()
        ]
        detection = settings.detection
        contrast = detection.contrast or self.contrast or _CONTRAST_K
        alarms = "pixels" if self.computed else "clusters"
        radiance_model = RadianceModel.of(self.bands, contrast, logarithms=True)
        # In logarithms, only a gas's spectrum can tell a released gas from shade.
        if not self.computed and (radiance_model.two_sided or not all(gases.values())):
            radiance_model = RadianceModel.of(self.bands, contrast, logarithms=False)
        physics = Physics(
            radiance_model=replace(radiance_model, air_mass=self.air_mass),
            gases=[gas.absorber if gas else None for gas in gases.values()],
            interferents=[each.absorber for each in interferents],
            false_alarm_rate=detection.false_alarm_rate,
            single_pixels=(alarms if detection.alarms == "auto" else detection.alarms) == "pixels",
            computed=self.computed,
        )
        with_spectra = [*filter(None, gases.values()), *interferents]
        return replace(
            given,
            task=_PLAIN if is_plain else TaskChoice("releases", "gases", {"physics": physics}),
            job_settings={"physics": physics},
            references={name: gas.reference for name, gas in self.gases.items() if gas},
            unknown=[
                int(band)
                for gas in with_spectra
                for band in uncovered_absorbing_bands(gas, self.bands)
            ],
            other_files=[file for gas in with_spectra for file in gas.files],
            notices=[notice for gas in with_spectra for notice in gas.notices],
        )

    def _with_references(
        self, settings: Settings, bands: Bands, folder: Path
    ) -> dict[str, Gas | None]:
        """Return the gases, of which any without a spectrum takes its reference spectrum."""
        gases = dict(self.gases)
        for name, entry in settings.references.items():
            if name in gases and gases[name] is None:
                # A spectrum that can only be drawn is still a valid reference.
                with suppress(InputError):
                    spectrum = gas_spectrum(name, GasSettings(spectrum=entry), bands, folder)
                    gases[name] = Gas.of(spectrum, bands)
        return gases
