"""Telling formats apart by content, and opening a file with the right reader."""

import re
from pathlib import Path
from typing import Literal

from svmbands.core.text import decode
from svmbands.errors import InputError
from svmbands.io.formats import numpy_files
from svmbands.io.formats.envi import read as envi
from svmbands.io.formats.envi.header import read_header, starts_header
from svmbands.io.formats.envi.pair import find_header, find_tiff
from svmbands.io.limits import MAX_CUBE_VALUES, first_bytes, reading, shape_text
from svmbands.io.metadata import containers
from svmbands.io.metadata.centres import Centres
from svmbands.io.stored.array import Raster, Variable

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# A user block may come before the HDF5 signature; MATLAB's is 512 bytes long.
_HDF5_OFFSETS = (0, 512, 1024, 2048, 4096)
_SIGNATURES = {
    "NPY": (b"\x93NUMPY",),
    "NPZ": (b"PK\x03\x04", b"PK\x05\x06"),
    "TIFF": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    "NetCDF": (b"CDF\x01", b"CDF\x02", b"CDF\x05"),
    "PNG": (b"\x89PNG\r\n\x1a\n",),
}
_REFUSED = {
    (b"\x0e\x03\x13\x01",): "is HDF4. Convert it to HDF5 or ENVI",
    (b"\x1f\x8b",): "is gzip-compressed. Decompress it",
    (b"\xff\xd8\xff",): "is a JPEG, whose compression alters values. Export it as PNG or TIFF",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "is a pickle, which is never loaded as it can run code. Save the array with numpy.save"
    ),
    (b"<VRTDataset",): "is a VRT, which points at other files. Convert it with 'gdal_translate'",
    (b"version https://git-lfs",): "is a Git LFS pointer. Fetch the data with 'git lfs pull'",
}
_SELF_DESCRIBING = (".h5", ".hdf5", ".nc", ".mat", ".npy", ".npz", ".tif", ".tiff", ".png")


def identify(path: Path) -> str | None:
    """The name of the file's binary format, or of ENVI for either file of a pair."""
    start = first_bytes(path, _HDF5_OFFSETS[-1] + len(_HDF5_SIGNATURE))
    if any(start.startswith(_HDF5_SIGNATURE, offset) for offset in _HDF5_OFFSETS):
        return "MAT v7.3" if start.startswith(b"MATLAB") else "HDF5"
    if start[124:128] in (b"\0\x01IM", b"\x01\0MI"):
        return "MAT v5"
    if path.suffix.lower() == ".hdr" or starts_header(start[:64]):
        return "ENVI"
    for name, signatures in _SIGNATURES.items():
        if start.startswith(signatures):
            return name
    with reading(path, "ENVI"):
        paired = path.suffix.lower() not in _SELF_DESCRIBING and find_header(path) is not None
    return "ENVI" if paired else None


def open_raster(
    path: Path,
    kind: Literal["cube", "label image"],
    *,
    dataset: str | None,
    centres: Centres | None = None,
) -> Raster:
    """Describe the cube or label image in a file; given ``centres`` replace the file's own."""
    name = identify(path)
    if name is None:
        raise _unknown_format(path)
    if dataset is not None and name in ("ENVI", "TIFF", "PNG", "NPY"):
        raise InputError(f"{path} is {name}, which holds one array only. Remove 'dataset'.")
    with reading(path, name):
        if name == "ENVI":
            header = envi.header_of(path)
            if envi.is_library(header):
                raise InputError(
                    f"{path} is a spectral library, not a {kind}. Give it under 'references'."
                )
            if envi.annotates_tiff(header):
                raster = _open_tiff(find_tiff(header.path), centres)
            else:
                with_centres = kind == "cube" and centres is None
                raster = envi.open_envi(path, header, with_centres=with_centres)
        elif name == "TIFF":
            raster = _open_tiff(path, centres)
        elif name == "PNG":
            from svmbands.io.formats.png import open_png

            raster = open_png(path)
        elif name == "NPY":
            raster = Raster(name, (path,), numpy_files.open_npy(path))
        elif kind == "cube":
            raster = containers.pick_cube(path, name, _variables(path, name), dataset, centres)
        else:
            raster = containers.pick_labels(path, name, _variables(path, name), dataset)
    _check_array(path, raster.variable)
    return raster


def _open_tiff(path: Path, centres: Centres | None) -> Raster:
    from svmbands.io.formats.tiff.read import open_tiff

    raster = open_tiff(path, None if centres is None else centres.values.size)
    beside = find_header(path)
    # A header of the same stem may as well describe a data file, of which the TIFF is a copy.
    if beside and re.search(r"(?im)^\s*file.type\s*=.*tiff", decode(beside.read_bytes())):
        return envi.with_header(raster, read_header(beside))
    return raster


def _variables(path: Path, name: str) -> list[Variable]:
    if name == "NPZ":
        return numpy_files.list_npz(path)
    if name == "NetCDF":
        from svmbands.io.formats.netcdf import list_netcdf

        return list_netcdf(path, {})
    if name == "MAT v5":
        from svmbands.io.formats.matlab import list_mat5

        return list_mat5(path)
    from svmbands.io.formats.hdf5 import list_hdf5

    return list_hdf5(path, matlab=name == "MAT v7.3")


def _check_array(path: Path, variable: Variable) -> None:
    dtype, shape = variable.dtype, variable.shape
    if variable.fault:
        raise InputError(f"{path}: '{variable.name}' {variable.fault}")
    if dtype.kind not in "buif":
        held = "complex values" if dtype.kind == "c" else f"values of type {dtype}"
        raise InputError(f"{path} holds {held}. Save real numbers.")
    if variable.size == 0:
        raise InputError(
            f"{path} holds no values: its shape is {shape_text(shape)}. Export it again."
        )
    if variable.size > MAX_CUBE_VALUES:
        raise InputError(
            f"{path} claims a shape of {shape_text(shape)}, past the limit of "
            f"{MAX_CUBE_VALUES:,} values. Split it, or export it again if it is damaged."
        )


def _unknown_format(path: Path) -> InputError:
    start = first_bytes(path, 32)
    for signatures, problem in _REFUSED.items():
        if start.startswith(signatures):
            return InputError(f"{path} {problem}.")
    if path.suffix.lower() in _SELF_DESCRIBING:
        return InputError(
            f"{path} does not start as a {path.suffix} file does: it is damaged or in another "
            "format. Copy or export it again."
        )
    return InputError(
        f"{path} is in no known format (ENVI, HDF5, NetCDF, MAT, NPY, NPZ or TIFF). "
        f"If it is ENVI data, put its header, {path.stem}.hdr, beside it."
    )
