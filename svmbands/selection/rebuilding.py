"""Rebuilding whole spectra from a few bands or filters, and how many that takes.

For a study without labels, the number of bands is decided here, in `Rebuilding.best`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.errors import InputError
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.constraints import Candidates
from svmbands.selection.count import first_within, ladder
from svmbands.selection.criteria.base import Search
from svmbands.selection.criteria.spectrum import SpectrumCriterion, band_noise
from svmbands.selection.search_data import QUICK, THOROUGH, Effort, SearchData
from svmbands.selection.training_set import TrainingSet

_FEWEST_SPECTRA = 7  # to train on, as for a quantity
_N_FOLDS = 3
_MOST_VALIDATED = 6000  # spectra, each of which gives an error in every band
# The search reads only covariances, so it can afford more pixels than one that fits SVMs: this many
# values for each pixel that such a search would take.
_VALUES_A_PIXEL = 1000
_RESAMPLED_SHARE = 0.7  # of the groups, as for classes


@dataclass(frozen=True, eq=False)
class Rebuilder:
    """The least-squares regression of every band on the outputs of some filters."""

    filters: Filters
    mean: Floats  # the mean training spectrum
    weights: Floats  # filters × bands

    @classmethod
    def fit(cls, spectra: Floats, filters: Filters) -> "Rebuilder":
        """Return the regression on these training spectra."""
        mean = spectra.mean(axis=0)
        outputs = filters.apply(spectra - mean)
        spread = np.where(np.ptp(outputs, axis=0) > 0, outputs.std(axis=0), 1)
        inverse = np.linalg.pinv(outputs / spread, rtol=1e-9)
        return cls(filters, mean, inverse @ (spectra - mean) / spread[:, None])

    def rebuilt(self, spectra: Floats, built: Filters | None = None) -> Floats:
        """Return the spectra as rebuilt from the filters' outputs, or from `built` filters'."""
        outputs = (built or self.filters).apply(spectra) - self.filters.apply(self.mean)
        return np.asarray(self.mean + outputs @ self.weights)

    def squared_errors(self, spectra: Floats, built: Filters | None = None) -> Floats:
        """Return the squared error of each spectrum in each band."""
        return np.square(self.rebuilt(spectra, built) - spectra)


class _Fold(NamedTuple):
    training: Floats
    held_out: Floats
    search: BandSearch


class Rebuilding:
    """The searches and the cross-validation of a study without labels, on its training spectra."""

    def __init__(
        self, training: TrainingSet, candidates: Candidates | None, tolerance: float, seed: int
    ) -> None:
        if len(training.X) < _FEWEST_SPECTRA or not np.ptp(training.X, axis=0).any():
            raise InputError(
                f"The spectra to train on are too few or all alike: n_samples={len(training.X)}, "
                f"and choosing bands needs {_FEWEST_SPECTRA} that differ. Add spectra."
            )
        self.training = training
        self._candidates, self._tolerance, self._seed = candidates, tolerance, seed
        self._pixels = training.subsample(_MOST_VALIDATED)
        self.search = self._search(training, THOROUGH)

    @cached_property
    def noise(self) -> Floats:
        """Return each band's noise, as a standard deviation in the data's unit."""
        return band_noise(self._pixels.X)

    @property
    def fold_searches(self) -> list[BandSearch]:
        """Return a search on the training side of each fold."""
        return [fold.search for fold in self._folds]

    def check_count(self, key: str, count: int | None) -> None:
        """Refuse a number of bands or filters that so few spectra cannot bear."""
        n_spectra = len(self.training.X)
        if count and 2 * count + 1 > n_spectra:
            raise InputError(
                f"{key}: {n_spectra} training spectra are too few for {count} bands, which need "
                f"{2 * count + 1}. Add spectra, or keep at most {(n_spectra - 1) // 2}."
            )

    def validated(self, by_fold: list[Filters]) -> Floats:
        """Return each band's mean squared error in cross-validation, given each fold's filters."""
        errors = [
            Rebuilder.fit(fold.training, filters).squared_errors(fold.held_out)
            for fold, filters in zip(self._folds, by_fold, strict=True)
        ]
        return np.asarray(np.vstack(errors).mean(axis=0))

    def best(
        self, count: int | None, extend: Callable[[BandSearch], Search] = lambda search: search
    ) -> Filters:
        """Return `count` bands, or else the fewest whose rebuilding error is within the noise.

        A rebuilt spectrum is then as near the true one as a recorded spectrum is. Its error holds
        the recording's noise too, so the allowed mean square is twice the noise's, in each band
        that is not kept. A noise under `tolerance` of a band's spread counts as that much.
        `extend` turns a search for bands into one for filters.
        """
        search = extend(self.search)
        if count:
            return search.best(count)
        searches = list(map(extend, self.fold_searches))
        allowed = 2 * np.maximum(self.noise, self._tolerance * self._pixels.X.std(axis=0)) ** 2
        varies = allowed > 0

        def share_of_allowed(count: int) -> float:
            errors = self.validated([each.best(count) for each in searches])
            return float((errors[varies] / allowed[varies]).sum() / max(1, varies.sum() - count))

        return search.best(first_within(ladder(search.counts), share_of_allowed, 1))

    def resampled(self, count: int, n_resamples: int) -> list[Filters]:
        """Return the `count` bands that are chosen on each of some random parts of the groups."""
        seeds = range(self._seed + 2, self._seed + 2 + 2 * n_resamples, 2)
        parts = (self._pixels.resample(_RESAMPLED_SHARE, seed) for seed in seeds)
        return [self._search(part, QUICK).best(count) for part in parts]

    def _search(self, pixels: TrainingSet, effort: Effort) -> BandSearch:
        most = max(
            effort.search_pixels, _VALUES_A_PIXEL * effort.search_pixels // pixels.X.shape[1]
        )
        sample = SearchData.of(pixels, effort._replace(search_pixels=most), self._candidates)
        return BandSearch(SpectrumCriterion(replace(sample, effort=effort)))

    @cached_property
    def _folds(self) -> list[_Fold]:
        numbers, folds = self._pixels.folds(_N_FOLDS, self._seed + 1), []
        for number in np.unique(numbers):
            training = self._pixels.take(numbers != number)
            held_out = self._pixels.X[numbers == number]
            folds.append(_Fold(training.X, held_out, self._search(training, QUICK)))
        return folds
