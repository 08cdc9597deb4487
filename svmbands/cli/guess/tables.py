"""Guessing a table's columns of classes and of repeats, and its file of labels."""

import re
from contextlib import suppress
from pathlib import Path

from svmbands.cli.guess.folder import LABELS, Guess, files_in
from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.io.formats.registry import usual_suffixes
from svmbands.io.label_file import labels_beside
from svmbands.io.sheet import Sheet, read_sheet
from svmbands.io.table import text_columns

_GROUPS = re.compile(r"group|sample|specimen|batch|subject|site|plot|plant|(?<![a-z])id$", re.I)
_COUNTERS = re.compile(
    r"^(rep|scan|run|trial|measurement|replica|repe)[a-z]*\W*(no|nr|number)?$", re.I
)
_SIDES = re.compile(
    r"train(ing)?|test(ing)?|cal(ib(ration)?)?|val(id(ation)?)?|pred(iction)?", re.I
)


def guess_table(root: Path, folder: Path, guess: Guess) -> None:
    paths = files_in(folder, usual_suffixes("table"))
    problems = []
    for path in paths:
        try:
            own = text_columns(path)
        except InputError as error:
            problems.append(str(error))
            continue
        table = {"file": path.relative_to(root).as_posix()}
        columns = filled_columns(own)
        label, home = label_column(columns), "its column"
        for other in (each for each in paths if each != path):
            theirs = {} if label and LABELS.search(label) else _paired(own, other)
            if name := label_column(theirs):
                table["labels"] = other.relative_to(root).as_posix()
                label = name
                columns = columns | theirs
                home = f"in {table['labels']}, the column"
                break
        if label is None:
            problems.append(f"{path} has no column that looks like a class.")
            continue
        guess.remarks = [f"{table['file']} is a table; {home} {label!r} gives the classes."]
        guess.section = {"table": table | {"label": label} | group_key(columns, label, guess)}
        problems = [
            each for each in problems if "labels" not in table or table["labels"] not in each
        ]
        break
    guess.unreadable += problems


def filled_columns(sheet: Sheet) -> dict[str, list[str]]:
    columns = {name: sheet.cells(place) for place, name in enumerate(sheet.header.cells)}
    # A few empty cells are a slip, which the config's check will name.
    return {name: own for name, own in columns.items() if name and 5 * own.count("") < len(own)}


def _paired(table: Sheet, path: Path) -> dict[str, list[str]]:
    """The columns of a file that can label the table's rows, and is no table itself."""
    with suppress(InputError):
        text_columns(path)
        return {}
    with suppress(InputError):
        if label := label_column(filled_columns(read_sheet(path))):
            return filled_columns(labels_beside(table, path, label))
    return {}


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


def group_key(columns: dict[str, list[str]], label: str, guess: Guess) -> dict[str, str]:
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
        elif 2 * len(set(labels)) <= kinds < len(cells) and (is_nested or _GROUPS.search(name)):
            found.append((not _GROUPS.search(name), not is_nested, kinds, name))
    if not found:
        return {}
    name = min(found)[-1]
    guess.remarks.append(
        f"Rows with the same {name!r} are taken for repeats, and stay on one side of the split."
    )
    return {"group": name}


def _is_split(cells: list[str]) -> bool:
    return len(set(cells)) > 1 and all(map(_SIDES.fullmatch, set(cells)))
