"""The figure of every model's test accuracy."""

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import PairResult, SharedResult
from svmbands.report.figures.style import band_count, new_figure, pair_name, styled
from svmbands.report.look import ACCENT, GREY, INK, PALE

_MAX_ROWS = 15  # of pairs; more would not fit a page
# Told apart by shape, so that the classes keep their colours to themselves.
_MODELS = {
    "full": ("Full", "s", INK, "white"),
    "reduced": ("Reduced", "D", ACCENT, "white"),
    "sensor": ("Sensor", "o", ACCENT, ACCENT),
    "l2_linear": ("L2 linear, all bands", "^", "#aaaaaa", "#aaaaaa"),
    "l2_rbf": ("L2 RBF, all bands", "v", "#aaaaaa", "white"),
    "lda": ("LDA, all bands", ">", GREY, GREY),
    "pls_da": ("PLS-DA, all bands", "<", GREY, "white"),
}


def accuracy_figure(data: DatasetSummary, pairs: list[PairResult], shared: SharedResult) -> Figure:
    if len(pairs) > _MAX_ROWS:
        return _accuracy_cloud(data, pairs)
    return _accuracy_rows(data, pairs, shared)


@styled
def _accuracy_rows(data: DatasetSummary, pairs: list[PairResult], shared: SharedResult) -> Figure:
    results: list[PairResult | SharedResult] = [*pairs, shared]
    figure = new_figure(1.5 + 0.62 * len(results), data.note)
    axes = figure.subplots()
    for offset, (model, (name, marker, edge, face)) in enumerate(_MODELS.items()):
        scored = {
            row: r.evaluations[model].scores
            for row, r in enumerate(results)
            if model in r.evaluations
        }
        if not scored:
            continue
        values = 100 * np.array([scores.accuracy for scores in scored.values()])
        errors = np.abs(100 * np.array([s.interval for s in scored.values()]).T - values)
        rows = np.array(list(scored)) + 0.125 * (offset - 3)
        axes.errorbar(
            values, rows, xerr=errors, fmt=marker, c=edge, mfc=face, ms=4, lw=0.9, label=name
        )
    names = [*(pair_name(data, pair.classes) for pair in pairs), "All classes, shared"]
    labels = [f"{n}\n{band_count(len(r.kept))}" for n, r in zip(names, results, strict=True)]
    axes.set_yticks(range(len(results)), labels)
    axes.hlines(
        np.arange(len(pairs)) + 0.5, 0, 1, PALE, lw=0.6, transform=axes.get_yaxis_transform()
    )
    axes.set_ylim(len(results) - 0.5, -0.5)
    axes.set_xlim(left=min(axes.get_xlim()[0], 98), right=100 + 0.02 * np.ptp(axes.get_xlim()))
    axes.set_xlabel("Test accuracy (%), with 95 % interval")
    axes.set_title("Accuracy with all bands and with the kept bands")
    figure.legend(loc="outside lower center", ncols=4, columnspacing=1, handletextpad=0.3)
    return figure


@styled
def _accuracy_cloud(data: DatasetSummary, pairs: list[PairResult]) -> Figure:
    figure = new_figure(4.9, data.note)
    panels = figure.subplots(2, 3, sharex=True, sharey=True)
    scores = {m: [100 * pair.evaluations[m].scores.accuracy for pair in pairs] for m in _MODELS}
    limits = min(90, *map(min, scores.values())) - 2, 101
    for axes, model in zip(panels.flat, list(_MODELS)[1:], strict=True):
        axes.plot(limits, limits, c=PALE, lw=1)
        axes.plot(scores["full"], scores[model], "o", c=ACCENT, ms=3, alpha=0.6, mew=0)
        change = np.mean(scores[model]) - np.mean(scores["full"])
        axes.set_title(f"{_MODELS[model][0]}: {change:+.1f}", size=8.5)
        axes.set(xlim=limits, ylim=limits)
    figure.supxlabel(f"Test accuracy of the full L1 SVM (%), for {len(pairs)} pairs", size=8.5)
    figure.supylabel("Test accuracy of the other model (%), and its mean lead", size=8.5)
    return figure
