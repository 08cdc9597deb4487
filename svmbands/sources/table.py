"""The `table` input: a spectrum in each row."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import Settings
from svmbands.core.bands import Bands
from svmbands.core.pixels import PixelSet
from svmbands.core.provenance import FileCount, Provenance
from svmbands.core.seeds import lottery
from svmbands.io.table import read_table
from svmbands.preprocess.quality import has_data, live_bands
from svmbands.selection.sampling import first_of_each_class
from svmbands.sources.base import Input, chosen_classes, require_every_class
from svmbands.sources.files import FileRef, Stamp, checksums, stamps, usable_bands
from svmbands.sources.paths import expand_one, natural_key


@dataclass(frozen=True)
class TableSource:
    """A table, with the headings of its class and group columns."""

    ref: FileRef
    label: str
    group: str | None
    unit: str | None

    @property
    def stamps(self) -> list[Stamp]:
        return self.ref.stamps

    def labelled_pixels(
        self, classes: list[str], bands: Bands, exclude: list[int], max_pixels: int
    ) -> PixelSet:
        name, numbers = self.ref.file, {each: number for number, each in enumerate(classes)}
        table = read_table(Path(self.ref.path), label=self.label, group=self.group, unit=self.unit)
        label = np.array([numbers.get(each, -1) for each in table.labels])
        used = usable_bands(live_bands(table.spectra[label >= 0]), exclude, name)
        spectra, zeros = table.spectra[:, used], np.zeros(len(label), dtype=int)
        rows = np.flatnonzero((label >= 0) & has_data(spectra))
        counts = np.bincount(label[rows], minlength=len(classes)).tolist()
        found = dict(zip(classes, counts, strict=True))
        require_every_class(found, name)
        files = [FileCount(name, len(rows), int((label >= 0).sum()) - len(rows))]
        provenance = Provenance(used, checksums([self.ref]), [], files, found)
        group = None if table.groups is None else np.unique(table.groups, return_inverse=True)[1]
        # Not the line in the file, which a title or an empty row would change.
        place = np.arange(len(label))
        rows = rows[np.argsort(lottery(place[rows], 0))]
        rows = np.sort(rows[first_of_each_class(label[rows], max_pixels)])
        return PixelSet(spectra, label, zeros, table.rows, zeros, place, provenance, group).take(
            rows
        )


def check(settings: Settings, folder: Path, output: Path, mistakes: Mistakes) -> Input:
    table = settings.table
    assert table is not None
    found = Input("surface", ("group", "pixel") if table.group else ("pixel",), "band")
    with mistakes.under("table"):
        name, path = expand_one(table.file, folder)
        content = read_table(path, label=table.label, group=table.group, unit=table.unit)
        names = sorted(set(content.labels), key=natural_key)
        ref = FileRef(name, str(path), None, stamps((path,)))
        classes = chosen_classes("table", names, table.ignore, mistakes)
        live = live_bands(content.spectra[np.isin(content.labels, classes)])
        return replace(
            found,
            classes=classes,
            bad=np.flatnonzero(~live).tolist(),
            bands=Bands(content.spectra.shape[1], content.wavelengths, content.unit),
            sources={"table": TableSource(ref, table.label, table.group, table.unit)},
        )
    return found
