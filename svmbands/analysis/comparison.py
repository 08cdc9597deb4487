"""Some of a dataset's classes, or its quantity: their cross-validation, and their test pixels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.core.arrays import Ints, Truth
from svmbands.core.filters import Filters
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.count import ladder
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.objective import Objective
from svmbands.selection.sampling import TrainingSet
from svmbands.study.constraints import band_conflicts, refuse
from svmbands.study.plans import TrainingPlan

BALANCE = 0.5  # the report gives plain and balanced accuracy, so the search weighs classes halfway

Chooser: TypeAlias = Callable[[TrainingSet], Filters]


class Comparison:
    """`classes` are numbered from 0 in the order given, and bands are columns of the dataset.

    The cross-validation is given the training pixels alone.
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
        is_built: bool = False,
    ) -> None:
        self.data = data
        self.classes = classes
        self.plan = plan
        self.is_built = is_built
        pixels = data.pixels
        codes = np.full(len(data.classes), -1)
        codes[list(classes)] = np.arange(len(classes))
        self.y = codes[pixels.label]
        self.truth: Truth = self.y if pixels.value is None else pixels.value
        self.test_rows = np.flatnonzero((self.y >= 0) & data.is_test)
        rows = np.flatnonzero((self.y >= 0) & ~data.is_test)
        training = TrainingSet.shuffled(
            pixels.spectra[rows],
            self.truth[rows],
            data.group[rows],
            pixels.identity[rows],
            seed,
            self.y[rows],
        )
        features = data.target.features(data, classes)
        if not is_built:  # a pair explains the recording
            features = replace(features, shape=None)
        elif data.plan.errors:
            features = replace(features, built=data.built_sensor)
        self.cv = CrossValidation(
            training,
            objective(training),
            BandSearch,
            features,
            tolerance=plan.tolerance,
            seed=seed,
            threads=threads,
        )

    @cached_property
    def test_set(self) -> TrainingSet:
        """Return the test pixels, with their units as groups. Where folds test, there are none."""
        rows, pixels = self.test_rows, self.data.pixels
        units = self.data.units.number[rows]
        return TrainingSet(
            pixels.spectra[rows], self.truth[rows], units, pixels.identity[rows], self.y[rows]
        )

    def curve_counts(self, possible: range) -> Sequence[int]:
        """Return the numbers of bands or filters that the curve shows."""
        return ladder(possible) if self.plan.curve_counts is None else self.plan.curve_counts

    def check_count(self, key: str, count: int | None) -> None:
        """Refuse a number of bands that the loaded data cannot give. Some bands prove dead."""
        data = self.data
        refuse(band_conflicts(data.plan.constraints, data.bands, data.used, {key: count}))
        self.cv.objective.check_trainable(self.cv.training, count, key)

    def held_out_rows(self) -> Ints:
        """Return the dataset's rows in the order of a cross-validation's losses."""
        identity, held = self.data.pixels.identity, np.concatenate(self.cv.held_out)
        order = np.argsort(identity)
        places = np.searchsorted(identity, self.cv.pixels.identity[held], sorter=order)
        return np.asarray(order[places])

    def searcher(self, count: int) -> Chooser:
        """Return a quick search for so many bands, to be run on other pixels."""
        return lambda pixels: self.cv.quick_search(pixels).best(count)
