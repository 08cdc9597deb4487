"""A pair's bands as the non-zero weights of its L1 SVM on all bands.

A larger C lets more bands in, so the choice of C decides the number of bands. It is made in
`CrossValidatedPath.sparsest_step`. A step is a multiple of the C at which the first band enters.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from svmbands.core.filters import Filters
from svmbands.selection.count import first_within
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.svm import balanced_sides
from svmbands.selection.training_set import TrainingSet
from svmbands.solver.linear.l1 import l1_path
from svmbands.solver.solution import Solution

# Multiples of the C at which the first band enters. They mean the same with any number of pixels.
_STEPS: list[float] = (1.5 ** np.arange(1, 37)).tolist()
_STEPS_BEYOND = 5  # steps shown past the chosen one: nearly a factor of eight in C


class SparsePath:
    """The L1 SVMs of two equally weighted classes as C rises, starting with the sparsest."""

    def __init__(self, cv: CrossValidation[Any], pixels: TrainingSet, solver: str) -> None:
        X = cv.full.features(pixels, cv.all_bands).apply(pixels.X)
        self._X = X[np.argsort(pixels.y, kind="stable")]
        self._signs, self._weights = balanced_sides(*np.bincount(pixels.y))
        self._solver = solver
        # While all bands weigh 0, every pixel is inside the margin and pulls with its full weight.
        pull = float(np.abs((self._signs * self._weights) @ self._X).max())
        self.least_C = 1 / max(pull, 1e-6 * float(np.abs(X).max()) or 1.0)

    def fits(self, Cs: Sequence[float]) -> Iterator[Solution]:
        """Return an iterator over the L1 SVM's solutions, one for each C."""
        return l1_path(self._X, self._signs, self._weights, Cs, solver=self._solver)

    def bands(self, steps: Sequence[float]) -> Iterator[Filters]:
        """Yield the bands with a non-zero weight at each step, a multiple of `least_C`."""
        for fit in self.fits([step * self.least_C for step in steps]):
            yield Filters.of_bands(np.flatnonzero(fit.w))


class CrossValidatedPath:
    """The accuracy along the path, for which each fold retrains on the bands of its own L1 SVM."""

    def __init__(self, cv: CrossValidation[Any], solver: str) -> None:
        self._cv = cv
        self._paths = [SparsePath(cv, pixels, solver).bands(_STEPS) for pixels in cv.fold_training]
        self._scores: list[float] = []

    def score(self, step: float) -> float:
        """Return the balanced accuracy at one of the steps, or 0 if a fold has no band there."""
        while len(self._scores) <= _STEPS.index(step):
            by_fold = [next(path) for path in self._paths]
            has_bands = all(map(len, by_fold))
            self._scores.append(self._cv.tune(by_fold, sensor=False).score if has_bands else 0.0)
        return self._scores[_STEPS.index(step)]

    def sparsest_step(self) -> float:
        """Return the first step that loses at most the tolerance against all bands.

        No standard error is allowed here. On a small table it admits the first steps, whose bands
        are those of the largest difference in the means, and often no better than guessing.
        """
        cv = self._cv

        def loss(step: float) -> float:
            return cv.full.score - score if (score := self.score(step)) else 1.0

        return float(first_within(_STEPS, loss, cv.tolerance))


def steps_around(step: float) -> list[float]:
    """Return the steps from the first to a few beyond this one, which show what more bands add."""
    return _STEPS[: bisect(_STEPS, 1.01 * step) + _STEPS_BEYOND]
