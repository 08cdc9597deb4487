"""The spectra of gases and interferents, resampled to the cubes' bands."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmbands.config.mistakes import Mistakes, suggest
from svmbands.config.settings import GasSettings, ReferenceSettings
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands, convert, unit_symbol
from svmbands.core.class_spectra import Reference
from svmbands.core.coverage import is_gap
from svmbands.core.notice import Notice
from svmbands.errors import InputError
from svmbands.files.paths import expand_one
from svmbands.files.refs import FileRef, stamps
from svmbands.gas.physics.absorber import Absorber, peak_within
from svmbands.io.metadata.centres import find_unit
from svmbands.io.metadata.quantities import unknown_unit
from svmbands.io.spectrum import read_spectrum
from svmbands.simulate.gases import FITTED_CM1, PER_PPM_M, absorption, gas_names
from svmbands.sources.gases.absorption import absorption_of, without_baseline
from svmbands.sources.references import distinct_points, drawn_part

_NOISE_FLOOR = 1e-3  # of a spectrum's own peak; measured spectra are noise below about this
_STILL_ABSORBS = 0.2  # a gas still absorbs where its depth is over this share of its peak
_GAP_STEPS = 10  # typed spectra are uneven, so a hole in one is wider than a gap between bands
_TAILS_CM1 = 30  # a fitted shape is followed this far out, so that an outer band sees no edge


@dataclass(frozen=True, eq=False)
class GasSpectrum:
    """Absorption to base e, on an ascending axis in the cubes' unit."""

    name: str
    positions: Floats
    absorption: Floats
    quantitative: bool  # whether it is per ppm·m, and not a shape alone
    covered: Bools  # whether the spectrum covers each band
    span: tuple[float, float] | None
    description: str
    files: list[FileRef]
    notices: list[Notice]

    def absorber(self, bands: Bands) -> Absorber:
        """Return the gas's absorption resampled to these bands, with its range of amounts."""
        absorber = Absorber.resampled(
            self.name, self.positions, self.absorption, bands, quantitative=self.quantitative
        )
        return replace(absorber, span=self.span)

    def reference(self, bands: Bands) -> Reference:
        """Return the part of the spectrum that figures draw beside these bands."""
        return drawn_part(self.positions, self.absorption, self.description, bands)


@dataclass(frozen=True, eq=False)
class Gas:
    """What a study keeps of a spectrum."""

    absorber: Absorber
    reference: Reference
    covered: Bools
    files: list[FileRef]
    notices: list[Notice]

    @classmethod
    def of(cls, spectrum: GasSpectrum, bands: Bands, air_mass: float = 1) -> "Gas":
        """Return the gas on these bands. The light crosses each amount `air_mass` times."""
        absorber = spectrum.absorber(bands)
        if absorber.quantitative:
            absorber = replace(absorber, amounts=absorber.amounts / air_mass)
        absorber = replace(absorber, depths=absorber.depths * spectrum.covered)
        return cls(
            absorber, spectrum.reference(bands), spectrum.covered, spectrum.files, spectrum.notices
        )


def gas_spectra(
    key: str,
    entries: dict[str, GasSettings],
    bands: Bands,
    folder: Path,
    mistakes: Mistakes,
    air_mass: float = 1,
) -> dict[str, GasSpectrum]:
    """Return each gas's spectrum by its name. A gas with a mistake is noted and left out."""
    spectra = {}
    for name, entry in entries.items():
        with mistakes.under(f"{key}.{name}"):
            spectra[name] = gas_spectrum(name, entry, bands, folder, air_mass)
    return spectra


def gas_spectrum(
    name: str, entry: GasSettings, bands: Bands, folder: Path, air_mass: float = 1
) -> GasSpectrum:
    """Return a gas's spectrum, from its file or built in, on the cubes' spectral axis.

    It refuses a spectrum that misses the bands or does not absorb within them, and an amount at
    which the gas is opaque, if the light crosses it `air_mass` times.
    """
    if bands.centres is None or bands.unit is None:
        raise InputError(
            "a spectrum cannot be placed until the cubes have 'wavelengths' and 'unit'."
        )
    if entry.spectrum is None:
        spectrum = _built_in(name, bands)
        origin = f"The built-in spectrum of {name}"
    else:
        spectrum = _from_file(name, entry.spectrum, bands, folder)
        origin = entry.spectrum.file
    if not spectrum.covered.any():
        ends = np.sort(convert(FITTED_CM1, "cm-1", bands.unit))
        low, high = spectrum.positions[[0, -1]] if entry.spectrum else ends
        raise InputError(
            f"{origin} covers {low:.6g} to {high:.6g} {unit_symbol(bands.unit)}, and so misses all "
            f"of the cubes' {bands.span()}. Check its 'unit', or give another 'spectrum'."
        )
    peak = peak_within(spectrum.positions, spectrum.absorption, bands)
    if peak <= _NOISE_FLOOR * np.abs(spectrum.absorption).max() or not np.ptp(spectrum.absorption):
        raise InputError(
            f"{origin} has no absorption within the cubes' {bands.span()}, so they cannot see "
            "this gas. Check the file, its 'unit' and its 'quantity', or leave the gas out."
        )
    opaque = Gas.of(spectrum, bands, air_mass).absorber.amounts[-1] if entry.amount else np.inf
    if entry.amount and entry.amount[1] > opaque:
        raise InputError(
            f"an amount of {entry.amount[1]:g} is past the limit of {opaque:.3g}, where the gas is "
            "opaque. Amounts are in ppm·m only if the spectrum is quantitative, and else in peak "
            "optical depth: lower 'amount', or set 'quantity: absorption-per-ppm-m'."
        )
    notices = list(spectrum.notices)
    if not spectrum.covered.all():
        missed = np.flatnonzero(~spectrum.covered)
        message = (
            f"{origin} does not cover band(s) {bands.describe(missed)}. If the absorption has "
            f"faded where the spectrum ends, {name} counts as transparent in those bands. "
            "Otherwise they are excluded."
        )
        notices.append(Notice("spectrum-incomplete", message))
    return replace(spectrum, span=entry.amount, notices=notices)


def uncovered_absorbing_bands(gas: Gas, bands: Bands) -> Ints:
    """Return the bands that lie beyond a point where the spectrum stops while it still absorbs."""
    order, depths = np.argsort(bands.positions), gas.absorber.depths[0]
    absorbs = np.pad(depths[order] > _STILL_ABSORBS * depths.max(), 1)
    is_missed, run = ~gas.covered[order], np.cumsum(gas.covered[order])
    return order[is_missed & np.isin(run, run[is_missed & (absorbs[:-2] | absorbs[2:])])]


def _built_in(name: str, bands: Bands) -> GasSpectrum:
    if name not in gas_names():
        raise InputError(
            f"no built-in gas is {name!r}. {suggest(name, gas_names())} Or give its 'spectrum'."
        )
    wavenumbers = np.arange(FITTED_CM1[0] - _TAILS_CM1, FITTED_CM1[1] + _TAILS_CM1, 0.5)
    positions = convert(wavenumbers, "cm-1", bands.unit)
    order = np.argsort(positions)
    centres = convert(bands.positions, bands.unit, "cm-1")
    values = absorption(name, wavenumbers[order]) * PER_PPM_M.get(name, 1)
    covered = np.abs(centres.clip(*FITTED_CM1) - centres) < 0.01  # allows for a change of unit
    return GasSpectrum(
        name, positions[order], values, name in PER_PPM_M, covered, None, "fitted shape", [], []
    )


def _from_file(name: str, entry: ReferenceSettings, bands: Bands, folder: Path) -> GasSpectrum:
    written, path = expand_one(entry.file, folder)
    spectrum = read_spectrum(path, block=entry.block)
    notices = list[Notice]()
    unit = entry.unit or spectrum.unit
    if unit is None:
        heading = spectrum.headings[0]
        if unknown_unit(heading) and not find_unit(heading):
            raise InputError(
                f"{written} has its positions under {heading!r}, which is an unknown unit. "
                "Convert them, and set 'unit' to nm, um or cm-1."
            )
        message = (
            f"{written} names no unit for its positions, so they are taken to be in "
            f"{unit_symbol(bands.unit)}, like the cubes'. Set its 'unit' to confirm this."
        )
        notices.append(Notice("assumed-format", message))
    positions, values = distinct_points(spectrum, unit, bands)
    values, quantitative = absorption_of(written, spectrum, entry.quantity, values)
    if not quantitative:
        values = without_baseline(positions, values, bands)
    files = [FileRef(written, str(path), None, stamps(spectrum.files))]
    covered = _covered(positions, bands)
    return GasSpectrum(
        name, positions, values, quantitative, covered, None, "absorption", files, notices
    )


def _covered(positions: Floats, bands: Bands) -> Bools:
    """Return which bands have their centre neither beyond the spectrum nor in a hole of it."""
    centres, steps = bands.positions, np.diff(positions)
    places = (np.searchsorted(positions, centres) - 1).clip(0, len(steps) - 1)
    in_gap = np.array([is_gap(steps, place, _GAP_STEPS) for place in places])
    in_hole = in_gap & (steps[places] > 2 * bands.response_widths)
    slack = 0.1 * bands.response_widths  # as when the spectrum was saved at the bands' centres
    inside = (centres >= positions[0] - slack) & (centres <= positions[-1] + slack)
    return np.asarray(inside & ~in_hole)
