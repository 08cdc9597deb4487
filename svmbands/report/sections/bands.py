"""The shared bands, each with the region that serves as well, and how often that was chosen."""

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import BandSet, PairResult
from svmbands.core.arrays import Tree
from svmbands.report.answer.words import counted_noun
from svmbands.report.figures.style import new_figure, spectral_axis, styled
from svmbands.report.look import ACCENT, INK, PALE
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import band_cells, marked_csv, pair_names


class BandsSection(Section):
    name = "bands"
    title = "Bands"
    is_folded = False

    def summary(self) -> Tree:
        shared, tolerance = self.results.shared, self.results.shared.curve.tolerance
        near = self.data.bands.near(shared.stability.picks)
        regions = []
        for each in shared.substitutes:
            region = sorted([each.band, *each.as_good(tolerance)])
            chosen = near[:, region].any(axis=1).sum()
            regions.append({"band": each.band + 1, "bands": np.add(region, 1), "chosen": chosen})
        return {"shared": {"regions": regions, "single_band": self._single_band()}}

    def _single_band(self) -> Tree | None:
        if self.results.shared.single_band is None:
            return None
        band, figure = self.results.shared.single_band
        key = self.results.wording.key
        return {"band": band + 1, key: figure.value, "interval": figure.interval}

    def tables(self) -> dict[str, str]:
        return {"bands": bands_table(self.data, self.results.pairs, self.results.shared)}

    def figures(self) -> Drawings:
        return {"stability": lambda: stability_figure(self.data, self.results.shared)}


@styled
def stability_figure(data: DatasetSummary, shared: BandSet) -> Figure:
    figure = new_figure(2.9, data.note)
    stability = shared.stability
    positions = data.bands.positions
    axes = figure.subplots()
    points = 400 * data.bands.spacing / (np.ptp(positions) + 2 * data.bands.spacing)
    region = f"Any band within {data.bands.reach} of it"
    axes.vlines(positions, 0, 100 * stability.by_region, PALE, lw=points, label=region)
    width = max(1.2, 0.5 * points)
    axes.vlines(positions, 0, 100 * stability.by_band, ACCENT, lw=width, label="This band")
    axes.plot(positions[shared.kept], [106] * len(shared.kept), "v", c=INK, ms=4, label="Kept")
    spectral_axis(axes, data.bands)
    axes.set(ylim=(0, 110), ylabel=f"Chosen in {len(stability.picks)} {stability.source} (%)")
    axes.set_title(
        f"Stability of the {counted_noun(len(shared.kept), 'band')} to build a sensor from"
    )
    legend = figure.legend(loc="outside lower center", ncols=3)
    for line in legend.get_lines():
        line.set_linewidth(5)
    return figure


def bands_table(data: DatasetSummary, pairs: list[PairResult], shared: BandSet) -> str:
    """A shared band's stability is within the shared set; another's is its best in any pair."""
    rows = []
    for band in np.unique(np.concatenate([shared.kept, *(pair.kept for pair in pairs)])):
        served = [pair for pair in pairs if band in pair.kept]
        own = [shared.stability] if band in shared.kept else [pair.stability for pair in served]
        rows.append(
            [
                *band_cells(data, band),
                band in shared.kept,
                max(stability.by_band[band] for stability in own),
                max(stability.by_region[band] for stability in own),
                "; ".join(" vs ".join(pair_names(data, pair)) for pair in served),
            ]
        )
    return marked_csv(data, "band centre unit shared stability region_stability pairs", rows)
