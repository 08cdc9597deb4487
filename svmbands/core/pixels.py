"""Labelled pixels: what every kind of input is turned into."""

from dataclasses import dataclass, replace

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class PixelSet:
    spectra: Floats  # pixels × the bands in `used`
    used: Ints  # indices into the run's bands
    label: Ints  # indices into the run's classes
    source: Ints  # indices into `sources`
    row: Ints
    column: Ints
    sources: list[str]
    group: Ints | None = None  # a table's own grouping
    # For gases: sources × bands × bands, of each cube's plume-free residuals.
    covariances: Floats | None = None

    def take(self, rows: Ints | Bools) -> "PixelSet":
        return replace(
            self,
            spectra=self.spectra[rows],
            label=self.label[rows],
            source=self.source[rows],
            row=self.row[rows],
            column=self.column[rows],
            group=None if self.group is None else self.group[rows],
        )

    def on_bands(self, used: Ints) -> "PixelSet":
        columns = np.searchsorted(self.used, used)
        moments = self.covariances
        return replace(
            self,
            spectra=self.spectra[:, columns],
            used=used,
            covariances=None if moments is None else moments[:, columns][:, :, columns],
        )


def join(parts: list[PixelSet]) -> PixelSet:
    """Pixel sets from different sources as one, on the bands that all of them use."""
    if len(parts) == 1:
        return parts[0]
    used = parts[0].used
    for part in parts:
        used = np.intersect1d(used, part.used)
    parts = [part.on_bands(used) for part in parts]
    firsts = np.cumsum([0, *(len(part.sources) for part in parts[:-1])])
    moments = [part.covariances for part in parts if part.covariances is not None]
    return PixelSet(
        spectra=np.concatenate([part.spectra for part in parts]),
        used=used,
        label=np.concatenate([part.label for part in parts]),
        source=np.concatenate([p.source + first for p, first in zip(parts, firsts, strict=True)]),
        row=np.concatenate([part.row for part in parts]),
        column=np.concatenate([part.column for part in parts]),
        sources=[source for part in parts for source in part.sources],
        covariances=np.concatenate(moments) if moments else None,
    )
