"""The baseline that a design must beat: the spectrum cut into equal parts."""

import numpy as np

from svmbands.core.coverage import Segment
from svmbands.core.filters import Filters
from svmbands.selection.training_set import NEARLY_HALF


def equal_bins(segments: list[Segment], count: int) -> Filters:
    """Return `count` flat filters of whole bands, over equal shares of the used spectrum.

    A filter may span a gap.
    """
    columns = np.concatenate([each.columns for each in segments])
    lows = np.concatenate([each.edges[:-1] for each in segments])
    highs = np.concatenate([each.edges[1:] for each in segments])
    cells = highs - lows + 1e-12 * np.abs(highs)
    numbers = np.arange(1, count)
    middles = (np.cumsum(cells) - NEARLY_HALF * cells) / cells.sum()
    # No bin goes empty, however uneven the cells.
    spare = (np.searchsorted(middles, numbers / count) - numbers).clip(0, len(cells) - count)
    bins = np.split(np.arange(len(cells)), np.maximum.accumulate(spare) + numbers)
    matrix = np.zeros((count, len(columns)))
    for row, members in zip(matrix, bins, strict=True):
        row[columns[members]] = cells[members] / cells[members].sum()
    low, high = np.transpose([(lows[members].min(), highs[members].max()) for members in bins])
    return Filters.of_matrix(matrix, (low + high) / 2, high - low)
