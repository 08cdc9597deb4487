"""How often resamples choose each band."""

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import SharedResult
from svmbands.report.figures.style import band_count, new_figure, spectral_axis, styled
from svmbands.report.look import ACCENT, INK, PALE
from svmbands.report.section import Drawings, Section


class StabilitySection(Section):
    name = "stability"
    menu = "Stability"

    def figures(self) -> Drawings:
        return {"stability": lambda: stability_figure(self.data, self.results.shared)}


@styled
def stability_figure(data: DatasetSummary, shared: SharedResult) -> Figure:
    figure = new_figure(2.9, data.note)
    stability = shared.stability
    positions = data.bands.positions
    axes = figure.subplots()
    points = 400 * data.bands.spacing / (np.ptp(positions) + 2 * data.bands.spacing)
    region = f"Any band within {stability.reach} of it"
    axes.vlines(positions, 0, 100 * stability.by_region, PALE, lw=points, label=region)
    width = max(1.2, 0.5 * points)
    axes.vlines(positions, 0, 100 * stability.by_band, ACCENT, lw=width, label="This band")
    axes.plot(positions[shared.kept], [106] * len(shared.kept), "v", c=INK, ms=4, label="Kept")
    spectral_axis(axes, data.bands)
    axes.set(ylim=(0, 110), ylabel=f"Chosen in {stability.resamples} resamples (%)")
    axes.set_title(f"Stability of the {band_count(len(shared.kept))} that all classes share")
    legend = figure.legend(loc="outside lower center", ncols=3)
    for line in legend.get_lines():
        line.set_linewidth(5)
    return figure
