"""Guessing which file is the table, which holds its labels, and which is a published test set."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from svmbands.cli.guess.folder import Guess, is_spectrum
from svmbands.cli.guess.targets import (
    Columns,
    filled_columns,
    given_split,
    is_named_target,
    possible_targets,
    side_of,
    target_keys,
)
from svmbands.errors import InputError
from svmbands.io.folders import files_in
from svmbands.io.formats.delimited.header import NoTable
from svmbands.io.formats.registry import usual_suffixes
from svmbands.io.joining import SeveralTables
from svmbands.io.label_file import paired
from svmbands.io.limits import listing
from svmbands.io.metadata.centres import look_like_band_numbers
from svmbands.io.sheet import Sheet, sheet_in
from svmbands.io.stored.table import DATASET, Table
from svmbands.io.table import holds_table, read_layout
from svmbands.io.worksheets import worksheets

_SUFFIXES = (*usual_suffixes("table"), ".txt", ".mat", ".npz")


class _Found(NamedTuple):
    """A table of spectra, which may be one of several in its file."""

    path: Path
    dataset: str
    table: Table

    @property
    def side(self) -> str:
        return side_of(self.dataset) or side_of(self.path.stem)

    @property
    def promise(self) -> tuple[bool, bool, bool, int]:
        """Return what makes a table the likeliest to train on. Tuples compare in this order."""
        has_wavelengths = _has_wavelengths(self.table)
        size = len(self.table.rows) * len(self.table.wavelengths)
        return has_wavelengths, self.side == "train", not self.side, size


def guess_table(root: Path, folder: Path, guess: Guess) -> None:
    """Fill in the guess if the folder has a table with something to predict."""
    paths = [path for path in files_in(folder, _SUFFIXES) if holds_table(path)]
    tables, problems = list[_Found](), dict[Path, InputError]()
    for path in paths:
        try:
            tables += _tables_in(path)
        except InputError as error:
            if path.suffix.lower() != ".txt" and not is_spectrum(path):
                problems[path] = error
    for training in sorted(tables, key=lambda each: each.promise, reverse=True):
        if used := _propose(root, training, tables, paths, guess):
            unused = [each.relative_to(root).as_posix() for each in paths if each not in used]
            if unused:
                guess.remarks.append(f"The config does not use {listing(unused)}.")
            faulty = (path for path, each in problems.items() if not isinstance(each, NoTable))
            problems = {path: problems[path] for path in faulty if path not in used}
            break
        problems[training.path] = NoTable(
            f"{training.path} has no column that looks like a class or a quantity."
        )
    guess.unreadable += map(str, problems.values())


def _tables_in(path: Path) -> list[_Found]:
    try:
        return [_Found(path, "", read_layout(path))]
    except SeveralTables as error:
        found = []
        for name in error.names:
            with suppress(InputError):  # a matrix or worksheet that only looked like spectra
                found.append(_Found(path, name, read_layout(path, [name])))
        if not found:
            raise
        return found


def _propose(
    root: Path, training: _Found, tables: list[_Found], paths: list[Path], guess: Guess
) -> set[Path]:
    """Write the section for this table, and return the files that it uses, or else none."""

    def named(path: Path) -> str:
        return path.relative_to(root).as_posix()

    test = _test_table(training, tables)
    datasets = [training.dataset] if training.dataset else []
    if is_joined := bool(test and test.path == training.path):
        datasets += [test.dataset] if test else []
    table_sheet = (
        read_layout(training.path, datasets).others if is_joined else training.table.others
    )
    columns, file_of_column = filled_columns(table_sheet), dict[str, Path]()
    spectra = {each.path for each in tables if each.promise[0] or each is training}
    sources = [path for path in paths if path == training.path or path not in spectra]
    for path, theirs in _sheets_beside(table_sheet, training.side, sources):
        file_of_column |= dict.fromkeys(theirs.keys() - columns.keys(), path)
        columns = theirs | columns
    preferred = [name for name, path in file_of_column.items() if is_named_target(path.stem)]
    if not (targets := possible_targets(columns, preferred)):
        return set()

    guess.remarks = [f"{named(training.path)} is a table of spectra."]
    section: dict[str, Any] = {"file": named(training.path)}
    if datasets:
        section["dataset"] = datasets if is_joined else datasets[0]
        others = [
            each.dataset
            for each in tables
            if each.path == training.path and each.dataset not in datasets
        ]
        if others:
            guess.remarks.append(f"It also holds {listing(map(repr, others))}. See 'dataset'.")
    # The run sees the table's own columns, and those of one file of labels.
    seen = {
        n: cells
        for n, cells in columns.items()
        if n in targets or file_of_column.get(n) in (None, file_of_column.get(targets[0]))
    }
    section |= target_keys(
        seen, targets, guess, {name: named(path) for name, path in file_of_column.items()}
    )
    used = {training.path, *(file_of_column[name] for name in targets if name in file_of_column)}

    split = {} if test else given_split(seen, guess)
    if test:
        given = (
            {"column": DATASET, "value": test.dataset} if is_joined else {"file": named(test.path)}
        )
        if not is_joined and targets[0] in file_of_column:
            candidates = [path for path in paths if path not in spectra and path not in used]
            beside = _sheets_beside(test.table.others, test.side, candidates)
            labels = next(
                (path for path, theirs in beside if targets[0] in theirs),
                file_of_column[targets[0]],
            )
            given["labels"], used = named(labels), used | {labels}
        guess.remarks.append(
            f"{test.dataset if is_joined else named(test.path)} is taken for the test set."
        )
        split, used = {"split": {"test": given}}, used | {test.path}
    guess.section = {"table": section} | split
    return used


def _test_table(training: _Found, tables: list[_Found]) -> _Found | None:
    """Return the table that its name sets aside for the test, if the config can name it."""
    others = [
        each
        for each in tables
        if each.side in ("test", "val")
        and training.side not in ("test", "val")
        and len(each.table.wavelengths) == len(training.table.wavelengths)
        and (each.path == training.path or not (each.dataset or training.dataset))
    ]
    return max(others, key=lambda each: each.side == "test", default=None)


def _sheets_beside(table: Sheet, side: str, paths: list[Path]) -> Iterator[tuple[Path, Columns]]:
    """Yield each sheet in these files that has a row for each of the table's, with its columns."""
    for path in (each for each in paths if side_of(each.stem) in ("", side)):
        texts = None
        with suppress(InputError):
            texts = worksheets(path)
        if not texts or (path == table.path and len(texts.visible) < 2):
            continue
        for name in texts.visible:
            with suppress(InputError):
                sheet = sheet_in(path, "", texts.text[name])
                is_the_table = path == table.path and _has_spectra(path, name)
                if not is_the_table and (targets := possible_targets(filled_columns(sheet))):
                    yield path, filled_columns(paired(table, sheet, targets[0]))


def _has_spectra(path: Path, worksheet: str) -> bool:
    with suppress(InputError):
        return _has_wavelengths(read_layout(path, [worksheet]))
    return False


def _has_wavelengths(table: Table) -> bool:
    """Return whether a table's bands are surely wavelengths.

    A sheet of labels can pass for a table, by its numbered headings or its numbered samples.
    """
    is_unsure = table.is_in_columns and not table.unit
    return not (is_unsure or look_like_band_numbers(table.wavelengths))
