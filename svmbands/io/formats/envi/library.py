"""ENVI spectral libraries."""

from pathlib import Path

import numpy as np

from svmbands.errors import InputError
from svmbands.io.formats.envi.read import header_of, is_library, open_envi
from svmbands.io.metadata.quantities import find_quantity
from svmbands.io.stored.spectrum import Spectrum, checked_spectrum, choose_block


def read_library(path: Path, block: int | str | None) -> Spectrum:
    header = header_of(path)
    if not is_library(header) or header.integer("bands") != 1:
        raise InputError(
            f"{path} is an ENVI image, not a spectral library. Export one spectrum from it."
        )
    raster = open_envi(path, header)
    n_spectra = header.integer("lines")
    n_points = header.integer("samples")
    if raster.centres is None or raster.centres.values.size != n_points:
        raise InputError(f"{header.path} must list {n_points} values under 'wavelength'. Add them.")
    names = header.items("spectra names")
    at = choose_block(path, names if len(names) == n_spectra else [""] * n_spectra, block)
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
    return checked_spectrum(raster.files, raster.centres, values, quantity, headings)
