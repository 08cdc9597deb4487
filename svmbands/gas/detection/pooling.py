"""Pooling scores over space, and outlining the regions that stand out."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy.ndimage
import scipy.special

from svmbands.core.arrays import Bools, Floats

WIDTH = 2.0  # pixels, as a standard deviation: about the narrowest part of a plume
REACH = 2.5  # widths, past which the weights are dropped
POOLED_PIXELS = 4 * np.pi * WIDTH**2  # the plain mean of so many is as free of noise
MARGIN_ROWS = 16  # a strip's regions are found with this much of their surroundings
# No pixel counts for more than this many peak thresholds. A region then needs about ten pixels,
# and a thick plume spills no further than a thin one.
_LOUDEST = 3


class Thresholds(NamedTuple):
    """In standard deviations of plume-free pixels. All follow from the false-alarm rate."""

    edge: float  # plume-free pixels reach it at that rate
    peak: float  # plume-free frames reach it, anywhere, at that rate

    @classmethod
    def at(cls, rate: float, shape: tuple[int, ...], tests: int) -> "Thresholds":
        """For so many scores and signs."""
        places = max(1.0, shape[0] * shape[1] / POOLED_PIXELS)
        edge, peak = -scipy.special.ndtri(rate / tests / np.array([1, places]))
        return cls(float(edge), float(peak))


# For a region, as a box and a mask within it: the share of its score that speaks for it.
Credit: TypeAlias = Callable[[tuple[slice, ...], Bools], float]


def pooled(scores: Floats) -> Floats:
    """Rows × columns without NaN. What lies beyond them counts as plume-free."""
    return np.asarray(scipy.ndimage.gaussian_filter(scores, WIDTH, mode="constant", truncate=REACH))


def regions(
    scores: Floats,
    thresholds: Thresholds,
    pixel_spread: float,
    two_sided: bool,
    credit: Credit = lambda box, inside: 1.0,
    heights: Floats | None = None,
) -> Bools:
    """The patches of scores above the edge with a peak, which `heights` keep after `credit`.

    A patch ends where it sinks into a single pixel's spread.
    """
    found, heights = np.zeros(scores.shape, dtype=bool), scores if heights is None else heights
    for signed in (scores, -scores) if two_sided else (scores,):
        peaks = signed > max(thresholds.peak, pixel_spread)
        if not peaks.any():
            continue
        labels = scipy.ndimage.label(signed > max(thresholds.edge, pixel_spread), np.ones((3, 3)))[
            0
        ]
        boxes = scipy.ndimage.find_objects(labels)
        for label in np.unique(labels[peaks]):
            inside = labels[box := boxes[label - 1]] == label
            if np.abs(heights[box][inside]).max() * credit(box, inside) > thresholds.peak:
                found[box] |= inside
    return found


def outline(
    readings: Floats,
    pixel_spreads: Floats,
    thresholds: Thresholds,
    two_sided: bool,
    credits: Sequence[Credit],
) -> tuple[Floats, Bools]:
    """The pooled scores, and where any of them has a region.

    `readings` are rows × columns × filters, of each pixel, in the pooled scores' deviations.
    """
    layers, loudest = np.moveaxis(readings, -1, 0), _LOUDEST * thresholds.peak
    scores, found = np.array(list(map(pooled, layers))), np.zeros(readings.shape[:2], dtype=bool)
    for own, score, spread, credit in zip(layers, scores, pixel_spreads, credits, strict=True):
        if max(score.max(), -score.min() * two_sided) > max(thresholds.peak, spread):
            found |= regions(
                pooled(own.clip(-loudest, loudest)), thresholds, spread, two_sided, credit, score
            )
    if two_sided and found.any():  # at a horizon, absorption and emission cancel when pooled
        is_plain = (np.abs(layers) > thresholds.edge * pixel_spreads[:, None, None]).any(axis=0)
        found |= is_plain & scipy.ndimage.maximum_filter(found, 1 + 2 * int(WIDTH))
    found[found] = ~_is_spill(layers, scores, pixel_spreads, found, thresholds.edge, two_sided)
    return np.moveaxis(scores, 0, -1), found


def _is_spill(
    layers: Floats,
    scores: Floats,
    pixel_spreads: Floats,
    found: Bools,
    edge: float,
    two_sided: bool,
) -> Bools:
    """For each pixel that was found: whether it only lies beside a plume.

    Then it, or its 3 × 3 neighbourhood, is far likelier to be clear than to have its pooled score.
    """
    rows, columns = np.nonzero(found)
    levels = scores[:, rows, columns]
    layer = ((np.abs(levels) if two_sided else levels) / pixel_spreads[:, None]).argmax(axis=0)
    level, spread = levels[layer, np.arange(len(rows))], pixel_spreads[layer]
    own = layers[layer, rows, columns]
    near = (
        sum(
            layers[
                layer,
                (rows + down).clip(0, len(found) - 1),
                (columns + across).clip(0, found.shape[1] - 1),
            ]
            for down, across in product((-1, 0, 1), repeat=2)
        )
        / 9
    )
    near_variance = 1 + (spread**2 - 1) * (1 / 9 - 1 / POOLED_PIXELS)
    # Twice the log of each likelihood ratio.
    for_clear = np.maximum(
        level * (level - 2 * own) / spread**2, level * (level - 2 * near) / near_variance
    )
    return np.asarray((for_clear > edge**2) & (np.abs(own) <= edge * spread))
