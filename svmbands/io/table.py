"""CSV and TSV tables with one spectrum a row and wavelengths in the header."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands, Unit
from svmbands.core.provenance import SIMULATED_MARK
from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.io.formats.registry import format_of
from svmbands.io.limits import MAX_BANDS, listing
from svmbands.io.metadata.centres import find_unit, names_spectral_axis, without_unit
from svmbands.io.metadata.wavelengths import given_unit
from svmbands.io.sheet import MOST_TITLE_ROWS, Sheet
from svmbands.io.text.decoding import (
    GROUPED,
    MISSING,
    NUMBER,
    NumberReader,
    Row,
    resembles_number,
    to_float,
    trimmed,
)

_HEADING = re.compile(
    rf"([^\W\d]*)[\s_.:=(\[]*({GROUPED}|[0-9]+(?:[.,][0-9]+)?(?:e[+-]?[0-9]+)?)[\s_.()\[\]]*"
)
_LONGEST_HEADING = 80  # characters; a longer cell is prose, not a band
# What spreadsheets and pandas leave where a heading was lost.
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|#{3,}|Err:[0-9]+")
_PLACEHOLDER = re.compile(r"unnamed: ?[0-9]+|column ?[0-9]+|\.{3}[0-9]+")
# Orange and Quasar write a row of types and a row of roles under the header.
_ORANGE_TYPES = ("c", "continuous")
_ORANGE_ROLE = re.compile(r"class|meta|ignore|weight|[cmiw]|[^=]+=.*")


@dataclass(frozen=True, eq=False)
class Table:
    """Rows × bands of spectra, with each row's class, group and line in the file (from 1)."""

    spectra: Floats
    labels: list[str]
    groups: list[str] | None
    rows: Ints
    wavelengths: Floats
    unit: Unit | None
    others: Sheet  # the columns that are not bands
    simulated: bool = False

    values: Floats | None = None  # of a quantity

    @property
    def bands(self) -> Bands:
        return Bands(len(self.wavelengths), self.wavelengths, self.unit)


@dataclass(frozen=True)
class _Unread:
    """A table whose header has been found, and whose rows are still to be read."""

    path: Path
    separator: str
    header: Row
    bands: dict[int, str]  # The number in the heading of each spectral column.
    body: Iterator[Row]
    title: str  # all that stands above the header


def read_table(
    path: Path,
    *,
    label: str | None = None,
    group: str | None = None,
    named: Sequence[str] = (),
    unit: str | None = None,
    no_data: Sequence[float] = (),
    fewest_bands: int = 2,
) -> Table:
    """Read a table whose column ``label`` holds the classes; ``unit`` replaces the header's.

    The columns ``label``, ``group`` and ``named`` are no bands, whatever they look like.
    """
    stated_unit = given_unit(path, unit)
    names = [*filter(None, (label, group)), *named]
    sheet = _find_header(path, names, fewest_bands)
    cells = sheet.header.cells
    reserved = set(map(folded, names))
    bands = [index for index in sheet.bands if folded(cells[index]) not in reserved]
    rest = sorted(set(range(len(cells))) - set(bands))
    headings = [cells[index] for index in bands]
    wavelengths, found_unit = _band_centres(sheet, bands, headings)
    numbers = NumberReader(path, sheet.separator)
    spectra = []
    rows = []
    for line, row in sheet.body:
        spectra.append(numbers.convert(line, [row[index] for index in bands], headings))
        rows.append(Row(line, [row[index] for index in rest]))
    numbers.finish()
    others = Sheet(
        path, Row(sheet.header.line, [cells[index] for index in rest]), rows, sheet.separator
    )
    if not any(map(others.has, names)):
        _refuse_spectra_in_columns(others)
    labels = others.filled_column("label", label) if label else []
    if not spectra:
        raise InputError(f"{path} has a header but no spectra. Add one row for each spectrum.")
    values = np.array(spectra)
    values[np.isin(values, no_data)] = np.nan
    return Table(
        spectra=values,
        labels=labels,
        groups=others.filled_column("group", group) if group else None,
        rows=np.array([row.line for row in rows]),
        wavelengths=wavelengths,
        unit=stated_unit or found_unit,
        others=others,
        simulated=SIMULATED_MARK in sheet.title,
    )


def text_columns(path: Path) -> Sheet:
    """The columns that are not spectral, without reading the spectra."""
    sheet = _find_header(path)
    rest = [index for index in range(len(sheet.header.cells)) if index not in sheet.bands]
    header, *rows = (Row(line, [own[i] for i in rest]) for line, own in (sheet.header, *sheet.body))
    return Sheet(path, header, rows, sheet.separator)


def _find_header(path: Path, names: Sequence[str] = (), fewest_bands: int = 2) -> _Unread:
    separator, rows = format_of(path, "table").reader("table")(path)
    top = list(islice(rows, MOST_TITLE_ROWS))
    spectral = [_spectral_columns(row.cells) for row in top]
    # A title may hold a number or two, but far fewer than the header.
    enough = max(fewest_bands, max(map(len, spectral), default=0) // 2)
    wide = [index for index, bands in enumerate(spectral) if len(bands) >= enough]
    labelled = [i for i, row in enumerate(top) if names and folded(names[0]) in map(folded, row[1])]
    at = next((index for index in labelled if index in wide), wide[0] if wide else None)
    # Headings that are all words lie directly above the first spectrum, and are as many.
    if at is None or (at - 1 in labelled and at not in labelled and _alike(top[at - 1], top[at])):
        raise InputError(
            f"{path} has no header row with wavelengths. Head each spectral column with its "
            "wavelength, such as 450 or 450 nm, and separate cells with commas, semicolons or tabs."
        )
    header = Row(top[at].line, trimmed(top[at].cells))
    suspects = _suspect_columns(header.cells, spectral[at], names)
    below = _without_orange_rows(top[at + 1 :], spectral[at])
    body = _checked_rows(path, header, max(spectral[at]), suspects, chain(below, rows))
    return _Unread(
        path,
        separator,
        header,
        spectral[at],
        body,
        " ".join(cell for row in top[:at] for cell in row.cells),
    )


def _alike(upper: Row, lower: Row) -> bool:
    return len(trimmed(upper.cells)) == len(trimmed(lower.cells))


def _without_orange_rows(rows: list[Row], bands: dict[int, str]) -> list[Row]:
    types = dict(enumerate(rows[0].cells)) if rows else {}
    if not all(types.get(index, "").lower() in _ORANGE_TYPES for index in bands):
        return rows
    has_roles = len(rows) > 1 and all(map(_ORANGE_ROLE.fullmatch, " ".join(rows[1].cells).split()))
    return rows[1 + has_roles :]


def _refuse_spectra_in_columns(others: Sheet) -> None:
    """Headings such as S1 and S2 would pass for bands."""
    for place, heading in enumerate(others.header.cells):
        cells = others.cells(place) if names_spectral_axis(heading) else []
        steps = np.diff([to_float(cell) for cell in cells if NUMBER.fullmatch(cell)])
        if len(steps) == len(cells) - 1 > 1 and abs(np.sign(steps).sum()) == len(steps):
            raise InputError(
                f"{others.path} holds its spectra in columns, beside {heading!r}. A table has one "
                "spectrum a row: transpose it, and add a column with the classes."
            )


def _spectral_columns(cells: list[str]) -> dict[int, str]:
    """The largest family of headings that differ only in a number, such as X450 and X460."""
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for index, cell in enumerate(cells):
        if len(cell) <= _LONGEST_HEADING and (match := _HEADING.fullmatch(_bare(cell))):
            prefix = match[1].strip("_")
            families["" if names_spectral_axis(prefix) else prefix][index] = match[2]
    return max(families.values(), key=len, default={})


def _bare(heading: str) -> str:
    return without_unit(re.sub(r"(?<=\d)[\xa0\u202f](?=\d{3}[.,]\d)", "", heading))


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
    units = {unit for heading in headings if (unit := find_unit(heading))}
    if len(units) > 1:
        raise InputError(f"{place} mixes the units {listing(sorted(units))}. Use one unit.")
    return centres, next(iter(units), None)
