"""HDF5, and the formats built on it: NetCDF-4 and MATLAB v7.3."""

from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from svmbands.core.text import decode
from svmbands.io.formats.stored_array import Box, Variable
from svmbands.io.metadata.annotations import is_inherited

_BARE_DIMENSION = "This is a netCDF dimension but not a netCDF variable"
_LONGEST_MATLAB_TEXT = 200  # characters; the text that we look for is a name or a unit
# What NetCDF leaves where nothing was written, if the variable names no fill value.
_NETCDF_FLOAT_FILL = 9.969209968386869e36


def list_hdf5(path: Path, *, matlab: bool) -> list[Variable]:
    """The data sets in a file."""
    variables = []
    with _open(path) as file:

        def visit(name: str, item: Any) -> None:
            if not isinstance(item, h5py.Dataset) or item.shape is None or name.startswith("#"):
                return
            if matlab:
                variables.append(_matlab_variable(path, name, item))
            elif not str(_attributes(item).get("NAME", "")).startswith(_BARE_DIMENSION):
                variables.append(_variable(path, name, item))

        file.visititems(visit)
    return variables


def _open(path: Path) -> Any:
    # Locks fail on many cluster file systems, and nothing is written here.
    try:
        return h5py.File(path, "r", locking=False)
    except OSError as error:
        if "locking" not in str(error):
            raise
        # The calling program has the file open too, and HDF5 wants the same flags.
        return h5py.File(path, "r")


def _variable(path: Path, name: str, item: Any) -> Variable:
    attributes = _attributes(item)
    dtype = item.dtype
    if dtype.kind == "i" and str(attributes.get("_Unsigned")).lower() == "true":
        dtype = np.dtype(dtype.str.replace("i", "u"))
        for key in {"_FillValue", "missing_value", "valid_range", "valid_max"} & set(attributes):
            attributes[key] = np.asarray(attributes[key]).astype(item.dtype).view(dtype)
    if dtype.kind == "f" and item.fillvalue == _NETCDF_FLOAT_FILL:
        attributes.setdefault("_FillValue", item.fillvalue)
    dimensions: tuple[str, ...] = ()
    if item.ndim > 1:
        dimensions = _dimensions(item, attributes)
        # Wavelengths and their unit are often attributes of a group above the cube.
        group = item
        while group.name != "/":
            group = group.parent
            above = _attributes(group)
            attributes = {key: above[key] for key in above if is_inherited(key)} | attributes
    fetch = partial(_fetch, path, name, dtype)
    return Variable(name, item.shape, dtype, fetch, dimensions, attributes, _fault(item))


def _dimensions(item: Any, attributes: dict[str, Any]) -> tuple[str, ...]:
    """Each axis's label, or else the name of its dimension scale."""
    labels = tuple(
        axis.label or (str(axis[0].name).rpartition("/")[2] if len(axis) else "")
        for axis in item.dims
    )
    for key in ("axes", "dims", "dimensions"):
        if not any(labels) and key in attributes:
            words = " ".join(map(str, np.ravel(attributes[key])))
            named = words.replace(",", " ").replace(":", " ").split()
            labels = tuple(named) if len(named) == item.ndim else labels
    return labels


def _matlab_variable(path: Path, name: str, item: Any) -> Variable:
    shown = name.replace("/", ".")
    if _attributes(item).get("MATLAB_class") == "char":
        codes = item[()].ravel() if item.size <= _LONGEST_MATLAB_TEXT else []
        text = np.array(["".join(map(chr, codes))])
        return Variable(shown, text.shape, text.dtype, text.__getitem__)
    dtype = np.dtype(complex) if item.dtype.names == ("real", "imag") else item.dtype
    shape = (0, 0) if "MATLAB_empty" in item.attrs else item.shape[::-1]
    fetch = partial(_fetch_reversed, path, name, dtype)
    return Variable(shown, shape, dtype, fetch, fault=_fault(item))


def _attributes(item: Any) -> dict[str, Any]:
    """Numeric and text attributes, with text as str."""
    attributes: dict[str, Any] = {}
    for key in item.attrs:
        if key in ("DIMENSION_LIST", "REFERENCE_LIST"):
            continue
        try:
            value = np.asarray(item.attrs[key])
        except (OSError, TypeError):  # A type that h5py cannot represent is none that we use.
            continue
        if value.dtype.kind in "buif":
            attributes[key] = value
        elif value.size and all(isinstance(word, str | bytes) for word in value.flat):
            words = [_text(word) for word in value.flat]
            attributes[key] = words[0] if len(words) == 1 else words
    return attributes


def _text(word: Any) -> str:
    return decode(word).strip("\0 \t\r\n") if isinstance(word, bytes) else str(word)


def _fetch(path: Path, name: str, dtype: np.dtype[Any], box: Box) -> NDArray[Any]:
    with _open(path) as file:
        item = file[name]
        if box and not isinstance(last := box[-1], slice):
            # HDF5 is very slow to pick scattered values along the innermost axis.
            values = item[(*box[:-1], slice(last[0], last[-1] + 1))][..., last - last[0]]
        else:
            values = item[box]
    values = np.asarray(values)
    return values.view(dtype) if values.dtype.kind == "i" and dtype.kind == "u" else values


def _fetch_reversed(path: Path, name: str, dtype: np.dtype[Any], box: Box) -> NDArray[Any]:
    return _fetch(path, name, dtype, box[::-1]).T


def _fault(item: Any) -> str:
    """Why HDF5 might invent fill values for this data set, or fail obscurely."""
    if item.is_virtual or item.external:
        return "keeps its values in other files. Copy them into one data set."
    if item.size and item.id.get_space_status() == h5py.h5d.SPACE_STATUS_NOT_ALLOCATED:
        return "was created but never written. Export it again."
    settings = item.id.get_create_plist()
    for index in range(settings.get_nfilters()):
        code = settings.get_filter(index)[0]
        if not h5py.h5z.filter_avail(code):
            return f"needs HDF5 filter {code}, which is not installed. Compress it with gzip."
    return ""
