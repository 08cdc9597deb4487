"""The two figures of each pair."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import PairResult
from svmbands.core.arrays import Floats
from svmbands.report.figures.style import (
    HALF_WIDTH,
    class_name,
    draw_spectrum,
    mark_bands,
    new_figure,
    overlap,
    pair_name,
    styled,
)
from svmbands.report.look import GREY, INK, colour
from svmbands.sources.references import Reference

_HEIGHT = 3.2  # inches
_LETTERS = 56  # that fit across the figure, at the usual size
_DASHES = ("-", "--")


def _framed(data: DatasetSummary) -> tuple[Figure, Axes]:
    """With fixed margins: there may be hundreds, and fitting them takes as long as drawing."""
    figure = new_figure(_HEIGHT, data.note, HALF_WIDTH)
    figure.set_layout_engine(None)
    below, above = 0.8, 0.62 if data.note else 0.46  # inches
    axes = figure.add_axes((0.17, below / _HEIGHT, 0.785, 1 - (below + above) / _HEIGHT))
    axes.xaxis.set_label_coords(0.5, -0.24 / (_HEIGHT - below - above))
    axes.ticklabel_format(axis="y", scilimits=(-3, 5))  # so that the labels fit the margin
    axes.yaxis.set_label_coords(-0.155, 0.5)
    axes.locator_params(nbins=5)
    return figure, axes


@styled
def weights_figure(data: DatasetSummary, pair: PairResult) -> Figure:
    """A stem for each kept band, so that even a weight of zero shows."""
    figure, axes = _framed(data)
    weights = (pair.l1.weights if pair.is_from_l1 else pair.weights)[pair.kept]
    positions = data.bands.positions[pair.kept]
    inks = [colour(label) for label in pair.classes]
    sides = [inks[0] if weight > 0 else inks[1] if weight < 0 else GREY for weight in weights]
    axes.axhline(0, color=GREY, lw=0.6)
    axes.vlines(positions, 0, weights, colors=sides, lw=2)
    axes.scatter(positions, weights, c=sides, s=22, zorder=3, linewidths=0)
    mark_bands(axes, data.bands, pair.kept, shaded=False)
    axes.set_ylabel(f"L1 SVM weight, on {'all' if pair.is_from_l1 else 'the kept'} bands")
    _title(axes, f"{pair_name(data, pair.classes)}: {len(pair.kept)} of {data.bands.count} bands")
    names = [f"Votes for {class_name(data, label)}" for label in pair.classes]
    _legend(figure, [Patch(color=ink) for ink in inks], names)
    return figure


@styled
def spectra_figure(
    data: DatasetSummary, pair: PairResult, references: dict[int, Reference | None]
) -> Figure:
    figure, axes = _framed(data)
    labels = [label for label in pair.classes if label != data.clear_class]  # its mean is noise
    if any(references[label] for label in labels):
        _draw_references(axes, data, labels, references)
    elif overlap(data.means[labels]):
        difference = data.means[labels[0]] - data.means[labels[1]]
        name = " − ".join(class_name(data, label) for label in labels)
        axes.axhline(0, color=GREY, lw=0.6)
        draw_spectrum(axes, data.bands, difference, color=INK, label=name)
        axes.set_ylabel("Difference of the class means")
    else:
        for label, dashes in zip(labels, _DASHES, strict=False):
            _draw_mean(axes, data, label, data.means[label], dashes)
        axes.set_ylabel(data.mean_label)
    mark_bands(axes, data.bands, pair.kept, shaded=True)
    _title(axes, f"{pair_name(data, pair.classes)}: kept bands shaded")
    lines = [line for line in axes.lines if not str(line.get_label()).startswith("_child")]
    _legend(figure, lines, [str(line.get_label()) for line in lines])
    return figure


def _title(axes: Axes, text: str) -> None:
    size = 9.5 * min(1, 0.85 * _LETTERS / len(text))
    axes.set_title(text, y=1, pad=20, size=size)  # above the bands' numbers


def _legend(figure: Figure, handles: Sequence[Artist], names: list[str]) -> None:
    columns = 2 if len("".join(names)) <= _LETTERS else 1
    figure.legend(handles, names, loc="lower center", ncols=columns, fontsize=8, borderaxespad=0)


def _draw_references(
    axes: Axes, data: DatasetSummary, labels: list[int], references: dict[int, Reference | None]
) -> None:
    for label, dashes in zip(labels, _DASHES, strict=False):
        if reference := references[label]:
            name = f"{class_name(data, label)} ({reference.description})"
            values = _to_peak(reference.values)
            axes.plot(reference.positions, values, ls=dashes, c=colour(label), lw=1.2, label=name)
        else:
            _draw_mean(axes, data, label, _to_peak(data.means[label]), dashes)
    axes.set_ylabel("Relative to each peak")


def _draw_mean(axes: Axes, data: DatasetSummary, label: int, mean: Floats, dashes: str) -> None:
    name = f"{class_name(data, label)} (class mean)"
    draw_spectrum(axes, data.bands, mean, ls=dashes, color=colour(label), label=name)


def _to_peak(values: Floats) -> Floats:
    return np.asarray(values / (np.nanmax(np.abs(values)) or 1))
