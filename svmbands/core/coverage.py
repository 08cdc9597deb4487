"""Where some bands show the spectrum without a break, and which filters they can stand in for."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.bands import Bands, gaussian

# A step of more than this many usual steps, or band widths, is a gap. Two missing bands make one.
_GAP = 2.6
_NEIGHBOURS = 8  # steps to either side, which tell what is usual there
_OTHER_KIND = 2.1  # as a ratio of widths; such neighbours belong to different instruments
_TAIL = 1.6  # widths from the centre, where a Gaussian is down to a thousandth
_NEARLY_HALF = 0.47  # a shift of just half a step is common, and must not go by rounding
_SAME = 1e-6  # of a width; allows for a change of unit


@dataclass(frozen=True, eq=False)
class Segment:
    """Bands that follow each other without a gap, by ascending position."""

    columns: Ints  # among the used bands
    positions: Floats
    edges: Floats  # of the cell that each band stands for; one more than the bands
    steps: Floats  # to the farther neighbour
    resolution: Floats  # the narrowest filter that the bands can show there

    def narrowest(self, centres: Floats) -> Floats:
        return np.interp(centres, self.positions, self.resolution)

    def widest(self, centres: Floats) -> Floats:
        """A Gaussian this wide has 1 % of its area past the nearer end. A band has more."""
        room = np.minimum(centres - self.edges[0], self.edges[-1] - centres)
        return np.asarray(np.maximum(room, self.narrowest(centres)))

    def weights(self, centres: Floats, widths: Floats) -> Floats:
        """Gaussian filters × these bands. Each row sums to 1."""
        steps = np.interp(centres, self.positions, self.steps)
        # Bands that overlap have done part of the blurring already.
        kernel = np.sqrt(np.maximum(widths**2 - self.narrowest(centres) ** 2, 0) + steps**2)
        offsets = (self.positions - centres[:, None]) / kernel[:, None]
        shape = (gaussian(offsets, 0, 1) - gaussian(np.array(_TAIL), 0, 1)).clip(0)
        shape *= np.diff(self.edges)
        return np.asarray(shape / shape.sum(axis=1, keepdims=True))

    def band_like(self, centre: float, width: float) -> int | None:
        """The column of the band that this filter is, if it is one."""
        nearest = np.abs(self.positions - centre).argmin()
        misfit = abs(self.positions[nearest] - centre) + max(width - self.resolution[nearest], 0)
        return int(self.columns[nearest]) if misfit <= _SAME * width else None

    def shifted(self, weights: Floats, shift: float) -> Floats:
        """A filter's weights on these bands, moved along the axis. They stop at the ends.

        Each goes to the nearest band, and the slope across that band makes up the rest.
        Interpolating between two bands would average their noise, and flatter a narrow filter.
        """
        count = len(self.positions)
        place = np.interp(self.positions + shift, self.positions, np.arange(count))
        nearest = (place + _NEARLY_HALF).astype(int)
        below = np.maximum(nearest - 1, 0)
        above = np.minimum(nearest + 1, count - 1)
        rest = weights * (place - nearest) / np.maximum(above - below, 1)
        parts = np.concatenate([weights, rest, -rest])
        return np.bincount(np.concatenate([nearest, above, below]), parts, count).astype(float)


def segments(bands: Bands, used: Ints) -> list[Segment]:
    """The used bands, cut at every gap and at every band that is not used."""
    order = np.argsort(bands.positions, kind="stable")
    positions = bands.positions[order]
    is_used = np.isin(order, used)
    widths = None if bands.widths is None else bands.widths[order]
    breaks = _gaps(np.diff(positions), widths) | ~is_used[:-1] | ~is_used[1:]
    found = []
    for start, stop in pairwise([0, *(np.flatnonzero(breaks) + 1), bands.count]):
        if is_used[start]:
            own = order[start:stop]
            found.append(_segment(bands, own, np.searchsorted(used, own)))
    return found


def unbroken_runs(bands: Bands, used: Ints) -> list[Segment]:
    """Like `segments`, but by the centres alone, for a line or a window across the bands."""
    return segments(Bands(bands.count, bands.centres), used)


def is_gap(steps: Floats, place: int, ratio: float = _GAP) -> bool:
    """Whether a step is `ratio` times the usual on both sides. A change of spacing is no gap."""

    def usual(near: Floats) -> float:
        return float(np.sort(near)[3 * (len(near) - 1) // 4]) if len(near) else 0.0

    before = usual(steps[max(0, place - _NEIGHBOURS) : place])
    after = usual(steps[place + 1 : place + 1 + _NEIGHBOURS])
    return len(steps) > 1 and bool(steps[place] > ratio * max(before, after))


def _gaps(steps: Floats, widths: Floats | None) -> Bools:
    gaps = np.array([is_gap(steps, place) for place in range(len(steps))], dtype=bool)
    if widths is None:
        return gaps
    narrow, wide = np.sort([widths[:-1], widths[1:]], axis=0)
    return np.asarray(
        (gaps & (steps > wide)) | (steps > _GAP * wide) | (wide > _OTHER_KIND * narrow)
    )


def _segment(bands: Bands, own: Ints, columns: Ints) -> Segment:
    positions = bands.positions[own]
    alone = bands.response_widths[own[0]]
    between = np.diff(positions)
    # Two bands at one position share a cell, so steps are taken between distinct positions.
    distinct, place = np.unique(positions, return_inverse=True)
    around = np.pad(np.diff(distinct), 1, "edge") if len(distinct) > 1 else np.full(2, alone)
    steps = np.maximum(around[:-1], around[1:])[place]
    ends = positions[0] - around[0] / 2, positions[-1] + around[-1] / 2
    edges = np.hstack([ends[0], positions[:-1] + between / 2, ends[1]])
    resolution = steps if bands.widths is None else np.maximum(steps, bands.widths[own])
    return Segment(columns, positions, edges, steps, resolution)


def shifted(parts: list[Segment], matrix: Floats, shifts: Floats) -> Floats:
    """Filters × used bands, each moved along the axis by its own shift."""
    moved = np.zeros_like(matrix)
    for segment in parts:
        own = matrix[:, segment.columns]
        for row in np.flatnonzero(own.any(axis=1)):
            moved[row, segment.columns] = segment.shifted(own[row], shifts[row])
    return moved
