"""A table whose spectra stand in columns, beside a column of wavelengths."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from svmbands.core.provenance import SIMULATED_MARK, PassedOver
from svmbands.core.quantity import Quantity
from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.io.formats.delimited.header import NoTable
from svmbands.io.formats.delimited.headings import SET_BANDS, are_wavelengths, centres_of, families
from svmbands.io.formats.text import axis_of_each, only_result
from svmbands.io.joining import on_common_axis
from svmbands.io.metadata.centres import (
    Centres,
    find_unit,
    mentions_spectral_axis,
    names_spectral_axis,
)
from svmbands.io.metadata.quantities import find_quantity
from svmbands.io.metadata.spectral_axis import are_running_numbers, is_axis
from svmbands.io.sheet import Sheet
from svmbands.io.stored.spectrum import checked_spectrum
from svmbands.io.stored.table import Table, TableRequest
from svmbands.io.text.decoding import (
    NO_VALUE,
    NUMBER,
    NumberReader,
    Row,
    split_rows,
    to_float,
    trimmed,
)

# Where spectra stand in rows, columns with such headings also take even steps, but are no axis.
_NO_AXIS = re.compile(
    r"(?<![a-z])(id|index|row|no|nr|number|sample|time|date|year|pos|depth)", re.I
)
_HEADER_ROWS = 10  # in which a heading of wavelengths is sought beyond the first two columns
_BAND = re.compile(r"(b|bands?|ch|channels?|x|v|vars?)#")


class AxisColumn(NamedTuple):
    """The place of the column of wavelengths, and the first of the rows that hold them."""

    place: int
    first_row: int
    # Whether a heading or a unit marks the column. If none does, it may hold sample numbers.
    is_stated: bool


def axis_column(
    path: Path, top: list[Row], header_at: int | None, request: TableRequest
) -> AxisColumn | None:
    """Return the column of wavelengths, if the first rows show spectra in columns.

    `header_at` is a row that would also do as a header of bands. If both readings pass, the file
    is refused.
    """
    header = [] if header_at is None else top[header_at].cells
    asked = set(map(folded, request.names))
    if header and (
        request.bands
        or any(folded(Quantity.of(each).name) in asked or folded(each) in asked for each in header)
    ):
        return None
    words, bands = max(families(header).items(), key=lambda each: len(each[1]), default=("", {}))
    are_centres = len(bands) > 1 and are_wavelengths(header, bands)
    named = (
        n
        for row in top[:_HEADER_ROWS]
        for n, cell in enumerate(row.cells)
        if cell[:1].isalpha() and names_spectral_axis(cell)
    )
    for place in dict.fromkeys((0, 1, *named)):
        if (are_centres and place in bands and header_at) or not (axis := _as_axis(top, place)):
            continue
        if header_at is None or header_at >= axis.first_row:
            return axis
        if not axis.is_stated:
            if not (are_centres or _BAND.fullmatch(words)):
                return axis
        elif are_centres and (is_axis(centres_of(bands)) or find_unit(header[min(bands)])):
            raise InputError(
                f"{path} has wavelengths both in row {top[header_at].line} and in column "
                f"{place + 1}, so its spectra may be its rows or its columns. {SET_BANDS}, or give "
                "the columns names that are no numbers."
            )
        else:
            return axis
    return None


def _as_axis(top: list[Row], place: int) -> AxisColumn | None:
    """Return this column as an axis, or None if the numbers that end it form none.

    The last row may be a footer.
    """
    cells = [row.cells[place] if place < len(row.cells) else "" for row in top]
    first_row = len(top) - 1
    while first_row > 0 and NUMBER.fullmatch(cells[first_row - 1]):
        first_row -= 1
    # A sample's number may head the column, beside a word or an empty corner.
    if (
        place
        and first_row < len(top)
        and not NUMBER.fullmatch(top[first_row].cells[0])
        and NUMBER.fullmatch(top[-1].cells[0])
    ):
        first_row += 1
    values = np.array(
        [to_float(cell) for cell in cells[max(first_row, 0) :] if NUMBER.fullmatch(cell)]
    )
    above = " ".join(
        cell for cell, row in zip(cells, top[:first_row], strict=False) if len(row.cells) > 1
    )
    is_named, unit = names_spectral_axis(above) or mentions_spectral_axis(above), find_unit(above)
    if not is_axis(values, unit, is_named=is_named) or (not is_named and _NO_AXIS.search(above)):
        return None
    if is_named or unit:
        return AxisColumn(place, first_row, is_stated=True)
    body = [row.cells for row in top[first_row:]]
    has_words = any(_holds_words(column) for column in zip(*body, strict=False))
    return (
        None
        if has_words or are_running_numbers(values)
        else AxisColumn(place, first_row, is_stated=False)
    )


def read_in_columns(
    path: Path, text: str, separator: str, axis: AxisColumn, request: TableRequest
) -> Table:
    """Return a table with a sample for each of the file's columns of values.

    Each row of headings above the numbers becomes one of the table's columns of text.
    """
    rows = list(split_rows(path, text, separator))
    above, body, passed_over = rows[: axis.first_row], rows[axis.first_row :], []
    while not any(map(NUMBER.fullmatch, body[-1].cells)):
        passed_over.append(PassedOver(f"row {body.pop().line} of {path.name}", "it is a footer"))
    width = max(len(trimmed(row.cells)) for row in body)
    described = [row for row in above if 2 * len(trimmed(row.cells)) > width]
    titles = [row for row in above if row not in described]
    passed_over += [PassedOver(f"row {row.line} of {path.name}", "it is a title") for row in titles]
    text_columns = [(row.cells + [""] * width)[:width] for row in described]
    headings = [" ".join(each).strip() for each in zip_longest(*text_columns, [""] * width)]

    cells = [(row.cells + [""] * width)[:width] for row in body]
    word_columns = [
        place for place, column in enumerate(zip(*cells, strict=True)) if _holds_words(column)
    ]
    passed_over += [
        PassedOver(f"column {n + 1} of {path.name}", "it holds text") for n in word_columns
    ]
    reader, names = NumberReader(path, separator), [h or str(n + 1) for n, h in enumerate(headings)]
    cells = [["" if n in word_columns else cell for n, cell in enumerate(row)] for row in cells]
    values = np.array(
        [reader.convert(row.line, texts, names) for row, texts in zip(body, cells, strict=True)]
    )
    reader.finish()
    counts_rows = (np.diff(values, axis=0) == 1).all(axis=0)
    before = (place for place in range(axis.place) if not counts_rows[place])
    axes = dict.fromkeys(before, axis.place) | axis_of_each(headings, values, axis.place)
    axes = {place: each for place, each in axes.items() if place not in word_columns}
    if len(axes) < 2 or only_result(headings, list(axes)) is not None:
        raise NoTable(f"{path} holds a single spectrum, in columns. A table needs several.")

    title, spectra = " ".join(cell for row in titles for cell in row.cells), {}
    # Headings mostly name samples, and "T" or "transmission oil" is then no quantity.
    name_quantities = all(find_quantity(headings[place]) for place in axes)
    for place, axis_place in axes.items():
        has_point = np.isfinite(values[:, axis_place]) | np.isfinite(values[:, place])
        centres = Centres(values[has_point, axis_place], find_unit(headings[axis_place]) or "")
        words = headings[axis_place], headings[place] if name_quantities else ""
        spectra[f"{path}, column {place + 1}"] = checked_spectrum(
            (path,), centres, values[has_point, place], find_quantity(words[1]), words
        )
    usual, matrix, notices = on_common_axis(spectra)

    columns = ["sample", *(each[axis.place] or each[0] for each in text_columns[1:])]
    cells = text_columns or [[str(place + 1) for place in range(width)]]
    samples = [Row(place + 1, [each[place] for each in cells]) for place in axes]
    others = Sheet(path, Row(described[0].line if described else 0, columns), samples, separator)
    return Table(
        matrix,
        usual.wavelengths,
        usual.unit,
        others,
        (path,),
        SIMULATED_MARK in title,
        is_in_columns=True,
        passed_over=passed_over,
        notices=notices,
    )


def _holds_words(column: Sequence[str]) -> bool:
    """Return whether a column holds text and no number. One bad cell is refused later."""
    return not any(map(NUMBER.fullmatch, column)) and any(c.lower() not in NO_VALUE for c in column)
