"""The two figures of each pair."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import TICKUP
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import PairResult
from svmbands.core.arrays import Floats, Ints
from svmbands.core.coverage import unbroken_runs
from svmbands.report.figures.style import (
    broken_line,
    class_name,
    new_figure,
    pair_name,
    spectral_axis,
    styled,
)
from svmbands.report.look import GREY, INK, PALE, colour
from svmbands.sources.references import Reference

_HEIGHT = 3.1  # inches
_TITLE_PLACE: dict[str, Any] = {"y": 1, "pad": 20}  # above the bands' numbers


@styled
def weights_figure(data: DatasetSummary, pair: PairResult) -> Figure:
    figure, axes = _framed(data, legend_rows=2)
    positions = data.bands.positions
    width = data.bands.spacing
    tallest = np.abs(pair.weights).max() or 1.0

    def rescaled(weights: Floats) -> Floats:
        return np.asarray(weights * tallest / (np.abs(weights).max() or 1.0))

    # Lines as wide as bars draw far faster than hundreds of rectangles.
    points = 400 * width / (np.ptp(positions) + 2 * width)
    axes.vlines(positions, 0, rescaled(pair.dense_weights), color=PALE, lw=0.9 * points)
    kept = pair.kept
    colours = [colour(label) for label in pair.classes]
    sides = [colours[0] if weight > 0 else colours[1] for weight in pair.weights[kept]]
    axes.vlines(positions[kept], 0, pair.weights[kept], colors=sides, lw=max(2, 0.55 * points))
    used = pair.full_weights != 0
    (dots,) = axes.plot(positions[used], rescaled(pair.full_weights)[used], ".", c=INK, ms=3)
    axes.axhline(0, color=GREY, lw=0.6)
    _number_bands(axes, data, kept)
    axes.set_ylabel("Weight (per standardized unit)")
    axes.set_title(
        f"{pair_name(data, pair.classes)}: {len(kept)} of {len(positions)} bands", **_TITLE_PLACE
    )
    figure.legend(
        [Patch(color=colours[0]), Patch(color=colours[1]), dots, Patch(color=PALE)],
        [f"Kept, high in {class_name(data, label)}" for label in pair.classes]
        + ["L1 on all bands, rescaled", "L2 on all bands, rescaled"],
        loc="lower center",
        ncols=2,
    )
    return figure


@styled
def spectra_figure(
    data: DatasetSummary, pair: PairResult, references: dict[int, Reference | None]
) -> Figure:
    figure, axes = _framed(data, legend_rows=1)
    positions = data.bands.positions
    rescale = any(references[label] is not None for label in pair.classes)
    handles, names = [], []
    for label, dashes in zip(pair.classes, ("-", "--"), strict=True):
        if label == data.clear_class:  # its mean is mere noise
            continue
        reference = references[label] or _class_mean(data, data.means[label])
        values = reference.values / ((np.nanmax(np.abs(reference.values)) or 1) if rescale else 1)
        handles += axes.plot(reference.positions, values, dashes, c=colour(label), lw=1.4)
        names.append(f"{class_name(data, label)} ({reference.description})")
    widths = data.bands.widths
    for band in pair.kept:
        half = (data.bands.spacing if widths is None else widths[band]) / 2
        axes.axvspan(positions[band] - half, positions[band] + half, color=PALE, lw=0.5, zorder=0)
    _number_bands(axes, data, pair.kept)
    axes.set_ylabel("Relative to each peak" if rescale else data.mean_label)
    axes.set_title(f"{pair_name(data, pair.classes)}: spectra and kept bands", **_TITLE_PLACE)
    figure.legend([*handles, Patch(color=PALE)], [*names, "Kept band"], loc="lower center", ncols=3)
    return figure


def _framed(data: DatasetSummary, legend_rows: int) -> tuple[Figure, Axes]:
    """With fixed margins: there may be hundreds, and fitting them takes as long as drawing."""
    figure = new_figure(_HEIGHT, data.note)
    figure.set_layout_engine(None)
    below, above = 0.58 + 0.18 * legend_rows, 0.62 if data.note else 0.46  # inches
    axes = figure.add_axes((0.12, below / _HEIGHT, 0.855, 1 - (below + above) / _HEIGHT))
    axes.xaxis.set_label_coords(0.5, -0.24 / (_HEIGHT - below - above))
    axes.ticklabel_format(axis="y", scilimits=(-3, 5))  # so that the labels fit the margin
    return figure, axes


def _class_mean(data: DatasetSummary, mean: Floats) -> Reference:
    used = np.flatnonzero(np.isfinite(mean))
    runs = unbroken_runs(data.bands, used)
    positions = broken_line([run.positions for run in runs])
    return Reference(
        positions, broken_line([mean[used[run.columns]] for run in runs]), "class mean"
    )


def _number_bands(axes: Axes, data: DatasetSummary, kept: Ints) -> None:
    """The kept bands' numbers along the top, leaving out any that would overlap."""
    positions = data.bands.positions
    spectral_axis(axes, data.bands)
    shown: list[int] = []
    for band in kept[np.argsort(positions[kept])]:
        if not shown or positions[band] - positions[shown[-1]] > 0.04 * np.ptp(positions):
            shown.append(int(band))
    top = axes.get_xaxis_transform()
    ticks = positions[kept], np.ones(len(kept))
    axes.plot(*ticks, marker=TICKUP, ms=3.5, mew=0.8, c="k", ls="", transform=top, clip_on=False)
    above = offset_copy(top, axes.get_figure(root=True), y=7, units="points")
    for band in shown:
        axes.text(positions[band], 1, str(band + 1), transform=above, ha="center", size=7.5)
