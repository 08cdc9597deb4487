"""The look that all figures share."""

import io
from collections.abc import Callable, Sequence
from functools import wraps
from itertools import pairwise
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.markers import TICKUP
from matplotlib.ticker import NullLocator
from matplotlib.transforms import offset_copy
from PIL import Image

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands, unit_symbol
from svmbands.core.class_spectra import ClassSpectra
from svmbands.core.coverage import unbroken_runs
from svmbands.core.filters import Filters
from svmbands.report.colours import GREY, PALE, colour, shorten
from svmbands.report.figures.font import font_families, legible, offer_other_scripts
from svmbands.storage.atomic import write_bytes

P = ParamSpec("P")
R = TypeVar("R")
WIDTH = 6.9  # inches: two columns of a journal
HALF_WIDTH = 4.4  # for two figures side by side on the page
_OVERLAP = 0.25  # class means that differ by less than this share of their range look like one line
_DPI = 200
_PNG_EFFORT = 3  # compression level; the usual 6 takes twice as long, to save a tenth of the size
_LINE_COLOURS = 256
_LABELS_AN_AXIS = 28  # how many two-digit labels fit side by side
_RC: Any = {
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "image.composite_image": False,  # compositing would undo drawing a large image in parts
    "text.parse_math": False,  # a $ in a class's name is just a $
    "text.usetex": False,
    "text.hinting": "no_hinting",  # hinting is slow, and does not show at this resolution
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


def styled(function: Callable[P, R]) -> Callable[P, R]:
    """Apply the style for the call alone, leaving a caller's own settings as they were."""

    @wraps(function)
    def with_style(*args: P.args, **kwargs: P.kwargs) -> R:
        with mpl.rc_context(_RC | {"font.family": font_families()}):
            return function(*args, **kwargs)

    return with_style


def new_figure(height: float, note: str, width: float = WIDTH) -> Figure:
    """Return an empty figure of this size in inches, with any `note` in its top right corner."""
    figure = Figure(figsize=(width, height), dpi=_DPI, layout="constrained")
    FigureCanvasAgg(figure)
    if note:
        figure.suptitle(note, x=0.99, ha="right", size=7.5, color=GREY, style="italic")
    return figure


def class_name(data: ClassSpectra, label: int) -> str:
    """Return a class's name, shortened for a figure, or its number if no font can draw it."""
    return legible(shorten(data.classes[label]), f"Class {label + 1}")


def pair_name(data: ClassSpectra, pair: Sequence[int]) -> str:
    """Return "A vs B" for a figure, from the labels of the two classes."""
    return " vs ".join(class_name(data, label) for label in pair)


def spectral_axis(axes: Axes, bands: Bands) -> None:
    """Make the horizontal axis span the bands, and give it its label."""
    axes.set_xlim(bands.positions.min() - bands.spacing, bands.positions.max() + bands.spacing)
    axes.set_xlabel(axis_label(bands))
    if bands.centres is None:
        axes.locator_params(axis="x", integer=True)


def count_axis(axes: Axes, counts: list[int], most_labels: int = _LABELS_AN_AXIS) -> None:
    """Make the horizontal axis a logarithmic one of band counts.

    A tick's label is left out where the next would run into it.
    """
    crowded = {a for a, b in pairwise(counts) if (b / a) ** most_labels < counts[-1]}
    axes.set(xscale="log", xlabel="Number of bands")
    axes.set_xticks(counts, ["" if count in crowded else str(count) for count in counts])
    axes.xaxis.set_minor_locator(NullLocator())


def axis_label(bands: Bands) -> str:
    """Return the label of the spectral axis, with its unit where that is known."""
    if bands.centres is None:
        return "Band number"
    if bands.unit is None:
        return "Band centre (unit not given)"
    return f"{'Wavenumber' if bands.unit == 'cm-1' else 'Wavelength'} ({unit_symbol(bands.unit)})"


@styled
def save_figure(figure: Figure, *paths: Path) -> None:
    """Write the figure to each path, in the format that the path's suffix names."""
    offer_other_scripts(figure)
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        figure.set_layout_engine(None)  # or each file would cost another drawing
    for path in paths:
        write_bytes(path, _rendered(figure, path.suffix[1:].lower()))


def _rendered(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    if kind != "png":
        metadata = {"CreationDate": None} if kind == "pdf" else None
        figure.savefig(buffer, format=kind, dpi=_DPI, metadata=metadata)
        return buffer.getvalue()
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    picture = Image.frombuffer("RGBA", size, pixels).convert("RGB")
    if not any(axes.images for axes in figure.axes):
        # A palette cuts the file to a third, so a page with hundreds of drawings can still be sent.
        # The quick method rounds white down to a pale grey, so white is restored afterwards.
        picture = picture.quantize(_LINE_COLOURS, Image.Quantize.FASTOCTREE)
        picture.putpalette([255 if level > 250 else level for level in picture.getpalette() or ()])
    picture.save(buffer, "png", dpi=(_DPI, _DPI), compress_level=_PNG_EFFORT)
    return buffer.getvalue()


@styled
def draw_once() -> None:
    """Load what the first figure would: fonts, and the writers of both formats."""
    figure = Figure(figsize=(1, 1))
    figure.text(0, 0, "0")
    for kind in ("pdf", "png"):
        _rendered(figure, kind)


def broken_line(parts: list[Floats]) -> Floats:
    """Return the parts joined with NaN after each, so that no line is drawn between them."""
    return np.concatenate([np.append(part, np.nan) for part in parts])


def overlap(means: Floats) -> bool:
    """Return whether the classes' mean spectra are so alike that they would look like one line.

    `means` is classes × bands, with NaN for unused bands.
    """
    means = means[:, np.isfinite(means[0])]
    return len(means) > 1 and bool(np.ptp(means, axis=0).max() < _OVERLAP * np.ptp(means))


def draw_class_means(axes: Axes, data: ClassSpectra) -> None:
    """Draw each class's mean spectrum, or its difference from their mean if they overlap.

    A class that is mere background is left out.
    """
    labels = [label for label in range(len(data.classes)) if label != data.clear_class]
    means = data.means[labels]
    axes.set_ylabel(data.signal)
    if overlap(means):
        means = means - means.mean(axis=0)
        axes.set_ylabel(f"{data.signal}:\ndifference from the mean")
    for label, mean in zip(labels, means, strict=True):
        draw_spectrum(axes, data.bands, mean, color=colour(label), label=class_name(data, label))


def draw_spectrum(axes: Axes, bands: Bands, values: Floats, **look: Any) -> None:
    """Draw a spectrum, with no line across a gap or an unused band."""
    used = np.flatnonzero(np.isfinite(values))
    runs = unbroken_runs(bands, used)
    positions = broken_line([run.positions for run in runs])
    line = broken_line([values[used[run.columns]] for run in runs])
    has_lone_bands = any(len(run.columns) == 1 for run in runs)
    axes.plot(positions, line, marker="." if has_lone_bands else "", lw=1.2, ms=3, **look)


def mark_bands(axes: Axes, bands: Bands, kept: Ints, *, shaded: bool) -> None:
    """Set up the spectral axis, and mark the kept bands along its top with ticks and numbers.

    A number is left out if it would overlap another.
    """
    positions = bands.positions
    spectral_axis(axes, bands)
    top = axes.get_xaxis_transform()
    if shaded:
        shade_filters(axes, Filters(kept).channels(bands))
    figure = axes.get_figure(root=True)
    assert figure is not None
    # A small digit is about half as wide as the font's size.
    points_across = 72 * figure.get_figwidth() * axes.get_position().width
    digit = 0.55 * mpl.rcParams["font.size"] * np.ptp(axes.get_xlim()) / points_across
    shown: list[int] = []
    for band in kept[np.argsort(positions[kept])]:
        needed = digit * (len(f"{band + 1}{shown[-1] + 1}") / 2 + 0.15) if shown else 0
        if not shown or positions[band] - positions[shown[-1]] > needed:
            shown.append(int(band))
    ticks = positions[kept], np.ones(len(kept))
    axes.plot(*ticks, marker=TICKUP, ms=3.5, mew=0.8, c="k", ls="", transform=top, clip_on=False)
    above = offset_copy(top, figure, y=6, units="points")
    for band in shown:
        axes.text(positions[band], 1, str(band + 1), transform=above, ha="center", size="small")


def shade_filters(axes: Axes, channels: Bands) -> None:
    """Shade each channel over its full width at half maximum."""
    widths = channels.response_widths
    spans = list(zip(channels.positions - widths / 2, widths, strict=True))
    top = axes.get_xaxis_transform()
    axes.broken_barh(spans, (0, 1), transform=top, color=PALE, alpha=0.8, lw=0.5, zorder=0)
