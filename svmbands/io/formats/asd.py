"""ASD field spectrometers. pyASDReader reads no first version, and writes a log where it is run."""

from pathlib import Path

import numpy as np

from svmbands.io.metadata.centres import Centres
from svmbands.io.metadata.quantities import Quantity
from svmbands.io.stored.binary import Binary
from svmbands.io.stored.spectrum import Spectrum, checked_spectrum, choose_block

_HEADER_BYTES = 484
_TYPES = {0: "f4", 1: "i2", 2: "f8"}
_RATIOS: dict[int, Quantity] = {1: "reflectance", 6: "transmittance", 8: "reflectance"}
_FIRST_WITH_COUNTS = 6  # from this version on, a ratio is stored as its two signals


def read_asd(path: Path, block: int | str | None) -> Spectrum:
    file = Binary(path)
    version = 1 if file.content.startswith(b"ASD") else int(file.content[2:3])
    kind, first, step, code, count = file.fields("B4xffB4xH", 186)
    file.require(code in _TYPES and kind <= 8, "its type of data is unknown")
    file.require(100 <= first < first + step * count <= 30_000, "its wavelengths are impossible")
    values = file.values(_TYPES[code], _HEADER_BYTES, count)
    end, quantity = _HEADER_BYTES + count * int(_TYPES[code][1]), _RATIOS.get(kind)
    file.require(version > 1 or end == len(file.content), "it is longer than its header states")
    if version >= _FIRST_WITH_COUNTS:
        has_white, remark = file.fields("h16xH", end)
        file.require(has_white in (-1, 0, 1), "its white reference is out of place")
        white = file.values(_TYPES[code], end + 20 + remark, count)
        is_ratio = white.any() and (has_white or quantity)
        values, quantity = (
            (values / white, quantity or "reflectance") if is_ratio else (values, None)
        )
    choose_block(path, [quantity or "counts"], block)
    centres = Centres(first + step * np.arange(count), "nm")
    return checked_spectrum((path,), centres, values, quantity, ("nm", quantity or "counts"))
