"""The binary files of ASD field spectrometers.

pyASDReader is not used: it cannot read the first version of the format, and it writes a log into
the working folder.
"""

from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.io.metadata.centres import Centres
from svmbands.io.metadata.quantities import OpticalQuantity
from svmbands.io.stored.binary import Binary
from svmbands.io.stored.spectrum import Spectrum, checked_spectrum, choose_block

_HEADER_BYTES = 484
_TYPES = {0: "f4", 1: "i2", 2: "f8"}
_RATIOS: dict[int, OpticalQuantity] = {1: "reflectance", 6: "transmittance", 8: "reflectance"}
_RAW, _UNIT_GAIN = 0, 2048
_FIRST_WITH_COUNTS = 6  # from this version on, a ratio is stored as its two signals


def read_asd(path: Path, block: int | str | None) -> Spectrum:
    """Return the spectrum in an ASD file.

    From version 6 on, a file holds the target's counts and those of a white reference. Their ratio
    is returned if a reference was taken. Raw counts are corrected for the integration time and the
    detectors' gains.
    """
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
    wavelengths = first + step * np.arange(count)
    if quantity is None and (version >= _FIRST_WITH_COUNTS or kind == _RAW):
        values = values * _per_exposure(file, wavelengths)
    choose_block(path, [quantity or "counts"], block)
    centres = Centres(wavelengths, "nm")
    return checked_spectrum(
        (path,), centres, values, quantity, ("nm", quantity or "counts"), is_percent=False
    )


def _per_exposure(file: Binary, wavelengths: Floats) -> Floats:
    """Return the factors that make counts the same for the same light, as pyASDReader has them.

    The first detector has an integration time, and the two others have gains.
    """
    (milliseconds,) = file.fields("I", 390)
    gain_1, gain_2, splice_1, splice_2 = file.fields("HH4xff", 436)
    factors = np.full(len(wavelengths), 1 / (milliseconds or 1))
    for splice, gain in ((splice_1, gain_1), (splice_2, gain_2)):
        if splice > 0 and gain:  # else the instrument lacks that detector
            factors[wavelengths > splice] = gain / _UNIT_GAIN
    return factors
