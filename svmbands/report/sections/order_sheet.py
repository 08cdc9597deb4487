"""The stored model's filters or bands: the order sheet, and their figure."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import FilterSet
from svmbands.core.arrays import Floats, Ints, Tree
from svmbands.core.bands import gaussian
from svmbands.core.coverage import segments
from svmbands.core.filters import Filters
from svmbands.report.colours import ACCENT, shorten
from svmbands.report.figures.font import legible
from svmbands.report.figures.style import (
    broken_line,
    draw_class_means,
    new_figure,
    shade_filters,
    spectral_axis,
    styled,
)
from svmbands.report.order import Order, set_title
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import band_cells, marked_csv
from svmbands.tasks.spectrum.results import RebuiltSet

_MOST_NAMED = 20  # classes in the legend; more would crowd out the plot
_ACROSS = np.linspace(-1.5, 1.5, 41)  # widths from a band's centre


class OrderSheetSection(Section):
    """The section that gives the stored model's bands or filters as a maker needs them."""

    name = "order_sheet"

    title = "The kept bands as filters"

    def is_present(self) -> bool:
        """Return whether there are shared bands, or bands that rebuild the spectrum."""
        return self.results.has("shared") or self.results.has("rebuilt")

    @property
    def is_shown(self) -> bool:
        """Return True, unless the section that compares sets of filters shows the order sheet."""
        return self.results.has_several or not self.results.has("filters")

    def tables(self) -> dict[str, str]:
        """Return the order sheet, and the table of each filter's weight on each band."""
        return {
            "filters": order_sheet(self.data, self.results.order),
            "filter_curves": filter_curves_table(self.data, self.results.order),
        }

    def figures(self) -> Drawings:
        """Return the drawings of the stored filters, and of the compared sets' passbands."""
        results = self.results
        return {
            "filters": lambda: filters_figure(results.data_to_draw, results.order),
            "passbands": lambda: passbands_figure(results.data_to_draw, results.compared_sets),
        }

    def context(self, summary: Tree) -> Tree:
        """Return the rows of the order sheet."""
        return {"order": self.results.order.rows(self.data.bands)}


def order_sheet(data: DatasetSummary, order: Order) -> str:
    """Return the order sheet as a CSV table, with a row for each filter."""
    rows = order.rows(data.bands)
    return marked_csv(data, " ".join(rows[0]), [list(row.values()) for row in rows])


def filter_curves_table(data: DatasetSummary, order: Order) -> str:
    """Return a CSV table of weights, with a row for each band and a column for each filter.

    A filter's output is the sum of the bands, each times its weight.
    """
    weights = order.filters.matrix(data.bands.count).T
    names = " ".join(f"filter_{place + 1}" for place in range(len(order.filters)))
    rows = [[*band_cells(data, band), *band_weights] for band, band_weights in enumerate(weights)]
    return marked_csv(data, f"band centre unit {names}", rows)


@styled
def filters_figure(data: DatasetSummary, order: Order) -> Figure:
    """Return the mean spectra above the responses of the stored model's filters."""
    bands, channels = data.bands, order.filters.channels(data.bands)
    named = 1 < len(data.classes) <= _MOST_NAMED
    figure = new_figure(4.1 + 0.16 * named * (len(data.classes) // 4), data.note)
    above, below = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    draw_class_means(above, data)
    shade_filters(above, channels)
    _draw_responses(below, data, order.filters)
    # Single bands keep their own numbers, and other filters have those of the order sheet.
    are_bands = order.filters.response is None
    numbers = 1 + (order.filters.support if are_bands else np.arange(len(order.filters)))
    _number_filters(below, channels.positions, numbers, float(np.ptp(bands.positions)))
    spectral_axis(below, bands)
    below.set(ylim=(0, 1.3), yticks=[0, 0.5, 1], ylabel="Response")
    if named:
        figure.legend(loc="outside lower center", ncols=4, columnspacing=1)
    return figure


@styled
def passbands_figure(data: DatasetSummary, sets: Sequence[FilterSet | RebuiltSet]) -> Figure:
    """Return the mean spectra above a row of passbands for our set, and for each given one."""
    shown = [sets[0], *(each for each in sets if each.is_given)]
    figure = new_figure(2.5 + 0.55 * len(shown), data.note)
    heights = (2.1, *[0.45] * len(shown))
    above, *rows = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    draw_class_means(above, data)
    shade_filters(above, shown[0].filters.channels(data.bands))
    for number, (axes, each) in enumerate(zip(rows, shown, strict=True)):
        _draw_responses(axes, data, each.filters)
        title = legible(shorten(set_title(each), 18), f"Set {number}")
        axes.set(ylim=(0, 1.1), yticks=[])
        axes.set_ylabel(title, rotation=0, ha="right", va="center")
    spectral_axis(rows[-1], data.bands)
    return figure


def _draw_responses(axes: Axes, data: DatasetSummary, filters: Filters) -> None:
    """Draw each filter's response on the used bands, with a peak of 1."""
    bands, channels = data.bands, filters.channels(data.bands)
    used = np.flatnonzero(np.isfinite(data.means[0]))
    parts = segments(bands, used)
    rows = filters.matrix(bands.count)[:, used]
    for row, centre, width in zip(rows, channels.positions, channels.response_widths, strict=True):
        if np.count_nonzero(row) == 1:
            x, y = centre + width * _ACROSS, gaussian(_ACROSS, 0, 1)
        else:
            x = broken_line([part.positions for part in parts])
            y = broken_line([row[part.columns] / np.diff(part.edges) for part in parts])
        axes.fill_between(x, y / np.nanmax(y), color=ACCENT, alpha=0.15, lw=0)
        axes.plot(x, y / np.nanmax(y), c=ACCENT, lw=0.9)


def _number_filters(axes: Axes, centres: Floats, numbers: Ints, span: float) -> None:
    """Write each filter's number above its centre, unless it would overlap another."""
    last = -np.inf
    for place in np.argsort(centres, kind="stable"):
        if centres[place] - last > 0.009 * span * len(f"{numbers[place]} "):
            last = centres[place]
            axes.text(last, 1.07, str(numbers[place]), ha="center", size=7.5)
