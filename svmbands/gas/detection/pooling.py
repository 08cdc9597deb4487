"""Pooling scores over space, and outlining the regions that stand out."""

from collections.abc import Callable, Sequence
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

    def above(self, pixel_spread: float) -> "Thresholds":
        """A plume ends where it sinks into a single pixel's noise."""
        return Thresholds(*np.maximum(self, pixel_spread))


# For a region, as a box and a mask within it: the share of its score that speaks for it.
Credit: TypeAlias = Callable[[tuple[slice, ...], Bools], float]


def pooled(scores: Floats) -> Floats:
    """Rows × columns without NaN. What lies beyond them counts as plume-free."""
    return np.asarray(scipy.ndimage.gaussian_filter(scores, WIDTH, mode="constant", truncate=REACH))


def regions(
    scores: Floats,
    thresholds: Thresholds,
    two_sided: bool,
    credit: Credit = lambda box, inside: 1.0,
    heights: Floats | None = None,
) -> Bools:
    """The patches of scores above the edge with a peak, which `heights` keep after `credit`."""
    found, heights = np.zeros(scores.shape, dtype=bool), scores if heights is None else heights
    for signed in (scores, -scores) if two_sided else (scores,):
        peaks = signed > thresholds.peak
        if not peaks.any():
            continue
        labels = scipy.ndimage.label(signed > thresholds.edge, np.ones((3, 3)))[0]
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
        ends = thresholds.above(spread)
        if max(score.max(), -score.min() * two_sided) > ends.peak:
            found |= regions(pooled(own.clip(-loudest, loudest)), ends, two_sided, credit, score)
    if two_sided and found.any():  # at a horizon, absorption and emission cancel when pooled
        is_plain = (np.abs(layers) > thresholds.edge * pixel_spreads[:, None, None]).any(axis=0)
        found |= is_plain & scipy.ndimage.maximum_filter(found, 1 + 2 * int(WIDTH))
    # Beside a thick plume, a pixel that is far likelier clear than like its neighbours stays out.
    level, own = (each[:, found] / pixel_spreads[:, None] for each in (scores, layers))
    strongest = (np.abs(level) if two_sided else level).argmax(axis=0), np.arange(found.sum())
    level, own = level[strongest], own[strongest]
    is_like = level * own > (level**2 - thresholds.edge**2) / 2
    found[found] = is_like | (np.abs(own) > thresholds.edge)
    return np.moveaxis(scores, 0, -1), found
