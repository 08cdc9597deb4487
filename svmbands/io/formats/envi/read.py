"""ENVI images, classifications and spectral libraries.

Neither GDAL nor the package `spectral` reads them safely. GDAL fills a short file with zeros.
`spectral` reads "Bil" as BSQ, accepts a file that is too long, and ignores no-data values, gains
and offsets.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmbands.core.arrays import Floats
from svmbands.errors import InputError
from svmbands.io.formats.envi.header import (
    DATA_TYPES,
    MAP_FIELDS,
    Header,
    read_header,
    starts_header,
)
from svmbands.io.formats.envi.pair import find_data, find_header
from svmbands.io.limits import first_bytes
from svmbands.io.metadata.centres import Centres, centres_from_names, find_unit
from svmbands.io.stored.array import Box, Packing, Raster, RasterRequest, Variable
from svmbands.io.stored.uncompressed import FlatArray

_INTERLEAVES = {
    "bsq": ("band", "row", "column"),
    "bil": ("row", "band", "column"),
    "bip": ("row", "column", "band"),
}
_PROBED = 100_000  # values that are read to check an assumed byte order
_LENGTH_KEYS = {"row": "lines", "column": "samples", "band": "bands"}
_COMPLEX_TYPES = (6, 9)


def open_image(path: Path, request: RasterRequest) -> Raster:
    """Return the image of an ENVI pair, given either of its files."""
    request.refuse_dataset(path, "ENVI")
    header = header_of(path)
    if is_library(header):
        raise InputError(
            f"{path} is a spectral library, not a {request.kind}. Give it under 'references'."
        )
    return open_envi(path, header, with_centres=request.kind == "cube" and request.centres is None)


def header_of(path: Path) -> Header:
    """Return the header of a pair, given either of its files."""
    if path.suffix.lower() == ".hdr" or starts_header(first_bytes(path, 64)):
        return read_header(path)
    return read_header(find_header(path) or path)


def is_library(header: Header) -> bool:
    """Return whether the header describes a spectral library, which has one spectrum a line."""
    return "spectral library" in header.text("file type").lower()


def open_envi(path: Path, header: Header, *, with_centres: bool = True) -> Raster:
    """Return the raster of an ENVI pair, after checking the data file against the header.

    ``path`` is the file that the user named, which may be either of the two.
    """
    _refuse_unsupported(header)
    lengths = {axis: header.integer(key, least=1) for axis, key in _LENGTH_KEYS.items()}
    axes = _axes(header, lengths["band"])
    dtype, notes = _stored_type(header)
    offset = header.integer("header offset", default=0)
    array = FlatArray(path, offset, tuple(lengths[axis] for axis in axes), dtype)
    if path == header.path:
        array = replace(array, path=find_data(path, array.end))
    found = array.path.stat().st_size
    if found != array.end:
        raise InputError(
            f"{array.path} holds {found} bytes but {header.path.name} implies {array.end}. "
            + ("The file may be truncated. " if found < array.end else "")
            + "Check 'lines', 'samples', 'bands', 'data type' and 'header offset'."
        )
    if notes and _is_smoother_swapped(np.fromfile(array.path, dtype, _PROBED, offset=offset)):
        raise InputError(
            f"{header.path} has no 'byte order', and its values look big-endian. Add "
            "'byte order = 1', or 'byte order = 0' if they are little-endian."
        )
    n_bands = lengths["column" if is_library(header) else "band"]
    good = _per_band(header, "bbl", n_bands)
    return Raster(
        format="ENVI",
        files=(header.path, array.path),
        variable=_lit_lines(header, Variable("", array.shape, dtype, array.fetch, axes)),
        packing=_packing(header, n_bands),
        centres=header_centres(header) if with_centres else None,
        good_bands=None if good is None else good != 0,
        description=header.fields.get("description", ""),
        georeference=_georeference(header),
        class_names=dict(enumerate(header.items("class names"))),
        notes=notes,
    )


def _lit_lines(header: Header, image: Variable) -> Variable:
    """Return the image without the dark lines at its end, if the header marks any.

    Specim's scanners may end a scan with lines for which the shutter was closed.
    """
    axis = image.dimensions.index("row")
    lit = header.integer("autodarkstartline", default=0)
    if not 0 < lit < image.shape[axis]:
        return image

    def fetch(box: Box) -> NDArray[Any]:
        rows = slice(*pick.indices(lit)) if isinstance(pick := box[axis], slice) else pick
        return image.fetch((*box[:axis], rows, *box[axis + 1 :]))

    return replace(image, shape=(*image.shape[:axis], lit, *image.shape[axis + 1 :]), fetch=fetch)


def _is_smoother_swapped(values: NDArray[Any]) -> bool:
    """Return whether values that were read as little-endian look big-endian.

    The most significant byte is the one that changes least often from one value to the next.
    """
    cells = values.view(np.uint8).reshape(len(values), -1)
    changes = (cells[1:] != cells[:-1]).sum(axis=0)
    # Whole numbers leave a float's last bytes at zero, which tells nothing.
    return bool(2 * changes[0] < changes[-1] and (changes[0] or values.dtype.kind != "f"))


def annotates_tiff(header: Header) -> bool:
    """Return whether the header describes a TIFF, and not a file of raw values."""
    return "tiff" in header.text("file type").lower()


def with_header(tiff: Raster, header: Header, *, with_centres: bool) -> Raster:
    """Return the TIFF's raster, completed from the ENVI header beside it.

    ENVI keeps in such a header whatever a TIFF has no tags for. The TIFF's own tags prevail. A
    header whose sizes are not the TIFF's is not used, and a note says so.
    """
    lengths = [header.integer(key, default=0) for key in _LENGTH_KEYS.values()]
    if sorted(n for n in lengths if n > 1) != sorted(n for n in tiff.variable.shape if n > 1):
        note = f"{header.path} is not used: its sizes are not those of {tiff.files[0].name}."
        return replace(tiff, notes=(*tiff.notes, note))
    tagged, stated = tiff.packing, _packing(header, lengths[2])
    packing = stated if tagged.gain is None and tagged.offset is None else tagged
    good = _per_band(header, "bbl", lengths[2])
    return replace(
        tiff,
        files=(*tiff.files, header.path),
        packing=replace(packing, no_data=tagged.no_data + stated.no_data),
        centres=tiff.centres or (header_centres(header) if with_centres else None),
        good_bands=good != 0 if tiff.good_bands is None and good is not None else tiff.good_bands,
        georeference=tiff.georeference or _georeference(header),
        class_names=dict(enumerate(header.items("class names"))),
    )


def _georeference(header: Header) -> dict[str, str]:
    return {key: header.fields[key] for key in MAP_FIELDS if header.fields.get(key)}


def header_centres(header: Header) -> Centres | None:
    """Return the band centres from their own field, or else from the band names, or None."""
    unit_text = header.text("wavelength units") or header.text("wavelength unit")
    if unit_text.lower() in ("", "unknown"):
        unit_text = find_unit(header.text("z plot titles").partition(",")[0]) or ""
    for key in ("wavelength", "wavelengths", "wavenumber"):
        if (values := header.numbers(key)) is not None:
            return Centres(values, unit_text or key, _widths(header))
    named = centres_from_names(header.items("band names"))
    if named is None or named.values.size != header.integer("bands"):
        return None
    return Centres(named.values, named.unit_text or unit_text, _widths(header))


def _widths(header: Header) -> Floats | None:
    """Return the bands' FWHM, or None if the header gives none that can be read.

    A cube whose widths are not numbers still opens, since most uses need no widths.
    """
    with suppress(InputError):
        return header.numbers("fwhm")
    return None


def _refuse_unsupported(header: Header) -> None:
    file_type = header.text("file type")
    if any(word in file_type.lower() for word in ("hdf", "meta")):
        raise InputError(
            f"{header.path} has 'file type = {file_type}', so it only annotates another file. "
            "Name that file, and give this header as 'wavelengths'."
        )
    if header.integer("file compression", default=0):
        raise InputError(
            f"{header.path} describes gzip-compressed data. Decompress the data file "
            "and remove 'file compression' from the header."
        )
    for key in ("major frame offsets", "minor frame offsets"):
        padding = header.numbers(key)
        if padding is not None and padding.any():
            raise InputError(
                f"{header.path} has '{key}', which are not supported. "
                "Save the image again without padding between frames."
            )


def _axes(header: Header, n_bands: int) -> tuple[str, ...]:
    interleave = header.text("interleave").partition(";")[0].strip().lower()
    if not interleave and n_bands == 1:
        interleave = "bsq"
    if interleave not in _INTERLEAVES:
        problem = f"'interleave = {interleave[:40]}'" if interleave else "no 'interleave'"
        raise InputError(f"{header.path} has {problem}. Set it to bsq, bil or bip.")
    return _INTERLEAVES[interleave]


def _stored_type(header: Header) -> tuple[np.dtype[Any], tuple[str, ...]]:
    code = header.integer("data type")
    if code in _COMPLEX_TYPES:
        raise InputError(
            f"{header.path} describes complex values ('data type = {code}'). "
            "Save their real part or magnitude."
        )
    if code not in DATA_TYPES:
        raise InputError(
            f"{header.path} has 'data type = {code}', which ENVI does not define for images. "
            f"Use one of {', '.join(map(str, DATA_TYPES))}."
        )
    order = header.integer("byte order", default=0)
    if order > 1:
        raise InputError(
            f"{header.path} has 'byte order = {order}'. Use 0 (little-endian) or 1 (big-endian)."
        )
    dtype = np.dtype("<>"[order] + DATA_TYPES[code])
    if header.text("byte order") or dtype.itemsize == 1:
        return dtype, ()
    return dtype, (
        f"{header.path} has no 'byte order', so it is read as little-endian. "
        "Add 'byte order = 0' to confirm this, or 'byte order = 1' for big-endian.",
    )


def _per_band(header: Header, key: str, n_bands: int, *, or_one: bool = False) -> Floats | None:
    values = header.numbers(key)
    if values is None:
        return None
    if values.size != n_bands and not (or_one and values.size == 1):
        raise InputError(
            f"{header.path}: '{key}' has {values.size} values for {n_bands} bands. Give one a band."
        )
    if not np.isfinite(values).all():
        raise InputError(f"{header.path}: '{key}' must hold finite numbers. Correct it.")
    return values


def _packing(header: Header, n_bands: int) -> Packing:
    divisor = header.numbers("reflectance scale factor")
    if divisor is not None and not (divisor.size == 1 and 0 < divisor[0] < np.inf):
        raise InputError(
            f"{header.path}: 'reflectance scale factor' must be one positive number. "
            "Correct or remove it."
        )
    ignored = header.numbers("data ignore value")
    if ignored is not None and np.unique(ignored).size > 1:
        raise InputError(
            f"{header.path}: 'data ignore value' must be one number, with a decimal point if any. "
            "Correct it."
        )
    return Packing(
        no_data=() if ignored is None else (float(ignored[0]),),
        gain=_per_band(header, "data gain values", n_bands, or_one=True),
        offset=_per_band(header, "data offset values", n_bands, or_one=True),
        divisor=1.0 if divisor is None else float(divisor[0]),
    )
