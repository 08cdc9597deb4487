"""The three spectral units and the conversions between them."""

from typing import Literal, TypeAlias

import numpy as np

from svmbands.core.arrays import Floats

Unit: TypeAlias = Literal["nm", "um", "cm-1"]


def convert(positions: Floats, source: Unit | None, target: Unit | None) -> Floats:
    """Spectral positions in another unit; unchanged when either unit is unknown."""
    if source is None or target is None or source == target:
        return positions
    with np.errstate(divide="ignore"):
        nm = 1e7 / positions if source == "cm-1" else positions * (1e3 if source == "um" else 1)
        return 1e7 / nm if target == "cm-1" else nm / (1e3 if target == "um" else 1)


def unit_symbol(unit: str | None) -> str:
    """The unit as it is printed for people."""
    return {"nm": "nm", "um": "µm", "cm-1": "cm⁻¹"}.get(unit or "", "")
