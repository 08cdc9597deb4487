"""Pairing the rows of a table with those of a second file that holds their labels."""

from dataclasses import replace
from pathlib import Path

from svmbands.errors import InputError
from svmbands.io.limits import listing
from svmbands.io.sheet import Sheet, folded, read_sheet


def labels_beside(table: Sheet, path: Path, label: str) -> Sheet:
    """The labels' file with a row for each of the table's: by identifiers, or else in order."""
    sheet = read_sheet(path, label)
    sheet.column("label", label)
    places = _by_identifiers(table, sheet, label)
    if places is not None:
        return replace(sheet, rows=[sheet.rows[place] for place in places])
    if len(sheet.rows) != len(table.rows):
        raise InputError(
            f"{path} has {len(sheet.rows)} labels, but {table.path} has {len(table.rows)} spectra "
            "under its header. Give one label for each, in order, or a column of identifiers in "
            "both files."
        )
    return sheet


def _by_identifiers(table: Sheet, sheet: Sheet, label: str) -> list[int] | None:
    """A column of the same heading in both files, or failing that, one of the same values."""
    named, unnamed, faults = dict[str, list[int]](), dict[str, list[int]](), []
    for theirs, their_heading in enumerate(sheet.header.cells):
        if folded(their_heading) == folded(label):
            continue
        keys = sheet.cells(theirs)
        places = {key: place for place, key in enumerate(keys)}
        for ours, heading in enumerate(table.header.cells):
            cells = table.cells(ours)
            is_same = bool(heading) and folded(heading) == folded(their_heading)
            if len(places) == len(keys) and set(cells) <= set(keys):
                # Under another heading, a few repeated numbers would match any column of counts.
                if is_same or len(set(cells)) in (len(cells), len(keys)):
                    (named if is_same else unnamed)[heading] = [places[cell] for cell in cells]
            elif cells != keys and (is_same or 2 * len(set(cells) & set(keys)) > len(keys)):
                faults.append(_mismatch(table, sheet, their_heading, cells, keys))
    pairings = named or unnamed
    if faults and not named:
        raise InputError(faults[0])
    if len(set(map(tuple, pairings.values()))) > 1:
        raise InputError(
            f"The columns {listing(map(repr, pairings))} of {table.path} pair its rows with those "
            f"of {sheet.path} in different ways. Give the identifiers the same heading in both "
            "files, and no other column."
        )
    return next(iter(pairings.values()), None)


def _mismatch(table: Sheet, sheet: Sheet, heading: str, cells: list[str], keys: list[str]) -> str:
    known = set(keys)
    missing = [
        f"{cell!r} (row {row.line})"
        for row, cell in zip(table.rows, cells, strict=True)
        if cell not in known
    ]
    if missing:
        return (
            f"{sheet.path} has no row whose {heading!r} is {listing(missing, 5)} of {table.path}. "
            "Add their labels, or remove those spectra."
        )
    return (
        f"{sheet.path} has several rows with the same {heading!r}, and not in the order of "
        f"{table.path}. Give each one row."
    )
