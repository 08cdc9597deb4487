"""The baseline that a design must beat: the spectrum cut into equal parts."""

import numpy as np

from svmbands.core.coverage import Segment
from svmbands.core.filters import Filters
from svmbands.selection.sampling import NEARLY_HALF


def equal_bins(segments: list[Segment], count: int) -> Filters:
    """Flat filters of whole bands, each over as much of the used spectrum. They may span gaps."""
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
    for row, own in zip(matrix, bins, strict=True):
        row[columns[own]] = cells[own] / cells[own].sum()
    low, high = np.transpose([(lows[own].min(), highs[own].max()) for own in bins])
    return Filters.of_matrix(matrix, (low + high) / 2, high - low)
