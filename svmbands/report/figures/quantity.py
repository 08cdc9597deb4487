"""The figures of a calibration, and the pictures of a quantity's maps."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import SparseFit
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.quantity import Quantity
from svmbands.report.figures.font import legible
from svmbands.report.figures.images import place_image
from svmbands.report.figures.style import HALF_WIDTH, mark_bands, new_figure, save_figure, styled
from svmbands.report.look import ACCENT, GREY, INK, shorten
from svmbands.selection.prediction_intervals import PredictionIntervals
from svmbands.tasks.quantity.details import SampleErrors

_WARM = "#bb5566"
_MOST_POINTS = 3000  # of each side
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


@styled
def predicted_figure(data: DatasetSummary, quantity: Quantity, samples: SampleErrors) -> Figure:
    figure = new_figure(3.1, data.note, HALF_WIDTH)
    axes = figure.subplots()
    ends = samples.reference.min(), samples.reference.max()
    axes.plot(ends, ends, c=INK, lw=0.8)
    _scatter(axes, samples, samples.reference, samples.predicted)
    axes.set(
        xlabel=_label(quantity, f"Reference {quantity.name}"), ylabel=_label(quantity, "Predicted")
    )
    figure.legend(loc="outside lower center", ncols=3, columnspacing=1, fontsize=8)
    return figure


@styled
def residuals_figure(
    data: DatasetSummary, quantity: Quantity, samples: SampleErrors, intervals: PredictionIntervals
) -> Figure:
    """Return the residuals against the predictions, within the stored model's intervals."""
    figure = new_figure(3.1, data.note, HALF_WIDTH)
    axes = figure.subplots()
    values = np.linspace(samples.predicted.min(), samples.predicted.max(), 100)
    half_width = intervals.half_width(values)
    axes.fill_between(
        values, -half_width, half_width, color=ACCENT, alpha=0.1, lw=0, label="90 % interval"
    )
    axes.axhline(0, c=INK, lw=0.8)
    _scatter(axes, samples, samples.predicted, samples.predicted - samples.reference)
    axes.set_xlabel(_label(quantity, f"Predicted {quantity.name}"))
    axes.set_ylabel(_label(quantity, "Residual"))
    figure.legend(loc="outside lower center", ncols=4, columnspacing=0.8, fontsize=7.5)
    return figure


@styled
def l1_figure(data: DatasetSummary, l1: SparseFit, kept: Ints) -> Figure:
    figure = new_figure(2.7, data.note)
    axes, weights = figure.subplots(), l1.weights
    positions, heights = data.bands.positions[weights != 0], weights[weights != 0]
    axes.axhline(0, c=GREY, lw=0.6)
    axes.vlines(positions, 0, heights, ACCENT, lw=1.2)
    axes.plot(positions, heights, "o", c=ACCENT, ms=3)
    mark_bands(axes, data.bands, kept, shaded=True)
    axes.set_ylabel(f"L1 weight at C = {l1.C:.2g}")
    return figure


@styled
def values_figure(
    note: str, heading: str, maps: dict[str, Floats], step: int, outside: Bools
) -> Figure:
    """By their titles, on one scale. The last is grey where it lies `outside` the calibration."""
    figure = new_figure(3.6 if len(maps) > 1 else 4.6, note)
    *others, last = maps.values()
    known = np.concatenate([each[np.isfinite(each)] for each in (*others, last[~outside])])
    low, high = np.quantile(known, [0.005, 0.995]) if len(known) else (0, 1)
    panels = figure.subplots(1, len(maps), sharey=True, squeeze=False)[0]
    for axes, (title, values) in zip(panels, maps.items(), strict=True):
        extent = place_image(axes, values.shape, step)
        image = axes.imshow(values, vmin=low, vmax=high, extent=extent, interpolation="nearest")
        axes.set_title(legible(shorten(title, 50)))
        axes.label_outer()
    if outside.any():
        axes.imshow(outside[..., None] * [0.6, 0.6, 0.6, 1], extent=extent, interpolation="nearest")
        axes.set_xlabel("Column (pixels); grey lies outside the calibration")
    figure.colorbar(image, ax=panels, shrink=0.75, label=legible(shorten(heading, 40)))
    return figure


def values_picture(
    path: Path, values: Floats, outside: Bools, heading: str, title: str, simulated: bool
) -> None:
    step = 1 + max(values.shape) // _MAP_SIDE
    note, maps = "Model trained on simulated data" * simulated, {title: values[::step, ::step]}
    save_figure(values_figure(note, heading, maps, step, outside[::step, ::step]), path)
