"""What every format of tables returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands, Unit
from svmbands.io.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Table:
    """Rows × bands of spectra, with each row's class and group once a config names them."""

    spectra: Floats
    wavelengths: Floats
    unit: Unit | None
    others: Sheet  # the columns that are not bands
    files: tuple[Path, ...]
    simulated: bool = False
    usual_target: str = ""  # the column to predict, if the format has one
    labels: list[str] = field(default_factory=list)
    groups: list[str] | None = None
    values: Floats | None = None  # of a quantity

    @property
    def bands(self) -> Bands:
        return Bands(len(self.wavelengths), self.wavelengths, self.unit)

    @cached_property
    def rows(self) -> Ints:
        """Each row's line in the file, or else its number; from 1."""
        return np.array([row.line for row in self.others.rows])


@dataclass(frozen=True)
class TableRequest:
    """What is wanted of a table."""

    names: Sequence[str] = ()  # of columns that are no bands, whatever they look like
    fewest_bands: int = 2
    with_spectra: bool = True
