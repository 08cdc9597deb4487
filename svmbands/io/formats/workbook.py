"""Excel and OpenDocument workbooks, as the text that a spreadsheet would export."""

import csv
import io
import re
import zipfile
from functools import reduce
from pathlib import Path
from typing import IO, Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from svmbands.errors import InputError
from svmbands.io.limits import MAX_TEXT_BYTES

_MOST_CELLS = 50_000_000  # in the rectangle of a worksheet; the library allocates all of them
_CELL = re.compile(rb"""<(?:\w+:)?c\b[^<>]{0,99}?\br=["']([A-Z]+)(\d+)["'][^<>]{0,99}(?<!/)>""")
_BLOCK_BYTES, _LONGEST_TAG = 2**22, 256


def read_worksheets(path: Path) -> dict[str, str]:
    """The visible ones that hold something. Each row of a worksheet is a line."""
    if zipfile.is_zipfile(path):
        _check_size(path)
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        texts = {
            each.name: _text(book.get_sheet_by_name(each.name))
            for each in book.sheets_metadata
            if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible
        }
    if not (filled := {name: text for name, text in texts.items() if text.strip()}):
        raise InputError(f"{path} has no visible worksheet with cells. Unhide the one to read.")
    return filled


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_TEXT_BYTES:
            raise InputError(
                f"{path} unpacks to over {MAX_TEXT_BYTES // 2**20} MiB, a table's limit. Split it."
            )
        for member in archive.infolist():
            with archive.open(member) as stream:
                rows, columns = _extent(stream)
            if rows * columns > _MOST_CELLS:
                raise InputError(
                    f"{path} has a worksheet of {rows:,} × {columns:,} cells, past the limit of "
                    f"{_MOST_CELLS:,}. Delete any stray cell far from the table, or save it as CSV."
                )


def _extent(stream: IO[bytes]) -> tuple[int, int]:
    """The last row and column that have a cell. Reading to the end also checks the CRC."""
    rows, columns, tail = 0, {b""}, b""
    while block := stream.read(_BLOCK_BYTES):
        if cells := _CELL.findall(tail + block):
            letters, numbers = zip(*cells, strict=True)
            rows, columns = max(rows, *map(int, set(numbers))), columns | set(letters)
        tail = block[-_LONGEST_TAG:]
    return rows, max(reduce(lambda n, letter: 26 * n + letter - 64, each, 0) for each in columns)


def _text(sheet: Any) -> str:
    rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A label that is merged down a column holds for each of those rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            if left < len(row):
                row[left] = rows[top][left]
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _cell(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else " ".join(str(value).split())
