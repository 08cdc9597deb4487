"""Reading a folder with one spectrum in each file as a table.

The names of the files and of their subfolders become the table's other columns.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from svmbands.core.notice import Notice
from svmbands.core.provenance import PassedOver
from svmbands.errors import InputError
from svmbands.io.folders import ARRAYS, classified_files, spectrum_files
from svmbands.io.formats.no_samples import REFERENCE_SCAN, exports, kind_of, reference_scans
from svmbands.io.formats.registry import likely_contents
from svmbands.io.formats.unread import UnreadFormat
from svmbands.io.joining import joined_tables, on_common_axis
from svmbands.io.label_file import identifier
from svmbands.io.limits import MAX_FRAMES, listing
from svmbands.io.sheet import Sheet, read_sheet
from svmbands.io.spectrum import read_spectrum
from svmbands.io.stored.spectrum import NoSingleSpectrum, Spectrum
from svmbands.io.stored.table import Table, TableRequest
from svmbands.io.text.decoding import Row

SIDES = re.compile(
    r"train(ing)?|test(ing)?|cal(ib(ration)?)?|val(id(ation|ate)?)?|pred(iction)?", re.I
)
_FEWEST_LIKE_DATA = 3  # files of one kind; a calibration or a session's file comes alone


def read_folder(folder: Path, request: TableRequest) -> Table:
    """Return the folder's spectra, with a list of all else that it holds."""
    if request.bands:
        raise InputError(f"{folder} has no headings for 'table.bands' to name. Use bands.exclude.")
    entries = dict(islice(classified_files(folder), MAX_FRAMES + 1))
    if len(entries) > MAX_FRAMES:
        raise InputError(f"{folder} holds over the limit of {MAX_FRAMES:,} files. Use a sample.")
    sheets = sheets_among([file for file, reason in entries.items() if not reason])
    entries |= dict.fromkeys(sheets, "it is a sheet that lists the spectra")
    if not request.datasets:
        return _table(folder, entries, None)
    return joined_tables(folder, {each: _table(folder, entries, each) for each in request.datasets})


def _table(folder: Path, entries: dict[Path, str], block: str | None) -> Table:
    spectra, faults = {}, dict[Path, InputError]()
    for file in (file for file, reason in entries.items() if not reason):
        try:
            spectra[file] = read_spectrum(file, block=block)
        except InputError as error:
            faults[file] = error
    reasons = {file: reason for file, reason in entries.items() if reason}
    _refuse_unread_data(folder, spectra, faults, [f for f in reasons if reasons[f] == ARRAYS])
    reasons |= dict.fromkeys(faults, "it is no spectrum in a known format")
    reasons |= exports(spectra)
    references = reference_scans({file: spectra[file] for file in spectra if file not in reasons})
    reasons |= dict.fromkeys(references, REFERENCE_SCAN)

    table = table_of(folder, {file: each for file, each in spectra.items() if file not in reasons})
    names = {file: file.relative_to(folder).as_posix() for file in reasons}
    message = (
        f"{len(references)} file(s) of {folder} look like white or dark scans, and are not taken "
        f"for samples: {listing((names[file] for file in references), 5)}."
    )
    notices = list(table.notices)
    if references:
        notices.append(Notice("reference-scans", message))
    return replace(
        table,
        passed_over=[
            PassedOver(names[f], reasons[f])
            for f in entries
            if f in reasons and f not in table.files
        ],
        notices=notices,
    )


def _refuse_unread_data(
    folder: Path, spectra: dict[Path, Spectrum], faults: dict[Path, InputError], arrays: list[Path]
) -> None:
    """Refuse files that look like spectra and give none, unless their own exports are there."""
    if spectra and not (faults or arrays):
        return
    stems = {(file.parent, name) for file in spectra for name in (file.stem, Path(file.stem).stem)}
    unread = [
        file
        for file in (*faults, *arrays)
        if not {(file.parent, file.stem), (file.parent, file.name)} & stems
    ]
    kinds, counts = set(map(kind_of, spectra)), Counter(map(kind_of, unread))
    for file in unread:
        error = faults.get(file)
        is_recognised = isinstance(error, UnreadFormat | NoSingleSpectrum)
        is_spectrum = is_recognised or likely_contents(file) == ["spectrum"]
        if (
            is_spectrum
            or not spectra
            or kind_of(file) in kinds
            or counts[kind_of(file)] >= _FEWEST_LIKE_DATA
        ):
            if isinstance(error, NoSingleSpectrum):
                raise InputError(
                    f"{file} holds several spectra: {error.choices}. In a folder, each file gives "
                    "one. Name it with 'table.dataset' or --dataset."
                )
            fault = error or f"{file} is not read as a spectrum. Export it as text."
            more = counts[kind_of(file)] - 1 if kind_of(file) not in kinds else 0
            others = f" The same goes for {more} more of its kind." if more else ""
            raise InputError(f"{fault} Or move it out of {folder}.{others}")
    if not spectra:
        raise InputError(
            f"{folder} holds no spectra. Name a table, or a folder with a spectrum a file."
        )


def sheets_among(files: list[Path]) -> list[Path]:
    """Return the files that are sample sheets, in which a column names the other files.

    Only files whose names are unlike the rest are opened, since a sheet is not named as the spectra
    are.
    """
    patterns = [(kind_of(file), re.sub(r"\d+", "", file.stem)) for file in files]
    counts, found = Counter(patterns), []
    rare = [file for file, pattern in zip(files, patterns, strict=True) if counts[pattern] < 3]
    names = {identifier(name) for file in files for name in (file.name, file.stem)} if rare else ()
    for file in (each for each in rare if "table" in likely_contents(each)):
        with suppress(InputError):
            sheet = read_sheet(file)
            for cells in map(sheet.cells, range(len(sheet.header.cells))):
                hits = sum(identifier(cell).rpartition("/")[2] in names for cell in set(cells))
                if hits > 1 and 2 * hits >= min(len(cells), len(files) - 1):
                    found.append(file)
                    break
    return found


def sheet_with(heading: str, folder: Path) -> Path | None:
    """Return the first of a folder's own sheets that has this heading."""
    sheets = (read_sheet(path, heading) for path in sheets_among(list(spectrum_files(folder))))
    return next((each.path for each in sheets if each.has(each.heading(heading))), None)


def table_of(path: Path, spectra: dict[Path, Spectrum]) -> Table:
    """Return a table with a row for each of these files, which lie in the folder at `path`."""
    usual, values, notices = on_common_axis({str(file): each for file, each in spectra.items()})
    columns = _columns(
        [file.relative_to(path if path.is_dir() else path.parent) for file in spectra]
    )
    rows = [Row(n, list(cells)) for n, cells in enumerate(zip(*columns.values(), strict=True), 1)]
    levels = [name for name, column in columns.items() if "folder" in name and len(set(column)) > 1]
    target = next((name for name in levels if not all(map(SIDES.fullmatch, columns[name]))), "")
    sources = tuple(file for spectrum in spectra.values() for file in spectrum.files)
    sheet = Sheet(path, Row(0, list(columns)), rows)
    return Table(
        values, usual.wavelengths, usual.unit, sheet, sources, usual_target=target, notices=notices
    )


def _columns(files: list[Path]) -> dict[str, list[str]]:
    """Return the columns that describe each file: its path, name, stem and folders, as needed.

    A sheet may name each file by its path, its name or its stem.
    """
    columns = {"file": [file.as_posix() for file in files]}
    if depth := max(len(file.parts) for file in files) - 1:
        columns["name"] = [file.name for file in files]
    if any(file.suffix[1:].isdecimal() for file in files):
        columns["stem"] = [file.stem for file in files]
    for level in range(depth):
        heading = "sub" * level + "folder"
        columns[heading] = [dict(enumerate(f.parts[:-1])).get(level, "") for f in files]
    return columns
