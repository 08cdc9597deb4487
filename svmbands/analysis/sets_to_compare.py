"""The sets of filters that a study compares, whatever they are to predict."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from svmbands.analysis.dataset import Dataset
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.filters.catalogue import CatalogueSearch, Part
from svmbands.selection.filters.equal_bins import equal_bins
from svmbands.selection.filters.search import FilterSearch
from svmbands.study.catalogue import catalogue_on
from svmbands.study.constraints import refuse
from svmbands.study.filter_plan import FilterPlan, design_conflicts
from svmbands.study.given_filters import on_bands

Designer = FilterSearch | CatalogueSearch


class NamedSet(NamedTuple):
    """A set of filters with its name.

    Our sets are named "designed", "free", "bands" and "even". The user names the others.
    """

    name: str
    is_given: bool
    filters: Filters
    parts: list[Part] | None = None  # if they come from a catalogue


class SetsToCompare:
    """The sets of filters that a study's `filters` ask for, on the bands that hold data."""

    def __init__(self, data: Dataset[Any], plan: FilterPlan) -> None:
        refuse(plan.conflicts(data.plan.constraints, data.bands, data.used))
        self.plan = plan
        self.space = plan.space(data.plan.constraints, data.bands, data.used)
        self.notices = list[Notice]()
        self._catalogue = None
        self._given = list[NamedSet]()
        if plan.stock:
            self._catalogue, self.notices = catalogue_on(plan.stock, self.space)
        for name, given in plan.given.items():
            filters, notices = on_bands(name, given, data.bands, data.used)
            self._given.append(NamedSet(name, True, filters))
            self.notices += notices

    @property
    def designer(self) -> Callable[[BandSearch], Designer]:
        """Return what turns a search for bands into the search for our filters."""
        if self._catalogue:
            return partial(CatalogueSearch, catalogue=self._catalogue)
        return partial(FilterSearch, space=self.space)

    def named(self, designed: Filters | None, bands: Filters, search: BandSearch) -> list[NamedSet]:
        """Return all the sets to compare, with ours first.

        If the designed set comes from a catalogue, a set of as many filters is also designed
        freely, where the bands allow that.
        """
        sets, count = [], len(designed or bands)
        if designed:
            parts = self._catalogue.parts_of(designed) if self._catalogue else None
            sets.append(NamedSet("designed", False, designed, parts))
        # Every fold must list the same sets, whatever its own count.
        if self._catalogue and not design_conflicts(self.space, self.plan.count):
            free = FilterSearch(search, self.space).best(min(count, self.space.counts[-1]))
            sets.append(NamedSet("free", False, free))
        even = equal_bins(self.space.segments, count)
        return [*sets, NamedSet("bands", False, bands), NamedSet("even", False, even), *self._given]

    def place_in_use(self, sets: list[NamedSet]) -> int:
        """Return the place of the set that goes on the order sheet."""
        given = (n for n, each in enumerate(sets) if each.is_given and each.name == self.plan.use)
        return next(given, 0)
