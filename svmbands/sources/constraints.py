"""The config's demands on the kept bands, placed on the cubes' spectral axis."""

from itertools import combinations

import numpy as np

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import BandSettings
from svmbands.config.values import extent, wavelength_range
from svmbands.core.arrays import Ints
from svmbands.core.bands import Bands, Extent, convert
from svmbands.core.constraints import Constraints
from svmbands.errors import InputError

_SLACK = 1e-9  # of a position, so that a change of unit leaves a band on the end of a range


def placed(given: Extent, bands: Bands) -> Extent:
    """The same, if the bands have what it takes to place it."""
    if given.unit and (bands.centres is None or bands.unit is None):
        raise InputError(
            f"{given} cannot be placed until the spectra have 'wavelengths' and 'unit'. Give "
            "those, or a plain number."
        )
    return given


def position(given: Extent, bands: Bands) -> float:
    return float(convert(np.array(placed(given, bands).size), given.unit, bands.unit))


def band_at(place: float, bands: Bands) -> int:
    """The nearest band, if it responds there."""
    distances = np.abs(bands.positions - place)
    band = int(np.flatnonzero(distances <= distances.min() + _SLACK * abs(place))[0])
    if distances[band] > max(bands.response_widths[band], bands.spacing):
        raise InputError(
            f"no band lies at {bands.with_unit(place)}. There are {bands.span()}, and the nearest "
            f"is band {bands.describe([band])}. Check the number and its unit."
        )
    return band


def numbered_band(number: int, bands: Bands) -> int:
    if number > bands.count:
        hint = f", or for a wavelength add its unit, as in '{number} nm'" if bands.unit else ""
        raise InputError(f"there is no band {number}. Use 1 to {bands.count}{hint}.")
    return number - 1


def exclusions(
    settings: BandSettings, bands: Bands, mistakes: Mistakes
) -> tuple[list[int], list[tuple[float, float]]]:
    """The numbers of the excluded bands, and the ranges that were named by wavelength."""
    named, ranges = _named("bands.exclude", settings.exclude, bands, mistakes)
    return sorted(band + 1 for band in named), ranges


def check_constraints(
    settings: BandSettings, bands: Bands, mistakes: Mistakes
) -> tuple[list[int], Constraints]:
    """Also gives the numbers of the excluded bands."""
    excluded, ranges = exclusions(settings, bands, mistakes)
    included, spacing = _named("bands.include", settings.include, bands, mistakes)[0], None
    for band in [band for band in included if band + 1 in excluded]:
        mistakes.add(
            "bands.include",
            f"band {bands.describe([band])} is also in bands.exclude. Take it out of one.",
        )
        del included[band]
    with mistakes.under("bands.spacing"):
        spacing = placed(extent(settings.spacing), bands) if settings.spacing else None
    return excluded, Constraints(dict(sorted(included.items())), ranges, spacing)


def band_conflicts(
    constraints: Constraints, bands: Bands, used: Ints, counts: dict[str, int | None]
) -> list[tuple[str, str]]:
    """The keys that cannot hold on these bands, each with its cause. `counts` are by key."""
    included = list(constraints.included)
    if bad := [band for band in included if band not in used]:
        message = f"band(s) {bands.describe(bad)} are marked bad, constant or empty. Name others."
        return [("bands.include", message)]
    candidates = constraints.of_bands(bands, used)
    conflicts = [
        (
            "bands.include",
            f"bands {bands.describe(used[[first, second]])} lie closer than the bands.spacing of "
            f"{constraints.spacing}. Include only one, or lower the spacing.",
        )
        for first, second in combinations(candidates.included, 2)
        if not candidates.apart_from([first])[second]
    ]
    for key, count in counts.items():
        if count and count > len(used):
            message = (
                f"{count} is more than the {len(used)} bands that are left without the bad, dead "
                "and excluded ones. Ask for fewer."
            )
            conflicts.append((key, message))
        elif count:
            conflicts += count_conflict(key, count, candidates.most, constraints)
    return conflicts


def count_conflict(
    key: str, count: int, most: int, constraints: Constraints
) -> list[tuple[str, str]]:
    if count < (fewest := len(constraints.included)):
        return [(key, f"{count} is fewer than the {fewest} in bands.include. Ask for more.")]
    if count > most:
        others = ["bands.include"] * bool(fewest) + ["the excluded ranges"] * bool(
            constraints.ranges
        )
        message = (
            f"{count} cannot lie a bands.spacing of {constraints.spacing} apart: there is room for "
            f"{most}{' beside ' * bool(others)}{' and '.join(others)}. Ask for fewer, or lower "
            "the spacing."
        )
        return [(key, message)]
    return []


def refuse(conflicts: list[tuple[str, str]]) -> None:
    if conflicts:
        raise InputError("\n".join(f"{key}: {message}" for key, message in conflicts))


def _named(
    key: str, entries: list[int | str], bands: Bands, mistakes: Mistakes
) -> tuple[dict[int, float], list[tuple[float, float]]]:
    """Each band with the position that named it, and the ranges."""
    found, ranges, positions = {}, [], bands.positions
    numbers = [entry for entry in entries if isinstance(entry, int)]
    with mistakes.under(key):
        numbered_band(max(numbers, default=1), bands)
    found.update({n - 1: float(positions[n - 1]) for n in numbers if n <= bands.count})
    for text in (entry for entry in entries if isinstance(entry, str)):
        with mistakes.under(key):
            ends = sorted(position(end, bands) for end in wavelength_range(text))
            if len(ends) == 1:
                found[band_at(ends[0], bands)] = ends[0]
                continue
            low, high = ends[0] * (1 - _SLACK), ends[1] * (1 + _SLACK)
            inside = np.flatnonzero((positions >= low) & (positions <= high))
            beyond = high < positions.min() or low > positions.max()
            if beyond or (key == "bands.include" and not len(inside)):
                raise InputError(
                    f"{text} holds none of the {bands.span()}. Check its unit, or remove it."
                )
            found.update({int(band): float(positions[band]) for band in inside})
            ranges.append((ends[0], ends[1]))
    return found, ranges
