"""The figures of the pairs' weights and spectra.

The functions named `draw_…` take any axes and set no font, so they also serve a user's own figure.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from svmbands.core.arrays import Floats
from svmbands.report.colours import GREY, INK, colour, shorten
from svmbands.report.figures.style import (
    HALF_WIDTH,
    WIDTH,
    class_name,
    draw_spectrum,
    mark_bands,
    new_figure,
    overlap,
    styled,
)
from svmbands.report.pair_view import PairView

_HEIGHT = 2.9  # inches
_PANEL_HEIGHT = 1.3  # inches, so that three pairs fit a laptop's screen beside their table
_MOST_ROWS = 3
_LETTERS = 56  # that fit across the figure, at the usual size
_DASHES = ("-", "--")
_ABSORPTION = {"absorbance", "absorption", "cross-section", "fitted shape"}
WEIGHT_AXIS = "L1 SVM weight"


def draw_weights(axes: Axes, pair: PairView) -> None:
    """Draw a stem for each weight, in the colour of the class that a high value there favours.

    A band whose weight is zero gets a dot, unless it was excluded or bad.
    """
    study, weights = pair.study, pair.weights
    positions = study.bands.positions
    is_zero = (weights == 0) & np.isfinite(study.means[0])
    axes.axhline(0, color=GREY, lw=0.6)
    size = 3 if len(weights) <= 60 else 1.5
    axes.plot(positions[is_zero], weights[is_zero], "o", c=GREY, ms=size, mew=0)
    for label, side in zip(pair.labels, (weights > 0, weights < 0), strict=True):
        if side.any():
            name = f"Favours {class_name(study, label)}"
            axes.vlines(positions[side], 0, weights[side], colors=colour(label), lw=2)
            axes.plot(positions[side], weights[side], "o", c=colour(label), ms=4.5, label=name)
    mark_bands(axes, study.bands, pair.kept, shaded=False)
    axes.set_ylabel(WEIGHT_AXIS)


def draw_spectra(axes: Axes, pair: PairView) -> None:
    """Draw the classes' reference spectra, or else their means, with the kept bands shaded."""
    _draw_curves(axes, pair)
    mark_bands(axes, pair.study.bands, pair.kept, shaded=True)


@styled
def weights_figure(pair: PairView) -> Figure:
    """Return the figure of one pair's weights."""
    figure, axes = _framed(pair)
    draw_weights(axes, pair)
    _legend_below(figure, axes)
    return figure


@styled
def spectra_figure(pair: PairView) -> Figure:
    """Return the figure of one pair's spectra."""
    figure, axes = _framed(pair)
    draw_spectra(axes, pair)
    _legend_below(figure, axes)
    return figure


@styled
def pairs_figure(pairs: Sequence[PairView]) -> Figure:
    """Return a panel for each pair, in which its weights stand over its spectra."""
    n_columns = -(-len(pairs) // _MOST_ROWS)
    n_rows = -(-len(pairs) // n_columns)
    height, width = max(2.0, _PANEL_HEIGHT * n_rows) + 0.5, HALF_WIDTH if n_columns == 1 else WIDTH
    figure = new_figure(height, pairs[0].study.note, width)
    figure.set_layout_engine(None)  # fitting the margins would take as long as drawing
    side = 0.68 if n_columns == 1 else 0.8  # inches, as are the margins below
    above, below, gap = 0.55 if pairs[0].study.note else 0.42, 0.45, 0.46
    panel_height = (height - above - below - gap * (n_rows - 1)) / n_rows
    margins = {"left": side / width, "right": 1 - side / width, "wspace": 0.4}
    margins |= {"top": 1 - above / height, "bottom": below / height, "hspace": gap / panel_height}
    grid, right_labels = figure.add_gridspec(n_rows, n_columns, **margins), set()
    has_references = any(name in pair.references for pair in pairs for name in pair.classes)
    for place, pair in enumerate(pairs):
        front = figure.add_subplot(grid[place])
        behind = front.twinx()
        _draw_curves(behind, pair, alpha=0.55)
        draw_weights(front, pair)
        front.set(zorder=1, facecolor="none", ylabel="")
        front.margins(y=0.12)
        behind.spines["right"].set_visible(True)
        for axes in (front, behind):
            axes.locator_params(axis="y", nbins=3)
            axes.tick_params(labelsize=7.5)
            axes.yaxis.set_major_formatter("{x:.5g}")  # a common factor would hide band numbers
        if place < len(pairs) - n_columns:
            front.set_xlabel("")
            front.tick_params(labelbottom=False)
        right_labels.add(behind.get_ylabel().split(":\n")[0])
        behind.set_ylabel("")
        _add_legends(front, behind, pair, marks_means=has_references)
    figure.supylabel(f"{WEIGHT_AXIS} (stems)", x=0.03 / width, size=8.5)
    _label_right(figure, right_labels.pop() if len(right_labels) == 1 else "Spectrum")
    return figure


def _add_legends(front: Axes, behind: Axes, pair: PairView, *, marks_means: bool) -> None:
    """Name the panel by its two classes, each with its colour, and say what else a curve shows."""
    handles = list(behind.lines)
    names = [shorten(class_name(pair.study, label), 15) for label in pair.labels]
    if len(handles) < len(pair.labels):  # one curve serves both, so the stems give the key
        if pair.study.clear_class not in pair.labels:
            # Inside the panel, since long names leave no room for it in the title.
            behind.legend(handles, ["difference"], loc="best", fontsize=7, handlelength=1.2)
        handles = [Line2D([], [], c=colour(n), ls="", marker="o", ms=4) for n in pair.labels]
    elif marks_means:
        names = [
            text if name in pair.references else f"{text} (mean)"
            for text, name in zip(names, pair.classes, strict=True)
        ]
    above = offset_copy(front.transAxes, front.get_figure(root=True), y=14, units="points")
    place: dict[str, Any] = {"bbox_to_anchor": (0, 1), "bbox_transform": above}
    spacing: dict[str, Any] = {"borderpad": 0, "borderaxespad": 0, "columnspacing": 0.6}
    labels = [f"{names[0]}  vs", names[1]]
    front.legend(handles, labels, loc="lower left", ncols=2, handlelength=1.6, **place, **spacing)


def _label_right(figure: Figure, text: str) -> None:
    margin = 0.2 / figure.get_figwidth()
    size = min(8.5, 110 * figure.get_figheight() / len(f"{text} (curves)"))
    figure.text(
        1 - margin / 2, 0.5, f"{text} (curves)", size=size, rotation=90, ha="center", va="center"
    )


def _framed(pair: PairView) -> tuple[Figure, Axes]:
    """Return an empty figure for one pair, with its axes.

    Its margins are fixed, since there may be hundreds of pairs, and fitting the margins takes as
    long as drawing.
    """
    figure = new_figure(_HEIGHT, pair.study.note, HALF_WIDTH)
    figure.set_layout_engine(None)
    below, above = 0.8, 0.42 if pair.study.note else 0.26  # inches
    axes = figure.add_axes((0.19, below / _HEIGHT, 0.765, 1 - (below + above) / _HEIGHT))
    axes.xaxis.set_label_coords(0.5, -0.24 / (_HEIGHT - below - above))
    axes.ticklabel_format(axis="y", scilimits=(-3, 5))  # so that the labels fit the margin
    axes.yaxis.set_label_coords(-0.15, 0.5)
    axes.locator_params(nbins=5)
    return figure, axes


def _legend_below(figure: Figure, axes: Axes) -> None:
    lines = [line for line in axes.lines if not str(line.get_label()).startswith("_child")]
    names = [str(line.get_label()) for line in lines]
    columns = 2 if len("".join(names)) <= _LETTERS else 1
    figure.legend(lines, names, loc="lower center", ncols=columns, fontsize=8, borderaxespad=0)


def _draw_curves(axes: Axes, pair: PairView, alpha: float = 1) -> None:
    study = pair.study
    labels = [label for label in pair.labels if label != study.clear_class]  # its mean is noise
    if any(study.classes[label] in pair.references for label in labels):
        _draw_references(axes, pair, labels)
    elif overlap(study.means[labels]):
        difference = study.means[labels[0]] - study.means[labels[1]]
        name = " − ".join(class_name(study, label) for label in labels)
        draw_spectrum(axes, study.bands, difference, color=INK, label=name)
        axes.set_ylabel(f"{study.signal}:\ndifference of the means")
    else:
        for label, dashes in zip(labels, _DASHES, strict=False):
            _draw_mean(axes, pair, label, study.means[label], dashes)
        axes.set_ylabel(study.signal)
    if alpha < 1:
        for line in axes.lines:
            line.set_alpha(alpha)


def _draw_references(axes: Axes, pair: PairView, labels: list[int]) -> None:
    study, kinds = pair.study, set()
    for label, dashes in zip(labels, _DASHES, strict=False):
        if reference := pair.references.get(study.classes[label]):
            name = f"{class_name(study, label)} ({reference.description})"
            values = _to_peak(reference.values)
            axes.plot(reference.positions, values, ls=dashes, c=colour(label), lw=1.2, label=name)
        else:
            _draw_mean(axes, pair, label, _to_peak(study.means[label]), dashes)
        kinds.add(reference.description if reference else "mean")
    quantity = "Reflectance" if kinds == {"reflectance"} else "Spectrum"
    axes.set_ylabel(f"{'Absorbance' if kinds <= _ABSORPTION else quantity}, normalized")


def _draw_mean(axes: Axes, pair: PairView, label: int, mean: Floats, dashes: str) -> None:
    name = f"{class_name(pair.study, label)} (class mean)"
    draw_spectrum(axes, pair.study.bands, mean, ls=dashes, color=colour(label), label=name)


def _to_peak(values: Floats) -> Floats:
    return np.asarray(values / (np.nanmax(np.abs(values)) or 1))
