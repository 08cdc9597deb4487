"""The figure of `svmbands inspect --plot`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from svmbands.core.arrays import Floats
from svmbands.core.bands import Bands
from svmbands.core.file_preview import FilePreview
from svmbands.report.colours import GREY, INK, PALE, colour, shorten
from svmbands.report.figures.font import legible
from svmbands.report.figures.images import place_image, show_values, value_range
from svmbands.report.figures.style import axis_label, new_figure, styled

_MOST_LINES = 200  # of a table's spectra
_MOST_NAMED = 16  # classes of drawn features in the legend


@styled
def quick_look(looks: list[FilePreview]) -> Figure:
    """Return a row for each file, with its picture, its spectra, or both."""
    note = "Simulated data" if any(look.simulated for look in looks) else ""
    names = list(dict.fromkeys(name for look in looks for name in look.outlines))
    has_legend = 1 < len(names) <= _MOST_NAMED
    figure = new_figure(2.9 * len(looks) + has_legend * (0.3 + 0.05 * len(names)), note)
    grid = figure.add_gridspec(len(looks), 2)
    for row, look in enumerate(looks):
        is_cube = look.picture is not None and look.spectra is not None
        axes = figure.add_subplot(grid[row, 0] if is_cube else grid[row, :])
        axes.set_title(legible(shorten(look.name, 40)))
        if look.picture is not None and look.spectra is not None and look.bands:
            mean = look.picture.astype(float)
            show_values(axes, mean, look.step, "gray", value_range(mean), "Mean of the bands")
            _draw_range(figure.add_subplot(grid[row, 1]), look.spectra, look.bands)
        elif look.spectra is not None and look.bands:
            _draw_lines(axes, look.spectra, look.bands)
        elif look.picture is not None:
            extent = place_image(axes, look.picture.shape, look.step)
            image = axes.imshow(look.picture, cmap="turbo", extent=extent, interpolation="nearest")
            figure.colorbar(image, ax=axes, shrink=0.75, label="Label")
        else:
            axes.set(xlabel="x", ylabel="y", aspect="equal")
        if look.picture is not None:
            axes.set_autoscale_on(False)
        for name, shapes in look.outlines.items():
            _draw_outlines(axes, shapes, colour(names.index(name)))
    if has_legend:
        lines = [Line2D([], [], c=colour(label)) for label in range(len(names))]
        labels = [legible(shorten(name, 20), f"Class {n}") for n, name in enumerate(names, 1)]
        figure.legend(lines, labels, loc="outside lower center", ncols=4)
    return figure


def _draw_outlines(axes: Axes, shapes: list[Floats], ink: str) -> None:
    lines = [np.vstack([each, [np.nan, np.nan]]) for each in shapes if len(each) > 1]
    points = [each for each in shapes if len(each) == 1]
    for parts, style in ((points, "o"), (lines, "-")):
        axes.plot(*np.vstack([np.empty((0, 2)), *parts]).T, style, c=ink, lw=1.1, ms=2.5)


def _draw_range(axes: Axes, spectra: Floats, bands: Bands) -> None:
    low, middle, high = np.array([value_range(band, (0.05, 0.5, 0.95)) for band in spectra.T]).T
    axes.fill_between(bands.positions, low, high, color=PALE, label="5 to 95 % of pixels")
    axes.plot(bands.positions, middle, c=INK, lw=1, label="Median")
    axes.set(xlabel=axis_label(bands), ylabel="Value (the data's unit)")
    axes.legend()


def _draw_lines(axes: Axes, spectra: Floats, bands: Bands) -> None:
    shown = spectra[:: -(-len(spectra) // _MOST_LINES)]
    lines = axes.plot(bands.positions, shown.T, c=GREY if len(shown) > 1 else INK, lw=0.6)
    axes.set(xlabel=axis_label(bands), ylabel="Value (the data's unit)")
    if len(spectra) > 1:
        axes.legend(lines[:1], [f"{len(shown):,} of {len(spectra):,} spectra"])
