"""Pairing the rows of a table with those of a second file that holds their labels."""

import re
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.io.limits import listing
from svmbands.io.sheet import Sheet, read_sheet


def identifier(cell: str) -> str:
    """Without letter case, leading zeros or a file's suffix."""
    path = folded(cell).replace("\\", "/").removeprefix("./")
    return re.sub(r"(?<![\d.])0+(?=\d)|\.[a-z]\w{1,3}$", "", path)


@dataclass(frozen=True)
class _Column:
    """`keys` are its cells as identifiers."""

    heading: str
    cells: list[str]
    keys: list[str]

    @classmethod
    def all_of(cls, sheet: Sheet, label: str) -> list["_Column"]:
        columns = []
        for place, heading in enumerate(sheet.header.cells):
            cells = sheet.cells(place)
            keys = list(map(identifier, cells))
            if folded(heading) != folded(label):
                columns.append(
                    cls(heading, cells, keys if len({*keys}) == len({*cells}) else cells)
                )
        return columns

    @property
    def is_unique(self) -> bool:
        return len(set(self.keys)) == len(self.keys)

    @property
    def counts_rows(self) -> bool:
        return any(self.keys == list(map(str, range(n, n + len(self.keys)))) for n in (0, 1))


def labels_beside(table: Sheet, path: Path, label: str) -> Sheet:
    """The labels' file with a row for each of the table's: by identifiers, or else in order."""
    sheet = read_sheet(path, label)
    label = sheet.heading(label)
    sheet.column("label", label)
    every = product(_Column.all_of(table, label), _Column.all_of(sheet, label))
    # Two running numbers agree whatever the order of the samples.
    pairs = [(a, b) for a, b in every if not (a.counts_rows and b.counts_rows and a.keys == b.keys)]
    if (places := _by_identifiers(table, sheet, pairs)) is not None:
        return replace(sheet, rows=[sheet.rows[place] for place in places])
    for ours, theirs in pairs:
        overlaps = 2 * len(set(ours.keys) & set(theirs.keys)) > len(theirs.keys)
        if ours.keys != theirs.keys and (overlaps or _is_namesake(ours, theirs)):
            raise InputError(_mismatch(table, sheet, ours, theirs))
    if table.path.is_dir():
        raise InputError(
            f"{path} has no column that names the files of {table.path}, such as "
            f"{table.rows[0].cells[0]!r}. Add one, with a row for each file."
        )
    if len(sheet.rows) != len(table.rows):
        raise InputError(
            f"{path} has {len(sheet.rows)} labels, but {table.path} has {len(table.rows)} spectra "
            "under its header. Give one label for each, in order, or a column of identifiers in "
            "both files."
        )
    for ours, theirs in pairs:
        if all(each.is_unique and not each.counts_rows for each in (ours, theirs)):
            raise InputError(
                f"{theirs.heading!r} of {path} and {ours.heading!r} of {table.path} share no "
                "identifiers. Write them alike, or remove one column if the rows are in one order."
            )
    return sheet


def _is_namesake(ours: _Column, theirs: _Column) -> bool:
    return bool(ours.heading) and folded(ours.heading) == folded(theirs.heading)


def _by_identifiers(
    table: Sheet, sheet: Sheet, pairs: list[tuple[_Column, _Column]]
) -> list[int] | None:
    """A column of the same heading in both files, or failing that, one of the same values."""
    named = dict[str, list[int]]()
    unnamed = dict[str, list[int]]()
    for ours, theirs in pairs:
        if theirs.is_unique and set(ours.keys) <= set(theirs.keys):
            places = {key: place for place, key in enumerate(theirs.keys)}
            if _is_namesake(ours, theirs):
                named[ours.heading] = [places[key] for key in ours.keys]
            # Under another heading, a few repeated numbers would match any column of counts.
            elif ours.is_unique or set(ours.keys) == set(theirs.keys):
                unnamed[f"{ours.heading}, {theirs.heading}"] = [places[key] for key in ours.keys]
    pairings = named or unnamed
    if len(set(map(tuple, pairings.values()))) > 1:
        raise InputError(
            f"The columns {listing(map(repr, pairings))} pair the rows of {table.path} with those "
            f"of {sheet.path} in different ways. Give the identifiers the same heading in both "
            "files, and no other column."
        )
    return next(iter(pairings.values()), None)


def _mismatch(table: Sheet, sheet: Sheet, ours: _Column, theirs: _Column) -> str:
    known = set(theirs.keys)
    rows = zip(table.rows, ours.cells, ours.keys, strict=True)
    missing = [f"{cell!r} (row {row.line})" for row, cell, key in rows if key not in known]
    rename = "If that column holds no identifiers, remove it from one file."
    if missing:
        return (
            f"{sheet.path} has no row whose {theirs.heading!r} is {listing(missing, 5)} of "
            f"{table.path}. Add their labels, or remove those spectra. {rename}"
        )
    return (
        f"{sheet.path} has several rows with the same {theirs.heading!r}, and not in the order of "
        f"{table.path}. Give each one row. {rename}"
    )
