"""The search for the best K bands: elimination and forward selection propose, and swaps refine."""

from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.selection.detection_score import DetectionScore
from svmbands.selection.elimination import rank_bands
from svmbands.selection.linear_score import LinearScore
from svmbands.selection.rbf_score import RbfScore
from svmbands.selection.sampling import TrainingSet, balancing_weights
from svmbands.selection.ties import TIE, ranked, tie_groups

Score: TypeAlias = LinearScore | RbfScore | DetectionScore
Criterion: TypeAlias = Literal["auto", "linear"] | DetectionScore
_MAX_FORWARD = 12  # beyond this many bands, elimination is the better start
_MAX_TRIED = 16  # replacements for one band; the screen's later choices hardly ever win
_SCREEN_FOLDS = 5  # the Gaussian screen refits nothing, so folds are cheap
# The screen sums over all pixels in double precision, and on a fine spectrum its neighbouring
# bands differ little, so a tie there is narrower than between two sets.
_SCREEN_TIE = 1e-6
_COPY_TIE = 1e-11  # rounding in double precision, summed over the pixels


class Effort(NamedTuple):
    """How much a search may spend. The RBF score's cost is cubic in its pixels."""

    lp_pixels: int
    rbf_pixels: int
    trials: int  # exact scores spent on one pass of swaps
    passes: int


THOROUGH = Effort(lp_pixels=4000, rbf_pixels=1100, trials=120, passes=2)  # for the answer
QUICK = Effort(lp_pixels=1500, rbf_pixels=600, trials=30, passes=1)  # in each fold and resample


class BandSearch:
    """Holds what the searches for different K share.

    With more than two classes the criterion is the RBF score, in which `balance`, from 0 to 1, is
    how far the classes' weights are evened out. With two it is the linear score, unless
    `criterion` is "auto" and no plane parts them. A `DetectionScore` serves for any number.
    """

    def __init__(
        self,
        pixels: TrainingSet,
        effort: Effort,
        *,
        criterion: Criterion = "auto",
        balance: float = 0.0,
        solver: str = "auto",
    ) -> None:
        pixels = pixels.subsample(effort.lp_pixels)
        varies = np.ptp(pixels.X, axis=0) > 0
        X = (pixels.X - pixels.X.mean(axis=0)) / np.where(varies, pixels.X.std(axis=0), 1)
        self.original = _first_copy(X * varies)
        is_new = varies & (self.original == np.arange(len(varies)))
        self.useful = np.flatnonzero(is_new)
        self.spare = np.append(np.flatnonzero(varies & ~is_new), np.flatnonzero(~varies))
        self.pixels = replace(pixels, X=np.ascontiguousarray(X[:, is_new]))
        self.effort, self.criterion, self.balance = effort, criterion, balance
        self.rankings = rank_bands(self.pixels.X, pixels.y, solver) if is_new.any() else []

    def best(self, count: int) -> Filters:
        if count >= len(self.useful):
            return Filters.of_bands(np.append(self.useful, self.spare)[:count])
        bands = self._refine(self._score(count), count)
        if self.pixels.y.max() == 1 and self.criterion == "auto" and count <= _MAX_FORWARD:
            # Only classes that no plane can part, such as one inside the other, take this turn.
            curved = _forward(self._rbf, [], count)
            if self._rbf.loss(curved) < 0.5 * self._rbf.loss(bands) - 0.02 * len(self._rbf.y):
                bands = self._refine(self._rbf, count)
        return Filters.of_bands(self.useful[bands])

    def resized(self, filters: Filters, count: int) -> Filters:
        """The same bands, without the worst or with the best others, so that there are `count`."""
        if count >= len(self.useful):
            return self.best(count)
        score, bands = self._score(count), self._columns(filters.support.tolist())
        while len(bands) > count:
            bands = _least(score, [[b for b in bands if b != band] for band in bands[::-1]])
        return Filters.of_bands(self.useful[_forward(score, bands, count)])

    def substitutes(self, filters: Filters, band: int, count: int) -> list[int]:
        """The `count` bands that promise most in the place of `band`."""
        kept = filters.support.tolist()
        others = self._columns([each for each in kept if each != band])
        found = np.flatnonzero(self.original == self.original[band]).tolist()  # its copies
        if len(self.useful):
            found += self.useful[
                _promising(self._score(len(kept)), others, self._columns(kept))
            ].tolist()
        return [each for each in dict.fromkeys(found) if each not in kept][:count]

    def _columns(self, bands: list[int]) -> list[int]:
        return [
            int(column) for column in np.flatnonzero(np.isin(self.useful, self.original[bands]))
        ]

    def _score(self, count: int) -> Score:
        if isinstance(self.criterion, DetectionScore):
            return self.criterion.among(self.useful).for_count(count)
        X, y = self.pixels.X, self.pixels.y
        return self._rbf if y.max() > 1 else LinearScore(X, y, balancing_weights(y, 0.5))

    @cached_property
    def _rbf(self) -> RbfScore:
        pixels = self.pixels.subsample(self.effort.rbf_pixels)
        weights = balancing_weights(pixels.y, self.balance)
        return RbfScore(pixels.X, pixels.y, weights, pixels.folds(_SCREEN_FOLDS, 0))

    def _refine(self, score: Score, count: int) -> list[int]:
        starts = [ranking[:count].tolist() for ranking in self.rankings]
        if isinstance(score, DetectionScore):
            # A band that only cancels clutter is worth nothing alone, so try many first bands.
            firsts = _promising(score, [], [])[: _MAX_TRIED if count <= _MAX_FORWARD else 1]
            starts += [_forward(score, [band], count) for band in firsts]
            return _least(score, [self._swap(score, start) for start in starts])
        if count > _MAX_FORWARD:
            return self._swap(score, starts[0])
        starts.append(_forward(score, [], count))
        if isinstance(score, LinearScore):  # cheap enough to refine every start
            return _least(score, [self._swap(score, start) for start in starts])
        return self._swap(score, _least(score, starts))

    def _swap(self, score: Score, bands: list[int]) -> list[int]:
        """Replace each band in turn, if one of the most promising others is more than a tie."""
        best, n_tried = score.loss(bands), max(2, self.effort.trials // len(bands))
        for _ in range(self.effort.passes):
            before = list(bands)
            for place in reversed(range(len(bands))):
                others = bands[:place] + bands[place + 1 :]
                for band in _promising(score, others, bands)[:n_tried]:
                    loss = score.loss([*others, band])
                    if loss < best * (1 - TIE):
                        best, bands[place] = loss, band
            if bands == before:
                break
        return bands


def _first_copy(X: Floats) -> Ints:
    """For each standardized band, the first that equals it, but for sign and rounding."""
    # Copies have the same projection on any direction, and other bands hardly ever do.
    ties = tie_groups(np.abs(np.random.default_rng(0).standard_normal(len(X)) @ X), _COPY_TIE)
    return np.unique(ties, return_index=True)[1][ties]


def _least(score: Score, sets: list[list[int]]) -> list[int]:
    return sets[ranked([score.loss(bands) for bands in sets])[0]]


def _promising(score: Score, bands: list[int], taken: list[int]) -> list[int]:
    order = ranked(score.losses_with_each_band(bands), _SCREEN_TIE)
    return [int(band) for band in order[~np.isin(order, taken)][:_MAX_TRIED]]


def _forward(score: Score, bands: list[int], count: int) -> list[int]:
    while len(bands) < count:
        bands = [*bands, _promising(score, bands, bands)[0]]
    return bands
