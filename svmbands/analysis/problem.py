"""The cross-validation and the test pixels for some of a dataset's classes, or its quantity."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.core.arrays import Truth
from svmbands.core.filters import Filters
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.count import curve_counts
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.objective import Objective
from svmbands.selection.quantity_crossval import check_each_trainable, for_each_quantity
from svmbands.selection.training_set import TrainingSet
from svmbands.study.constraints import band_conflicts, refuse
from svmbands.study.plans import TrainingPlan

# The report gives both plain and balanced accuracy, so the search weighs classes between the two.
BALANCE = 0.5

Chooser: TypeAlias = Callable[[TrainingSet], Filters]


class SelectionProblem:
    """One problem to choose bands for: some classes of a dataset, or its quantities.

    `classes` are numbered from 0 in the order given, and bands are columns of the dataset. The
    cross-validation is given the training pixels alone. `is_for_sensor` says that the model is
    meant for a sensor, as that of the shared bands is and that of a pair is not.
    """

    def __init__(
        self,
        data: Dataset[Any],
        classes: Sequence[int],
        objective: Callable[[TrainingSet], Objective],
        plan: TrainingPlan,
        *,
        seed: int,
        threads: int = 1,
        is_for_sensor: bool = False,
    ) -> None:
        self.classes = classes
        self.plan = plan
        self.is_for_sensor = is_for_sensor
        self._peers = list[SelectionProblem]()
        self._take(data)
        pixels = data.pixels
        rows = np.flatnonzero((self.y >= 0) & ~data.is_test)
        training = TrainingSet.shuffled(
            pixels.spectra[rows],
            (self.y if pixels.values is None else pixels.values)[rows],
            data.group[rows],
            pixels.identity[rows],
            seed,
            self.y[rows],
        )
        features = data.target.features(data, classes)
        if (
            not is_for_sensor
        ):  # a pair's model describes the recording, and is not meant for a sensor
            features = replace(features, shape=None, usual_for_pls=list)
        elif data.plan.errors:
            features = replace(features, built=data.simulated_sensor)
        self.cv = CrossValidation(
            training,
            objective(training),
            BandSearch,
            features,
            tolerance=plan.tolerance,
            seed=seed,
            threads=threads,
        )

    @property
    def peers(self) -> list["SelectionProblem"]:
        """Return the comparisons that share these bands, one for each quantity.

        This comparison is among them, and for classes it is the only one.
        """
        return self._peers or [self]

    def _take(self, data: Dataset[Any]) -> None:
        """Adopt this dataset, and work out the labels, the truth and the test rows from it."""
        codes = np.full(len(data.classes), -1)
        codes[list(self.classes)] = np.arange(len(self.classes))
        self.data, self.y = data, codes[data.pixels.label]
        self.truth: Truth = self.y if data.pixels.value is None else data.pixels.value
        self.test_rows = np.flatnonzero((self.y >= 0) & data.is_test)

    def by_quantity(self) -> list["SelectionProblem"]:
        """Return a comparison for each quantity, or for classes just this one."""
        if not self.data.plan.quantities:
            return [self]
        peers = list[SelectionProblem]()
        for column, cv in enumerate(for_each_quantity(self.cv)):
            peer = copy(self)
            peer.cv, peer._peers = cv, peers
            peer._take(self.data.of_quantity(column))
            peers.append(peer)
        return peers

    @cached_property
    def test_set(self) -> TrainingSet:
        """Return the test pixels, with their units as groups. Where folds test, there are none."""
        rows, pixels = self.test_rows, self.data.pixels
        units = self.data.units.number[rows]
        return TrainingSet(
            pixels.spectra[rows], self.truth[rows], units, pixels.identity[rows], self.y[rows]
        )

    def curve_counts(self, possible: range, kept: int) -> Sequence[int]:
        """Return the numbers of bands or filters that the curve shows."""
        counts = self.plan.curve_counts
        return curve_counts(possible, kept) if counts is None else counts

    def check_count(self, key: str, count: int | None) -> None:
        """Refuse a number of bands that the loaded data cannot give.

        Some bands prove to be dead only when the data are loaded.
        """
        data = self.data
        refuse(band_conflicts(data.plan.constraints, data.bands, data.used, {key: count}))
        self.check_trainable(key, count)

    def check_trainable(self, key: str, count: int | None) -> None:
        """Refuse a number of bands or filters that any quantity's training pixels cannot bear."""
        names = [repr(each.data.classes[0]) for each in self.peers]
        check_each_trainable(self.cv, names, count, key)

    def searcher(self, count: int) -> Chooser:
        """Return a quick search for so many bands, to be run on other pixels."""
        return _QuickSearch(self.peers[0].cv, count)


@dataclass(frozen=True)
class _QuickSearch:
    """A quick search for a fixed number of bands.

    Equal searches are equal as keys, so that several quantities can share one result.
    """

    cv: CrossValidation[BandSearch]
    n_bands: int

    def __call__(self, pixels: TrainingSet) -> Filters:
        return self.cv.quick_search(pixels).best(self.n_bands)
