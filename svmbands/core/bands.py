"""The spectral axis that every result carries."""

from dataclasses import dataclass

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.units import Unit, convert, unit_symbol


@dataclass(frozen=True, eq=False)
class Bands:
    """All bands of a run, in the order of its first file. Band numbers are indices plus 1."""

    count: int
    centres: Floats | None = None
    unit: Unit | None = None

    @property
    def positions(self) -> Floats:
        """The centres, or the band numbers where the files give none."""
        return np.arange(1.0, self.count + 1) if self.centres is None else self.centres

    def describe(self, indices: Ints | list[int]) -> str:
        numbers = ", ".join(str(index + 1) for index in indices)
        if self.centres is None:
            return numbers
        centres = ", ".join(f"{self.centres[index]:.5g}" for index in indices)
        return f"{numbers} ({f'{centres} {unit_symbol(self.unit)}'.strip()})"

    def span(self) -> str:
        if self.centres is None:
            return f"{self.count} bands without wavelengths"
        ends = f"{self.centres[0]:.6g} to {self.centres[-1]:.6g} {unit_symbol(self.unit)}"
        return f"{self.count} bands from {ends.strip()}"

    def locate(self, wanted: Ints, other: "Bands") -> Ints:
        """Where each wanted band lies among the bands of `other`, or -1 if it is not there."""
        if self.centres is None or other.centres is None:
            return wanted if other.count == self.count else np.full(len(wanted), -1)
        # A tenth of the spacing allows for rounding in headers, and never admits a neighbour.
        gaps = np.diff(np.unique(self.centres))
        tolerance = 0.1 * np.median(gaps) if len(gaps) else 1e-3 * abs(self.centres[0])
        theirs = convert(other.centres, other.unit, self.unit)
        if other.count == self.count:
            for order in (np.arange(self.count), np.arange(self.count)[::-1]):
                if np.abs(theirs[order] - self.centres).max() <= tolerance:
                    return order[wanted]
        found = np.full(len(wanted), -1)
        for place, centre in enumerate(self.centres[wanted]):
            distance = np.abs(theirs - centre)
            nearest = int(distance.argmin())
            ours = np.abs(self.centres - theirs[nearest])
            if distance[nearest] <= tolerance and ours[wanted[place]] <= ours.min():
                found[place] = nearest
        return found
