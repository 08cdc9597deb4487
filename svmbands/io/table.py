"""Reading a table of spectra in any format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from svmbands.errors import InputError
from svmbands.io.folders import images_of
from svmbands.io.formats.registry import format_of, likely_contents
from svmbands.io.formats.spectrum_folder import table_of
from svmbands.io.joining import on_common_axis
from svmbands.io.limits import reading
from svmbands.io.metadata.containers import NoCube
from svmbands.io.metadata.wavelengths import given_unit
from svmbands.io.raster import open_raster
from svmbands.io.sheet import Sheet
from svmbands.io.spectrum import read_spectrum
from svmbands.io.stored.array import RasterRequest
from svmbands.io.stored.spectrum import NoSingleSpectrum
from svmbands.io.stored.table import DATASET, Table, TableRequest
from svmbands.io.text.decoding import Row


def read_table(
    path: Path,
    *,
    label: str | None = None,
    group: str | None = None,
    named: Sequence[str] = (),
    unit: str | None = None,
    no_data: Sequence[float] = (),
    fewest_bands: int = 2,
    bands: Sequence[str] = (),
    datasets: Sequence[str] = (),
) -> Table:
    """Read a table whose column ``label`` holds the classes; ``unit`` replaces the header's.

    The columns ``label``, ``group`` and ``named`` are no bands, whatever they look like.
    ``bands`` and ``datasets`` are the config's `table.bands` and `table.dataset`.
    """
    stated_unit = given_unit(path, unit)
    names = [*filter(None, (label, group)), *named]
    table = _read(path, TableRequest(names, fewest_bands, bands=bands, datasets=datasets))
    labels = table.others.filled_column("label", label) if label else []
    if not len(table.spectra):
        raise InputError(f"{path} has a header but no spectra. Add one row for each spectrum.")
    table.spectra[np.isin(table.spectra, no_data)] = np.nan
    groups = table.others.filled_column("group", group) if group else None
    return replace(table, labels=labels, groups=groups, unit=stated_unit or table.unit)


def read_samples(
    path: Path, unit: str | None, no_data: Sequence[float], fewest_bands: int, dataset: str | None
) -> Table:
    """Return the table for `predict`. A file with a single spectrum gives a table of one row."""
    datasets = [dataset] if dataset else []
    try:
        return read_table(
            path, unit=unit, no_data=no_data, fewest_bands=fewest_bands, datasets=datasets
        )
    except InputError as error:
        try:
            table = table_of(path, {path: read_spectrum(path)})
        except InputError:
            raise error from None
    table.spectra[np.isin(table.spectra, no_data)] = np.nan
    return replace(table, unit=given_unit(path, unit) or table.unit)


def read_layout(path: Path, datasets: Sequence[str] = ()) -> Table:
    """Return a table with its bands and its other columns, whatever faults its spectra have."""
    return _read(path, TableRequest(with_spectra=False, datasets=datasets))


def has_band_headings(path: Path) -> bool:
    """Return whether a file is a table with a spectrum in each row.

    A sample sheet is not, and nor is a file with its spectra in columns.
    """
    try:
        table = read_layout(path)
    except InputError:
        return False
    return bool(table.others.rows) and not table.is_in_columns


def holds_table(path: Path) -> bool:
    """Return whether `predict` should read a file or a folder as spectra, and not as a cube."""
    if path.is_dir():
        return not images_of(path)
    contents = likely_contents(path)
    if contents[0] != "raster" or "table" not in contents:
        return contents[0] != "raster"
    try:
        open_raster(path, RasterRequest("cube", None))
    except NoCube:
        return True
    except InputError:
        pass
    return False


def _read(path: Path, request: TableRequest) -> Table:
    if not path.is_dir() and likely_contents(path) == ["spectrum"]:
        return _blocks(path, request)
    found = format_of(path, "table")
    with reading(path, found.name):
        table: Table = found.reader("table")(path, request)
    return table


def _blocks(path: Path, request: TableRequest) -> Table:
    """Return a row for each spectrum in an instrument's file, or for each block that is named."""
    if request.bands:
        raise InputError(f"{path} has no headings for 'table.bands' to name. Use bands.exclude.")
    blocks: dict[str, int | str] = {name: name for name in request.datasets}
    if not blocks:
        try:
            return table_of(path, {path: read_spectrum(path)})
        except NoSingleSpectrum as error:
            blocks = {f"{path}, spectrum {n + 1}": n + 1 for n in range(len(error.names))}
            names, heading = list(error.names), "sample"
    else:
        names, heading = list(blocks), DATASET
    spectra = {name: read_spectrum(path, block=block) for name, block in blocks.items()}
    usual, values, notices = on_common_axis(spectra)
    has_names = any(names)
    columns = [heading] if has_names else []
    rows = [Row(number, [name] if has_names else []) for number, name in enumerate(names, 1)]
    sheet = Sheet(path, Row(0, columns), rows)
    return Table(values, usual.wavelengths, usual.unit, sheet, usual.files, notices=notices)
