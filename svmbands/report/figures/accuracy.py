"""The figures of test accuracy: of the pairs, and of the models for all classes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from svmbands.core.arrays import Floats
from svmbands.report.answer.number_text import counted_noun
from svmbands.report.colours import ACCENT, GREY, PALE
from svmbands.report.figures.style import new_figure, pair_name, styled
from svmbands.report.pair_view import PairView
from svmbands.report.stored import MODEL_TITLES

if TYPE_CHECKING:  # a notebook that redraws a run should not wait for the solver's imports
    from svmbands.analysis.dataset_summary import DatasetSummary
    from svmbands.analysis.results import SharedResult

_MOST_ROWS = 21  # of pairs; more would not fit a page
_AXIS = "Test accuracy (%), with 95 % interval"


def draw_full_vs_reduced(axes: Axes, pairs: Sequence[PairView]) -> None:
    """Draw a row of two accuracies for each pair, or a point for each of many pairs."""
    if len(pairs) > _MOST_ROWS:
        _scatter(axes, pairs)
        return
    rows, study = np.arange(len(pairs)), pairs[0].study
    styles: dict[str, tuple[float, dict[str, Any]]] = {
        "full": (-0.15, {"fmt": "s", "c": GREY, "label": "Full: all bands"}),
        "reduced": (0.15, {"fmt": "o", "c": ACCENT, "label": "Reduced: the pair's bands"}),
    }
    for model, (offset, style) in styles.items():
        figures = [(pair.accuracy[model], pair.interval[model]) for pair in pairs]
        _draw_accuracies(axes, rows + offset, figures, **style)
    names = [f"{pair_name(study, p.labels)}\n{counted_noun(len(p.kept), 'band')}" for p in pairs]
    _name_rows(axes, names)


@styled
def full_vs_reduced_figure(pairs: Sequence[PairView]) -> Figure:
    """Return the figure of each pair's test accuracy, with all bands and with its own."""
    has_rows = len(pairs) <= _MOST_ROWS
    figure = new_figure(1.3 + 0.42 * len(pairs) if has_rows else 4.2, pairs[0].study.note)
    draw_full_vs_reduced(figure.subplots(), pairs)
    if has_rows:
        figure.legend(loc="outside lower center", ncols=2)
    return figure


@styled
def accuracy_figure(data: "DatasetSummary", shared: "SharedResult") -> Figure:
    """Return the figure of each model's test accuracy on all classes."""
    figure = new_figure(2.5, data.note)
    axes = figure.subplots()
    for row, model in enumerate(MODEL_TITLES):
        ink = ACCENT if model in ("reduced", "sensor") else GREY
        overall = shared.evaluations[model].scores.overall
        _draw_accuracies(axes, np.array([row]), [(overall.value, overall.interval)], fmt="o", c=ink)
    _name_rows(axes, list(MODEL_TITLES.values()))
    return figure


def _draw_accuracies(
    axes: Axes, rows: Floats, figures: Sequence[tuple[float, Sequence[float]]], **look: Any
) -> None:
    values = 100 * np.array([value for value, _ in figures])
    errors = np.abs(100 * np.array([interval for _, interval in figures]).T - values)
    axes.errorbar(values, rows, xerr=errors, ms=4.5, lw=1, **look)


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    left = min(axes.get_xlim()[0], 98)
    axes.set_xlim(left, 100 + 0.02 * (100 - left))
    axes.set_xlabel(_AXIS)
    axes.grid(axis="x", color=PALE, lw=0.5)


def _scatter(axes: Axes, pairs: Sequence[PairView]) -> None:
    full = [100 * pair.accuracy["full"] for pair in pairs]
    reduced = [100 * pair.accuracy["reduced"] for pair in pairs]
    limits = min(90, *full, *reduced) - 2, 101
    axes.plot(limits, limits, c=PALE, lw=1, zorder=0)
    points = axes.scatter(full, reduced, c=[len(pair.kept) for pair in pairs], s=16, linewidths=0)
    ticks = MaxNLocator(integer=True)
    axes.figure.colorbar(points, ax=axes, label="Bands that the pair keeps", ticks=ticks)
    axes.set(xlim=limits, ylim=limits, xlabel="Full: test accuracy (%) with all bands")
    axes.set_ylabel("Reduced: with the pair's bands (%)")
