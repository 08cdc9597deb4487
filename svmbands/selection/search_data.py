"""The pixels that one search works on, and how much it may spend."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.selection.constraints import Candidates
from svmbands.selection.ties import tie_groups
from svmbands.selection.training_set import TrainingSet

_COPY_TIE = 1e-11  # rounding in double precision, summed over the pixels


class Effort(NamedTuple):
    """How much a search may spend. The RBF score's cost is cubic in its pixels."""

    search_pixels: int
    rbf_pixels: int
    trials: int  # exact scores spent on one pass of swaps
    passes: int
    starts: int  # first bands to try, for the discriminant score


MANY_CLASSES = 5  # with more, what is done for every pair of classes becomes slow

THOROUGH = Effort(
    search_pixels=4000, rbf_pixels=1100, trials=120, passes=2, starts=16
)  # the answer
MODERATE = Effort(search_pixels=1500, rbf_pixels=700, trials=60, passes=2, starts=2)  # many classes
QUICK = Effort(search_pixels=1500, rbf_pixels=600, trials=30, passes=1, starts=2)  # in each fold


@dataclass(frozen=True, eq=False)
class SearchData:
    """The pixels and the bands that one search works on.

    A search chooses among the `distinct_bands`, and calls their places in that list columns.
    """

    measured: TrainingSet  # in all bands
    standardized: TrainingSet  # in the useful ones, with a built sensor's errors
    distinct_bands: Ints
    redundant_bands: Ints  # copies of other bands, and then constant bands
    duplicate_of: Ints  # for each band, the first of which it is a copy
    candidates: Candidates  # among the columns
    effort: Effort
    has_errors: bool = False
    # The spread that noise and gain add to a filter at each band.
    channel_errors: Floats | None = None

    @classmethod
    def of(
        cls,
        pixels: TrainingSet,
        effort: Effort,
        candidates: Candidates | None = None,
        read: TrainingSet | None = None,
    ) -> "SearchData":
        """Return a standardized subsample, with constant bands and copies set aside.

        Under constraints, all bands remain candidates. `read` are the same pixels as built sensors
        would read each band.
        """
        measured = pixels.subsample(effort.search_pixels)
        pixels = read or measured
        varies = np.ptp(pixels.X, axis=0) > 0
        X = (pixels.X - pixels.X.mean(axis=0)) / np.where(varies, pixels.X.std(axis=0), 1)
        duplicate_of = _first_copy(X * varies)
        is_new = varies & (duplicate_of == np.arange(len(varies)))
        redundant_bands = np.append(np.flatnonzero(varies & ~is_new), np.flatnonzero(~varies))
        if candidates is None or candidates.are_free:
            candidates = Candidates.free(int(is_new.sum()))
        else:  # a copy may be included, or fit where its original does not
            is_new[:] = True
            duplicate_of = np.arange(len(varies))
        standardized = replace(pixels, X=np.ascontiguousarray(X[:, is_new]))
        return cls(
            measured,
            standardized,
            np.flatnonzero(is_new),
            redundant_bands,
            duplicate_of,
            candidates,
            effort,
            read is not None,
        )

    def columns(self, bands: list[int]) -> list[int]:
        """Return the columns of these bands. A copy has the column of its original."""
        return np.flatnonzero(np.isin(self.distinct_bands, self.duplicate_of[bands])).tolist()


def _first_copy(X: Floats) -> Ints:
    """Return, for each standardized band, the first that equals it but for sign and rounding."""
    # Copies have the same projection on any direction, and other bands hardly ever do.
    ties = tie_groups(np.abs(np.random.default_rng(0).standard_normal(len(X)) @ X), _COPY_TIE)
    return np.unique(ties, return_index=True)[1][ties]
