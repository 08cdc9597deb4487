"""The stored model."""

from dataclasses import dataclass

from svmbands.core.bands import Bands
from svmbands.core.filters import Filters
from svmbands.core.provenance import Reading
from svmbands.core.version import __version__
from svmbands.sensor.heads.base import Head


@dataclass(frozen=True, eq=False)
class SensorModel:
    """An instrument that has only `filters`, and the `head` that reads their outputs."""

    bands: Bands
    filters: Filters
    head: Head
    simulated: bool
    reading: Reading
    centre_error: float = 0.0  # by which a built sensor's centres may be off, in the bands' unit
    version: str = __version__
