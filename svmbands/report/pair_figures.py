"""The two figures of each pair."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from svmbands.analysis.results import PairResult
from svmbands.core.arrays import Floats, Ints
from svmbands.inputs.references import Reference
from svmbands.report.style import GREY, INK, PALE, Context, colour, styled


@styled
def weights_figure(context: Context, pair: PairResult) -> Figure:
    figure = context.figure(3.1)
    axes, positions, width = figure.subplots(), context.bands.positions, context.spacing
    tallest = np.abs(pair.weights).max() or 1.0

    def rescaled(weights: Floats) -> Floats:
        return np.asarray(weights * tallest / (np.abs(weights).max() or 1.0))

    # Lines as wide as bars draw far faster than hundreds of rectangles.
    points = 400 * width / (np.ptp(positions) + 2 * width)
    axes.vlines(positions, 0, rescaled(pair.dense_weights), color=PALE, lw=0.9 * points)
    kept, colours = pair.kept, [colour(label) for label in pair.classes]
    sides = [colours[0] if weight > 0 else colours[1] for weight in pair.weights[kept]]
    axes.vlines(positions[kept], 0, pair.weights[kept], colors=sides, lw=max(2, 0.55 * points))
    used = pair.full_weights != 0
    (dots,) = axes.plot(positions[used], rescaled(pair.full_weights)[used], ".", c=INK, ms=3)
    axes.axhline(0, color=GREY, lw=0.6)
    _number_bands(axes, context, kept)
    axes.set_ylabel("Weight (per standardized unit)")
    axes.set_title(f"{context.pair_name(pair.classes)}: {len(kept)} of {len(positions)} bands")
    figure.legend(
        [Patch(color=colours[0]), Patch(color=colours[1]), dots, Patch(color=PALE)],
        [f"Kept, high in {context.name(label)}" for label in pair.classes]
        + ["L1 on all bands, rescaled", "L2 on all bands, rescaled"],
        loc="outside lower center",
        ncols=2,
    )
    return figure


@styled
def spectra_figure(
    context: Context, pair: PairResult, references: list[Reference | None], means: Floats
) -> Figure:
    figure = context.figure(3.1)
    axes, positions = figure.subplots(), context.bands.positions
    rescale = any(references[label] is not None for label in pair.classes)
    handles, names = [], []
    for label, dashes in zip(pair.classes, ("-", "--"), strict=True):
        reference = references[label] or _class_mean(context, means[label])
        values = reference.values / ((np.nanmax(np.abs(reference.values)) or 1) if rescale else 1)
        handles += axes.plot(reference.positions, values, dashes, c=colour(label), lw=1.4)
        names.append(f"{context.name(label)} ({reference.description})")
    for centre in positions[pair.kept]:
        half = context.spacing / 2
        axes.axvspan(centre - half, centre + half, color=PALE, lw=0, zorder=0)
    _number_bands(axes, context, pair.kept)
    axes.set_ylabel("Relative to each peak" if rescale else "Mean value (the data's unit)")
    axes.set_title(f"{context.pair_name(pair.classes)}: spectra and kept bands")
    figure.legend(
        [*handles, Patch(color=PALE)], [*names, "Kept band"], loc="outside lower center", ncols=3
    )
    return figure


def _class_mean(context: Context, mean: Floats) -> Reference:
    order = np.argsort(context.bands.positions, kind="stable")
    positions = context.bands.positions[order]
    gaps = np.flatnonzero(np.diff(positions) > 4 * context.spacing) + 1  # no line across them
    x, y = (np.insert(values, gaps, np.nan) for values in (positions, mean[order]))
    return Reference(x, y, "class mean")


def _number_bands(axes: Axes, context: Context, kept: Ints) -> None:
    """The kept bands' numbers along the top, leaving out any that would overlap."""
    positions = context.bands.positions
    context.spectral_axis(axes)
    shown: list[int] = []
    for band in kept[np.argsort(positions[kept])]:
        if not shown or positions[band] - positions[shown[-1]] > 0.04 * np.ptp(positions):
            shown.append(int(band))
    top = axes.secondary_xaxis("top")
    top.set_xticks(positions[kept], [str(b + 1) if b in shown else "" for b in kept], size=7.5)
    top.spines["top"].set_visible(False)
