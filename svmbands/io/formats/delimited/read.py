"""Reading the rows under a table's header."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.bands import Unit
from svmbands.core.provenance import SIMULATED_MARK
from svmbands.core.quantity import Quantity
from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.io.formats.delimited.header import band_columns, find_header, spectra_in_columns
from svmbands.io.limits import MAX_BANDS, listing
from svmbands.io.metadata.centres import find_unit, fold, names_spectral_axis, without_unit
from svmbands.io.sheet import Sheet
from svmbands.io.stored.table import Table, TableRequest
from svmbands.io.text.decoding import (
    MISSING,
    MOST_TITLE_ROWS,
    NUMBER,
    SEPARATORS,
    NumberReader,
    Row,
    find_separator,
    resembles_number,
    split_rows,
    to_float,
    trimmed,
)
from svmbands.io.text.unit_row import is_unit_row, with_units
from svmbands.io.worksheets import from_worksheet

# What spreadsheets and pandas leave where a heading was lost.
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|#{3,}|Err:[0-9]+")
_PLACEHOLDER = re.compile(r"unnamed: ?[0-9]+|column ?[0-9]+|\.{3}[0-9]+")
# Orange and Quasar write a row of types and a row of roles under the header.
_ORANGE_TYPES = ("c", "continuous")
_ORANGE_ROLE = re.compile(r"class|meta|ignore|weight|[cmiw]|[^=]+=.*")
_TOTAL = re.compile(r"(grand )?total|sum|mean|average|avg|std?\.? ?dev\w*|summe|mittelwert", re.I)
_MOST_TOTALS = 5
_AXIS_WITH_UNIT = re.compile(r"wave(?:length|number)s?\W{0,3}(?:in )?[^\s,;]+|wavenumber")


@dataclass(frozen=True)
class _Unread:
    """A table whose header has been found, and whose rows are still to be read."""

    path: Path
    separator: str
    header: Row
    bands: dict[int, str]  # The number in the heading of each spectral column.
    body: Iterator[Row]
    title: str  # all that stands above the header


def read_delimited(path: Path, request: TableRequest) -> Table:
    sheet = from_worksheet(path, partial(_unread, path, request))
    cells, reserved = sheet.header.cells, set(map(folded, request.names))
    bands = [
        n
        for n in sheet.bands
        if not {folded(cells[n]), folded(Quantity.of(cells[n]).name)} & reserved
    ]
    rest = sorted(set(range(len(cells))) - set(bands))
    headings = [cells[index] for index in bands]
    wavelengths, unit = _band_centres(sheet, bands, headings)

    numbers, spectra, rows = NumberReader(path, sheet.separator), [], []
    for line, row in sheet.body:
        if request.with_spectra:
            spectra.append(numbers.convert(line, [row[index] for index in bands], headings))
        rows.append(Row(line, [row[index] for index in rest]))
    numbers.finish()
    others = Sheet(path, Row(sheet.header.line, [cells[n] for n in rest]), rows, sheet.separator)
    if not any(map(others.has, request.names)):
        _refuse_spectra_in_columns(others)
    _refuse_totals(others)
    about_axis = _AXIS_WITH_UNIT.findall(fold(" ".join([sheet.title, *others.header.cells[:1]])))
    unit = unit or find_unit(" ".join(about_axis))
    return Table(
        np.array(spectra), wavelengths, unit, others, (path,), SIMULATED_MARK in sheet.title
    )


def _unread(path: Path, request: TableRequest, text: str) -> _Unread:
    separator = find_separator(text, SEPARATORS)
    rows = split_rows(path, text, separator)
    top = list(islice(rows, MOST_TITLE_ROWS))
    at = find_header(path, top, request)
    bands = band_columns(path, top[at])
    below = _without_orange_rows(top[at + 1 :], bands)
    header = _with_coordinates(Row(top[at].line, trimmed(top[at].cells)), min(bands), below)
    suspects = _suspect_columns(header.cells, bands, request.names)
    if below and is_unit_row(below[0], below[1:]):
        header, below = with_units(header, below[0], below[1:]), below[1:]
    body = _checked_rows(path, header, max(bands), suspects, chain(below, rows))
    title = " ".join(cell for row in top[:at] for cell in row.cells)
    return _Unread(path, separator, header, bands, body, title)


def _with_coordinates(header: Row, first_band: int, below: list[Row]) -> Row:
    """A map in text leaves its stage positions unheaded. Unlike bands, they take even steps."""
    if first_band not in (1, 2, 3) or any(header.cells[:first_band]):
        return header
    cells = ({row.cells[n] for row in below if n < len(row.cells)} for n in range(first_band))
    places = [sorted(to_float(c) for c in own if NUMBER.fullmatch(c)) for own in cells]
    steps = [np.diff(own) for own in places if len(own) > 2]
    is_map = bool(steps) and all(np.ptp(own) < own.min() / 20 for own in steps)
    is_map |= first_band > 1 and 0 < 2 * min(map(len, places)) <= len(below)
    is_index = first_band == 1 and all(each.is_integer() for each in places[0])
    is_map &= not is_index
    return Row(header.line, [*"xyz"[:first_band], *header.cells[first_band:]]) if is_map else header


def _without_orange_rows(rows: list[Row], bands: dict[int, str]) -> list[Row]:
    types = dict(enumerate(rows[0].cells)) if rows else {}
    if not all(types.get(index, "").lower() in _ORANGE_TYPES for index in bands):
        return rows
    has_roles = len(rows) > 1 and all(map(_ORANGE_ROLE.fullmatch, " ".join(rows[1].cells).split()))
    return rows[1 + has_roles :]


def _refuse_totals(others: Sheet) -> None:
    """A spreadsheet's last rows may sum up the others, and would pass for samples."""
    for line, cells in others.rows[-_MOST_TOTALS:]:
        for place, cell in enumerate(cells):
            if _TOTAL.fullmatch(cell) and others.cells(place).count(cell) == 1 < len(others.rows):
                raise InputError(
                    f"{others.path}, row {line} is a {cell!r} of the others, and no sample. Remove "
                    "the row, or rename it."
                )


def _refuse_spectra_in_columns(others: Sheet) -> None:
    """Headings such as S1 and S2 would pass for bands."""
    for place, heading in enumerate(others.header.cells):
        cells = others.cells(place) if names_spectral_axis(heading) else []
        steps = np.diff([to_float(cell) for cell in cells if NUMBER.fullmatch(cell)])
        if len(steps) == len(cells) - 1 > 1 and abs(np.sign(steps).sum()) == len(steps):
            raise spectra_in_columns(others.path, heading)


def _suspect_columns(
    headings: list[str], bands: dict[int, str], named: Sequence[str]
) -> dict[int, bool]:
    """Columns that, if they hold numbers, are probably bands with a damaged heading.

    True for those that may also be an index, which holds whole numbers.
    """
    first = min(bands)
    last = max(bands)
    wanted = set(map(folded, named))
    suspects = {}
    for index, heading in enumerate(headings):
        name = folded(heading)
        at_edge = index in (first - 1, last + 1)
        if index in bands or name in wanted:
            continue
        damaged = at_edge and _SHEET_ERROR.fullmatch(heading)
        if damaged or first < index < last or resembles_number(without_unit(heading).strip()):
            suspects[index] = False
        elif at_edge and (name in MISSING or _PLACEHOLDER.fullmatch(name)):
            suspects[index] = index == 0 or name not in MISSING
    return suspects


def _checked_rows(
    path: Path, header: Row, last_band: int, suspects: dict[int, bool], rows: Iterator[Row]
) -> Iterator[Row]:
    """Rows as wide as the header, whose cells can be trusted to lie under their headings."""
    width = len(header.cells)
    for line, cells in rows:
        filled = trimmed(cells)
        # Tables that were joined end to end repeat their header.
        if filled == header.cells or (len(filled) == 1 and filled[0].startswith("#")):
            continue
        if len(filled) > width or len(cells) <= last_band:
            raise InputError(
                f"{path}, row {line} has {len(cells)} cell(s), but the header in row {header.line} "
                f"has {width}. Give each column a heading, correct or remove the row, and quote "
                "cells that hold a separator."
            )
        padded = cells + [""] * (width - len(cells))
        for index, may_count in suspects.items():
            if NUMBER.fullmatch(padded[index]) and not (may_count and padded[index].isdecimal()):
                raise InputError(
                    f"{path}, row {header.line}, column {index + 1}: {header.cells[index]!r} lies "
                    "among the bands but is no wavelength. Correct the heading, or move the column."
                )
        yield Row(line, padded)


def _band_centres(
    sheet: _Unread, bands: list[int], headings: list[str]
) -> tuple[Floats, Unit | None]:
    numbers = NumberReader(sheet.path, sheet.separator)
    centres = numbers.convert(sheet.header.line, [sheet.bands[i] for i in bands], headings)
    numbers.finish()
    place = f"{sheet.path}, row {sheet.header.line}"
    if not bands:
        raise InputError(f"{place} has no wavelengths. Check 'label' and 'group'.")
    if len(bands) > MAX_BANDS:
        raise InputError(
            f"{place} has {len(bands):,} bands, past the limit of {MAX_BANDS:,}. Bin them."
        )
    repeated = [f"{centre:g}" for centre, count in Counter(centres.tolist()).items() if count > 1]
    if repeated:
        raise InputError(
            f"{place} has more than one column for {listing(repeated)}. Give each band its own "
            "wavelength, and quote those with a decimal comma."
        )
    stated = list(map(find_unit, headings))
    units, known = set(filter(None, stated)), centres[list(map(bool, stated))]
    if (
        len(known) > len(centres) / 2
        and (far := np.abs(centres - np.median(known)) > 2 * np.ptp(known)).any()
        and len(known) > 1
    ):
        raise InputError(
            f"{place}: {headings[far.argmax()]!r} has no unit, and lies far from the bands. Give "
            "it a unit, or a name that is no number."
        )
    if len(units) > 1:
        raise InputError(f"{place} mixes the units {listing(sorted(units))}. Use one unit.")
    return centres, next(iter(units), None)
