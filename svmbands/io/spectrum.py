"""Reading a reference spectrum in any format."""

from os import PathLike
from pathlib import Path

from svmbands.io.formats.registry import format_of
from svmbands.io.limits import reading
from svmbands.io.stored.spectrum import Spectrum


def read_spectrum(path: str | PathLike[str], *, block: int | str | None = None) -> Spectrum:
    """Read a reference spectrum.

    Parameters
    ----------
    path : str or path-like
        Columns in text or a workbook; ENVI, JCAMP-DX, HITRAN or FITS; or a file of ASD, OPUS,
        OMNIC, SPC, SVC or Spectral Evolution.
    block : int or str, optional
        The number (from 1) or the name of the spectrum, where the file holds several.

    Returns
    -------
    Spectrum
        With ``wavelengths``, ``values``, ``unit`` and ``quantity``, as the file gives them.

    Raises
    ------
    InputError
        If the file is missing, damaged or ambiguous.
    """
    path = Path(path)
    with reading(path, "a spectrum"):
        spectrum: Spectrum = format_of(path, "spectrum").reader("spectrum")(path, block)
    return spectrum
