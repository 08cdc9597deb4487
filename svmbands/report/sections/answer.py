"""The answer for all classes: its headline, the kept bands on the spectra, and the curve."""

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import Assessment, Curve, FilterResult
from svmbands.core.arrays import Tree
from svmbands.core.bands import Bands
from svmbands.core.notice import Notice
from svmbands.report.answer.built import what_a_built_sensor_gets, what_it_needs
from svmbands.report.answer.headline import (
    checks,
    fewer_bands,
    other_sets,
    page_headline,
    what_to_keep,
)
from svmbands.report.answer.wording import Wording
from svmbands.report.colours import ACCENT, GREY, INK, PALE
from svmbands.report.figures.font import legible
from svmbands.report.figures.style import (
    HALF_WIDTH,
    count_axis,
    draw_class_means,
    mark_bands,
    new_figure,
    shade_filters,
    spectral_axis,
    styled,
)
from svmbands.report.order import Order, set_title
from svmbands.report.results import Results
from svmbands.report.section import Drawings, Section

_WARM = "#bb5566"  # for filters
_NOTABLE = 0.05  # the share of test spectra that may be taken for the backdrop without a warning
_MOST_NAMED = 8  # classes in the legend; the section on the data has every colour


class AnswerSection(Section):
    """The section that gives the shared bands, and what the stored model achieves."""

    name = "answer"
    is_folded = False

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self.title = "One sensor for all" if results.pairs_lead else "Answer"

    def is_present(self) -> bool:
        """Return whether there is a result for the shared bands."""
        return self.results.has("shared")

    def summary(self) -> Tree:
        """Return `shared`, with the bands, their figures, the curve and any smaller set."""
        shared, fewest = self.results.shared, None
        if shared.fewest:
            kept, figure = shared.fewest
            key = self.results.wording.key
            fewest = {"kept": kept + 1, key: figure.value, "interval": figure.interval}
        keys = {"curve": _curve_summary(shared.curve), "fewest": fewest}
        return {"shared": self.results.keys.of_bands(shared) | keys}

    def notices(self) -> list[Notice]:
        """Return a warning if the stored model takes many test spectra for the backdrop."""
        return _backdrop_notices(self.results.stored_set)

    def figures(self) -> Drawings:
        """Return the drawings of the kept bands on the spectra, and of the curve."""
        results = self.results
        return {
            "spectra": lambda: spectra_overview(results.data_to_draw, results.order),
            "curve": lambda: curve_figure(
                self.data,
                results.shared.curve,
                results.filters,
                results.order,
                results.wording,
            ),
        }

    def context(self, summary: Tree) -> Tree:
        """Return the answer's sentences and checks, and what its slider needs."""
        return slider_context(self.data.bands) | {
            "headline": page_headline(summary),
            "checks": checks(summary),
            "other_sets": other_sets(summary),
            "fewer_bands": fewer_bands(summary, is_in_headline=self.results.pairs_lead),
            "what_to_keep": what_to_keep(summary),
            "what_a_built_sensor_gets": what_a_built_sensor_gets(summary),
            "what_it_needs": what_it_needs(summary),
            "allowed_loss": self.results.shared.curve.allowed_loss,
        }


def _backdrop_notices(stored_set: Assessment) -> list[Notice]:
    lost = stored_set.stored.backdrop
    message = (
        f"In these bands, {100 * lost:.0f} % of the test spectra look like the backdrop, and are "
        "left out of a map. Keep more bands, or use a backdrop of another colour."
    )
    return [Notice("backdrop-alike", message)] if lost > _NOTABLE else []


def _curve_summary(curve: Curve) -> Tree:
    return {
        "counts": curve.counts,
        "kept": [point.filters.support + 1 for point in curve.points.values()],
        "chosen": curve.chosen,
        "intervals": curve.intervals,
        "evenly_spaced": curve.evenly_spaced,
        "all_bands": curve.all_bands,
        "best_full": curve.best_full,
    }


def slider_context(bands: Bands) -> Tree:
    """Return each band's place along the strip of the slider that picks a number of bands."""
    positions = bands.positions
    places = 100 * (positions - positions.min()) / (np.ptp(positions) or 1)
    return {
        "places": places.round(2).tolist(),  # of each band along the slider's strip, in %
    }


@styled
def spectra_overview(data: DatasetSummary, order: Order) -> Figure:
    """Return the figure of the mean spectra, with the kept bands or filters shaded."""
    figure = new_figure(3.1, data.note, HALF_WIDTH)
    axes = figure.subplots()
    draw_class_means(axes, data)
    if order.filters.response is None:
        mark_bands(axes, data.bands, order.filters.support, shaded=True)
    else:
        shade_filters(axes, order.filters.channels(data.bands))
        spectral_axis(axes, data.bands)
    if 1 < len(data.classes) <= _MOST_NAMED:
        figure.legend(loc="outside lower center", ncols=3, columnspacing=1, fontsize=8)
    return figure


@styled
def curve_figure(
    data: DatasetSummary,
    curve: Curve,
    filter_result: FilterResult | None,
    order: Order,
    words: Wording,
) -> Figure:
    """Return the figure of the cross-validated accuracy or error by the number of bands."""
    scale = words.axis_scale
    figure = new_figure(3.1, data.note, HALF_WIDTH)
    axes = figure.subplots()

    def draw(counts: list[int], scores: list[float], style: str, ink: str, name: str) -> None:
        if scores:
            axes.plot(counts, scale * np.array(scores), style, c=ink, ms=3.2, lw=1.1, label=name)

    low, high = scale * np.array(curve.intervals).T
    axes.fill_between(curve.counts, low, high, color=ACCENT, alpha=0.15, lw=0)
    draw(curve.counts, curve.chosen, "o-", ACCENT, "Chosen bands")
    draw(curve.counts, curve.evenly_spaced, "s--", GREY, "Evenly spaced")
    counts = set(curve.counts)
    if filter_result:
        filters, title = filter_result.curve, set_title(filter_result.sets[0])
        draw(filters.counts, filters.designed, "D-", _WARM, title)
        draw(filters.counts, filters.even, "^--", _WARM, "Equal bins")
        counts.update(filters.counts)
    axes.axhline(scale * curve.best_full, c=INK, lw=0.8, ls=":", label="All bands")
    axes.axvline(len(order.filters), c=PALE, lw=5, zorder=0)
    count_axis(axes, sorted(counts), most_labels=17)
    if filter_result:
        axes.set_xlabel("Number of bands or filters")
    axes.set_ylabel(legible(words.label(f"Cross-validated {words.measure}")))
    if words.against_pls:
        axes.axhline(
            curve.all_bands, c=INK, lw=0.8, ls="-.", label=f"{words.against_pls}, all bands"
        )
        axes.set_ylim(bottom=0)
    figure.legend(loc="outside lower center", ncols=3, columnspacing=1, fontsize=8)
    return figure
