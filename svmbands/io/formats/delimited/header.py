"""Finding a table's header among its first rows, and the bands among its headings."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.io.limits import listing
from svmbands.io.metadata.centres import (
    find_unit,
    look_like_band_numbers,
    names_spectral_axis,
    without_unit,
)
from svmbands.io.stored.table import TableRequest
from svmbands.io.text.decoding import GROUPED, NUMBER, Row, count_numbers, to_float, trimmed

_HEADING = re.compile(
    rf"([^\W\d]*)[\s_.:=(\[]*({GROUPED}|[0-9]+(?:[.,][0-9]+)?(?:e[+-]?[0-9]+)?)[\s_.()\[\]]*"
)
_LONGEST_HEADING = 80  # characters; a longer cell is prose, not a band
_COUNTER_WEIGHT = 0.1  # trait1 to trait8 are less likely the bands than 475 nm to 842 nm
_RAW = re.compile(r"raw|white|dark|count|^(wr|ref|dn|sd|std|err|unc)(?![a-z])")
_SEEN = 8  # rows below a header


def find_header(path: Path, top: list[Row], request: TableRequest) -> int:
    """Its place in `top`. A title is narrower than the table, and a spectrum is like the next."""
    names = set(map(folded, request.names))
    widths = [len(trimmed(row.cells)) for row in top]
    width = max(widths, key=lambda each: (widths.count(each), each), default=0)
    half = max((count_numbers(row.cells) for row in top), default=0) // 2

    @cache
    def has_bands(at: int) -> bool:
        least = max(request.fewest_bands, half if widths[at] < width else 0)
        return max(map(len, _families(top[at].cells).values()), default=0) >= least

    def is_named(at: int) -> bool:
        return any(not NUMBER.fullmatch(cell) and folded(cell) in names for cell in top[at].cells)

    named = (at for at in range(len(top)) if names and is_named(at) and has_bands(at))
    if (at := next(named, None)) is not None:
        return at
    at = next(filter(has_bands, range(len(top))), None)
    is_under_words = bool(at) and at is not None and widths[at - 1] == widths[at]
    if (
        at is not None
        and not (is_under_words and is_named(at - 1))
        and not _is_data(top[at], top[at + 1 : at + 1 + _SEEN], is_under_words)
    ):
        return at
    if at and any(map(names_spectral_axis, top[at - 1].cells[:2])):
        raise spectra_in_columns(path, next(filter(names_spectral_axis, top[at - 1].cells)))
    raise InputError(
        f"{path} has no header row with wavelengths. Head each spectral column with its "
        "wavelength, such as 450 or 450 nm, and separate cells with commas, semicolons or tabs."
    )


def spectra_in_columns(path: Path, heading: str) -> InputError:
    return InputError(
        f"{path} holds its spectra in columns, beside {heading!r}. A table has one spectrum a "
        "row: transpose it, and add a column with the classes."
    )


def band_columns(path: Path, header: Row) -> dict[int, str]:
    """The number in the heading of each spectral column."""
    families = _families(header.cells)
    weights = {prefix: _weight(header.cells, own) for prefix, own in families.items()}
    best = max(families, key=weights.__getitem__)
    numbers = set(families[best].values())
    rivals = [
        p for p, own in families.items() if 2 * len(numbers & set(own.values())) > len(numbers)
    ]
    if len(rivals) > 1 and len(results := [p for p in rivals if not _RAW.search(p)]) == 1:
        return families[results[0]]
    if len(tied := [prefix for prefix in rivals if weights[prefix] == weights[best]]) > 1:
        firsts = (repr(header.cells[min(families[prefix])]) for prefix in tied)
        raise InputError(
            f"{path}, row {header.line} has several sets of bands, from {listing(firsts)}. Keep "
            "the columns of one."
        )
    return families[best]


def _families(cells: list[str]) -> dict[str, dict[int, str]]:
    """Headings that differ only in a number, such as X450 and X460, by their prefix."""
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for index, cell in enumerate(cells):
        if len(cell) <= _LONGEST_HEADING and (
            match := _HEADING.fullmatch(cell.lower()) or _HEADING.fullmatch(_bare(cell))
        ):
            prefix = match[1].strip("_")
            families["" if prefix and names_spectral_axis(prefix) else prefix][index] = match[2]
    return families


def _bare(heading: str) -> str:
    return without_unit(re.sub(r"(?<=\d)[\xa0\u202f](?=\d{3}[.,]\d)", "", heading))


def _weight(cells: list[str], family: dict[int, str]) -> float:
    numbers = np.array(list(map(to_float, family.values())))
    counts = look_like_band_numbers(numbers) and not any(find_unit(cells[n]) for n in family)
    return len(family) * (_COUNTER_WEIGHT if counts else 1)


def _is_data(row: Row, below: list[Row], is_under_words: bool) -> bool:
    """Whether bare numbers are like those below them, and have no order of their own."""
    bands = max(_families(row.cells).values(), key=len)
    if not all(NUMBER.fullmatch(row.cells[place]) for place in bands):
        return False
    own, *others = (
        [
            to_float(c) if NUMBER.fullmatch(c) else np.nan
            for c in (each.cells + [""] * len(row.cells))[: len(row.cells)]
        ]
        for each in (row, *below)
    )
    values, spectra = (
        np.array(own)[list(bands)],
        np.array(others).reshape(-1, len(own))[:, list(bands)],
    )
    spectra = spectra[np.isfinite(spectra).any(axis=1)]
    if not len(spectra):
        return is_under_words
    low, high = np.nanmin(spectra, axis=0), np.nanmax(spectra, axis=0)
    reach = np.maximum(high - low, np.abs(high) / 4)
    is_alike = ((low - reach <= values) & (values <= high + reach)).mean() > 2 / 3
    return bool(
        is_alike and (is_under_words or not _is_sorted(values) or _is_sorted(spectra).mean() > 0.5)
    )


def _is_sorted(values: Floats) -> Bools:
    """But for a few steps back, where detectors overlap."""
    return np.asarray(np.abs(np.sign(np.diff(values)).sum(axis=-1)) >= 0.9 * (values.shape[-1] - 1))
