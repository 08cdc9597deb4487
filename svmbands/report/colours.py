"""The colours and the names of classes, as all figures and pictures show them."""

import numpy as np

from svmbands.core.arrays import Floats

INK, GREY, PALE, ACCENT = "#222222", "#777777", "#d4d4d4", "#004488"
# Okabe and Ito's colours, then Paul Tol's; both are made for colour-blind readers.
_PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#56b4e9",
    "#f0e442",
    "#332288",
    "#882255",
    "#999933",
    "#44aa99",
    "#aa4499",
    "#117733",
    "#ddcc77",
    "#cc6677",
    "#663333",
)
_NO_CLASS, _UNKNOWN = "#f2f2f2", "#555555"


def colour(label: int) -> str:
    """Return a class's colour as a hex string.

    Beyond the fixed palette, steps of the golden ratio along a colour map keep successive classes
    apart.
    """
    if label < len(_PALETTE):
        return _PALETTE[label]
    import matplotlib as mpl  # slow, and `predict` needs it for nothing else

    return mpl.colors.to_hex(mpl.colormaps["turbo"](label * 0.618 % 1))


def shorten(text: str, most: int = 28) -> str:
    """Return the text on one line of at most `most` characters, cutting out its middle."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 9]}…{text[-8:]}"


def map_colours(n_classes: int, unknown: bool = False) -> Floats:
    """Return a map's RGB colours, from 0 to 1: first for no class, then for each class.

    If `unknown` is true, the last of the `n_classes` is the unknown class, which is dark grey.
    """
    colours = [_NO_CLASS, *map(colour, range(n_classes - unknown))]
    if unknown:
        colours.append(_UNKNOWN)
    return np.array([[part / 255 for part in bytes.fromhex(each[1:])] for each in colours])
