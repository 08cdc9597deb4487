"""The figure of a pair's weights and cross-validated accuracy along C."""

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from svmbands.analysis.results import PathAlongC
from svmbands.core.bands import Bands
from svmbands.report.colours import ACCENT, GREY, INK, PALE
from svmbands.report.figures.pairs import WEIGHT_AXIS
from svmbands.report.figures.style import HALF_WIDTH, new_figure, styled

_MOST_NAMED = 6  # bands, in the order in which they get a weight
_HEIGHT = 4.2  # inches


@styled
def path_figure(path: PathAlongC, chosen_C: float | None, bands: Bands, note: str) -> Figure:
    """Return a pair's regularisation path, above the accuracy of the bands that have a weight.

    `chosen_C` is marked. It is None if the kept bands came from a search instead.
    """
    figure = new_figure(_HEIGHT, note, HALF_WIDTH)
    figure.set_layout_engine(None)  # fitting the margins would take as long as drawing
    margins = {"left": 0.2, "right": 0.97, "bottom": 0.25, "top": 0.94, "hspace": 0.1}
    above, below = figure.subplots(2, sharex=True, height_ratios=(3, 2), gridspec_kw=margins)

    has_weight = path.weights != 0
    entering = np.flatnonzero(has_weight.any(axis=0))
    entering = entering[np.argsort(has_weight[:, entering].argmax(axis=0), kind="stable")]
    above.axhline(0, c=GREY, lw=0.6)
    above.plot(path.C, path.weights[:, entering[_MOST_NAMED:]], c=PALE, lw=0.8)
    for band, ink in zip(entering[:_MOST_NAMED], mpl.color_sequences["Dark2"], strict=False):
        name = f"Band {bands.describe([band])}"
        above.plot(path.C, path.weights[:, band], c=ink, lw=1.3, label=name)
    above.set_ylabel(WEIGHT_AXIS)

    accuracy = 100 * np.array(path.accuracy, dtype=float)
    below.plot(path.C, accuracy, "o-", c=ACCENT, ms=3, lw=1.1, label="Bands with a weight")
    below.axhline(100 * path.full_accuracy, c=INK, lw=0.8, ls=":", label="All bands")
    below.set(xscale="log", xlabel="C", ylabel="Cross-validated\naccuracy (%)")
    below.set_ylim(top=min(below.get_ylim()[1], 100.5))
    is_short = path.C[-1] < 300 * path.C[0]
    below.xaxis.set_major_locator(LogLocator(subs=(1, 3) if is_short else (1,), numticks=6))
    below.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    below.xaxis.set_minor_locator(NullLocator())
    if chosen_C and path.C[0] <= chosen_C <= path.C[-1]:  # a stated C may lie far off the path
        above.axvline(chosen_C, c=INK, lw=0.8, ls="--")
        below.axvline(chosen_C, c=INK, lw=0.8, ls="--", label=f"C = {chosen_C:.2g}")
    figure.legend(loc="lower center", ncols=3, fontsize=7, columnspacing=0.8, handlelength=1.4)
    return figure
