"""Reference spectra: columns of text, ENVI spectral libraries and JCAMP-DX."""

import re
from collections import defaultdict
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Unit
from svmbands.errors import InputError
from svmbands.io.formats import jcamp
from svmbands.io.formats.detect import identify
from svmbands.io.formats.envi import read as envi
from svmbands.io.limits import listing, reading
from svmbands.io.metadata.centres import Centres, find_unit, fold, names_spectral_axis
from svmbands.io.metadata.quantities import Quantity, find_quantity, per_ppm_m
from svmbands.io.text.columns import parse_columns
from svmbands.io.text.decoding import read_text

# The USGS library marks deleted channels with -1.23e34.
_DELETED = -1e34
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".jdx", ".dx", ".jcm")


class NoSingleSpectrum(InputError):
    """The file holds several spectra, and `block` picks none."""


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
    """

    wavelengths: Floats
    values: Floats
    unit: Unit | None
    quantity: Quantity | None
    files: tuple[Path, ...]
    headings: tuple[str, str] = ("", "")


def read_spectrum(path: str | PathLike[str], *, block: int | str | None = None) -> Spectrum:
    """Read a reference spectrum.

    Parameters
    ----------
    path : str or path-like
        Columns of text or CSV, an ENVI spectral library, or a JCAMP-DX file.
    block : int or str, optional
        The number (from 1) or the name of the spectrum, where the file holds several.

    Returns
    -------
    Spectrum
        With ``wavelengths``, ``values``, ``unit`` and ``quantity``, as the file gives them.

    Raises
    ------
    InputError
        If the file is missing, damaged or ambiguous.
    """
    path = Path(path)
    format_name = identify(path)
    with reading(path, "a spectrum"):
        if format_name == "ENVI" and path.suffix.lower() not in _TEXT_SUFFIXES:
            return _from_library(path, block)
        text = read_text(path)
        return (_from_jcamp if jcamp.is_jcamp(text) else _from_columns)(path, text, block)


def _from_jcamp(path: Path, text: str, block: int | str | None) -> Spectrum:
    blocks = jcamp.spectrum_blocks(path, text)
    chosen = blocks[_choose(path, [each.records.get("TITLE", "") for each in blocks], block)]
    x, y = chosen.points()
    across, up = (chosen.records.get(key, "") for key in ("XUNITS", "YUNITS"))
    # These records hold a unit alone, which a heading would put in brackets.
    headings = f"({across})", up if find_quantity(up) or not up else f"({up})"
    return _spectrum((path,), Centres(x, across), y, find_quantity(up), headings)


def _from_library(path: Path, block: int | str | None) -> Spectrum:
    header = envi.header_of(path)
    if not envi.is_library(header) or header.integer("bands") != 1:
        raise InputError(
            f"{path} is an ENVI image, not a spectral library. Export one spectrum from it."
        )
    raster = envi.open_envi(path, header)
    n_spectra, n_points = header.integer("lines"), header.integer("samples")
    if raster.centres is None or raster.centres.values.size != n_points:
        raise InputError(f"{header.path} must list {n_points} values under 'wavelength'. Add them.")
    names = header.items("spectra names")
    at = _choose(path, names if len(names) == n_spectra else [""] * n_spectra, block)
    box = tuple(
        slice(at, at + 1) if a == "row" else slice(None) for a in raster.variable.dimensions
    )
    values = raster.packing.unpack(raster.variable.fetch(box).ravel(), np.arange(n_points))
    if raster.good_bands is not None:
        values[~raster.good_bands] = np.nan
    titles = header.text("z plot titles")
    quantity = find_quantity(titles)
    if quantity is None and header.text("reflectance scale factor"):
        quantity = "reflectance"
    headings = raster.centres.unit_text, titles.rpartition(",")[2].strip()
    return _spectrum(raster.files, raster.centres, values, quantity, headings)


def _from_columns(path: Path, text: str, block: int | str | None) -> Spectrum:
    columns = parse_columns(path, text, least=2)
    headings = columns.headings
    axis = columns.spectral_axis()
    if len(headings) == 2 and not names_spectral_axis(headings[axis]):
        axis = 0
    # A column before the wavelengths numbers the rows, unless it is the only other one.
    others = list(range(axis + 1, len(headings))) or list(range(axis))
    stacked = _stacked_spectra(columns.values[:, axis], columns.words)
    choices = [(name, rows, index) for name, rows in stacked for index in others]
    names = [
        name if len(others) == 1 < len(stacked) else f"{name} {headings[index]}".strip()
        for name, _, index in choices
    ]
    _, rows, at = choices[_choose(path, names, block)]
    above = columns.preamble[:-1] if any(headings) else columns.preamble
    # Units of the values, such as W/(m2 sr um), must not be taken for the axis's unit.
    about_x = " ".join(line for line in above if re.search(r"x.?unit|wave", fold(line)))
    about_y = " ".join(line for line in above if re.search(r"y.?unit", fold(line)))
    unit = find_unit(headings[axis]) or find_unit(about_x)
    quantity = next(
        filter(None, map(find_quantity, (headings[at], about_y, " ".join(above)))), None
    )
    words = headings[axis], f"{headings[at]} {about_y}".strip()
    if per_ppm_m(joined := f"{columns.upper_headings[at]} {words[1]}".strip()):
        words = words[0], joined
    centres = Centres(columns.values[rows, axis], unit or "")
    return _spectrum((path,), centres, columns.values[rows, at], quantity, words)


def _stacked_spectra(positions: Floats, words: list[list[str]]) -> list[tuple[str, Ints]]:
    """The name and rows of each spectrum, where several share the column of wavelengths."""
    distinct, inverse, counts = np.unique(positions, return_inverse=True, return_counts=True)
    repeats = len(distinct) > 1 and 2 * np.count_nonzero(counts > 1) > len(distinct)
    for column in words:
        rows: dict[str, list[int]] = defaultdict(list)
        for row, name in enumerate(column):
            rows[name].append(row)
        if len(rows) < 2 or min(map(len, rows.values())) < 2:
            continue
        # Detectors that are named in a column overlap too, but only at their ends.
        spans = sum(np.ptp(positions[own]) for own in rows.values())
        in_blocks = all(own[-1] - own[0] < len(own) for own in rows.values())
        if repeats or (in_blocks and spans > 1.5 * np.ptp(positions)):
            return [(name, np.array(own)) for name, own in rows.items()]
    if not repeats or counts.min() < counts.max():
        return [("", np.arange(len(positions)))]
    turns = np.argsort(inverse, kind="stable").reshape(len(distinct), -1).T
    return [("", np.sort(own)) for own in turns]


def _choose(path: Path, names: list[str], block: int | str | None) -> int:
    """The index of the spectrum that ``block`` names or numbers."""
    if block is None and len(names) == 1:
        return 0
    if isinstance(block, str):
        found = [index for index, name in enumerate(names) if name == block]
        found = found or [index for index, name in enumerate(names) if fold(name) == fold(block)]
        # A heading may be named without the unit under it, or by that unit alone.
        parts = (map(fold, re.split(r" (?=[\[(])", name)) for name in names)
        found = found or [index for index, own in enumerate(parts) if fold(block) in own]
        if len(found) == 1:
            return found[0]
    if str(block).isdecimal() and 1 <= int(str(block)) <= len(names):
        return int(str(block)) - 1
    choices = listing(f"{n} ({name})" if name else str(n) for n, name in enumerate(names, start=1))
    problem = f"holds {len(names)} spectra" if block is None else f"has no single block {block!r}"
    raise NoSingleSpectrum(
        f"{path} {problem}. Choose one with 'block', by number or name: {choices}."
    )


def _spectrum(
    files: tuple[Path, ...],
    centres: Centres,
    values: Floats,
    quantity: Quantity | None,
    headings: tuple[str, str],
) -> Spectrum:
    wavelengths, unit = centres.in_known_unit()
    values = np.where(np.isfinite(values) & (values > _DELETED), values, np.nan)
    if not np.isfinite(wavelengths).all():
        point = np.argmin(np.isfinite(wavelengths)) + 1
        raise InputError(f"{files[0]}: point {point} has no wavelength. Give it one, or remove it.")
    if np.unique(wavelengths[~np.isnan(values)]).size < 2:
        raise InputError(
            f"{files[0]} has values at fewer than two wavelengths. Save one point a row."
        )
    return Spectrum(np.ascontiguousarray(wavelengths), values, unit, quantity, files, headings)
