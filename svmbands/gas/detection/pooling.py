"""Pooling scores over space, and outlining the regions that stand out."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy.ndimage
import scipy.special

from svmbands.core.arrays import Bools, Floats

# The standard deviation, in pixels, of the Gaussian that pools (smooths) the scores. It is about
# the narrowest part of a plume.
WIDTH = 2.0
# Where that Gaussian is cut off, in multiples of `WIDTH`. It is down to 4 % of its peak there.
REACH = 2.5
# The number of pixels, about 50, whose plain mean has as little white noise as a pooled value.
POOLED_PIXELS = 4 * np.pi * WIDTH**2
# The number of pixels in a neighbourhood of 3 × 3, by whose mean a pixel's spectrum is judged.
NEIGHBOURHOOD = 9
# The rows that are read on either side of a strip, so that its regions are found with their
# surroundings. This is about three times the reach of the pooling.
MARGIN_ROWS = 16
# The score of an obvious plume, in standard deviations. No noise or ground reaches it, so a higher
# score makes a pixel no surer, and only shows that the gas's lines may be saturating.
OBVIOUS = 12


class Thresholds(NamedTuple):
    """The two thresholds that outline a plume, in standard deviations of plume-free scores."""

    edge: float  # a plume-free pixel's pooled score reaches it at the false-alarm rate
    peak: float  # a plume-free frame reaches it, anywhere, at the false-alarm rate

    @classmethod
    def at(cls, rate: float, shape: tuple[int, ...], tests: int) -> "Thresholds":
        """Return the thresholds for this false-alarm rate, in a frame of this shape.

        They are quantiles of the normal distribution Φ, with Bonferroni's correction:

            edge = Φ⁻¹(1 − rate / tests)
            peak = Φ⁻¹(1 − rate / (tests × places))

        `tests` is the number of gases times the number of signs that count. `places` is the number
        of independent pooled scores, which is the frame's area over `POOLED_PIXELS`.
        """
        places = max(1.0, shape[0] * shape[1] / POOLED_PIXELS)
        edge, peak = -scipy.special.ndtri(rate / tests / np.array([1, places]))
        return cls(float(edge), float(peak))


# Takes a region, as a bounding box and a mask within that box. Returns the share of the region's
# peak score, from 0 to 1, that counts as evidence of gas.
RegionWeight: TypeAlias = Callable[[tuple[slice, ...], Bools], float]


def pooled(scores: Floats) -> Floats:
    """Return rows × columns of scores, smoothed by a Gaussian of `WIDTH` pixels.

    The scores must hold no NaN. What lies beyond their edges counts as plume-free.
    """
    return np.asarray(scipy.ndimage.gaussian_filter(scores, WIDTH, mode="constant", truncate=REACH))


def regions(
    scores: Floats,
    thresholds: Thresholds,
    pixel_spread: float,
    two_sided: bool,
    region_weight: RegionWeight = lambda box, inside: 1.0,
    heights: Floats | None = None,
) -> Bools:
    """Return a mask of the regions that stand out of these pooled scores.

    This is hysteresis thresholding. A region is a connected patch above `thresholds.edge` that
    somewhere passes `thresholds.peak`. Neither is taken lower than `pixel_spread`, the standard
    deviation of a single pixel's reading, so a patch ends where it sinks into that.

    A region is kept if its greatest height, times its `region_weight`, still passes
    `thresholds.peak` itself. The `heights` are by default the scores. If `two_sided`, negative
    regions count too.
    """
    found, heights = np.zeros(scores.shape, dtype=bool), scores if heights is None else heights
    sides = [scores, -scores] if two_sided else [scores]
    for signed in sides:
        peaks = signed > max(thresholds.peak, pixel_spread)
        if not peaks.any():
            continue
        above_edge = signed > max(thresholds.edge, pixel_spread)
        labels = scipy.ndimage.label(above_edge, np.ones((3, 3)))[0]
        boxes = scipy.ndimage.find_objects(labels)
        for label in np.unique(labels[peaks]):
            inside = labels[box := boxes[label - 1]] == label
            if np.abs(heights[box][inside]).max() * region_weight(box, inside) > thresholds.peak:
                found[box] |= inside
    return found


def outline_plumes(
    readings: Floats,
    pixel_spreads: Floats,
    thresholds: Thresholds,
    two_sided: bool,
    region_weights: Sequence[RegionWeight],
) -> tuple[Floats, Bools]:
    """Return the pooled scores, and a mask of the pixels in which any of them has a region.

    `readings` are rows × columns × filters. They are not pooled yet, but are in standard deviations
    of the pooled scores. Each filter's `regions` are found with the loudest readings clipped.
    Pixels into which pooling has only spilt a plume's signal are then dropped.
    """
    layers, loudest = np.moveaxis(readings, -1, 0), _loudest_reading(thresholds.peak)
    scores, found = np.array(list(map(pooled, layers))), np.zeros(readings.shape[:2], dtype=bool)
    for layer, score, spread, region_weight in zip(
        layers, scores, pixel_spreads, region_weights, strict=True
    ):
        if max(score.max(), -score.min() * two_sided) > max(thresholds.peak, spread):
            found |= regions(
                pooled(layer.clip(-loudest, loudest)),
                thresholds,
                spread,
                two_sided,
                region_weight,
                score,
            )
    # At a horizon, absorption and emission cancel when they are pooled. So a pixel beside a region
    # joins it if it passes the edge threshold by itself.
    if two_sided and found.any():
        passes_alone = (np.abs(layers) > thresholds.edge * pixel_spreads[:, None, None]).any(axis=0)
        found |= passes_alone & scipy.ndimage.maximum_filter(found, 1 + 2 * int(WIDTH))
    found[found] = ~_is_spill(layers, scores, pixel_spreads, found, thresholds.edge, two_sided)
    return np.moveaxis(scores, 0, -1), found


def _loudest_reading(peak: float) -> float:
    """Return the reading at which 3 × 3 pixels, once pooled, just reach the peak threshold.

    If no reading counts for more, a region needs more pixels than that, and a thick plume spills no
    further than a thin one.
    """
    return peak / float(pooled(np.ones((3, 3))).max())


def _is_spill(
    layers: Floats,
    scores: Floats,
    pixel_spreads: Floats,
    found: Bools,
    edge: float,
    two_sided: bool,
) -> Bools:
    """Return, for each pixel that was found, whether it only lies beside a plume.

    That is so if the pixel does not pass the edge threshold by itself, and if it or its 3 × 3
    neighbourhood is far likelier to be clear than to have its pooled score.
    """
    rows, columns = np.nonzero(found)
    levels = scores[:, rows, columns]
    layer = ((np.abs(levels) if two_sided else levels) / pixel_spreads[:, None]).argmax(axis=0)
    level, spread = levels[layer, np.arange(len(rows))], pixel_spreads[layer]
    reading = layers[layer, rows, columns]
    near = (
        sum(
            layers[
                layer,
                (rows + down).clip(0, len(found) - 1),
                (columns + across).clip(0, found.shape[1] - 1),
            ]
            for down, across in product((-1, 0, 1), repeat=2)
        )
        / NEIGHBOURHOOD
    )
    near_variance = 1 + (spread**2 - 1) * (1 / NEIGHBOURHOOD - 1 / POOLED_PIXELS)
    # This is twice the log likelihood ratio of clear against plume, for the pixel or for its
    # neighbourhood, whichever is greater.
    for_clear = np.maximum(
        level * (level - 2 * reading) / spread**2, level * (level - 2 * near) / near_variance
    )
    return np.asarray((for_clear > edge**2) & (np.abs(reading) <= edge * spread))
