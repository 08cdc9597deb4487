"""What models predicted for the spectra that they were not trained on, and how folds are pooled."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from svmbands.core.arrays import Floats, Ints, Truth
from svmbands.core.filters import Filters
from svmbands.core.sensor_errors import SensorRequirements
from svmbands.selection.standard_errors import FOLD_INFLATION, ErrorClusters


@dataclass(frozen=True, eq=False)
class Outcome:
    """The test of one set of filters on one split, or on all folds.

    Each array has an entry for every tested spectrum.
    """

    chosen: list[Filters]  # each split's choice, among all bands of the study
    truth: Truth
    units: ErrorClusters
    specimen: Ints | None  # what each spectrum is part of, where that gets one decision
    places: Ints  # spectra × the file, row, column and fold; the fold is 0 in a hold-out
    predicted: dict[str, Truth]  # by model
    decided: dict[str, Ints]  # by model: the verdict on the spectrum's specimen
    # What else was measured of the sensor, as means over any built units.
    measured: dict[str, Floats] = field(default_factory=dict)
    needs: list[SensorRequirements] = field(default_factory=list)  # of each split's stored model

    @classmethod
    def untested(cls, filters: Filters, units: ErrorClusters) -> "Outcome":
        """Return the outcome of a split that chose these filters, and has no spectrum to test."""
        return cls([filters], np.zeros(0), units, None, np.zeros((0, 4), dtype=int), {}, {})

    def take(self, rows: Ints) -> "Outcome":
        """Return the outcome for these spectra."""
        return replace(
            self,
            truth=self.truth[rows],
            units=self.units.take(rows),
            specimen=None if self.specimen is None else self.specimen[rows],
            places=self.places[rows],
            predicted={name: each[rows] for name, each in self.predicted.items()},
            decided={name: each[rows] for name, each in self.decided.items()},
            measured={name: each[rows] for name, each in self.measured.items()},
        )

    def by_specimen(self) -> "Outcome":
        """Return the outcome with one row for each specimen, predicted by the verdict on it."""
        assert self.specimen is not None
        _, first, specimen, sizes = np.unique(self.specimen, True, True, True)
        means: dict[str, Floats] = {
            name: np.bincount(specimen, each) / sizes for name, each in self.measured.items()
        }
        firsts = self.take(first)
        return replace(firsts, predicted=firsts.decided, measured=means)


def pooled(folds: Sequence[Outcome]) -> Outcome:
    """Return the folds' outcomes as one, whose intervals allow for their shared training data."""
    chosen = [filters for each in folds for filters in each.chosen]
    folds = [each for each in folds if len(each.truth)]
    first = folds[0]

    def joined(arrays: Sequence[dict[str, Truth]]) -> dict[str, Truth]:
        return {name: np.concatenate([each[name] for each in arrays]) for name in arrays[0]}

    numbers = np.concatenate([each.units.number for each in folds])
    specimens = [each.specimen for each in folds if each.specimen is not None]
    return Outcome(
        chosen=chosen,
        truth=np.concatenate([each.truth for each in folds]),
        units=replace(first.units, number=numbers, inflation=FOLD_INFLATION),
        specimen=np.concatenate(specimens) if specimens else None,
        places=np.concatenate([each.places for each in folds]),
        predicted=joined([each.predicted for each in folds]),
        decided=joined([each.decided for each in folds]),
        measured=joined([each.measured for each in folds]),
        needs=[needs for each in folds for needs in each.needs],
    )
