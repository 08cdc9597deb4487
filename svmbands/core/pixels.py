"""Labelled pixels: what every kind of input is turned into."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.provenance import Provenance
from svmbands.core.seeds import identify
from svmbands.errors import InputError

BACKDROP = -1  # the label of pixels around a specimen, which the split sets aside


@dataclass(frozen=True, eq=False)
class BackgroundSample:
    """Some of one cube's plume-free pixels."""

    file: int
    residual: Floats  # pixels × bands, without the background
    signal: Floats  # the same pixels with it
    row: Ints
    column: Ints
    is_test: Bools
    covariance: Floats  # of the cube's plume-free residuals: noise and clutter
    stands_alone: bool = False  # no reference image was subtracted
    intruders: Floats | None = None  # the second moment of what was left out of the cube
    pooled: Floats | None = None  # the pooled residual about each pixel, or NaN
    is_table: bool = False  # the spectra are a point spectrometer's, and few

    def take(self, rows: Bools) -> "BackgroundSample":
        """Return the sample with only the pixels that `rows` marks."""
        if rows.all():
            return self
        names = ("residual", "signal", "row", "column", "is_test")
        pooled = None if self.pooled is None else self.pooled[rows]
        return replace(self, pooled=pooled, **{name: getattr(self, name)[rows] for name in names})

    def in_bands(self, bands: Ints) -> "BackgroundSample":
        """Return the sample with only these bands, in its pixels and in its moments."""
        residual = self.residual[:, bands]
        signal = self.signal[:, bands]
        square = np.ix_(bands, bands)
        intruders = None if self.intruders is None else self.intruders[square]
        moments = {"covariance": self.covariance[square], "intruders": intruders}
        pooled = None if self.pooled is None else self.pooled[:, bands]
        return replace(self, residual=residual, signal=signal, pooled=pooled, **moments)


@dataclass(frozen=True, eq=False)
class PixelSet:
    """Labelled spectra, with their places and groups."""

    spectra: Floats  # pixels × the bands in `provenance.used`
    label: Ints  # indices into the study's classes, or BACKDROP
    file: Ints  # indices into `provenance.files`
    row: Ints
    column: Ints
    place: Ints  # the pixel's number within its file, whichever others were kept
    provenance: Provenance
    # The number of the pixel's sample within the study, or of its region within its scene. In a
    # scene, -1 marks a lone point, and each lower number marks points drawn close together.
    group: Ints | None = None
    is_test: Bools | None = None  # where the input was split before its pixels were made
    clear: list[BackgroundSample] = field(default_factory=list)  # for gases
    part: Ints | None = None  # the part of its specimen's mask in which the pixel lies
    values: Floats | None = None  # pixels × quantities, with NaN where one was not measured

    @property
    def value(self) -> Floats | None:
        """Return the values of the first quantity, which is often the only one."""
        return None if self.values is None else self.values[:, 0]

    @property
    def identity(self) -> Ints:
        """Return a number for each pixel that depends only on its file and its place there."""
        return identify(self.file, self.place)

    def take(self, rows: Ints | Bools) -> "PixelSet":
        """Return the set with only these pixels. The provenance stays as it is."""
        return replace(self, **{name: getattr(self, name)[rows] for name in self._columns()})

    def plus(self, *others: "PixelSet") -> "PixelSet":
        """Return the set with the pixels of the others appended. All must share their files."""
        parts, joined = (self, *others), dict[str, Any]()
        for name in self._columns():
            joined[name] = np.concatenate([getattr(part, name) for part in parts])
        return replace(self, **joined)

    def _columns(self) -> list[str]:
        names = ("spectra", "label", "file", "row", "column", "place", "group", "is_test")
        return [name for name in (*names, "part", "values") if getattr(self, name) is not None]


def join(parts: list[PixelSet]) -> PixelSet:
    """Return the pixels of several sources as one set, on the bands that all of them use."""
    origins = [part.provenance for part in parts]
    used = reduce(np.intersect1d, (origin.used for origin in origins))
    if not len(used):
        raise InputError("No band holds data in every cube. Check them with 'svmbands inspect'.")
    spectra, files, groups, clear = [], [], list[Ints](), []
    found, n_files = Counter[str](), 0
    for part in parts:
        columns = np.searchsorted(part.provenance.used, used)
        spectra.append(part.spectra[:, columns])
        files.append(part.file + n_files)
        clear += [replace(each.in_bands(columns), file=each.file + n_files) for each in part.clear]
        n_files += len(part.provenance.files)
        found.update(part.provenance.found)
        if part.group is not None:
            groups.append(part.group)
    provenance = Provenance(
        used=used,
        checksums={name: value for each in origins for name, value in each.checksums.items()},
        notices=[notice for each in origins for notice in each.notices],
        files=[file for each in origins for file in each.files],
        found=dict(found),
        previews={name: value for each in origins for name, value in each.previews.items()},
        thumbnails={name: value for each in origins for name, value in each.thumbnails.items()},
        specimens=[specimen for each in origins for specimen in each.specimens],
        mask_previews=[preview for each in origins for preview in each.mask_previews],
        names=[cells for each in origins for cells in each.names],
        empty_bands={name: empty for each in origins for name, empty in each.empty_bands.items()},
        dropped=[name for each in origins for name in each.dropped],
        passed_over=[item for each in origins for item in each.passed_over],
        faults=[fault for each in origins for fault in each.faults],
        steps={name: steps for each in origins for name, steps in each.steps.items()},
    )
    sides = [part.is_test for part in parts if part.is_test is not None]
    materials = [part.part for part in parts if part.part is not None]
    values = [part.values for part in parts if part.values is not None]
    return PixelSet(
        spectra=np.concatenate(spectra),
        label=np.concatenate([part.label for part in parts]),
        file=np.concatenate(files),
        row=np.concatenate([part.row for part in parts]),
        column=np.concatenate([part.column for part in parts]),
        place=np.concatenate([part.place for part in parts]),
        provenance=provenance,
        group=np.concatenate(groups) if groups else None,
        is_test=np.concatenate(sides) if sides else None,
        clear=clear,
        part=np.concatenate(materials) if materials else None,
        values=np.concatenate(values) if values else None,
    )
