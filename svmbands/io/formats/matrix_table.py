"""A table as arrays: a matrix of spectra, its wavelengths, and a vector for each other column."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from svmbands.core.text import decode
from svmbands.errors import InputError
from svmbands.io.limits import MAX_BANDS, MAX_SPECTRUM_POINTS, check_memory
from svmbands.io.metadata.annotations import find_centres, key_of
from svmbands.io.metadata.centres import Centres, mentions_spectral_axis
from svmbands.io.metadata.containers import describe
from svmbands.io.sheet import Sheet
from svmbands.io.stored.array import Variable
from svmbands.io.stored.table import Table, TableRequest
from svmbands.io.text.decoding import Row

_SPECTRA = re.compile(r"x|nir|spec(tra|trum|s)?|absorbance|reflectance")
_AXES = re.compile(r"(x|axis|xaxis|axisscale|nm|vars?|variables)")
_IN_CELL = re.compile(r"(.*)\{(\d+)}")


def read_mat5(path: Path, request: TableRequest) -> Table:
    from svmbands.io.formats.matlab import list_mat5

    return _table(path, list_mat5(path))


def read_mat73(path: Path, request: TableRequest) -> Table:
    from svmbands.io.formats.hdf5 import list_hdf5

    return _table(path, list_hdf5(path, matlab=True))


def read_npz(path: Path, request: TableRequest) -> Table:
    from svmbands.io.formats.numpy_files import list_npz

    return _table(path, list_npz(path))


def _table(path: Path, variables: list[Variable]) -> Table:
    matrix = _matrix(path, variables)
    variables = [each for each in variables if each is not matrix and not each.fault]
    centres = find_centres(path, matrix, variables) or _by_looser_name(matrix, variables)
    n_bands = centres.values.size if centres else None
    if centres and (n_bands not in matrix.shape or not np.isfinite(centres.values).all()):
        raise InputError(
            f"{path}: {describe([matrix])} does not fit {n_bands} wavelengths. Give one a band."
        )
    cells = {name: own for name, own in _columns(variables).items() if len(own) in matrix.shape}
    lengths = {len(own) for own in cells.values()}
    if matrix.shape[0] == matrix.shape[1] or not (centres or len(lengths) == 1):
        raise InputError(
            f"{path} does not show whether the spectra are the rows or the columns of "
            f"{describe([matrix])}. Save 'wavelengths' beside it, or export it as CSV."
        )
    check_memory(path, matrix.shape, 8)
    spectra = np.array(matrix.load(), dtype=float)
    spectra = (
        spectra.T
        if (len(spectra) == n_bands if centres else len(spectra) not in lengths)
        else spectra
    )
    if spectra.shape[1] > MAX_BANDS:
        raise InputError(f"{path} has more than the limit of {MAX_BANDS:,} bands. Bin them.")
    spectra[np.isinf(spectra)] = np.nan
    cells = {name: own for name, own in cells.items() if len(own) == len(spectra)}
    rows = [Row(n + 1, [own[n] for own in cells.values()]) for n in range(len(spectra))]
    wavelengths, unit = (centres or Centres(1.0 + np.arange(spectra.shape[1]))).in_known_unit()
    target = next((name for name in cells if key_of(name) == "y"), "")
    return Table(
        spectra,
        wavelengths,
        unit,
        Sheet(path, Row(0, list(cells)), rows),
        (path,),
        usual_target=target,
    )


def _matrix(path: Path, variables: list[Variable]) -> Variable:
    """The only one, the one that is named so, or one that dwarfs the others."""
    found = [
        v for v in variables if len(v.shape) == 2 and min(v.shape) > 1 and v.dtype.kind in "uif"
    ]
    found = [each for each in found if _SPECTRA.fullmatch(key_of(each.name))] or found
    found = [each for each in found if 5 * each.size > max(other.size for other in found)]
    if len(found) != 1 or found[0].fault:
        raise InputError(
            f"{path} holds {'more than one' if found[1:] else 'no'} matrix of spectra, among "
            f"{describe(found or variables)}. Save it as 'X', beside 'y' and 'wavelengths'."
        )
    return found[0]


def _by_looser_name(matrix: Variable, variables: list[Variable]) -> Centres | None:
    for each in variables:
        is_named = _AXES.fullmatch(key_of(each.name)) or mentions_spectral_axis(each.name)
        if is_named and each.size in matrix.shape and each.dtype.kind in "uif":
            return Centres(each.load().ravel().astype(float), each.name.replace("_", " "))
    return None


def _columns(variables: list[Variable]) -> dict[str, list[str]]:
    """Vectors, rows of characters, cells of text, and each column of a matrix."""
    columns: dict[str, list[str]] = defaultdict(list)
    for each in variables:
        if (
            each.dtype.kind not in "buifSU"
            or len(each.shape) > 2
            or each.size > MAX_SPECTRUM_POINTS
        ):
            continue
        values = each.load()
        if in_cell := _IN_CELL.fullmatch(each.name):
            columns[in_cell[1]].append(_cell(values.item()) if each.size == 1 else "")
        elif each.size == max(each.shape, default=0):
            columns[each.name] = list(map(_cell, values.ravel().tolist()))
        elif values.ndim == 2:
            for number, column in enumerate(values.T.tolist(), 1):
                columns[f"{each.name}{number}"] = list(map(_cell, column))
    return columns


def _cell(value: float | str | bytes) -> str:
    if isinstance(value, str | bytes):
        return (decode(value) if isinstance(value, bytes) else value).strip()
    return f"{value:.15g}" if np.isfinite(value) else ""
