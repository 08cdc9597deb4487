"""The search for the best K bands by some criterion."""

import numpy as np

from svmbands.core.arrays import Ints
from svmbands.core.filters import Filters
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.moves import Moves


class BandSearch:
    """Finds the best set of bands of each size by one criterion, and remembers the sets."""

    def __init__(self, criterion: Criterion) -> None:
        self.criterion = criterion
        self.sample = criterion.sample
        self.candidates = criterion.sample.candidates
        self._best: dict[int, Filters] = {}

    @property
    def counts(self) -> range:
        """Return the numbers of bands that meet the constraints and that the sample supports."""
        most = len(self.sample.duplicate_of) if self.candidates.are_free else self.candidates.most
        most = min(most, max(self.candidates.fewest, self.criterion.most_bands()))
        return range(self.candidates.fewest, most + 1)

    def best(self, count: int) -> Filters:
        """Return the best set of `count` bands that the search finds."""
        if count not in self._best:
            self._best[count] = self._search(count)
        return self._best[count]

    def substitutes(
        self, filters: Filters, band: int, count: int, among: Ints | None = None
    ) -> list[int]:
        """Return up to `count` bands that promise most in the place of `band`.

        Copies of the band come first. The others are taken from `among`, if that is given. A band
        that the user demands has no substitutes.
        """
        if band in self.candidates.included:
            return []
        sample, kept = self.sample, filters.support.tolist()
        found = np.flatnonzero(
            sample.duplicate_of == sample.duplicate_of[band]
        ).tolist()  # its copies
        if len(sample.distinct_bands):
            taken = sample.columns(kept)
            others = sample.columns([each for each in kept if each != band])
            moves = Moves(self.criterion.score(len(kept)), self.candidates, len(taken))
            if among is not None:
                taken += np.flatnonzero(~np.isin(sample.distinct_bands, among)).tolist()
            found += sample.distinct_bands[moves.promising(others, taken)].tolist()
        return [each for each in dict.fromkeys(found) if each not in kept][:count]

    def _search(self, count: int) -> Filters:
        distinct_bands = self.sample.distinct_bands
        if count >= len(distinct_bands):
            return Filters.of_bands(np.append(distinct_bands, self.sample.redundant_bands)[:count])
        return Filters.of_bands(distinct_bands[self.criterion.best_columns(count)])
