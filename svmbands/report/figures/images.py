"""The figures that show images: a plume, and class maps."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.core.arrays import Floats, Ints
from svmbands.core.provenance import PlumePreview
from svmbands.report.colours import INK, PALE, colour, map_colours, shorten
from svmbands.report.figures.font import legible
from svmbands.report.figures.style import class_name, new_figure, styled
from svmbands.tasks.scene_map import SceneMap


@styled
def plume_figure(data: DatasetSummary, label: int, preview: PlumePreview) -> Figure:
    """Return one band of a release's frame, before and after background removal.

    The plume is outlined, and any intruders are hatched.
    """
    figure = new_figure(3.2, data.note)
    figure.set_layout_engine(None)  # fitting the margins would take as long as drawing
    margins = {"left": 0.09, "right": 0.93, "bottom": 0.19, "top": 0.87, "wspace": 0.22}
    before, after = figure.subplots(1, 2, sharey=True, gridspec_kw=margins)
    reach = (
        float(np.nanquantile(np.abs(preview.after[preview.plume]), 0.9))
        if preview.plume.any()
        else 1
    )
    show_values(before, preview.before, preview.step, "gray", value_range(preview.before), "Value")
    show_values(after, preview.after, preview.step, "RdBu_r", (-reach, reach), "Residual")
    grid = [preview.step * np.arange(length) for length in preview.plume.shape[::-1]]
    can_contour = min(preview.plume.shape) > 1  # contours need two rows and two columns
    for axes, ink in ((before, colour(label)), (after, INK)):
        if can_contour and preview.plume.any():
            axes.contour(*grid, preview.plume, [0.5], colors=ink, linewidths=0.7)
        if can_contour and preview.intruders.any():
            hatch = {"colors": "none", "hatches": ["////"]}
            hatched = axes.contourf(*grid, preview.intruders, [0.5, 1.5], **hatch)
            # Mid-grey shows on a bright vehicle and on a dark sky.
            edge = INK if axes is after else "grey"
            hatched.set(edgecolor=edge, linewidth=0.5, hatch_linewidth=0.4)
    after.set_ylabel("")
    before.set_title(f"{class_name(data, label)}, band {data.bands.describe([preview.band])}")
    after.set_title("Background removed")
    key = "the line is the plume's outline"
    if preview.intruders.any():
        key += "; hatched was left out"
    figure.supxlabel(f"{legible(shorten(preview.source, 60))}; {key}", size=7.5)
    return figure


@styled
def scene_figure(data: DatasetSummary, scene: SceneMap) -> Figure:
    """Return a scene's labels, with the test pixels dotted, beside its predicted classes."""
    n_classes = len(data.classes)
    figure = new_figure(4.1 + 0.2 * (n_classes // 3), data.note)
    left, right = figure.subplots(1, 2, sharey=True)
    colours = map_colours(n_classes + 1, unknown=True)
    for axes, classes, title in (
        (left, scene.labels, "Labels"),
        (right, scene.predicted, "Predicted from the shared bands"),
    ):
        _show_classes(axes, classes, scene.step, colours)
        axes.set_title(title)
    if min(scene.is_test.shape) > 1 and scene.is_test.any():
        rows, columns = np.nonzero(scene.is_test[::2, ::2])
        left.plot(2 * scene.step * columns, 2 * scene.step * rows, ".", c="black", ms=1.2, mew=0)
        left.set_title("Labels (test pixels dotted)")
    right.set_ylabel("")
    _class_legend(
        figure,
        [
            "Unlabelled or no data",
            *(class_name(data, label) for label in range(n_classes)),
            "Unknown",
        ],
        colours,
    )
    return figure


def value_range(values: Floats, shares: tuple[float, ...] = (0.01, 0.99)) -> tuple[float, ...]:
    """Return these quantiles of the values that hold data."""
    finite = values[np.isfinite(values)]
    return tuple(np.quantile(finite, shares)) if len(finite) else (np.nan,) * len(shares)


def place_image(axes: Axes, shape: tuple[int, ...], step: int) -> tuple[float, float, float, float]:
    """Label the axes, and return the extent for an image of every `step`-th pixel.

    The extent is in the pixels of the whole image, in the order that `imshow` takes.
    """
    axes.set(xlabel="Column (pixels)", ylabel="Row (pixels)")
    return -0.5, step * shape[1] - 0.5, step * shape[0] - 0.5, -0.5


def show_values(
    axes: Axes, values: Floats, step: int, palette: str, limits: tuple[float, ...], name: str
) -> None:
    """Draw an image of every `step`-th pixel, with a colour bar that has this `name`."""
    extent = place_image(axes, values.shape, step)
    # Without interpolation, a PDF holds the pixels as they are, which is quicker and smaller.
    image = axes.imshow(values, cmap=palette, clim=limits, extent=extent, interpolation="none")
    axes.figure.colorbar(image, ax=axes, shrink=0.75, label=f"{name} (the data's unit)")


def _show_classes(axes: Axes, classes: Ints, step: int, colours: Floats) -> None:
    pixels = (255 * colours).round().astype(np.uint8)[classes]
    axes.imshow(pixels, extent=place_image(axes, classes.shape, step), interpolation="nearest")


def _class_legend(figure: Figure, names: list[str], colours: Floats) -> None:
    patches = [Patch(fc=tuple(rgb), ec=PALE) for rgb in colours]
    figure.legend(patches, names, loc="outside lower center", ncols=3 if len(names) > 4 else 4)
