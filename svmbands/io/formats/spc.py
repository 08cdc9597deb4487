"""Galactic SPC."""

import io
import logging
from pathlib import Path

import numpy as np
from spc_io.low_level.spc_raw import SpcRaw

from svmbands.io.metadata.centres import Centres
from svmbands.io.metadata.quantities import find_quantity
from svmbands.io.stored.binary import Binary
from svmbands.io.stored.spectrum import Spectrum, checked_spectrum, choose_block

_HEADER_BYTES, _SUBHEADER_BYTES, _LOG_AT = 512, 32, 248
_SEVERAL, _UNORDERED, _OWN_AXES, _LISTED_AXIS = 0x04, 0x08, 0x40, 0x80  # flags
_OPAQUE = 10  # an absorbance that no instrument measures
_FLOATS = -128  # in place of the exponent of whole numbers
# A Raman shift gets no unit, since it does not convert to a wavelength.
_AXES = {1: "cm-1", 2: "um", 3: "nm", 13: "Raman shift"}
_HEADINGS = {2: "absorbance", 10: "log(1/R)", 128: "transmittance", 129: "reflectance"}

logging.getLogger("spc_io").setLevel(logging.ERROR)  # it tells of the log, which is skipped


def read_spc(path: Path, block: int | str | None) -> Spectrum:
    file = Binary(path)
    flags, exponent, count, first, last, n_spectra, axis, kind = file.fields("BxxbIddIBB", 0)
    least = _SUBHEADER_BYTES + (0 if flags & _OWN_AXES else 2 * count)
    file.require_span(_HEADER_BYTES, n_spectra * least)
    content = bytearray(file.content)
    # The library fails on many a log, and on spectra in no order of time. Neither matters here.
    content[0], content[_LOG_AT : _LOG_AT + 4] = flags & ~_UNORDERED, bytes(4)
    spc = SpcRaw.from_bytes_io(io.BytesIO(content))
    own = spc.subs[choose_block(path, [""] * len(spc.subs), block)]
    values = np.array(own.yarray, dtype=float)
    if not flags & _SEVERAL and _FLOATS not in (exponent, own.header.subexp):
        values *= 2.0 ** (exponent - own.header.subexp)  # a lone spectrum has the file's exponent
    if flags & (_OWN_AXES | _LISTED_AXIS):
        positions = np.array(own.xarray if flags & _OWN_AXES else spc.xarray, dtype=float)
    else:
        positions = np.linspace(first, last, count)
    # Some programs leave the kind at absorbance, whatever they write.
    headings = (
        _AXES.get(axis, ""),
        _HEADINGS.get(kind, "") * bool(kind != 2 or np.median(values) < _OPAQUE),
    )
    return checked_spectrum(
        (path,), Centres(positions, headings[0]), values, find_quantity(headings[1]), headings
    )
