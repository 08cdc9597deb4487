"""What every format of spectra returns, and how one of several is chosen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.bands import Unit
from svmbands.errors import InputError
from svmbands.io.limits import listing
from svmbands.io.metadata.centres import Centres, fold
from svmbands.io.metadata.quantities import OpticalQuantity, states_percent

# The USGS library marks deleted channels with -1.23e34.
_DELETED = -1e34


class NoSingleSpectrum(InputError):
    """The file holds several spectra, and `block` picks none."""

    names: Sequence[str] = ()  # of its spectra, which may be empty

    @property
    def choices(self) -> str:
        """Return the spectra's numbers and names, for a message."""
        return listing(f"{n} ({name})" if name else str(n) for n, name in enumerate(self.names, 1))


@dataclass(frozen=True, eq=False)
class Spectrum:
    """One spectrum, in the order and the units of its file.

    Attributes
    ----------
    wavelengths : ndarray of shape (points,)
        Wavelengths or wavenumbers.
    values : ndarray of shape (points,)
        NaN where the file has no value.
    unit : {"nm", "um", "cm-1"} or None
        The unit of ``wavelengths``.
    quantity : {"absorbance", "transmittance", "reflectance"} or None
        What the values measure, if the file says.
    files : tuple of Path
        The files that were read.
    headings : tuple of two str
        The file's own words for the positions and for the values, such as their units.
    is_percent : bool or None
        Whether a reflectance or transmittance is in per cent, if the file says.
    """

    wavelengths: Floats
    values: Floats
    unit: Unit | None
    quantity: OpticalQuantity | None
    files: tuple[Path, ...]
    headings: tuple[str, str] = ("", "")
    is_percent: bool | None = None


def choose_block(path: Path, names: list[str], block: int | str | None) -> int:
    """Return the index of the spectrum that ``block`` names, or numbers from 1.

    Raise `NoSingleSpectrum` unless that picks exactly one. A file's only spectrum needs no
    ``block``.
    """
    if block is None and len(names) == 1:
        return 0
    if isinstance(block, str):
        found = [index for index, name in enumerate(names) if name == block]
        found = found or [index for index, name in enumerate(names) if fold(name) == fold(block)]
        # A heading may be named without the unit under it, or by that unit alone.
        parts = (map(fold, re.split(r" (?=[\[(])", name)) for name in names)
        found = found or [index for index, pieces in enumerate(parts) if fold(block) in pieces]
        if len(found) == 1:
            return found[0]
    if str(block).isdecimal() and 1 <= int(str(block)) <= len(names):
        return int(str(block)) - 1
    problem = f"holds {len(names)} spectra" if block is None else f"has no single block {block!r}"
    error = NoSingleSpectrum()
    error.names = names
    error.args = (
        f"{path} {problem}. Choose one with 'block', by number or name: {error.choices}.",
    )
    raise error


def checked_spectrum(
    files: tuple[Path, ...],
    centres: Centres,
    values: Floats,
    quantity: OpticalQuantity | None,
    headings: tuple[str, str],
    is_percent: bool | None = None,
) -> Spectrum:
    """Return a spectrum with NaN for missing values, after checking its wavelengths.

    If `is_percent` is None, the heading of the values may state the scale.
    """
    is_percent = states_percent(headings[1]) if is_percent is None else is_percent
    wavelengths, unit = centres.in_known_unit()
    values = np.where(np.isfinite(values) & (values > _DELETED), values, np.nan)
    if not np.isfinite(wavelengths).all():
        point = np.argmin(np.isfinite(wavelengths)) + 1
        raise InputError(f"{files[0]}: point {point} has no wavelength. Give it one, or remove it.")
    if np.unique(wavelengths[~np.isnan(values)]).size < 2:
        raise InputError(
            f"{files[0]} has values at fewer than two wavelengths. Save one point a row."
        )
    return Spectrum(
        np.ascontiguousarray(wavelengths), values, unit, quantity, files, headings, is_percent
    )
