"""The look that all figures share."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from itertools import pairwise
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from svmbands.analysis.dataset import DatasetSummary
from svmbands.core.arrays import Floats
from svmbands.core.bands import Bands, unit_symbol
from svmbands.report.figures.font import font_families
from svmbands.report.look import GREY, shorten
from svmbands.storage.atomic import write_bytes

P = ParamSpec("P")
R = TypeVar("R")
WIDTH = 6.9  # inches: two columns of a journal
_DPI = 200
_PNG_EFFORT = 3  # of 9; the usual 6 takes twice as long, for files that are a tenth smaller
_LABELS_AN_AXIS = 28  # of two digits, side by side
_RC: Any = {
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "image.composite_image": False,  # which would undo drawing a large image in parts
    "text.parse_math": False,  # a $ in a class's name is just a $
    "text.usetex": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}
_SAVING: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_level": _PNG_EFFORT}},
}


def styled(function: Callable[P, R]) -> Callable[P, R]:
    """Apply the style for the call alone, leaving a caller's own settings as they were."""

    @wraps(function)
    def with_style(*args: P.args, **kwargs: P.kwargs) -> R:
        with mpl.rc_context(_RC | {"font.family": font_families()}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            return function(*args, **kwargs)

    return with_style


def new_figure(height: float, note: str) -> Figure:
    figure = Figure(figsize=(WIDTH, height), dpi=_DPI, layout="constrained")
    FigureCanvasAgg(figure)
    if note:
        figure.suptitle(note, x=0.99, ha="right", size=7.5, color=GREY, style="italic")
    return figure


def class_name(data: DatasetSummary, label: int) -> str:
    return shorten(data.classes[label])


def pair_name(data: DatasetSummary, pair: tuple[int, int]) -> str:
    return " vs ".join(class_name(data, label) for label in pair)


def spectral_axis(axes: Axes, bands: Bands) -> None:
    axes.set_xlim(bands.positions.min() - bands.spacing, bands.positions.max() + bands.spacing)
    axes.set_xlabel(axis_label(bands))


def count_axis(axes: Axes, counts: list[int]) -> None:
    """A logarithmic axis of band counts. A label is left out where the next would run into it."""
    crowded = {a for a, b in pairwise(counts) if (b / a) ** _LABELS_AN_AXIS < counts[-1]}
    axes.set(xscale="log", xlabel="Number of shared bands")
    axes.set_xticks(counts, ["" if count in crowded else str(count) for count in counts])
    axes.xaxis.set_minor_locator(NullLocator())


def axis_label(bands: Bands) -> str:
    if bands.centres is None:
        return "Band number"
    if bands.unit is None:
        return "Band centre (unit not given)"
    return f"{'Wavenumber' if bands.unit == 'cm-1' else 'Wavelength'} ({unit_symbol(bands.unit)})"


@styled
def save_figure(figure: Figure, *paths: Path) -> None:
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        figure.set_layout_engine(None)  # or each file would cost another drawing
    for path in paths:
        buffer, kind = io.BytesIO(), path.suffix[1:].lower()
        figure.savefig(buffer, format=kind, dpi=_DPI, **_SAVING.get(kind, {}))
        write_bytes(path, buffer.getbuffer())


@styled
def draw_once() -> None:
    """Load what the first figure would: fonts, and the writers of both formats."""
    figure = Figure(figsize=(1, 1))
    figure.text(0, 0, "0")
    for kind in _SAVING:
        figure.savefig(io.BytesIO(), format=kind)


def band_count(count: int) -> str:
    return f"{count} band{'s' * (count != 1)}"


def broken_line(parts: list[Floats]) -> Floats:
    """Joined so that no line is drawn from one part to the next."""
    return np.concatenate([np.append(part, np.nan) for part in parts])
