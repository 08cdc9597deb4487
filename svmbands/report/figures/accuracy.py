"""The figures of test accuracy: of the pairs, and of the models for all classes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import PairResult, SharedResult
from svmbands.core.arrays import Floats
from svmbands.report.answer.words import counted_noun
from svmbands.report.figures.style import new_figure, pair_name, styled
from svmbands.report.look import ACCENT, GREY, PALE
from svmbands.report.stored import MODEL_TITLES
from svmbands.selection.metrics import Scores

_MOST_ROWS = 21  # of pairs; more would not fit a page
_AXIS = "Test accuracy (%), with its 95 % interval"


@styled
def full_vs_reduced_figure(data: DatasetSummary, pairs: list[PairResult]) -> Figure:
    if len(pairs) > _MOST_ROWS:
        return _scatter(data, pairs)
    figure = new_figure(1.3 + 0.42 * len(pairs), data.note)
    axes = figure.subplots()
    rows = np.arange(len(pairs))
    full, reduced = ([p.evaluations[m].scores for p in pairs] for m in ("full", "reduced"))
    _draw_scores(axes, rows - 0.15, full, fmt="s", c=GREY, label=f"Full: {data.bands.count} bands")
    _draw_scores(axes, rows + 0.15, reduced, fmt="o", c=ACCENT, label="Reduced: the pair's bands")
    names = [f"{pair_name(data, p.classes)}\n{counted_noun(len(p.kept), 'band')}" for p in pairs]
    _name_rows(axes, names)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


@styled
def accuracy_figure(data: DatasetSummary, shared: SharedResult) -> Figure:
    figure = new_figure(2.5, data.note)
    axes = figure.subplots()
    for row, model in enumerate(MODEL_TITLES):
        ink = ACCENT if model in ("reduced", "sensor") else GREY
        _draw_scores(axes, np.array([row]), [shared.evaluations[model].scores], fmt="o", c=ink)
    _name_rows(axes, list(MODEL_TITLES.values()))
    axes.set_title(f"All classes, with {counted_noun(len(shared.kept), 'band')} kept")
    return figure


def _draw_scores(axes: Axes, rows: Floats, scores: list[Scores], **look: Any) -> None:
    values = 100 * np.array([each.overall.value for each in scores])
    errors = np.abs(100 * np.array([each.overall.interval for each in scores]).T - values)
    axes.errorbar(values, rows, xerr=errors, ms=4.5, lw=1, **look)


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    left = min(axes.get_xlim()[0], 98)
    axes.set_xlim(left, 100 + 0.02 * (100 - left))
    axes.set_xlabel(_AXIS)
    axes.grid(axis="x", color=PALE, lw=0.5)


def _scatter(data: DatasetSummary, pairs: list[PairResult]) -> Figure:
    figure = new_figure(4.2, data.note)
    axes = figure.subplots()
    full, reduced = (
        [100 * pair.evaluations[model].scores.overall.value for pair in pairs]
        for model in ("full", "reduced")
    )
    limits = min(90, *full, *reduced) - 2, 101
    axes.plot(limits, limits, c=PALE, lw=1, zorder=0)
    points = axes.scatter(full, reduced, c=[len(pair.kept) for pair in pairs], s=16, linewidths=0)
    figure.colorbar(points, label="Bands that the pair keeps", ticks=MaxNLocator(integer=True))
    axes.set(xlim=limits, ylim=limits, xlabel="Full: test accuracy (%) with all bands")
    axes.set_ylabel("Reduced: with the pair's bands")
    axes.set_title(f"{len(pairs)} pairs; those below the line lose accuracy")
    return figure
