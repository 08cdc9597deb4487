"""What a spectrum's values measure, in the many ways that files spell it."""

import re
from typing import Literal, TypeAlias

from svmbands.io.metadata.absorption_units import absorption_unit
from svmbands.io.metadata.centres import fold

OpticalQuantity: TypeAlias = Literal["absorbance", "transmittance", "reflectance"]

_QUANTITIES: dict[OpticalQuantity, str] = {
    "absorbance": r"absorb|absorption|\babs\b|^a$|optical de|log ?\(1/[rt]\)|mol/mol\)-1",
    "transmittance": r"transmi|\btrans\b|% ?t\b|^t ?(?:\(?%\)?)?$",
    "reflectance": r"reflect|tgt\.?/ref|\brefl\b|% ?r\b|^r ?(?:\(?%\)?)?$",
}
_NO_UNIT = re.compile(
    r"|%|-|1|a\.?u\.?|arb.*|rel.*|norm.*|percent|fraction|dimensionless|unitless|0-1|1/[rt]"
    r"|(?:base|log)-?(?:e|10)"
)

_SIGNALS = re.compile(
    r"derivative|kubelka|single.?beam|interferogram|photoacoustic|raman|emission|irradiance"
    r"|radiance|counts|(sample|reference|detector) signal|calculated"
)


def find_quantity(text: str) -> OpticalQuantity | None:
    """Return the quantity that a heading names, or None if it names none or several.

    A heading with only a unit of absorption, such as cm²/molecule, counts as absorbance.
    """
    words = fold(text).replace("_", " ")
    words = re.sub(r"-log refl\w*", "absorbance", words)
    found = [name for name, pattern in _QUANTITIES.items() if re.search(pattern, words)]
    if not found and absorption_unit(text):
        return "absorbance"
    return found[0] if len(found) == 1 else None


def find_signal(text: str) -> str | None:
    """Return what a heading calls values that are no absorbance, transmittance or reflectance."""
    found = _SIGNALS.search(fold(text))
    return found and found[0]


def states_percent(text: str) -> bool | None:
    """Return True if a heading states per cent, False if a fraction, and None if neither."""
    if re.search(r"%|per ?cent|\bpct\b", fold(text)):
        return True
    return (
        False if re.search(r"fraction|[(\[](1(\.0)?|0 ?(-|–|to) ?1|-)[)\]]", fold(text)) else None
    )


def unknown_unit(text: str) -> str | None:
    """Return the unit in a heading's brackets, or None if it is absent, known or dimensionless."""
    given = re.search(r"[(\[](.*)[)\]]", fold(text))
    if given is None or absorption_unit(text) or _NO_UNIT.fullmatch(given[1].replace(" ", "")):
        return None
    return None if find_quantity(given[1]) else given[1]
