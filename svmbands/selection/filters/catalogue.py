"""The search for the best K parts of a catalogue of stock filters or LEDs.

Forward selection gives a first set. Each part then gives way to a better one, which may be among
the most promising of all or among those most like it. Last, each gives way to a cheaper one that
ties. The loss is that by which filters are designed freely.
"""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.constraints import Candidates
from svmbands.selection.criteria.base import FilterLoss
from svmbands.selection.filters.cost import NO_LOSS, TIE, filter_cost
from svmbands.selection.filters.space import FilterSpace
from svmbands.selection.moves import Moves
from svmbands.selection.search_data import THOROUGH
from svmbands.selection.ties import ranked

# In each place, this many of the most promising parts are tried, and as many of the most alike.
_TRIED = 4
_PASSES = 3  # through all parts of a set, in the thorough search
_ELSEWHERE = 0.7  # the correlation below which two parts are worth trying apart


@dataclass(frozen=True)
class Part:
    """A stock filter or LED that can be ordered."""

    name: str
    price: float | None
    currency: str = ""


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The parts that the bands can stand in for. Any that the config includes come first."""

    parts: list[Part]
    matrix: Floats  # parts × used bands
    centres: Floats
    widths: Floats
    space: FilterSpace
    n_included: int = 0

    @cached_property
    def candidates(self) -> Candidates:
        """Return which parts may be kept together."""
        included = list(range(self.n_included))
        return self.space.constraints.at(self.centres, self.space.bands, included)

    @cached_property
    def counts(self) -> range:
        """Return the sizes that a set can have. Parts cannot outnumber the bands."""
        return range(self.candidates.fewest, min(self.candidates.most, len(self.space.used)) + 1)

    @cached_property
    def versions(self) -> Floats:
        """Return the matrix as a filter's loss takes it."""
        return self.space.versions(self.matrix, self.centres)

    @cached_property
    def prices(self) -> Floats:
        """Return the parts' prices. One that has none is never the cheaper."""
        return np.array([np.inf if part.price is None else part.price for part in self.parts])

    def likeness(self, weights: Floats) -> Floats:
        """Return each part's correlation with a filter that has these weights on the bands."""
        return np.asarray(self.matrix @ weights / self._sizes / np.linalg.norm(weights))

    def filters(self, rows: list[int]) -> Filters:
        """Return these parts by ascending centre."""
        rows = sorted(rows, key=lambda row: (self.centres[row], self.widths[row]))
        return Filters.of_matrix(self.matrix[rows], self.centres[rows], self.widths[rows])

    def parts_of(self, filters: Filters) -> list[Part]:
        """Return the part behind each of these filters, which the method `filters` made."""
        rows = filters.matrix(self.matrix.shape[1])
        return [self.parts[int(np.abs(self.matrix - row).sum(axis=1).argmin())] for row in rows]

    @cached_property
    def _sizes(self) -> Floats:
        return np.asarray(np.linalg.norm(self.matrix, axis=1))


class CatalogueSearch:
    """Picks parts on the pixels, and by the criterion, of a search for bands."""

    def __init__(self, bands: BandSearch, catalogue: Catalogue) -> None:
        self.bands = bands
        self.catalogue = catalogue
        self.counts = catalogue.counts
        self._best: dict[int, Filters] = {}

    def best(self, count: int) -> Filters:
        """Return the best set of so many parts."""
        if count not in self._best:
            loss = self.bands.criterion.filter_loss(count, partial(self._rough_design, count))
            swaps = _Swaps(self.catalogue, loss, count)
            passes = _PASSES if self.bands.sample.effort == THOROUGH else 1
            kept = swaps.improved(swaps.moves.forward([]), passes)
            self._best[count] = self.catalogue.filters(swaps.cheapened(kept))
        return self._best[count]

    def _rough_design(self, count: int, loss: FilterLoss) -> Floats:
        return self.catalogue.versions[:, _Swaps(self.catalogue, loss, count).moves.forward([])]


class _Swaps:
    """The moves of one search. A set is a list of the catalogue's rows."""

    def __init__(self, catalogue: Catalogue, loss: FilterLoss, count: int) -> None:
        self.moves = Moves(loss.screen(catalogue.versions), catalogue.candidates, count)
        self._catalogue, self._loss = catalogue, loss
        self._loss_of_sorted = cache(
            lambda rows: loss(catalogue.versions[:, list(rows)], gradient=False)[0] + NO_LOSS
        )

    def improved(self, kept: list[int], passes: int) -> list[int]:
        """Return the set after each part has given way to any that is clearly better."""
        for _ in range(passes):
            before = kept
            for place in range(self._catalogue.n_included, len(kept)):
                for changed in self._exchanges(kept, place):
                    if self._cost(changed) < self._cost(kept) - TIE:
                        kept = changed
            if kept == before:
                break
        return kept

    def cheapened(self, kept: list[int]) -> list[int]:
        """Return the cheapest set nearby that loses less than one parameter gains by chance."""
        prices, loss = self._catalogue.prices, self._loss_of(kept)
        most = self._cost(kept) + max(TIE, np.log1p(self._loss.overfit_penalty(1, loss) / loss))
        free = np.arange(self._catalogue.n_included, len(kept))
        for place in free[np.argsort(-prices[kept][free], kind="stable")].tolist():
            cheaper = self._exchanges(kept, place, under=prices[kept[place]])
            cheaper.sort(key=lambda changed: prices[changed[place]])
            kept = next((changed for changed in cheaper if self._cost(changed) <= most), kept)
        return kept

    def _exchanges(
        self, kept: list[int], place: int, under: float | None = None
    ) -> list[list[int]]:
        """Return the sets that are worth trying with another part in this place."""
        catalogue, others = self._catalogue, kept[:place] + kept[place + 1 :]
        is_open = np.ones(len(catalogue.parts), bool) if under is None else catalogue.prices < under
        is_open[kept] = False
        if not is_open.any():
            return []
        likeness = catalogue.likeness(catalogue.matrix[kept[place]])
        by_likeness = (row for row in ranked(2 - likeness).tolist() if is_open[row])
        tried = list(islice(catalogue.candidates.admitted(by_likeness, others, len(kept)), _TRIED))
        is_open[tried] = False

        # The most promising parts are often all alike, so each must lie apart from those before it.
        for row in islice((row for row in self.moves.screened(others) if is_open[row]), _TRIED):
            is_open &= catalogue.likeness(catalogue.matrix[row]) < _ELSEWHERE
            tried.append(row)
        return [[*others[:place], row, *others[place:]] for row in tried]

    def _loss_of(self, rows: list[int]) -> float:
        return float(self._loss_of_sorted(tuple(sorted(rows))))

    def _cost(self, rows: list[int]) -> float:
        matrix, widths = self._catalogue.matrix[rows], self._catalogue.widths[rows]
        return filter_cost(self._loss_of(rows), matrix, widths, self._loss.width_reward)
