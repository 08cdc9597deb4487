"""Drawing the report's figures on a user's own axes, in the user's own fonts."""

from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes

from svmbands.report.colours import GREY


def drawn_on(axes: Axes | None, draw: Callable[[Axes], None], note: str) -> Axes:
    """Return the axes after `draw`, with a legend and any note on where the data come from.

    Without axes, it makes a new figure through pyplot, so that a notebook shows it.
    """
    if axes is None:
        from matplotlib import pyplot  # the workflow must not choose a backend

        axes = pyplot.figure(layout="constrained").subplots()
    draw(axes)
    texts = [*axes.get_yticklabels(), axes.yaxis.label]
    if axes.get_legend_handles_labels()[0]:
        # Matplotlib finds room beside lines, but overlooks error bars.
        above: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0}
        place = above if axes.containers else {}
        texts += axes.legend(fontsize="small", frameon=False, **place).get_texts()
    for text in texts:
        text.set_parse_math(False)  # a $ in a class's name is just a $
    if note:
        axes.annotate(
            note,
            (1, 1),
            (0, 0.5 if axes.containers else 2.3),  # above any numbers of bands
            xycoords="axes fraction",
            textcoords="offset fontsize",
            ha="right",
            size="small",
            style="italic",
            color=GREY,
        )
    return axes
