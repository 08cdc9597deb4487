"""Accuracy against the number of bands."""

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import FilterResult, SharedResult
from svmbands.core.arrays import Tree
from svmbands.report.figures.style import count_axis, new_figure, styled
from svmbands.report.look import ACCENT, GREY, INK
from svmbands.report.order import Order
from svmbands.report.section import Drawings, Section

_WARM = "#bb5566"  # for filters


class CurveSection(Section):
    name = "curve"
    menu = "Number of bands"

    def summary(self) -> Tree:
        curve = self.results.shared.curve
        keys = {
            "counts": curve.counts,
            "chosen": curve.chosen,
            "intervals": curve.intervals,
            "evenly_spaced": curve.evenly_spaced,
            "all_bands": curve.all_bands,
            "best_full": curve.best_full,
        }
        return {"shared": {"curve": keys}}

    def figures(self) -> Drawings:
        results = self.results
        return {"curve": lambda: curve_figure(self.data, results.shared, results.filters)}


@styled
def curve_figure(
    data: DatasetSummary, shared: SharedResult, filters: FilterResult | None
) -> Figure:
    figure = new_figure(3.5 if filters else 3.3, data.note)
    curve = shared.curve
    axes = figure.subplots()
    low, high = 100 * np.array(curve.intervals).T
    axes.fill_between(
        curve.counts, low, high, color=ACCENT, alpha=0.15, lw=0, label="95 % interval"
    )
    axes.plot(
        curve.counts, 100 * np.array(curve.chosen), "o-", c=ACCENT, ms=3.5, label="Chosen bands"
    )
    even = 100 * np.array(curve.evenly_spaced)
    axes.plot(curve.counts, even, "s--", c=GREY, ms=3, lw=1, label="Evenly spaced bands")
    if filters:
        counts = filters.curve.counts
        designed = filters.curve.designed
        bins = filters.curve.even
        axes.plot(
            counts,
            100 * np.array(bins),
            "^--",
            c=_WARM,
            mfc="white",
            ms=4,
            lw=1,
            label="Equal bins",
        )
        if designed:
            axes.plot(
                counts, 100 * np.array(designed), "D-", c=_WARM, ms=3.5, label="Designed filters"
            )
    axes.axhline(100 * curve.best_full, c=INK, lw=0.8, ls=":", label="Best on all bands")
    kept = len(Order.of(shared, filters).filters)
    axes.axvline(kept, c=INK, lw=0.8, label=f"Kept: {kept}")
    count_axis(axes, sorted({*curve.counts, *(filters.curve.counts if filters else [])}))
    if filters:
        axes.set_xlabel("Number of bands or filters")
    axes.set_ylabel("Cross-validated balanced accuracy (%)")
    axes.set_title("Sensor accuracy against the number of bands")
    figure.legend(loc="outside lower center", ncols=4 if filters else 5, columnspacing=1)
    return figure
