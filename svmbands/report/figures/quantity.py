"""The figures of a calibration, and the pictures of a quantity's maps."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.quantity import Quantity
from svmbands.report.colours import ACCENT, GREY, INK, shorten
from svmbands.report.figures.font import legible
from svmbands.report.figures.images import place_image
from svmbands.report.figures.style import (
    HALF_WIDTH,
    WIDTH,
    mark_bands,
    new_figure,
    save_figure,
    styled,
)
from svmbands.selection.prediction_intervals import PredictionIntervals
from svmbands.tasks.quantity.details import QuantityDetails, SampleErrors

_WARM = "#bb5566"
_MOST_POINTS = 3000  # drawn for each side of the split
_COLUMNS = 3
_MAP_SIDE = 700  # pixels


def _label(quantity: Quantity, words: str) -> str:
    return legible(shorten(quantity.label(words), 50))


def _scatter(axes: Axes, samples: SampleErrors, across: Floats, heights: Floats) -> None:
    size = 3.5 if len(heights) < 1000 else 1.5
    in_folds = samples.fold > 0
    for side, ink, name in (
        (~samples.is_test & ~in_folds, "#aaaaaa", "Training, held out"),
        (samples.is_test, ACCENT, "Test"),
        (in_folds, ACCENT, "Tested in its fold"),
    ):
        if side.any():
            rows = np.flatnonzero(side)[:: 1 + side.sum() // _MOST_POINTS]
            axes.plot(across[rows], heights[rows], "o", c=ink, ms=size, mew=0, label=name)
    if len(odd := np.flatnonzero(samples.is_outlier)[:_MOST_POINTS]):
        ring: dict[str, Any] = {"ms": 2 * size, "mfc": "none", "mew": 0.8, "label": "Outlier"}
        axes.plot(across[odd], heights[odd], "o", c=_WARM, **ring)


class Panel(NamedTuple):
    """What the figures show of one quantity."""

    quantity: Quantity
    details: QuantityDetails
    intervals: PredictionIntervals


def _grid(note: str, count: int, height: float, width: float) -> tuple[Figure, list[Axes]]:
    """Return a figure with `count` axes. The size, in inches, applies only if `count` is 1."""
    if count == 1:
        figure = new_figure(height, note, width)
        return figure, [figure.subplots()]
    columns = 2 if count in (2, 4) else _COLUMNS
    rows = -(-count // columns)
    figure = new_figure(0.4 + 2.1 * rows, note)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _legend(figure: Figure, **look: Any) -> None:
    entries = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
    by_label = {label: handle for axes_entries in entries for handle, label in axes_entries}
    figure.legend(by_label.values(), by_label, loc="outside lower center", **look)


@styled
def predicted_figure(data: DatasetSummary, panels: list[Panel]) -> Figure:
    """Return each quantity's predictions against its reference values."""
    figure, grid = _grid(data.note, len(panels), 3.1, HALF_WIDTH)
    for axes, (quantity, details, _) in zip(grid, panels, strict=True):
        samples = details.samples
        ends = samples.reference.min(), samples.reference.max()
        axes.plot(ends, ends, c=INK, lw=0.8)
        _scatter(axes, samples, samples.reference, samples.predicted)
        axes.set_xlabel(_label(quantity, f"Reference {quantity.name}"))
        axes.set_ylabel(_label(quantity, "Predicted"))
    _legend(figure, ncols=3, columnspacing=1, fontsize=8)
    return figure


@styled
def residuals_figure(data: DatasetSummary, panels: list[Panel]) -> Figure:
    """Return the residuals against the predictions, within the stored model's intervals."""
    figure, grid = _grid(data.note, len(panels), 3.1, HALF_WIDTH)
    for axes, (quantity, details, intervals) in zip(grid, panels, strict=True):
        samples = details.samples
        values = np.linspace(samples.predicted.min(), samples.predicted.max(), 100)
        half_width = intervals.half_width(values)
        axes.fill_between(
            values, -half_width, half_width, color=ACCENT, alpha=0.1, lw=0, label="90 % interval"
        )
        axes.axhline(0, c=INK, lw=0.8)
        _scatter(axes, samples, samples.predicted, samples.predicted - samples.reference)
        axes.set_xlabel(_label(quantity, f"Predicted {quantity.name}"))
        axes.set_ylabel(_label(quantity, "Residual"))
    _legend(figure, ncols=4, columnspacing=0.8, fontsize=7.5)
    return figure


@styled
def l1_figure(data: DatasetSummary, panels: list[Panel], kept: Ints) -> Figure:
    """Return the weights of each quantity's L1 regression, with the kept bands."""
    figure, grid = _grid(data.note, len(panels), 2.7, WIDTH)
    for axes, (quantity, details, _) in zip(grid, panels, strict=True):
        weights = details.l1.weights
        positions, heights = data.bands.positions[weights != 0], weights[weights != 0]
        axes.axhline(0, c=GREY, lw=0.6)
        axes.vlines(positions, 0, heights, ACCENT, lw=1.2)
        axes.plot(positions, heights, "o", c=ACCENT, ms=3)
        mark_bands(axes, data.bands, kept, shaded=True)
        name = f"{legible(shorten(quantity.name))}:\n" if len(panels) > 1 else ""
        axes.set_ylabel(f"{name}L1 weight at C = {details.l1.C:.2g}")
    return figure


@styled
def values_figure(
    note: str, heading: str, maps: dict[str, Floats], step: int, outside: Bools
) -> Figure:
    """Return maps of a quantity side by side, on one colour scale.

    `maps` holds them by their titles. The last map is grey where it lies `outside` the calibration.
    """
    figure = new_figure(3.6 if len(maps) > 1 else 4.6, note)
    panels = figure.subplots(1, len(maps), sharey=True, squeeze=False)[0]
    _draw_maps(list(panels), heading, maps, step, outside)
    for axes in panels:
        axes.label_outer()
    return figure


def _draw_maps(
    panels: list[Axes], heading: str, maps: dict[str, Floats], step: int, outside: Bools
) -> None:
    *others, last = maps.values()
    known = np.concatenate([each[np.isfinite(each)] for each in (*others, last[~outside])])
    low, high = np.quantile(known, [0.005, 0.995]) if len(known) else (0, 1)
    for axes, (title, values) in zip(panels, maps.items(), strict=True):
        extent = place_image(axes, values.shape, step)
        image = axes.imshow(values, vmin=low, vmax=high, extent=extent, interpolation="nearest")
        axes.set_title(legible(shorten(title, 50)))
    if outside.any():
        axes.imshow(outside[..., None] * [0.6, 0.6, 0.6, 1], extent=extent, interpolation="nearest")
        axes.set_xlabel("Column (pixels); grey lies outside the calibration")
    axes.figure.colorbar(image, ax=panels, shrink=0.75, label=legible(shorten(heading, 40)))


@styled
def values_picture(
    path: Path, values: Floats, outside: Bools, headings: list[str], title: str, simulated: bool
) -> None:
    """Write a picture with a map of each quantity. The arrays are rows × columns × quantities."""
    step = 1 + max(values.shape[:2]) // _MAP_SIDE
    note = "Model trained on simulated data" if simulated else ""
    figure, grid = _grid(note, len(headings), 4.6, WIDTH)
    for column, (axes, heading) in enumerate(zip(grid, headings, strict=True)):
        shown = np.s_[::step, ::step, column]
        _draw_maps([axes], heading, {"" if column else title: values[shown]}, step, outside[shown])
    save_figure(figure, path)
