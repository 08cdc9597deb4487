"""Delimited text: a spectrum in columns."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.io.metadata.absorption_units import absorption_unit
from svmbands.io.metadata.centres import Centres, find_unit, fold, names_spectral_axis
from svmbands.io.metadata.quantities import find_quantity
from svmbands.io.stored.spectrum import Spectrum, checked_spectrum, choose_block
from svmbands.io.text.columns import Columns, parse_columns
from svmbands.io.text.decoding import read_text
from svmbands.io.worksheets import from_worksheet

_SIGNAL = re.compile(
    r"\b(dn|counts?|(ir)?rad(iance)?|signal|intensity|dark|white|raw|reference|target)\b"
)


def read_plain(path: Path) -> dict[str, str]:
    return {"": read_text(path)}


def read_columns(path: Path, block: int | str | None) -> Spectrum:
    return spectrum_in(path, from_worksheet(path, partial(parse_columns, path, least=2)), block)


def spectrum_in(path: Path, columns: Columns, block: int | str | None) -> Spectrum:
    headings = columns.headings
    axis = columns.spectral_axis()
    if len(headings) == 2 and not names_spectral_axis(headings[axis]):
        axis = 0
    # A column before the wavelengths numbers the rows, unless it is the only other one.
    others = list(range(axis + 1, len(headings))) or list(range(axis))
    stacked = _stacked_spectra(columns.values[:, axis], columns.words)
    choices = [(name, rows, index) for name, rows in stacked for index in others]
    names = [
        name if len(others) == 1 < len(stacked) else f"{name} {headings[index]}".strip()
        for name, _, index in choices
    ]
    results = [index for index in others if not _is_signal(headings[index])]
    if block is None and len(stacked) == len(results) == 1 and find_quantity(headings[results[0]]):
        block = 1 + others.index(results[0])  # beside the signals that it was worked out from
    _, rows, at = choices[choose_block(path, names, block)]
    above = columns.preamble[:-1] if any(headings) else columns.preamble
    # Units of the values, such as W/(m2 sr um), must not be taken for the axis's unit.
    about_x = " ".join(line for line in above if re.search(r"x.?unit|wave", fold(line)))
    about_y = " ".join(line for line in above if re.search(r"y.?unit", fold(line)))
    unit = find_unit(headings[axis]) or find_unit(about_x)
    # A title speaks of the result, and not of every column.
    is_told = any(find_quantity(headings[index]) for index in others) or _is_signal(headings[at])
    about = [headings[at]] if is_told else [about_y, " ".join(above)]
    quantity = next(filter(None, map(find_quantity, about)), None)
    words = headings[axis], f"{headings[at]} {about_y}".strip()
    if absorption_unit(joined := f"{columns.upper_headings[at]} {words[1]}".strip()):
        words = words[0], joined
    centres = Centres(columns.values[rows, axis], unit or "")
    return checked_spectrum((path,), centres, columns.values[rows, at], quantity, words)


def _is_signal(heading: str) -> bool:
    return bool(_SIGNAL.search(fold(heading).replace("_", " "))) and not find_quantity(heading)


def _stacked_spectra(positions: Floats, words: list[list[str]]) -> list[tuple[str, Ints]]:
    """The name and rows of each spectrum, where several share the column of wavelengths."""
    distinct, inverse, counts = np.unique(positions, return_inverse=True, return_counts=True)
    repeats = len(distinct) > 1 and 2 * np.count_nonzero(counts > 1) > len(distinct)
    for column in words:
        rows: dict[str, list[int]] = defaultdict(list)
        for row, name in enumerate(column):
            rows[name].append(row)
        if len(rows) < 2 or min(map(len, rows.values())) < 2:
            continue
        # Detectors that are named in a column overlap too, but only at their ends.
        spans = sum(np.ptp(positions[own]) for own in rows.values())
        in_blocks = all(own[-1] - own[0] < len(own) for own in rows.values())
        if repeats or (in_blocks and spans > 1.5 * np.ptp(positions)):
            return [(name, np.array(own)) for name, own in rows.items()]
    if not repeats or counts.min() < counts.max():
        return [("", np.arange(len(positions)))]
    turns = np.argsort(inverse, kind="stable").reshape(len(distinct), -1).T
    return [("", np.sort(own)) for own in turns]
