"""The shared bands, each with the region that serves as well, and how often that was chosen."""

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import BandSet, PairResult, SharedResult, Stability
from svmbands.core.arrays import Ints, Tree
from svmbands.report.colours import ACCENT, INK, PALE
from svmbands.report.figures.style import new_figure, spectral_axis, styled
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import band_cells, marked_csv, pair_names


class BandsSection(Section):
    """The section that lists each shared band with its region and its stability."""

    name = "bands"
    title = "Bands"
    is_folded = False

    @property
    def is_shown(self) -> bool:
        """Return whether there are shared bands to show."""
        return self.results.has("shared")

    def summary(self) -> Tree:
        """Return each shared band's region, and the best single band, under `shared`."""
        if not (shared := self.results.shared_if_any):
            return {}
        return {"shared": {"regions": band_regions([shared]), "single_band": self._single_band()}}

    def _single_band(self) -> Tree | None:
        if self.results.shared.single_band is None:
            return None
        band, figure = self.results.shared.single_band
        key = self.results.wording.key
        return {"band": band + 1, key: figure.value, "interval": figure.interval}

    def tables(self) -> dict[str, str]:
        """Return the table of the bands that the shared set or any pair keeps."""
        return {"bands": bands_table(self.data, self.results.pairs, self.results.shared_if_any)}

    def figures(self) -> Drawings:
        """Return the drawing of how often each band was chosen."""
        return {"stability": self._stability_figure}

    def _stability_figure(self) -> Figure:
        return stability_figure(self.data, self.results.shared.stability, self.results.shared.kept)


def band_regions(results: list[SharedResult]) -> list[Tree]:
    """Return each kept band's region, and how often the repeated choices of bands fell in it.

    A region is the kept band with its substitutes. A choice also counts if it holds a neighbour of
    one of those, unless that neighbour lies nearer to another kept band. `results` has a result for
    each quantity, and a substitute must serve them all.
    """
    shared = results[0]
    picks, bands = shared.stability.picks, shared.stability.bands
    numbers = np.arange(bands.count)
    to_nearest_kept = np.abs(numbers[:, None] - shared.kept).min(axis=1)
    regions = []
    for place, each in enumerate(shared.substitutes):
        region = sorted([each.band, *_serving_all(results, place)])
        distance = np.abs(numbers[:, None] - region).min(axis=1)
        counts_for_it = distance <= np.minimum(bands.reach, to_nearest_kept)
        chosen = picks[:, counts_for_it].any(axis=1).sum()
        regions.append({"band": each.band + 1, "bands": np.add(region, 1), "chosen": chosen})
    return regions


def _serving_all(results: list[SharedResult], place: int) -> set[int]:
    """Return those substitutes of the kept band at `place` that serve every quantity.

    Each is as good as the kept band for at least one quantity, and costs no quantity more than its
    tolerance.
    """
    as_good = set[int]()
    bearable = set(results[0].substitutes[place].costs)
    for result in results:
        options, tolerance = result.substitutes[place], result.curve.tolerance
        as_good.update(options.as_good(tolerance))
        bearable &= {band for band, cost in options.costs.items() if cost <= tolerance}
    return as_good & bearable


@styled
def stability_figure(data: DatasetSummary, stability: Stability, kept: Ints) -> Figure:
    """Return how often each band, and any near it, was chosen on other parts of the data."""
    figure = new_figure(2.9, data.note)
    positions = data.bands.positions
    axes = figure.subplots()
    points = 400 * data.bands.spacing / (np.ptp(positions) + 2 * data.bands.spacing)
    region = f"Any band within {data.bands.reach} of it"
    axes.vlines(positions, 0, 100 * stability.by_region, PALE, lw=points, label=region)
    width = max(1.2, 0.5 * points)
    axes.vlines(positions, 0, 100 * stability.by_band, ACCENT, lw=width, label="This band")
    axes.plot(positions[kept], [106] * len(kept), "v", c=INK, ms=4, label="Kept")
    spectral_axis(axes, data.bands)
    axes.set(ylim=(0, 110), ylabel=f"Chosen in {len(stability.picks)} {stability.source} (%)")
    legend = figure.legend(loc="outside lower center", ncols=3)
    for line in legend.get_lines():
        line.set_linewidth(5)
    return figure


def bands_table(data: DatasetSummary, pairs: list[PairResult], shared: BandSet | None) -> str:
    """Return a CSV table with a row for each band that the shared set or any pair keeps.

    A shared band's stability is that within the shared set. Any other band's is its highest among
    the pairs that keep it.
    """
    rows, sets = [], [*filter(None, [shared]), *pairs]
    for band in np.unique(np.concatenate([each.kept for each in sets])):
        served = [pair for pair in pairs if band in pair.kept]
        is_shared = shared is not None and band in shared.kept
        stabilities = [each.stability for each in (sets[:1] if is_shared else served)]
        rows.append(
            [
                *band_cells(data, band),
                is_shared,
                max(stability.by_band[band] for stability in stabilities),
                max(stability.by_region[band] for stability in stabilities),
                "; ".join(" vs ".join(pair_names(data, pair)) for pair in served),
            ]
        )
    return marked_csv(data, "band centre unit shared stability region_stability pairs", rows)
