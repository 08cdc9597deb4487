"""The best set of bands, on all training pixels.

Unless the user gives the number of bands, `selection.count.choose_band_count` decides it.
`analysis.shared_bands.choose_shared` may then adjust the set for the stored model.
"""

from svmbands.core.filters import Filters
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.count import choose_band_count
from svmbands.selection.crossval import CrossValidation


def choose_bands(cv: CrossValidation[BandSearch], count: int | None) -> Filters:
    """Return the best `count` bands, or without a count the fewest whose loss is allowed.

    Nested cross-validation finds the count. The search on all training pixels then finds the best
    set of that size.
    """
    return cv.search.best(count or choose_band_count(cv, cv.search.criterion))
