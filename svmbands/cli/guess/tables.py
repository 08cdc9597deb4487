"""Guessing a table's columns of classes and of repeats, and its file of labels."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from svmbands.cli.guess.folder import LABELS, Guess
from svmbands.core.quantity import looks_measured
from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.io.folders import files_in
from svmbands.io.formats.registry import usual_suffixes
from svmbands.io.formats.spectrum_folder import SIDES
from svmbands.io.label_file import labels_beside
from svmbands.io.limits import listing
from svmbands.io.sheet import Sheet, read_sheet
from svmbands.io.table import has_band_headings, holds_table, text_columns
from svmbands.io.text.decoding import NUMBER

_GROUPS = re.compile(r"group|sample|specimen|batch|subject|site|plot|plant|(?<![a-z])id$", re.I)
_IDENTIFIERS = re.compile(rf"{_GROUPS.pattern}|^(index|row|no|nr|number|date|time|year)\b", re.I)
_SUFFIXES = (*usual_suffixes("table"), ".txt", ".mat", ".npz")
_FEW_CLASSES = 20
_COUNTERS = re.compile(
    r"^(rep|scan|run|trial|measurement|replica|repe)[a-z]*\W*(no|nr|number)?$", re.I
)


def guess_table(root: Path, folder: Path, guess: Guess) -> None:
    paths = [path for path in files_in(folder, _SUFFIXES) if holds_table(path)]
    problems = []
    for path in paths:
        try:
            own = text_columns(path)
        except InputError as error:
            problems += [str(error)] * (path.suffix.lower() != ".txt")
            continue
        table = {"file": path.relative_to(root).as_posix()}
        columns = filled_columns(own)
        label, home = target_column(columns), "its column"
        for other in (each for each in paths if each != path):
            theirs = (
                {}
                if label and (LABELS.search(label) or is_quantity(columns[label]))
                else _paired(own, other)
            )
            if name := target_column(theirs):
                table["labels"] = other.relative_to(root).as_posix()
                label = name
                columns = columns | theirs
                home = f"in {table['labels']}, the column"
                break
        if label is None:
            problems.append(f"{path} has no column that looks like a class or a quantity.")
            continue
        guess.remarks = [
            f"{table['file']} is a table; {home} {label!r} gives {_what(columns[label])}."
        ]
        guess.section = {"table": table | column_keys(columns, label, guess)}
        break
    guess.unreadable += problems


def filled_columns(sheet: Sheet) -> dict[str, list[str]]:
    columns = {name: sheet.cells(place) for place, name in enumerate(sheet.header.cells)}
    # A few empty cells are a slip, which the config's check will name.
    return {name: own for name, own in columns.items() if name and 5 * own.count("") < len(own)}


def _paired(table: Sheet, path: Path) -> dict[str, list[str]]:
    """The columns of a file that can label the table's rows, and is no table itself."""
    if has_band_headings(path):
        return {}
    with suppress(InputError):
        if label := target_column(filled_columns(read_sheet(path))):
            return filled_columns(labels_beside(table, path, label))
    return {}


def is_quantity(cells: list[str]) -> bool:
    """Measurements, and not numbered classes or a running number."""
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    if 2 * len(numbers) <= len(cells) or not looks_measured(numbers):
        return False
    return not (
        all(map(str.isdecimal, numbers)) and set(np.diff(list(map(int, numbers)))) <= {0, 1}
    )


def _what(cells: list[str]) -> str:
    return "the quantity" if is_quantity(cells) else "the classes"


def target_column(columns: dict[str, list[str]]) -> str | None:
    """Classes, if a column is named so or has a few words. Else the first quantity."""
    measured = [
        name
        for name, cells in columns.items()
        if is_quantity(cells) and not (_IDENTIFIERS.search(name) or _COUNTERS.match(name))
    ]
    label = label_column({name: own for name, own in columns.items() if name not in measured})
    is_plain = label and (LABELS.search(label) or not _GROUPS.search(label))
    if measured and not (label and is_plain and len(set(columns[label])) <= _FEW_CLASSES):
        return measured[0]
    return label


def column_keys(columns: dict[str, list[str]], target: str, guess: Guess) -> dict[str, str]:
    """`label` or `value`, and any `group`. The user is told what else might be meant."""
    others = {name: own for name, own in columns.items() if name != target}
    for key, names in (
        (
            "value",
            [n for n, own in others.items() if is_quantity(own) and not _IDENTIFIERS.search(n)],
        ),
        (
            "label",
            [
                n
                for n, own in others.items()
                if label_column({n: own}) and len(set(own)) <= _FEW_CLASSES
            ],
        ),
    ):
        if names:
            guess.remarks.append(
                f"To predict {listing(map(repr, names), 6)} instead, give one as '{key}'."
            )
    if not is_quantity(columns[target]):
        return {"label": target} | group_key(columns, target, guess)
    repeats = {
        name: own
        for name, own in others.items()
        if not is_quantity(own) or _IDENTIFIERS.search(name)
    }
    return {"value": target} | group_key(
        repeats | {target: columns[target]}, target, guess, fewest=_FEW_CLASSES // 2
    )


def label_column(columns: dict[str, list[str]]) -> str | None:
    """One that is named so, or else the one of words with the fewest values."""
    kinds = {name: len(set(cells)) for name, cells in columns.items()}
    fit = [
        name
        for name, cells in columns.items()
        if 1 < kinds[name] < len(cells) and not _is_split(cells) and not _COUNTERS.match(name)
    ]

    def doubt(name: str) -> tuple[bool, bool, bool, int]:
        is_number = columns[name][0].isdecimal()
        return not LABELS.search(name), bool(_GROUPS.search(name)), is_number, kinds[name]

    return min(fit, key=doubt, default=None)


def group_key(
    columns: dict[str, list[str]], label: str, guess: Guess, fewest: int = 0
) -> dict[str, str]:
    """A column whose values repeat within one class, or that is named as a group."""
    labels, found = columns[label], []
    for name, cells in columns.items():
        kinds = len(set(cells))
        is_nested = len(set(zip(cells, labels, strict=True))) == kinds
        if _is_split(cells):
            value = next((c for c in cells if folded(c).startswith("test")), max(cells, key=folded))
            guess.remarks.append(
                f"{name!r} looks like a published split. To use it, add "
                f"test: {{column: {name}, value: {value}}} under split."
            )
        elif (
            name != label
            and (fewest or 2 * len(set(labels))) <= kinds < len(cells)
            and (is_nested or _GROUPS.search(name))
        ):
            found.append((not _GROUPS.search(name), not is_nested, kinds, name))
    if not found:
        return {}
    name = min(found)[-1]
    guess.remarks.append(
        f"Rows with the same {name!r} are taken for repeats, and stay on one side of the split."
    )
    return {"group": name}


def _is_split(cells: list[str]) -> bool:
    return len(set(cells)) > 1 and all(map(SIDES.fullmatch, set(cells)))
