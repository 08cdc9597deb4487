"""A first look at the samples: their spectra, their principal components, and the odd ones."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.sample_views import MOST_NAMED, SampleViews
from svmbands.core.arrays import Floats, Tree
from svmbands.core.coverage import unbroken_runs
from svmbands.report.colours import GREY, INK, colour, shorten
from svmbands.report.figures.font import legible
from svmbands.report.figures.style import class_name, new_figure, spectral_axis, styled
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import marked_csv

_MOST_POINTS = 3000
_MOST_LABELLED = 8  # odd samples in the figure; the table under it has more
_MOST_IN_LEGEND = 20


class SamplesSection(Section):
    """The section on the samples' principal components, and the outliers that they show."""

    name = "samples"

    @property
    def title(self) -> str:  # type: ignore[override]
        """Return the title, which says how many samples are odd."""
        count = len(self._views.odd)
        return f"The samples, of which {count:,} {'is' if count == 1 else 'are'} odd"

    def is_present(self) -> bool:
        """Return whether the study has samples: a table's rows, or specimens."""
        return self.data.samples is not None

    def summary(self) -> Tree:
        """Return `samples`, with the explained variance, the limits and the oddest samples."""
        views = self._views
        odd = [
            {"name": views.names[n], "t2": views.t2[n], "q": views.q[n]}
            for n in views.odd[:MOST_NAMED]
        ]
        keys = {
            "explained": views.explained[: views.n_components],
            "t2_limit": views.t2_limit,
            "q_limit": views.q_limit,
            "odd": odd,
            "odd_count": len(views.odd),
            "dropped": self.data.provenance.dropped,
        }
        return {"samples": keys}

    def tables(self) -> dict[str, str]:
        """Return the table of each sample's first two scores, Hotelling's T² and Q residual."""
        views = self._views
        figures = np.column_stack([views.scores, views.t2, views.q]).tolist()
        columns = zip(views.names, figures, views.is_odd.tolist(), strict=True)
        rows = [[name, *sample_figures, is_odd] for name, sample_figures, is_odd in columns]
        return {"components": marked_csv(self.data, "sample pc1 pc2 t2 q odd", rows)}

    def figures(self) -> Drawings:
        """Return the drawing of the samples' spectra, scores and distances."""
        return {"samples": lambda: samples_figure(self.data, self._views)}

    @property
    def _views(self) -> SampleViews:
        assert self.data.samples is not None
        return self.data.samples


@styled
def samples_figure(data: DatasetSummary, views: SampleViews) -> Figure:
    """Return the spectra above their first two principal components, and Q against T².

    Hotelling's T² is a sample's distance within the leading components, and Q is the sum of squares
    that they leave.
    """
    has_legend = data.has_classes and len(data.classes) <= _MOST_IN_LEGEND
    figure = new_figure(5.2 + has_legend * 0.17 * (len(data.classes) // 4), data.note)
    panels = figure.subplot_mosaic([["spectra", "spectra"], ["scores", "distances"]])
    if views.value is None:
        colours = to_rgba_array(list(map(colour, range(len(data.classes)))))[views.label]
    else:
        limits = Normalize(*np.nanquantile(views.value, [0, 1]))
        scale = ScalarMappable(limits, colormaps["viridis"].with_extremes(bad=GREY))
        colours = scale.to_rgba(views.value)
        label = legible(shorten(data.classes[0], 30))
        figure.colorbar(scale, ax=panels["spectra"], label=label, pad=0.01)
    if has_legend:
        labels = range(len(data.classes))
        dots = [Line2D([], [], ls="", marker="o", ms=4, c=colour(each)) for each in labels]
        names = [class_name(data, each) for each in labels]
        figure.legend(dots, names, loc="outside lower center", ncols=4)

    _draw_spectra(panels["spectra"], data, views, colours)
    _draw_points(panels["scores"], views, views.scores, colours)
    shares = [*views.explained, 0]
    panels["scores"].set_xlabel(f"Component 1 ({100 * shares[0]:.3g} % of the variance)")
    panels["scores"].set_ylabel(f"Component 2 ({100 * shares[1]:.2g} %)")
    _draw_distances(panels["distances"], views, colours)
    return figure


def _draw_spectra(axes: Axes, data: DatasetSummary, views: SampleViews, colours: Floats) -> None:
    used = data.provenance.used
    for run in unbroken_runs(data.bands, used):
        values = views.spectra[:, used[run.columns]]
        across, inks = np.broadcast_to(run.positions, values.shape), colours[views.drawn]
        if values.shape[1] == 1:
            axes.scatter(across, values, s=2, c=inks, lw=0)
        else:
            lines = list(np.stack([across, values], axis=-1))
            axes.add_collection(LineCollection(lines, colors=inks, lw=0.5, alpha=0.7))
    axes.autoscale_view()
    spectral_axis(axes, data.bands)
    axes.set_ylabel("As measured")


def _draw_points(axes: Axes, views: SampleViews, places: Floats, colours: Floats) -> None:
    rows = np.union1d(np.arange(0, len(places), 1 + len(places) // _MOST_POINTS), views.odd)
    across, heights = places[rows].T
    axes.scatter(across, heights, s=12 if len(rows) < 500 else 4, c=colours[rows], lw=0)
    ring: dict[str, Any] = {"ms": 6, "mfc": "none", "mew": 0.7, "c": INK}
    axes.plot(*places[views.odd].T, "o", **ring)


def _draw_distances(axes: Axes, views: SampleViews, colours: Floats) -> None:
    places = np.column_stack([views.t2 / views.t2_limit, views.q / views.q_limit])
    _draw_points(axes, views, places, colours)
    axes.axvline(1, c=GREY, lw=0.8, ls="--")
    axes.axhline(1, c=GREY, lw=0.8, ls="--")
    width, height = 1.12 * places.max(axis=0).clip(1)
    axes.set(
        xlim=(0, width), ylim=(0, height), xlabel="T² over its limit", ylabel="Q over its limit"
    )
    labelled = list[Floats]()
    for row in views.odd[:_MOST_LABELLED]:
        place = places[row] / [width, height]
        if all((np.abs(place - other) > [0.3, 0.07]).any() for other in labelled):
            labelled.append(place)
            side = -1 if place[0] > 0.6 else 1
            name = legible(shorten(views.names[row], 22), "")
            look: dict[str, Any] = {
                "ha": "right" if side < 0 else "left",
                "va": "center",
                "size": 7,
            }
            axes.annotate(
                name, tuple(places[row]), (5 * side, 0), textcoords="offset points", **look
            )
