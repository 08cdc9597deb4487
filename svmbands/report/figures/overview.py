"""The figures that cover all pairs or the shared bands."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import Detection, FilterResult, PairResult, SceneMap, SharedResult
from svmbands.core.names import figure_stem, safe_ids
from svmbands.report.figures.detection import limits_figure, roc_figure
from svmbands.report.figures.filters import filters_figure
from svmbands.report.figures.images import plume_figure, scene_figure
from svmbands.report.figures.laboratory import masks_figure, repeats_figure
from svmbands.report.figures.style import (
    class_name,
    count_axis,
    new_figure,
    pair_name,
    spectral_axis,
    styled,
)
from svmbands.report.filters import Order
from svmbands.report.look import ACCENT, GREY, INK, PALE, shorten

_WARM = "#bb5566"  # for filters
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


def data_figures(data: DatasetSummary) -> Iterator[tuple[str, Figure]]:
    """Those that need no training."""
    if data.provenance.mask_previews:
        yield "masks", masks_figure(data)
    for label, (name, id) in enumerate(zip(data.classes, safe_ids(data.classes), strict=True)):
        if preview := data.provenance.previews.get(name):
            yield figure_stem("plume", [id]), plume_figure(data, label, preview)


def shared_figures(
    data: DatasetSummary, shared: SharedResult, filters: FilterResult | None
) -> Iterator[tuple[str, Figure]]:
    yield "curve", curve_figure(data, shared, filters)
    yield "filters", filters_figure(data, Order.of(shared, filters))
    yield "stability", stability_figure(data, shared)
    yield "confusion", confusion_figure(data, shared)


def overview_figures(
    data: DatasetSummary,
    pairs: list[PairResult],
    shared: SharedResult,
    scene: SceneMap | None,
    detections: list[Detection],
    filters: FilterResult | None,
    repeats: dict[str, Any] | None,
) -> Iterator[tuple[str, Figure]]:
    """Those that wait for all other jobs."""
    few = len(pairs) <= _MAX_ROWS
    yield "accuracy", accuracy_rows(data, pairs, shared) if few else accuracy_cloud(data, pairs)
    if pairs:
        yield "matrix", matrix_figure(data, pairs, shared)
    if repeats:
        yield "repeats", repeats_figure(data, repeats)
    if detections:
        detection = detections[filters.stored_place if filters else 0]
        yield "roc", roc_figure(data, detection)
        yield "limits", limits_figure(data, detection)
    if scene:
        yield "map", scene_figure(data, scene)


@styled
def accuracy_rows(data: DatasetSummary, pairs: list[PairResult], shared: SharedResult) -> Figure:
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
    labels = [f"{n}\n{_bands(len(r.kept))}" for n, r in zip(names, results, strict=True)]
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
def accuracy_cloud(data: DatasetSummary, pairs: list[PairResult]) -> Figure:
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


@styled
def curve_figure(
    data: DatasetSummary, shared: SharedResult, filters: FilterResult | None
) -> Figure:
    figure, curve = new_figure(3.5 if filters else 3.3, data.note), shared.curve
    axes = figure.subplots()
    low, high = 100 * np.array(curve.intervals).T
    axes.fill_between(
        curve.counts, low, high, color=ACCENT, alpha=0.15, lw=0, label="95 % interval"
    )
    axes.plot(
        curve.counts, 100 * np.array(curve.chosen), "o-", c=ACCENT, ms=3.5, label="Chosen bands"
    )
    even = 100 * np.array(curve.evenly_spaced)
    axes.plot(curve.counts, even, "s--", c=GREY, ms=3, lw=1, label="Evenly spaced bands")
    if filters:
        counts, designed, bins = filters.curve.counts, filters.curve.designed, filters.curve.even
        axes.plot(
            counts,
            100 * np.array(bins),
            "^--",
            c=_WARM,
            mfc="white",
            ms=4,
            lw=1,
            label="Equal bins",
        )
        if designed:
            axes.plot(
                counts, 100 * np.array(designed), "D-", c=_WARM, ms=3.5, label="Designed filters"
            )
    axes.axhline(100 * curve.best_full, c=INK, lw=0.8, ls=":", label="Best on all bands")
    kept = len(Order.of(shared, filters).filters)
    axes.axvline(kept, c=INK, lw=0.8, label=f"Kept: {kept}")
    count_axis(axes, sorted({*curve.counts, *(filters.curve.counts if filters else [])}))
    if filters:
        axes.set_xlabel("Number of bands or filters")
    axes.set_ylabel("Cross-validated balanced accuracy (%)")
    axes.set_title("Sensor accuracy against the number of bands")
    figure.legend(loc="outside lower center", ncols=4 if filters else 5, columnspacing=1)
    return figure


@styled
def stability_figure(data: DatasetSummary, shared: SharedResult) -> Figure:
    figure, stability, positions = (
        new_figure(2.9, data.note),
        shared.stability,
        data.bands.positions,
    )
    axes = figure.subplots()
    points = 400 * data.bands.spacing / (np.ptp(positions) + 2 * data.bands.spacing)
    region = f"Any band within {stability.reach} of it"
    axes.vlines(positions, 0, 100 * stability.by_region, PALE, lw=points, label=region)
    width = max(1.2, 0.5 * points)
    axes.vlines(positions, 0, 100 * stability.by_band, ACCENT, lw=width, label="This band")
    axes.plot(positions[shared.kept], [106] * len(shared.kept), "v", c=INK, ms=4, label="Kept")
    spectral_axis(axes, data.bands)
    axes.set(ylim=(0, 110), ylabel=f"Chosen in {stability.resamples} resamples (%)")
    axes.set_title(f"Stability of the {_bands(len(shared.kept))} that all classes share")
    legend = figure.legend(loc="outside lower center", ncols=3)
    for line in legend.get_lines():
        line.set_linewidth(5)
    return figure


@styled
def confusion_figure(data: DatasetSummary, shared: SharedResult) -> Figure:
    counts = shared.evaluations["sensor"].scores.confusion
    shares, n = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1), len(counts)
    shares[~counts.any(axis=1)] = np.nan  # a class that was not tested
    figure = new_figure(min(6.6, 2.2 + 0.25 * n), data.note)
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    size = 8.5 if n <= 8 else max(3, min(7, 170 / n))
    for row, column in zip(*np.nonzero(shares >= (0 if n <= 8 else 0.5)), strict=True):
        share = shares[row, column]
        text, ink = f"{share:.{int(n <= 8)}f}", "white" if share > 55 else INK
        axes.text(column, row, text, ha="center", va="center", size=size, color=ink)
    names = [class_name(data, label) for label in range(n)]
    axes.set_xticks(range(n), names, rotation=45, ha="right", rotation_mode="anchor", size=size)
    axes.set_yticks(range(n), names, size=size)
    axes.set(xlabel="Predicted", ylabel="True")
    axes.set_title(f"Sensor model on {_bands(len(shared.kept))}")
    figure.colorbar(image, shrink=0.7, label="Share of the class's test pixels (%)")
    return figure


@styled
def matrix_figure(data: DatasetSummary, pairs: list[PairResult], shared: SharedResult) -> Figure:
    """A row for each pair; with many pairs, a label for each run that shares a first class."""
    figure, positions = (
        new_figure(min(9, 1.5 + 0.22 * len(pairs)), data.note),
        data.bands.positions,
    )
    axes, few = figure.subplots(), len(pairs) <= 36
    rows = np.concatenate([np.full(len(pair.kept), row) for row, pair in enumerate(pairs)])
    centres = np.concatenate([positions[pair.kept] for pair in pairs])
    axes.vlines(positions[shared.kept], -0.5, len(pairs) - 0.5, PALE, lw=3, label="Shared band")
    axes.plot(centres, rows, "s", c=ACCENT, ms=5 if few else 2.5, mew=0, label="Kept by the pair")
    if few:
        axes.set_yticks(range(len(pairs)), [pair_name(data, pair.classes) for pair in pairs])
    else:
        firsts = np.array([pair.classes[0] for pair in pairs])
        starts = np.flatnonzero(np.diff(firsts, prepend=-1))
        names = [f"{shorten(data.classes[firsts[row]])} vs …" for row in starts]
        axes.set_yticks(starts, names, size=5.5)
        axes.hlines(starts[1:] - 0.5, positions.min(), positions.max(), GREY, lw=0.3)
    axes.set_ylim(len(pairs) - 0.5, -0.5)
    spectral_axis(axes, data.bands)
    axes.set_title("The bands that each pair keeps")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _bands(count: int) -> str:
    return f"{count} band{'s' * (count != 1)}"
