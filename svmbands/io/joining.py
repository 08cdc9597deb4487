"""Putting spectra, or whole tables, into one table. That needs one axis, quantity and scale."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.bands import Bands, convert
from svmbands.core.notice import Notice
from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.io.limits import MAX_BANDS, listing
from svmbands.io.metadata.quantities import find_signal
from svmbands.io.metadata.spectral_axis import has_like_steps
from svmbands.io.sheet import Sheet
from svmbands.io.stored.spectrum import Spectrum
from svmbands.io.stored.table import DATASET, Table
from svmbands.io.text.decoding import Row

_SAME_PLACE = 0.1  # of the spacing of the bands
_GREATEST_FRACTION = 1.5  # a reflectance or transmittance that is mostly above this is in per cent


class SeveralTables(InputError):
    """A file holds several tables, and `table.dataset` picks none."""

    def __init__(self, path: Path, kind: str, names: list[str]) -> None:
        super().__init__(
            f"{path} has several {kind}, and more than one could hold the spectra: "
            f"{listing(map(repr, names))}. Name one with 'table.dataset' or --dataset, or list "
            "those to join."
        )
        self.names = names

    def __reduce__(self) -> tuple[type[InputError], tuple[str]]:
        """Return how to pickle the error: as an `InputError`, since only its message is needed."""
        return InputError, (str(self),)


def on_common_axis(spectra: dict[str, Spectrum]) -> tuple[Spectrum, Floats, list[Notice]]:
    """Return a spectrum of the commonest kind, and all of them as rows on its axis and scale.

    The keys name the spectra in messages. A notice tells of any that had to be converted.
    """
    _refuse_other_quantities(spectra)
    spectra, notices = _on_one_scale(spectra)
    axes = {name: (each.wavelengths.tobytes(), each.unit) for name, each in spectra.items()}
    usual_name = _commonest(axes)
    usual = _without_overlaps(usual_name, spectra[usual_name])
    is_kept = _ahead(spectra[usual_name].wavelengths)

    rows, resampled = [], []
    for name, spectrum in spectra.items():
        if axes[name] == axes[usual_name]:
            rows.append(spectrum.values[is_kept])
            continue
        values, was_resampled = _on_axis(name, _without_overlaps(name, spectrum), usual_name, usual)
        rows.append(values)
        if was_resampled:
            resampled.append(name)
    if resampled:
        message = (
            f"The bands of {listing(resampled, 3)} lie less than a band off those of {usual_name}, "
            "and were resampled to them."
        )
        notices.append(Notice("bands-differ", message))
    return usual, np.array(rows), notices


def joined_tables(path: Path, tables: dict[str, Table]) -> Table:
    """Return these tables of one file end to end, with a column that names each row's table.

    Rows are numbered on from one table to the next. A column that a table lacks is empty there.
    """
    first, spectra, notices = next(iter(tables.values())), {}, list[Notice]()
    for name, table in tables.items():
        for line, values in zip(table.rows, table.spectra, strict=False):
            spectrum = Spectrum(table.wavelengths, values, table.unit, None, table.files)
            spectra[f"{path}, {name!r}, row {line}"] = spectrum
    matrix, wavelengths, unit = first.spectra, first.wavelengths, first.unit
    if len(tables) > 1 and spectra:
        usual, matrix, notices = on_common_axis(spectra)
        wavelengths, unit = usual.wavelengths, usual.unit

    columns = {name: _keyed_columns(table.others) for name, table in tables.items()}
    headings = {key: each[key][0] for each in reversed(columns.values()) for key in each}
    keys = list(dict.fromkeys(key for each in columns.values() for key in each))
    rows = list[Row]()
    for name, table in tables.items():
        places = [columns[name].get(key, ("", None))[1] for key in keys]
        before = rows[-1].line if rows else 0
        for line, cells in table.others.rows:
            rows.append(
                Row(before + line, [*("" if n is None else cells[n] for n in places), name])
            )
    is_name_taken = DATASET in map(folded, headings.values())
    header = [
        *(headings[key] for key in keys),
        f"{DATASET} (in the file)" if is_name_taken else DATASET,
    ]
    return replace(
        first,
        spectra=matrix,
        wavelengths=wavelengths,
        unit=unit,
        others=replace(first.others, header=Row(first.others.header.line, header), rows=rows),
        simulated=any(table.simulated for table in tables.values()),
        passed_over=[each for table in tables.values() for each in table.passed_over],
        notices=notices + [each for table in tables.values() for each in table.notices],
    )


def _keyed_columns(sheet: Sheet) -> dict[tuple[str, int], tuple[str, int | None]]:
    """Return each column's heading and place.

    The key is the folded heading and the number of its occurrence, from 1, since headings may
    repeat.
    """
    seen, columns = Counter[str](), dict[tuple[str, int], tuple[str, int | None]]()
    for place, heading in enumerate(sheet.header.cells):
        seen[folded(heading)] += 1
        columns[folded(heading), seen[folded(heading)]] = heading, place
    return columns


def _commonest(kinds: Mapping[str, object]) -> str:
    """Return the first name of the commonest kind."""
    usual = Counter(kinds.values()).most_common(1)[0][0]
    return next(name for name, kind in kinds.items() if kind == usual)


def _refuse_other_quantities(spectra: dict[str, Spectrum]) -> None:
    kinds = {name: each.quantity or find_signal(each.headings[1]) for name, each in spectra.items()}
    usual = _commonest(kinds)
    for name, kind in kinds.items():
        if kind != kinds[usual]:
            unstated = "values of no stated kind"
            ours, theirs = kind or unstated, kinds[usual] or unstated
            raise InputError(f"{name} holds {ours}, but {usual} {theirs}. Export them alike.")


def _on_one_scale(spectra: dict[str, Spectrum]) -> tuple[dict[str, Spectrum], list[Notice]]:
    """Convert between per cent and fractions where the files state which they hold."""
    if next(iter(spectra.values())).quantity not in ("reflectance", "transmittance"):
        return spectra, []
    in_percent = {name: _is_in_percent(each) for name, each in spectra.items()}
    known = {name: each for name, each in in_percent.items() if each is not None}
    if len(set(known.values())) < 2:
        return spectra, []
    usual = _commonest(known)
    for name, spectrum in spectra.items():
        if spectrum.is_percent is None and in_percent[name] is not True:
            other = next(each for each in known if known[each])
            raise InputError(
                f"{other} is in per cent, but {name} seems to hold fractions, and states no scale. "
                "Export them alike, or state the scale in the heading, as in 'Reflectance (%)' or "
                "'Reflectance (0-1)'."
            )
    odd = [name for name in spectra if known[name] != known[usual]]
    factor, scale = (100, "per cent") if known[usual] else (0.01, "fractions")
    converted = {name: replace(spectra[name], values=factor * spectra[name].values) for name in odd}
    message = f"The values of {listing(odd, 3)} were converted to {scale}, as most others are."
    return spectra | converted, [Notice("scale-converted", message)]


def _is_in_percent(spectrum: Spectrum) -> bool | None:
    """Return whether the values are in per cent, or None if that is in doubt.

    If the file states no scale, the values decide.
    """
    if spectrum.is_percent is not None:
        return spectrum.is_percent
    is_above = spectrum.values > _GREATEST_FRACTION
    if is_above.mean() > 0.5:
        return True
    return None if is_above.any() else False


def _ahead(wavelengths: Floats) -> Bools:
    """Return a mask of the points whose wavelengths lie beyond those of all earlier points.

    Where two detectors overlap, this drops the first points of the second.
    """
    ahead = wavelengths * np.sign(wavelengths[-1] - wavelengths[0])
    return np.append(True, ahead[1:] > np.maximum.accumulate(ahead)[:-1])


def _without_overlaps(name: str, spectrum: Spectrum) -> Spectrum:
    is_kept = _ahead(spectrum.wavelengths)
    if 3 * is_kept.sum() < 2 * len(is_kept) or is_kept.sum() > MAX_BANDS:
        raise InputError(
            f"{name} has wavelengths out of order, or over {MAX_BANDS:,}. Sort or bin them."
        )
    return replace(
        spectrum, wavelengths=spectrum.wavelengths[is_kept], values=spectrum.values[is_kept]
    )


def _on_axis(
    name: str, spectrum: Spectrum, usual_name: str, usual: Spectrum
) -> tuple[Floats, bool]:
    """Return the values at the usual wavelengths, and whether they had to be interpolated."""
    wanted, axis = usual.wavelengths, convert(spectrum.wavelengths, spectrum.unit, usual.unit)
    direction = 1 if (axis[-1] > axis[0]) == (wanted[-1] > wanted[0]) else -1
    axis, values = axis[::direction], spectrum.values[::direction]
    step = float(np.median(np.abs(np.diff(wanted))))
    if len(axis) == len(wanted) and np.allclose(axis, wanted, 0, _SAME_PLACE * step):
        return values, False
    # Interpolation holds between the points of a spectrometer, and not between a camera's filters.
    are_ends_near = (np.abs(axis[[0, -1]] - wanted[[0, -1]]) < step).all()
    if not (are_ends_near and abs(len(axis) - len(wanted)) <= 1 and has_like_steps(wanted)):
        ours = Bands(len(spectrum.values), spectrum.wavelengths, spectrum.unit).span()
        theirs = Bands(len(usual.values), usual.wavelengths, usual.unit).span()
        raise InputError(
            f"{name} has {ours}, but {usual_name} has {theirs}, and their centres do not all "
            "match. All spectra need one axis: resample it, or move it away."
        )
    order = np.argsort(axis)
    return np.interp(wanted, axis[order], values[order]), True
