"""The stored model's filters or bands: the order sheet, and their figure."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from svmbands.analysis.dataset import DatasetSummary
from svmbands.core.arrays import Floats, Tree
from svmbands.core.bands import gaussian
from svmbands.core.coverage import segments
from svmbands.report.figures.style import broken_line, class_name, new_figure, spectral_axis, styled
from svmbands.report.look import ACCENT, PALE, colour, shorten
from svmbands.report.order import Order
from svmbands.report.results import Results
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import band_cells, marked_csv

_MOST_NAMED = 20  # classes in the legend; more would crowd out the plot
_ACROSS = np.linspace(-1.5, 1.5, 41)  # widths from a band's centre


class OrderSheetSection(Section):
    name = "order_sheet"

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self.menu = "" if results.has("filters") else "Filters"  # else the sets' section shows it

    def tables(self) -> dict[str, str]:
        return {
            "filters": order_sheet(self.data, self.results.order),
            "filter_curves": filter_curves_table(self.data, self.results.order),
        }

    def figures(self) -> Drawings:
        return {"filters": lambda: filters_figure(self.data, self.results.order)}

    def context(self, summary: Tree) -> Tree:
        return {"order": self.results.order.rows(self.data.bands)}


def order_sheet(data: DatasetSummary, order: Order) -> str:
    rows = order.rows(data.bands)
    return marked_csv(data, " ".join(rows[0]), [list(row.values()) for row in rows])


def filter_curves_table(data: DatasetSummary, order: Order) -> str:
    """A filter's output is the sum of the bands, each times its weight."""
    weights = order.filters.matrix(data.bands.count).T
    names = " ".join(f"filter_{place + 1}" for place in range(len(order.filters)))
    rows = [[*band_cells(data, band), *own] for band, own in enumerate(weights)]
    return marked_csv(data, f"band centre unit {names}", rows)


@styled
def filters_figure(data: DatasetSummary, order: Order) -> Figure:
    bands = data.bands
    channels = order.filters.channels(data.bands)
    labels = [label for label in range(len(data.classes)) if label != data.clear_class]
    named = len(labels) <= _MOST_NAMED
    figure = new_figure(4.1 + 0.16 * named * (len(labels) // 4), data.note)
    above, below = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    used = np.flatnonzero(np.isfinite(data.means[0]))
    parts = segments(bands, used)
    positions = broken_line([part.positions for part in parts])
    dots = ".-" if any(len(part.columns) == 1 for part in parts) else "-"
    for label in labels:
        means = broken_line([data.means[label, used[part.columns]] for part in parts])
        above.plot(
            positions, means, dots, c=colour(label), lw=1, ms=3, label=class_name(data, label)
        )
    rows = order.filters.matrix(bands.count)[:, used]
    for row, centre, width in zip(rows, channels.positions, channels.response_widths, strict=True):
        above.axvspan(
            centre - width / 2, centre + width / 2, color=PALE, alpha=0.6, lw=0.5, zorder=0
        )
        if np.count_nonzero(row) == 1:
            x, y = centre + width * _ACROSS, gaussian(_ACROSS, 0, 1)
        else:
            x = positions
            y = broken_line([row[part.columns] / np.diff(part.edges) for part in parts])
        below.fill_between(x, y / np.nanmax(y), color=ACCENT, alpha=0.15, lw=0)
        below.plot(x, y / np.nanmax(y), c=ACCENT, lw=0.9)
    _number_filters(below, channels.positions, float(np.ptp(bands.positions)))
    spectral_axis(below, bands)
    below.set(ylim=(0, 1.3), yticks=[0, 0.5, 1], ylabel="Response")
    above.set_ylabel(data.mean_label)
    above.set_title(f"{shorten(order.title)}, shaded from half peak to half peak")
    if named:
        figure.legend(loc="outside lower center", ncols=4, columnspacing=1)
    return figure


def _number_filters(axes: Axes, centres: Floats, span: float) -> None:
    """As on the order sheet, leaving out any number that would overlap another."""
    last = -np.inf
    for place in np.argsort(centres, kind="stable"):
        if centres[place] - last > 0.009 * span * len(f"{place + 1} "):
            axes.text(last := centres[place], 1.07, str(place + 1), ha="center", size=7.5)
