"""The search for the best K bands: elimination and forward selection propose, and swaps refine."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.filters import Filters
from svmbands.gas.selection.detection_score import DetectionScore
from svmbands.selection.bands.elimination import rank_bands
from svmbands.selection.constraints import Candidates
from svmbands.selection.criteria.discriminant_score import DiscriminantScore
from svmbands.selection.criteria.linear_score import LinearScore
from svmbands.selection.criteria.rbf_score import RbfScore
from svmbands.selection.sampling import TrainingSet, balancing_weights
from svmbands.selection.ties import TIE, ranked, tie_groups

Score: TypeAlias = LinearScore | RbfScore | DiscriminantScore | DetectionScore
S = TypeVar("S", bound=Score)
R = TypeVar("R")
Criterion: TypeAlias = Literal["auto", "linear", "discriminant"] | DetectionScore
_MAX_FORWARD = 12  # beyond this many bands, elimination is the better start
_MAX_TRIED = 16  # replacements for one band; the screen's later choices hardly ever win
SCREEN_FOLDS = 5  # the Gaussian screen refits nothing, so folds are cheap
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
    starts: int  # first bands to try, for the discriminant score


THOROUGH = Effort(
    lp_pixels=4000, rbf_pixels=1100, trials=120, passes=2, starts=16
)  # for the answer
QUICK = Effort(lp_pixels=1500, rbf_pixels=600, trials=30, passes=1, starts=2)  # in each fold


class BandSearch:
    """Holds what the searches for different K share.

    With more than two classes the criterion is the RBF score, in which `balance`, from 0 to 1, is
    how far the classes' weights are evened out. With two it is the linear score, unless
    `criterion` is "auto" and no plane parts them. The "discriminant" score, for collinear spectra,
    and a `DetectionScore` serve for any number.
    """

    def __init__(
        self,
        pixels: TrainingSet,
        effort: Effort,
        *,
        criterion: Criterion = "auto",
        balance: float = 0.0,
        solver: str = "auto",
        candidates: Candidates | None = None,
    ) -> None:
        self.measured = pixels = pixels.subsample(effort.lp_pixels)
        varies = np.ptp(pixels.X, axis=0) > 0
        X = (pixels.X - pixels.X.mean(axis=0)) / np.where(varies, pixels.X.std(axis=0), 1)
        self.original = _first_copy(X * varies)
        is_new = varies & (self.original == np.arange(len(varies)))
        self.spare = np.append(np.flatnonzero(varies & ~is_new), np.flatnonzero(~varies))
        if candidates is None or candidates.are_free:
            candidates = Candidates.free(int(is_new.sum()))
        else:  # a copy may be included, or fit where its original does not
            is_new[:], self.original = True, np.arange(len(varies))
        self.useful, self.candidates = np.flatnonzero(is_new), candidates
        self.pixels = replace(pixels, X=np.ascontiguousarray(X[:, is_new]))
        self.effort, self.criterion, self.balance = effort, criterion, balance
        self.solver, self._best = solver, dict[int, Filters]()

    @cached_property
    def rankings(self) -> list[Ints]:
        eliminates = len(self.useful) and self.criterion != "discriminant"
        return rank_bands(self.pixels.X, self.pixels.y, self.solver) if eliminates else []

    @property
    def counts(self) -> range:
        """Those that can meet the constraints."""
        most = len(self.original) if self.candidates.are_free else self.candidates.most
        return range(self.candidates.fewest, most + 1)

    def best(self, count: int) -> Filters:
        if count not in self._best:
            self._best[count] = self._search(count)
        return self._best[count]

    def _search(self, count: int) -> Filters:
        if count >= len(self.useful):
            return Filters.of_bands(np.append(self.useful, self.spare)[:count])
        bands = self._refine(self._score(count), count)
        if self.pixels.y.max() == 1 and self.criterion == "auto" and count <= _MAX_FORWARD:
            # Only classes that no plane can part, such as one inside the other, take this turn.
            curved = forward(self._rbf, self.candidates, [], count)
            if far_better(self._rbf.loss(curved), self._rbf.loss(bands), len(self._rbf.y)):
                bands = self._refine(self._rbf, count)
        return Filters.of_bands(self.useful[bands])

    def resized(self, filters: Filters, count: int) -> Filters:
        """The same bands, without the worst or with the best others, so that there are `count`."""
        if count >= len(self.useful):
            return self.best(count)
        score, bands = self._score(count), self._columns(filters.support.tolist())
        while len(bands) > count:
            loose = [band for band in bands[::-1] if band not in self.candidates.included]
            bands = _least(score, [[b for b in bands if b != band] for band in loose])
        return Filters.of_bands(self.useful[forward(score, self.candidates, bands, count)])

    def substitutes(self, filters: Filters, band: int, count: int) -> list[int]:
        """The `count` bands that promise most in the place of `band`."""
        kept = filters.support.tolist()
        if band in self.candidates.included:
            return []
        others = self._columns([each for each in kept if each != band])
        found = np.flatnonzero(self.original == self.original[band]).tolist()  # its copies
        if len(self.useful):
            score, taken = self._score(len(kept)), self._columns(kept)
            found += self.useful[self._promising(score, others, taken, len(taken))].tolist()
        return [each for each in dict.fromkeys(found) if each not in kept][:count]

    def _columns(self, bands: list[int]) -> list[int]:
        return [
            int(column) for column in np.flatnonzero(np.isin(self.useful, self.original[bands]))
        ]

    def _score(self, count: int) -> Score:
        if isinstance(self.criterion, DetectionScore):
            return remembering(self.criterion.among(self.useful).for_count(count))
        if self.criterion == "discriminant":
            return remembering(self._discriminant)
        return self._rbf if self.pixels.y.max() > 1 else remembering(self._linear)

    @cached_property
    def _discriminant(self) -> DiscriminantScore:
        return DiscriminantScore(self.pixels.X, self.pixels.y)

    @cached_property
    def _linear(self) -> LinearScore:
        return LinearScore(self.pixels.X, self.pixels.y, balancing_weights(self.pixels.y, 0.5))

    @cached_property
    def _rbf(self) -> RbfScore:
        pixels = self.pixels.subsample(self.effort.rbf_pixels)
        weights = balancing_weights(pixels.y, self.balance)
        return remembering(RbfScore(pixels.X, pixels.y, weights, pixels.folds(SCREEN_FOLDS, 0)))

    def _refine(self, score: Score, count: int) -> list[int]:
        candidates = self.candidates
        starts = [candidates.taken(ranking.tolist(), count) for ranking in self.rankings]
        if isinstance(score, DetectionScore):
            # A band that only cancels clutter is worth nothing alone, so try many first bands.
            firsts = self._promising(score, candidates.included, [], count)
            firsts = firsts[: _MAX_TRIED if count <= _MAX_FORWARD else 1]
            starts += [forward(score, candidates, [band], count) for band in firsts]
            return _least(score, [self._swap(score, start) for start in starts])
        if isinstance(score, DiscriminantScore):
            # Bands that only cancel a baseline are worth nothing alone, so start from all over.
            n_starts = self.effort.starts if count <= _MAX_FORWARD else 0
            places = (np.arange(n_starts) + 0.5) * len(self.useful) / max(n_starts, 1)
            firsts_of_all = [[], *([int(place)] for place in places)]
            starts = [forward(score, candidates, first, count) for first in firsts_of_all]
            if not n_starts and self.effort == QUICK:  # among so many, swaps are dear and idle
                return starts[0]
            return _least(score, [self._swap(score, start) for start in starts])
        if count > _MAX_FORWARD:
            return self._swap(score, starts[0])
        starts.append(forward(score, candidates, [], count))
        if isinstance(score, LinearScore):  # cheap enough to refine every start
            return _least(score, [self._swap(score, start) for start in starts])
        return self._swap(score, _least(score, starts))

    def _swap(self, score: Score, bands: list[int]) -> list[int]:
        """Replace each band in turn, if one of the most promising others is more than a tie."""
        best, n_tried = score.loss(bands), max(2, self.effort.trials // len(bands))
        passes = self.effort.passes
        if isinstance(score, DiscriminantScore):  # its screen is exact, and cheap
            n_tried, passes = 1, 2 * passes
        elif isinstance(score, DetectionScore):  # so is this one
            n_tried = 1
        for _ in range(passes):
            before = list(bands)
            for place in reversed(range(len(self.candidates.included), len(bands))):
                others = bands[:place] + bands[place + 1 :]
                for band in self._promising(score, others, bands, len(bands))[:n_tried]:
                    loss = score.loss([*others, band])
                    if loss < best * (1 - TIE):
                        best, bands[place] = loss, band
            if bands == before:
                break
        return bands

    def _promising(self, score: Score, bands: list[int], taken: list[int], count: int) -> list[int]:
        others = screened(score, self.candidates, bands, count)
        return list(islice((band for band in others if band not in taken), _MAX_TRIED))


def remembering(score: S) -> S:
    """A copy that scores no set of bands twice. Starts and swaps often lead to the same."""

    def once(method: Callable[[list[int]], R]) -> Callable[[list[int]], R]:
        known = cache(lambda bands: method(list(bands)))
        return lambda bands: known(tuple(sorted(bands)))

    own, twin = copy(score), copy(score)
    vars(twin).update(loss=once(own.loss), losses_with_each_band=once(own.losses_with_each_band))
    return twin


def far_better(loss: float, other: float, n_pixels: int) -> bool:
    """Whether an RBF loss is under half the other, and that one is not nearly nothing."""
    return loss < 0.5 * other - 0.02 * n_pixels


def _first_copy(X: Floats) -> Ints:
    """For each standardized band, the first that equals it, but for sign and rounding."""
    # Copies have the same projection on any direction, and other bands hardly ever do.
    ties = tie_groups(np.abs(np.random.default_rng(0).standard_normal(len(X)) @ X), _COPY_TIE)
    return np.unique(ties, return_index=True)[1][ties]


def _least(score: Score, sets: list[list[int]]) -> list[int]:
    return sets[ranked([score.loss(bands) for bands in sets])[0]]


def screened(score: Score, candidates: Candidates, kept: list[int], count: int) -> Iterator[int]:
    """The candidates that may join `kept` in a set of `count`, the most promising first."""
    order = ranked(score.losses_with_each_band(kept), _SCREEN_TIE)
    return candidates.admitted(order.tolist(), kept, count)


def forward(score: Score, candidates: Candidates, start: list[int], count: int) -> list[int]:
    """The included candidates, what fits of `start`, and then the most promising in turn."""
    kept = candidates.taken(start, count)
    while len(kept) < count:
        kept.append(next(screened(score, candidates, kept, count)))
    return kept
