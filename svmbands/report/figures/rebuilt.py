"""The figures of a study without labels."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.core.arrays import Floats
from svmbands.report.colours import ACCENT, GREY, INK, PALE, colour
from svmbands.report.figures.images import show_values, value_range
from svmbands.report.figures.style import (
    HALF_WIDTH,
    count_axis,
    draw_spectrum,
    new_figure,
    shade_filters,
    spectral_axis,
    styled,
)
from svmbands.tasks.spectrum.results import ErrorMap, RebuiltResult

_EXAMPLES = ("A good fit", "The median fit", "A poor fit", "The worst fit")


@styled
def rebuilt_curve_figure(data: DatasetSummary, result: RebuiltResult) -> Figure:
    """Return the cross-validated error by the number of bands, above the noise."""
    figure, curve = new_figure(3.1, data.note, HALF_WIDTH), result.curve
    axes = figure.subplots()
    axes.plot(curve.counts, curve.chosen, "o-", c=ACCENT, ms=3.2, lw=1.1, label="Chosen bands")
    axes.plot(
        curve.counts, curve.evenly_spaced, "s--", c=GREY, ms=3.2, lw=1.1, label="Evenly spaced"
    )
    axes.axhline(np.sqrt(np.mean(result.noise**2)), c=INK, lw=0.8, ls=":", label="Noise")
    axes.axvline(len(result.bands.filters), c=PALE, lw=5, zorder=0)
    count_axis(axes, curve.counts, most_labels=17)
    axes.set(ylabel="Cross-validated RMSE (the data's unit)", ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=3, columnspacing=1, fontsize=8)
    return figure


@styled
def examples_figure(data: DatasetSummary, result: RebuiltResult) -> Figure:
    """Return four test spectra beside their rebuilt ones, and below them each band's error."""
    figure = new_figure(6.2, data.note)
    panels = figure.subplot_mosaic("AB;CD;EE", sharex=True)

    def draw(axes: Axes, values: Floats, ink: str, name: str) -> None:
        spectrum = data.bands.among_all(values, data.provenance.used)
        draw_spectrum(axes, data.bands, spectrum, color=ink, label=name)

    for key, title, (recorded, rebuilt) in zip("ABCD", _EXAMPLES, result.examples, strict=True):
        draw(panels[key], recorded, INK, "Recorded")
        draw(panels[key], rebuilt, colour(1), "Rebuilt")
        panels[key].set(title=title, ylabel=data.signal if key in "AC" else "")
    errors = panels["E"]
    draw(errors, result.evenly_spaced.by_band, GREY, "Evenly spaced")
    draw(errors, result.stored_set.by_band, ACCENT, "What is kept")
    draw(errors, result.noise, colour(2), "Noise")
    shade_filters(errors, result.stored_set.filters.channels(data.bands))
    spectral_axis(errors, data.bands)
    errors.set(title="The error in each band", ylabel="RMSE (the data's unit)", ylim=(0, None))
    for key in "AE":
        panels[key].legend(fontsize=7.5)
    return figure


@styled
def error_map_figure(data: DatasetSummary, scene: ErrorMap) -> Figure:
    """Return the scene's brightness beside the error with which each pixel is rebuilt."""
    figure = new_figure(3.4, data.note)
    left, right = figure.subplots(1, 2, sharey=True)
    show_values(left, scene.brightness, scene.step, "gray", value_range(scene.brightness), "Mean")
    limits = 0, *value_range(scene.errors, (0.995,))
    show_values(right, scene.errors, scene.step, "viridis", limits, "RMSE")
    right.set_ylabel("")
    return figure
