"""A folder with a spectrum a file, as a table. Subfolders and names are its other columns."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.bands import Bands, convert
from svmbands.errors import InputError
from svmbands.io.folders import spectrum_files
from svmbands.io.formats.registry import likely_contents
from svmbands.io.label_file import identifier
from svmbands.io.limits import MAX_BANDS, MAX_FRAMES
from svmbands.io.sheet import Sheet, read_sheet
from svmbands.io.spectrum import read_spectrum
from svmbands.io.stored.spectrum import NoSingleSpectrum, Spectrum
from svmbands.io.stored.table import Table, TableRequest
from svmbands.io.text.decoding import Row

SIDES = re.compile(r"train(ing)?|test(ing)?|cal(ib(ration)?)?|val(id(ation)?)?|pred(iction)?", re.I)
_SAME_PLACE = 0.1  # of the spacing of the bands


def read_folder(folder: Path, request: TableRequest) -> Table:
    files = list(islice(spectrum_files(folder), MAX_FRAMES + 1))
    if len(files) > MAX_FRAMES:
        raise InputError(f"{folder} holds over the limit of {MAX_FRAMES:,} files. Use a sample.")
    sheets, spectra, faults = sheets_among(files), {}, {}
    for file in (each for each in files if each not in sheets):
        try:
            spectra[file] = read_spectrum(file)
        except NoSingleSpectrum:
            faults[file] = f"{file} holds several spectra. In a folder, each file has one."
        except InputError as error:
            faults[file] = f"{error} Or move it out of {folder}."
    # A file of another kind that is no spectrum belongs to someone else.
    kinds = {_kind(file) for file in spectra}
    for file, fault in faults.items():
        is_other = _kind(file) not in kinds and likely_contents(file) != ["spectrum"]
        if not (spectra and is_other):
            raise InputError(fault)
    if not spectra:
        raise InputError(
            f"{folder} holds no spectra. Name a table, or a folder with a spectrum a file."
        )
    return table_of(folder, list(spectra), list(spectra.values()))


def sheets_among(files: list[Path]) -> list[Path]:
    """Those that list the others. Only a few names can be so unlike the rest as to be such."""
    patterns = [(_kind(file), re.sub(r"\d+", "", file.stem)) for file in files]
    counts, found = Counter(patterns), []
    names = {identifier(name) for file in files for name in (file.name, file.stem)}
    for file, pattern in zip(files, patterns, strict=True):
        if counts[pattern] < 3 and "table" in likely_contents(file):
            with suppress(InputError):
                sheet = read_sheet(file)
                for cells in map(sheet.cells, range(len(sheet.header.cells))):
                    hits = sum(identifier(cell).rpartition("/")[2] in names for cell in set(cells))
                    if hits > 1 and 2 * hits >= min(len(cells), len(files) - 1):
                        found.append(file)
                        break
    return found


def sheet_with(heading: str, folder: Path) -> Path | None:
    """Among a folder's own sheets."""
    sheets = (read_sheet(path, heading) for path in sheets_among(list(spectrum_files(folder))))
    return next((each.path for each in sheets if each.has(each.heading(heading))), None)


def table_of(path: Path, files: list[Path], spectra: list[Spectrum]) -> Table:
    usual, values = _on_one_axis(files, spectra)
    # Where a detector starts below the end of the last, the earlier one's points stay.
    ahead = usual.wavelengths * np.sign(usual.wavelengths[-1] - usual.wavelengths[0])
    kept = np.append(True, ahead[1:] > np.maximum.accumulate(ahead)[:-1])
    if 2 * kept.sum() < len(kept) or kept.sum() > MAX_BANDS:
        raise InputError(
            f"{files[0]} has wavelengths out of order, or over {MAX_BANDS:,}. Sort or bin them."
        )
    columns = _columns([file.relative_to(path if path.is_dir() else path.parent) for file in files])
    rows = [Row(n, list(cells)) for n, cells in enumerate(zip(*columns.values(), strict=True), 1)]
    levels = [name for name, own in columns.items() if "folder" in name and len(set(own)) > 1]
    target = next((name for name in levels if not all(map(SIDES.fullmatch, columns[name]))), "")
    sources = tuple(file for spectrum in spectra for file in spectrum.files)
    sheet = Sheet(path, Row(0, list(columns)), rows)
    return Table(
        values[:, kept], usual.wavelengths[kept], usual.unit, sheet, sources, usual_target=target
    )


def _on_one_axis(files: list[Path], spectra: list[Spectrum]) -> tuple[Spectrum, Floats]:
    """A spectrum of the commonest kind, and all values in its order."""
    kinds = [(each.wavelengths.tobytes(), each.unit, each.quantity) for each in spectra]
    place = kinds.index(Counter(kinds).most_common(1)[0][0])
    usual, values = spectra[place], []
    slack = _SAME_PLACE * np.median(np.abs(np.diff(usual.wavelengths)))
    for file, own in zip(files, spectra, strict=True):
        axis = convert(own.wavelengths, own.unit, usual.unit)
        steps = (s for s in (1, -1) if np.allclose(axis[::s], usual.wavelengths, 0, slack))
        if len(axis) != len(usual.wavelengths) or not (step := next(steps, 0)):
            ours, theirs = (
                Bands(len(s.values), s.wavelengths, s.unit).span() for s in (own, usual)
            )
            raise InputError(
                f"{file} has {ours}, but {files[place]} has {theirs}, and their centres do not all "
                "match. All spectra need one axis: resample it, or move it away."
            )
        if own.quantity != usual.quantity:
            ours, theirs = (each.quantity or "values of no stated kind" for each in (own, usual))
            raise InputError(
                f"{file} holds {ours}, but {files[place]} {theirs}. Export them alike."
            )
        values.append(own.values[::step])
    return usual, np.array(values)


def _columns(files: list[Path]) -> dict[str, list[str]]:
    """A sheet may name each file by its path, its name or its stem."""
    columns = {"file": [file.as_posix() for file in files]}
    if depth := max(len(file.parts) for file in files) - 1:
        columns["name"] = [file.name for file in files]
    if any(file.suffix[1:].isdecimal() for file in files):
        columns["stem"] = [file.stem for file in files]
    for level in range(depth):
        heading = "sub" * level + "folder"
        columns[heading] = [dict(enumerate(f.parts[:-1])).get(level, "") for f in files]
    return columns


def _kind(file: Path) -> str:
    return re.sub(r"\d+", "0", file.suffix.lower())
