"""Text files that hold columns of numbers, perhaps between a title and a footer."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.errors import InputError
from svmbands.io.centres import names_spectral_axis
from svmbands.io.text import (
    MISSING,
    NUMBER,
    WHITESPACE,
    NumberReader,
    Row,
    count_numbers,
    find_separator,
    split_rows,
    trimmed,
)


@dataclass(frozen=True, eq=False)
class Columns:
    """Rows × columns of numbers, with their headings ("" if none) and the lines above them."""

    values: Floats
    headings: list[str]
    preamble: list[str]
    separator: str

    def spectral_axis(self) -> int:
        """The column that is headed as wavelengths, or else the first that is no row count."""
        for index, heading in enumerate(self.headings):
            if names_spectral_axis(heading):
                return index
        first = self.values[:, 0]
        counts = first[0] in (0, 1) and np.array_equal(first, first[0] + np.arange(len(first)))
        return int(counts and len(self.headings) > 1)


def parse_columns(path: Path, text: str, *, least: int) -> Columns:
    """The block of numbers in ``text``, which has at least ``least`` columns."""
    lines = text.split("\n")
    # Comments are blanked, not removed, so that line numbers stay true.
    bare = "\n".join("" if line.lstrip().startswith(("#", "%", "//")) else line for line in lines)
    separator = find_separator(bare, ("\t", ";", WHITESPACE, ","))
    rows = list(split_rows(path, bare, separator))
    numeric = [index for index, row in enumerate(rows) if _holds_data(row, least)]
    if not numeric:
        raise InputError(
            f"{path} holds no {'column' if least == 1 else 'two columns'} of numbers. "
            "Save it as text or CSV, with one wavelength a row."
        )
    # A row that starts with a number next to the block is a damaged part of it, not a title.
    start, stop = numeric[0], numeric[-1] + 1
    while start and len(rows[start - 1].cells) >= least and _starts_with_number(rows[start - 1]):
        start -= 1
    while stop < len(rows) and _starts_with_number(rows[stop]):
        stop += 1
    body = rows[start:stop]
    width = max(len(trimmed(row.cells)) for row in body)
    preamble = [line for line in lines[: body[0].line - 1] if line.strip(" \t,;")]
    headings = _headings(path, preamble, separator, width)
    if len(trimmed(headings)) < width:
        _refuse_ragged(path, body)
    names = [heading or str(number) for number, heading in enumerate(headings, start=1)]
    numbers = NumberReader(path, separator)
    values = []
    for line, cells in body:
        if len(cells) < width:
            raise _ragged(path, line, len(cells), width)
        values.append(numbers.convert(line, cells[:width], names))
    numbers.finish()
    return Columns(np.array(values), headings, preamble, separator)


def _starts_with_number(row: Row) -> bool:
    return NUMBER.fullmatch(row.cells[0]) is not None


def _holds_data(row: Row, least: int) -> bool:
    numbers = count_numbers(row.cells)
    missing = sum(cell.lower() in MISSING for cell in row.cells)
    return numbers >= least and numbers + missing == len(row.cells)


def _refuse_ragged(path: Path, body: list[Row]) -> None:
    """Without headings, blame the row that is longer than the first, not all the others."""
    usual = len(body[0].cells)
    for line, cells in body:
        if len(trimmed(cells)) > usual:
            raise _ragged(path, line, len(cells), usual)


def _ragged(path: Path, line: int, found: int, expected: int) -> InputError:
    return InputError(
        f"{path}, row {line} has {found} cell(s) where others have {expected}. Correct that row."
    )


def _headings(path: Path, preamble: list[str], separator: str, width: int) -> list[str]:
    if preamble:
        line = preamble[-1].lstrip("#/ ").replace('"', "")
        if width == 1:
            return [line.strip(" \t,;")]
        if separator == WHITESPACE:
            # Keep "Wavelength (nm)" in one piece.
            line = line.replace(" (", "(").replace(" [", "[")
        for candidate in (preamble[-1].lstrip("#/ "), line):
            if candidate.count('"') % 2 == 0:
                for row in split_rows(path, candidate, separator):
                    if len(trimmed(row.cells)) == width:
                        return [cell.strip('"') for cell in row.cells[:width]]
    return [""] * width
